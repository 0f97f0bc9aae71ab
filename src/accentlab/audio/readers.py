"""A recording's samples as they lie in the file, from libsndfile or from FFmpeg, which reads what the first can't."""

import io
import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import soundfile

from accentlab.audio import timeline
from accentlab.errors import InputError

if TYPE_CHECKING:
    import av

#: Pieces of float32 (samples, channels), each with its rate.
Blocks = Iterator[tuple[np.ndarray, int]]
#: A file's path, or its bytes.
Source = str | bytes
CUT_OFF = "truncated (the file ends in the middle of its audio)"
_FIRST_OGG_PAGE = b"OggS\0\2"
_SILENCE_BLOCK_SAMPLES = 1 << 16


class Unreadable(InputError):
    """A recording can't be used, for a `reason`."""

    def __init__(self, source: Source, reason: str) -> None:
        super().__init__(source if isinstance(source, str) else "the recording", reason)
        self.reason = reason

    def __str__(self) -> str:
        return ": ".join(self.args)


class _Bounded(io.BytesIO):
    """A damaged header can send libsndfile before the start, and an error in its callback would print a traceback."""

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return super().seek(offset, whence) if offset >= 0 or whence != io.SEEK_SET else -1


@contextmanager
def open_bytes(source: Source) -> Iterator[BinaryIO]:
    """The recording as a file to read."""
    try:
        with Path(source).open("rb") if isinstance(source, str) else io.BytesIO(source) as file:
            yield file
    except OSError as error:
        raise Unreadable(source, str(error.strerror)) from error


@contextmanager
def mapped(source: Source) -> Iterator[bytes | mmap.mmap]:
    """The bytes of a recording that isn't empty, without reading them all into memory."""
    if isinstance(source, bytes):
        yield source
        return
    with open_bytes(source) as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        yield content


def open_sndfile(source: Source) -> soundfile.SoundFile | None:
    """The recording in libsndfile. None where that would stop early: in MP3, in joined Oggs, or without a length."""
    with open_bytes(source) as raw:
        if raw.read(3).startswith((b"ID3", b"\xff")):
            return None
    try:
        file = soundfile.SoundFile(source if isinstance(source, str) else _Bounded(source))
    except (soundfile.LibsndfileError, TypeError, UnicodeError):
        return None
    if file.format != "MP3" and 0 < file.frames < 1 << 62:
        with mapped(source) as content:
            if file.format != "OGG" or content.find(_FIRST_OGG_PAGE, 1) < 0:
                return file
    file.close()
    return None


@contextmanager
def open_ffmpeg(source: Source, file: Any) -> Iterator["av.container.InputContainer"]:
    """The open `file` of `source` in FFmpeg."""
    import av

    try:
        # With no protocol allowed, a playlist posing as audio can't make FFmpeg open other files or addresses.
        with av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
            if not container.streams.audio:
                raise Unreadable(source, "holds no audio")
            yield container
    except av.FFmpegError as error:
        raise Unreadable(source, f"not audio, or damaged ({error.strerror})") from error


def check_index(source: Source, name: str, index: int | None, count: int) -> None:
    """Raise `Unreadable` unless `index` is None or one of the file's `count` channels or tracks, as `name` says."""
    if index is not None and not 0 <= index < count:
        available = f"only {name} 0" if count == 1 else f"{name}s 0 to {count - 1}"
        raise Unreadable(source, f"has no {name} {index} (it has {available})")


def select_track(source: Source, container: "av.container.InputContainer", track: int | None) -> int:
    """Return the index of the audio stream to decode: `track`, else the container's default one, else the first.

    Like a player, the default passes over tracks that have no decoder.
    """
    from av.stream import Disposition

    streams = container.streams.audio
    check_index(source, "track", track, len(streams))
    candidates = range(len(streams)) if track is None else [track]
    decodable = [index for index in candidates if streams[index].codec_context is not None]
    if not decodable:
        raise Unreadable(source, f"unsupported (FFmpeg has no decoder for audio track {candidates[0]})")
    return next((index for index in decodable if streams[index].disposition & Disposition.default), decodable[0])


def _sndfile_blocks(source: Source, file: soundfile.SoundFile, start: float, end: float, track: int | None) -> Blocks:
    try:
        with file:
            check_index(source, "track", track, 1)
            first = min(round(start * file.samplerate), file.frames)
            left = min(round(end * file.samplerate), file.frames) - first
            if first:
                file.seek(first)
            most = (1 << 21) // file.channels
            while left > 0 and len(block := file.read(min(left, most), dtype="float32", always_2d=True)):
                left -= len(block)
                yield block, file.samplerate
    except soundfile.LibsndfileError as error:
        raise Unreadable(source, f"truncated or damaged ({error.error_string})") from error


