"""Files as recorders, browsers and editors really write them: whole ones are read whole, and cut ones are refused."""

import io
import re
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import av
import numpy as np
import pytest
import soundfile
import soxr

from accentlab.audio.decoding import RATE, decode
from accentlab.corpora.inputs import read_audio
from accentlab.errors import InputError

TIME = np.arange(6 * RATE) / RATE
SOUND = (0.3 * np.sin(2 * np.pi * (200 * TIME + 40 * TIME**2)) * np.sin(5 * TIME) ** 2).astype(np.float32)
SOUND += np.random.default_rng(0).normal(0, 0.003, len(SOUND)).astype(np.float32)
FIRST, SECOND = np.split(SOUND, 2)
JOSE = b"TAG" + "José".encode("latin-1").ljust(125, b"\0")


def sndfile(kind, subtype=None, samples=SOUND):
    soundfile.write(file := io.BytesIO(), samples, RATE, subtype, format=kind)
    return file.getvalue()


def ffmpeg(kind, codec, samples=SOUND, *, rate=RATE, piped=False, film=0, tags=(), **options):
    file = io.BytesIO()
    with av.open(SimpleNamespace(write=file.write) if piped else file, "w", kind, options) as container:
        container.metadata.update(tags)
        stream = container.add_stream(codec, rate, layout="mono")
        if film:
            video = container.add_stream("libvpx" if kind == "webm" else "mpeg4", 2, width=16, height=16)
            pictures = [av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8)) for _ in range(2 * film)]
            container.mux([packet for picture in [*pictures, None] for packet in video.encode(picture)])
        frame = av.AudioFrame.from_ndarray(soxr.resample(samples, RATE, rate)[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def mp3(samples=SOUND, **options):
    return ffmpeg("mp3", "libmp3lame", samples, **options)


def wav_with_sizes(size):
    content = bytearray(sndfile("WAV"))
    content[4:8] = content[40:44] = size.to_bytes(4, "little")
    return bytes(content)


#: Those whose end can be checked.
CHECKED = {
    **{
        kind: lambda kind=kind: sndfile(kind)
        for kind in ["WAV", "WAVEX", "AIFF", "NIST", "AU", "CAF", "W64", "RF64", "FLAC", "OGG", "MP3"]
    },
    "ADPCM": lambda: sndfile("WAV", "IMA_ADPCM"),
    "Opus": lambda: sndfile("OGG", "OPUS"),
    "WAV with long tags": lambda: ffmpeg("wav", "pcm_s16le", tags={"title": "x" * 1500, "comment": "y" * 1500}),
    "a phone's M4A": lambda: ffmpeg("ipod", "aac", rate=44100),
    "Safari's MP4": lambda: ffmpeg("mp4", "aac", piped=True, movflags="empty_moov", frag_duration="1100000"),
    "Chrome's MP4": lambda: ffmpeg("mp4", "libopus", piped=True, movflags="empty_moov", frag_duration="1100000"),
    "WebM": lambda: ffmpeg("webm", "libopus"),
    "WebM with video": lambda: ffmpeg("webm", "libopus", film=6),
    "WebM whose video is longer": lambda: ffmpeg("webm", "libopus", film=9),
    "MP4 with video": lambda: ffmpeg("mp4", "aac", film=6),
    "MP3 with padding": lambda: mp3() + bytes(3000),
    "MP3 with a Latin-1 tag": lambda: mp3(id3v2_version="0") + JOSE,
    "FLAC with a tag at its end": lambda: sndfile("FLAC") + JOSE,
    "FLAC from a pipe": lambda: ffmpeg("flac", "flac", piped=True),
    "Ogg with padding": lambda: sndfile("OGG") + bytes(500),
}
UNCHECKED = {
    "a browser's WebM": lambda: ffmpeg("webm", "libopus", rate=48000, piped=True, live="1"),
    "MP3 without a count": lambda: mp3(write_xing="0", id3v2_version="0") + bytes(30000),
    "joined MP3s": lambda: mp3(FIRST) + JOSE + mp3(SECOND),
    "joined MP3s of two rates": lambda: mp3(FIRST) + mp3(SECOND, rate=44100),
    "joined Oggs": lambda: sndfile("OGG", samples=FIRST) + sndfile("OGG", samples=SECOND),
    "joined Opus files": lambda: sndfile("OGG", "OPUS", FIRST) + sndfile("OGG", "OPUS", SECOND),
    "AAC with a tag": lambda: ffmpeg("adts", "aac") + JOSE,
    "WAV from a pipe": lambda: ffmpeg("wav", "pcm_s16le", piped=True),
    "WAV from sox in a pipe": lambda: wav_with_sizes(0x7FFFF000),
    "WAV whose sizes are 0": lambda: wav_with_sizes(0),
    "AIFF from a pipe": lambda: ffmpeg("aiff", "pcm_s16be", piped=True),
    "CAF from a pipe": lambda: ffmpeg("caf", "pcm_s16be", piped=True),
}


def pitch(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples)


@pytest.mark.parametrize("name", CHECKED | UNCHECKED)
def test_a_whole_file_is_read_whole_and_half_of_it_is_refused(name, tmp_path, capfd):
    (path := tmp_path / "a").write_bytes(content := (CHECKED | UNCHECKED)[name]())
    assert [clip.duration for clip in read_audio([path, content])] == pytest.approx([6, 6], abs=0.3)
    assert pitch(decode(str(path), 5.2, 5.7)) == pytest.approx(200 + 80 * 5.4, abs=30)
    if name in CHECKED:
        with pytest.raises(InputError, match=r": (truncated|not audio, or damaged)"):
            read_audio(content[: len(content) // 2 + 7])
    assert not capfd.readouterr().err


@pytest.mark.parametrize("name", ["WAV", "CAF", "NIST", "FLAC", "OGG", "MP3", "Safari's MP4", "WebM"])
def test_a_file_with_damaged_bytes_is_read_or_refused_in_words(name):
    content, random = np.frombuffer(CHECKED[name](), np.uint8), np.random.default_rng(0)
    for _ in range(8):
        damaged = content.copy()
        damaged[random.integers(0, 120, 3)] = random.integers(0, 256, 3)
        with suppress(InputError):
            assert 0 < read_audio(damaged.tobytes(), max_seconds=20)[0].duration <= 20


@pytest.mark.parametrize("kind", ["WAV", "CAF"])
def test_tags_with_a_damaged_size_don_t_hang_the_check(kind):
    tags = {"WAV": b"LIST\xf0\xff\xff\xff", "CAF": b"info\0\0\0\0\1\0\0\0"}[kind]
    content = (wav_with_sizes(0xF0F0F0F0)[:8] + sndfile(kind)[8:] if kind == "WAV" else sndfile(kind)) + tags + bytes(8)
    start = time.process_time()
    with suppress(InputError):
        read_audio(content)
    assert time.process_time() - start < 2


@pytest.mark.parametrize("gain", [-1, -0.8, 0, 1])
def test_stereo_in_any_phase_gives_the_sound(gain):
    mixed = decode(sndfile("WAV", "FLOAT", np.column_stack([SOUND, gain * SOUND])))
    np.testing.assert_allclose(mixed, (1 + abs(gain)) / 2 * SOUND, atol=1e-6)


def test_many_missing_files_give_a_short_message_and_a_full_list(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "last.wav").touch()
    names = [*(f"{number}.wav" for number in range(20_000)), "last.wav"]
    (tmp_path / "list.csv").write_text("\n".join(["path", *names]))
    with pytest.raises(InputError, match="20,001 of 20,001 clips") as raised:
        read_audio(tmp_path / "list.csv")
    assert len(str(raised.value).splitlines()) < 10 and "last.wav: empty" in str(raised.value)
    listed = Path(re.search("listed in (.*)", str(raised.value))[1]).read_text().splitlines()
    assert [Path(line.partition(": ")[0]).name for line in listed] == names
