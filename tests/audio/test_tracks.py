"""Containers with video or several audio tracks: which track is decoded, and at which times."""

import io
from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition

from accentlab.audio.clip import Clip
from accentlab.audio.decoding import RATE, decode, load_clip
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.inspection import inspect_audio
from accentlab.corpora.target import read_target
from accentlab.corpora.validation import check_audio, check_labels
from accentlab.errors import InputError

#: Container format, audio codec, video codec and muxer options.
FORMATS = {
    "mp4": ("mp4", "aac", "mpeg4", {}),
    "fragmented mp4": ("mp4", "aac", "mpeg4", {"movflags": "frag_keyframe+empty_moov+delay_moov+frag_discont"}),
    "mov": ("mov", "alac", "mpeg4", {}),
    "mkv": ("matroska", "flac", "mpeg4", {"avoid_negative_ts": "disabled"}),
    "webm": ("webm", "libopus", "libvpx", {}),
    "ts": ("mpegts", "mp2", "mpeg2video", {}),
}
FRAME_RATE = 5


def make_signal(seconds, onsets=(), frequency=440):
    """Return a 0.5 s tone at each of `onsets`, in faint noise. FFmpeg's AAC encoder can hang on a pure tone."""
    time = np.arange(round(seconds * RATE)) / RATE
    envelope = sum(((time >= onset) & (time < onset + 0.5) for onset in onsets), np.zeros(len(time)))
    noise = np.random.default_rng(0).normal(0, 0.003, len(time))
    return (0.5 * envelope * np.sin(2 * np.pi * frequency * time) + noise).astype(np.float32)


def encode_media(name, tracks, *, video=None, default=None, retime=lambda time: time):
    """Return a file with `tracks` of (start time, samples), and a video from and to the seconds in `video`.

    `retime` maps each audio packet's time to its stored time, or to None to drop the packet.
    """
    container_format, audio_codec, video_codec, options = FORMATS[name]
    file, packets = io.BytesIO(), []
    with av.open(file, "w", container_format, options) as container:
        streams = [container.add_stream(audio_codec, RATE, layout="mono") for _ in tracks]
        if default is not None:
            streams[default].disposition = Disposition.default
        if video:
            video_stream = container.add_stream(video_codec, FRAME_RATE, width=16, height=16)
            for index in range(video[0] * FRAME_RATE, video[1] * FRAME_RATE):
                picture = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
                picture.pts = index
                packets += video_stream.encode(picture)
            packets += video_stream.encode(None)
        for stream, (start, samples) in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
            frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), round(start * RATE)
            for packet in [*stream.encode(frame), *stream.encode(None)]:
                time = retime(packet.pts / RATE)
                if time is not None:
                    packet.pts = packet.dts = round(time * RATE)
                    packets.append(packet)
        container.mux(sorted(packets, key=lambda packet: float(packet.dts * packet.time_base)))
    return file.getvalue()


def find_onsets(samples):
    loud = np.flatnonzero(np.abs(samples) > 0.2)
    return (loud[np.diff(loud, prepend=-RATE) > RATE / 4] / RATE).tolist()


def find_frequency(samples):
    return round(np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples), -1)


def assert_timeline(path, content, expected, duration):
    """Check the onsets in the whole file, and in segments that are long enough after the start to need a seek."""
    path.write_bytes(content)
    assert find_onsets(decode(str(path))) == pytest.approx(expected, abs=0.04)
    for source in (str(path), content):
        for start in (10.5, 12.5):
            onsets = [start + onset for onset in find_onsets(decode(source, start))]
            assert onsets == pytest.approx([onset for onset in expected if onset > start], abs=0.04)
    assert inspect_audio([Clip("a", str(path))]).clips[0].duration == pytest.approx(duration, abs=0.15)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(("default", "expected"), [(None, 300), (1, 600), (2, 900)])
def test_the_default_track_is_decoded_unless_another_is_selected(name, default, expected):
    tracks = [(0, make_signal(1, [0.2], frequency)) for frequency in (300, 600, 900)]
    clip = Clip("a", "a", content=encode_media(name, tracks, video=(0, 1), default=default))
    assert find_frequency(load_clip(clip)) == (300 if name == "ts" else expected)  # MPEG-TS has no default flag.
    assert [find_frequency(decode(clip.source, track=track)) for track in range(3)] == [300, 600, 900]