def _frames(
    source: Source, container: "av.container.InputContainer", stream: "av.AudioStream"
) -> Iterator["av.AudioFrame"]:
    """The frames of `stream`. Tags and padding between them are passed over, and broken audio is refused."""
    import av

    started = False
    for packet in container.demux(stream):
        # FFmpeg also marks the last packet of a whole WAV or CAF file that doesn't state its size.
        if packet.is_corrupt and container.format.name not in ("wav", "caf", "mpegts"):
            raise Unreadable(source, CUT_OFF)
        try:
            frames = packet.decode()
        except av.InvalidDataError as error:
            filler = bytes(packet).startswith((b"ID3", b"TAG", b"APETAG", bytes(8)))
            if started and not filler and container.format.name != "mp3":
                raise Unreadable(source, "truncated or damaged (some of its audio can't be decoded)") from error
            continue
        started = started or bool(frames)
        yield from frames


@lru_cache(maxsize=256)
def _has_clock_reset(path: str, stream_index: int, modified_ns: int) -> bool:
    """Scan a stream's packets for a clock reset, once for all segments of a file. `modified_ns` keys the cache."""
    with open_bytes(path) as file, open_ffmpeg(path, file) as container:
        packets = container.demux(container.streams[stream_index])
        times = (float(packet.pts * packet.time_base) for packet in packets if packet.pts is not None)
        return any(later < earlier - timeline.MAX_OVERLAP_SECONDS for earlier, later in pairwise(times))


def _try_seek(source: Source, container: "av.container.InputContainer", stream: "av.AudioStream", time: float) -> bool:
    """Seek to about `time` seconds. Return False if that fails, or if a timestamp may occur twice in the stream."""
    import av

    time_base = timeline.get_time_base(stream)
    if not time_base or container.format.name == "ogg":  # The clock of joined Oggs starts again at each.
        return False
    if timeline.allows_clock_resets(container) and (
        isinstance(source, bytes) or _has_clock_reset(source, stream.index, Path(source).stat().st_mtime_ns)
    ):
        return False
    try:
        container.seek(timeline.get_origin_pts(container, stream) + int(time / time_base), stream=stream)
    except av.FFmpegError:  # Matroska refuses a time before the stream's first packet.
        return False
    return True


def _read_timed_frames(source: Source, start: float, track: int | None) -> timeline.TimedFrames:
    """Yield a track's frames from no later than `start` seconds: after a seek if possible, else from the beginning."""
    if start > 10:
        with open_bytes(source) as file, open_ffmpeg(source, file) as container:
            stream = container.streams.audio[select_track(source, container, track)]
            if _try_seek(source, container, stream, start - 2):
                frames = _frames(source, container, stream)
                timed_frames = timeline.assign_frame_times(frames, container, stream, after_seek=True)
                first = next(timed_frames, None)
                if first is not None and first[0] <= start:
                    yield from chain([first], timed_frames)
                    return
    with open_bytes(source) as file, open_ffmpeg(source, file) as container:
        stream = container.streams.audio[select_track(source, container, track)]
        yield from timeline.assign_frame_times(_frames(source, container, stream), container, stream, after_seek=False)


def _ffmpeg_blocks(source: Source, start: float, end: float, track: int | None) -> Blocks:
    """Yield the samples from `start` to `end` seconds. Gaps between frames become silence, and overlaps are cut."""
    import av

    form, next_time = None, start
    for time, packed in _read_timed_frames(source, start, track):
        rate = packed.sample_rate
        position, first, last = round(time * rate), round(next_time * rate), round(end * rate)
        gap_end = min(position, last)
        for offset in range(first, gap_end, _SILENCE_BLOCK_SAMPLES):
            sample_count = min(_SILENCE_BLOCK_SAMPLES, gap_end - offset)
            yield np.zeros((sample_count, packed.layout.nb_channels), np.float32), rate
        if last <= position:
            return
        if form != (form := (rate, packed.layout.name, packed.format.name)):  # Joined files may differ in these.
            to_float = av.AudioResampler(format="flt")
        for frame in to_float.resample(packed):
            yield frame.to_ndarray().reshape(frame.samples, -1)[max(first - position, 0) : last - position], rate
            position += frame.samples
        next_time = max(next_time, position / rate)


def read_blocks(source: Source, start: float, end: float, track: int | None = None) -> Blocks:
    """A `track` (None for the default one) from `start` to `end` seconds, or as much of that as there is."""
    file = open_sndfile(source)
    if file is None:
        return _ffmpeg_blocks(source, start, end, track)
    return _sndfile_blocks(source, file, start, end, track)
