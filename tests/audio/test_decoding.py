import av
import numpy as np
import pytest
import soundfile
import soxr

from accentlab.audio import augmentation
from accentlab.audio.decoding import LEVEL, RATE, decode, load, normalise
from accentlab.errors import InputError


def babble(seconds):
    time = np.arange(int(seconds * RATE)) / RATE
    voice = sum(np.sin(2 * np.pi * harmonic * (140 * time + 3 * np.sin(time))) / harmonic for harmonic in range(1, 9))
    return (0.2 * voice * np.sin(2 * np.pi * 1.7 * time) ** 2).astype(np.float32)


def encode(path, samples, codec, **options):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate=RATE, layout="mono")
        if codec == "libmp3lame":
            stream.codec_context.qscale = True
        frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])


def likeness(a, b):
    length = min(len(a), len(b))
    return np.corrcoef(a[:length], b[:length])[0, 1]


@pytest.mark.parametrize(
    ("name", "subtype", "rate", "channels"),
    [
        ("a.wav", "PCM_U8", 8000, 1),
        ("a.WAV", "PCM_24", 96000, 2),
        ("a.wav", "FLOAT", 44100, 2),
        ("a.flac", "PCM_16", 22050, 1),
        ("a.ogg", "VORBIS", 48000, 1),
        ("a.mp3", "MPEG_LAYER_III", 44100, 2),
    ],
)
def test_every_format_gives_the_same_samples(tmp_path, name, subtype, rate, channels):
    original = babble(2)
    soundfile.write(tmp_path / name, np.tile(soxr.resample(original, RATE, rate)[:, None], channels), rate, subtype)
    samples = load(str(tmp_path / name))
    assert abs(len(samples) - len(original)) < 20
    assert likeness(samples, original) > 0.99
    assert samples.std() == pytest.approx(normalise(original).std(), rel=0.02)


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.mp3", "libmp3lame")])
@pytest.mark.parametrize("start", [1.5, 14.25])
def test_a_segment_equals_that_part_of_the_whole(tmp_path, name, codec, start):
    encode(tmp_path / name, babble(20), codec)
    whole, part = decode(str(tmp_path / name)), decode(str(tmp_path / name), start, start + 2)
    assert len(part) == 2 * RATE
    assert likeness(part, whole[int(start * RATE) :]) > 0.999


def test_an_mp3_that_does_not_state_its_length_is_read_to_its_end(tmp_path):
    loud = np.random.default_rng(0).uniform(-0.5, 0.5, RATE).astype(np.float32)
    encode(tmp_path / "a.mp3", np.concatenate([loud, np.zeros(6 * RATE, np.float32)]), "libmp3lame", write_xing="0")
    assert len(decode(str(tmp_path / "a.mp3"))) >= 7 * RATE


def test_volume_does_not_matter_and_floats_over_one_do_not_wrap(tmp_path):
    original = babble(1)
    soundfile.write(tmp_path / "a.wav", original * 1.5 / np.abs(original).max(), RATE, "FLOAT")
    np.testing.assert_allclose(load(str(tmp_path / "a.wav")), normalise(original * 0.01), atol=1e-5)


def test_pauses_do_not_change_the_level():
    tone = np.sin(np.arange(RATE) * 2 * np.pi / 40).astype(np.float32)
    assert normalise(np.pad(tone, 5 * RATE))[5 * RATE : 6 * RATE].std() == pytest.approx(LEVEL, rel=0.01)


def test_a_playlist_posing_as_audio_opens_no_other_file(tmp_path):
    soundfile.write(tmp_path / "other.wav", babble(1), RATE)
    (tmp_path / "a.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match="a.wav"):  # noqa: RUF043
        decode(str(tmp_path / "a.wav"))


def test_a_change_of_tempo_keeps_the_pitch():
    tone = np.sin(np.arange(2 * RATE) * 2 * np.pi * 200 / RATE).astype(np.float32)
    slow = augmentation.change_tempo(tone, 0.8)
    assert len(slow) == pytest.approx(2.5 * RATE, rel=0.02)
    assert np.abs(np.fft.rfft(slow)).argmax() * RATE / len(slow) == pytest.approx(200, abs=2)