def test_each_track_is_inspected_and_cached_separately(tmp_path, monkeypatch):
    monkeypatch.setattr("accentlab.storage.digests.SETTLE_SECONDS", 0)
    path = tmp_path / "a.mp4"
    path.write_bytes(encode_media("mp4", [(0, make_signal(3, [1])), (0, make_signal(1, [0.2]))], default=1))
    clips = [Clip("a", str(path), track=track) for track in (None, 0, 1, 2)]
    for _ in range(2):
        inspection = inspect_audio(clips, cache=tmp_path / "cache.sqlite", skip_unreadable=True)
        assert [clip.duration for clip in inspection.clips] == pytest.approx([1, 3, 1], abs=0.1)
        assert list(map(inspection.get_track, inspection.clips)) == [1, 0, 1]
        assert inspection.skipped == [(clips[3], "has no track 2 (it has tracks 0 to 1)")]


def test_segments_overlap_only_on_the_same_track():
    tracks = [(0, make_signal(3, [0.2, 1.2, 2.2], frequency)) for frequency in (300, 600)]
    content = encode_media("mkv", tracks, default=1)

    def check_devel_track(track):
        clips = [
            Clip(str(index), "a.mkv", start, start + 1, content=content, track=clip_track)
            for index, (start, clip_track) in enumerate([(0, None)] * 6 + [(0.5, track)])
        ]
        corpus = Corpus(clips, None, ["train"] * 6 + ["devel"], {"label": list("abababa")})
        return check_audio(corpus, inspect_audio(clips), check_labels(corpus, read_target(corpus)))

    assert check_devel_track(0) is None
    with pytest.raises(InputError, match=r"overlaps a\.mkv \[track 1\] from 0\.5 s"):
        check_devel_track(1)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(("container_start", "delay"), [(0, 3), (0, 12), (100, 3)])
def test_audio_that_starts_late_has_the_times_of_the_video(tmp_path, name, container_start, delay):
    tracks = [(container_start + delay, make_signal(12, [1, 11]))]
    content = encode_media(name, tracks, video=(container_start, container_start + 28))
    assert_timeline(tmp_path / "a", content, [delay + 1, delay + 11], delay + 12)


@pytest.mark.parametrize("name", ["mp4", "fragmented mp4", "mkv"])
def test_a_truncated_video_with_late_audio_is_refused(name):
    content = encode_media(name, [(6, make_signal(6, [1]))], video=(0, 12))
    with pytest.raises(InputError, match=r": (truncated|not audio, or damaged)"):
        inspect_audio([Clip("a", "a", content=content[: len(content) // 2])])


def test_a_late_track_has_the_times_of_the_earliest_one():
    content = encode_media("mkv", [(0, make_signal(4)), (2, make_signal(2, [1]))])
    assert find_onsets(decode(content, track=1)) == pytest.approx([3], abs=0.01)


@pytest.mark.parametrize(("name", "expected", "duration"), [("mp4", [1, 13], 14), ("mkv", [3, 15], 16)])
def test_negative_timestamps_are_cut_only_by_an_edit_list(tmp_path, name, expected, duration):
    content = encode_media(name, [(-2, make_signal(16, [3, 15]))], video=(0, 14))
    assert_timeline(tmp_path / "a", content, expected, duration)


@pytest.mark.parametrize("name", ["mp4", "mkv", "webm", "ts"])
@pytest.mark.parametrize("video", [None, (0, 16)])
def test_a_gap_in_the_timestamps_is_silence(tmp_path, name, video):
    def drop_packets(time):
        return None if 2 < time < 4 or 8 < time < 12 else time

    content = encode_media(name, [(0, make_signal(16, [1, 5, 14]))], video=video, retime=drop_packets)
    assert_timeline(tmp_path / "a", content, [1, 5, 14], 16)


def test_audio_that_outruns_its_timestamps_stays_in_time_with_the_video():
    content = encode_media("mkv", [(0, make_signal(20, [19]))], video=(0, 19), retime=lambda time: 0.95 * time)
    assert find_onsets(decode(content)) == pytest.approx([0.95 * 19], abs=0.11)


def test_concatenated_transport_streams_are_read_in_sequence(tmp_path):
    parts = [encode_media("ts", [(0, make_signal(seconds, [4]))], video=(0, seconds)) for seconds in (9, 18)]
    (path := tmp_path / "a.ts").write_bytes(b"".join(parts))
    assert find_onsets(decode(str(path))) == pytest.approx([4, 13], abs=0.15)
    np.testing.assert_array_equal(decode(str(path), 12, 14), decode(str(path))[12 * RATE : 14 * RATE])


@pytest.mark.parametrize("name", ["mp4", "mkv", "webm", "ts"])
@pytest.mark.parametrize("start", [0, 3])
def test_an_audio_only_file_is_its_decoded_frames_despite_priming_and_jitter(name, start):
    content = encode_media(name, [(start, make_signal(3, [1]))], retime=lambda time: time + 0.04 * (time > start + 2))
    with av.open(io.BytesIO(content)) as container:
        expected = sum(frame.samples / frame.sample_rate for frame in container.decode(audio=0))
    assert len(decode(content)) == pytest.approx(expected * RATE, abs=1)
