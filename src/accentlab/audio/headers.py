"""How long a recording says it is. Decoders read a cut-off file without complaint; this is how it is noticed.

A decoder fits the length that it reports to the size of the file. So it is shown the file as larger than it is, and
then reports what the header says.
"""

import io
import os
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import soundfile

from accentlab.audio import timeline
from accentlab.audio.readers import (
    CUT_OFF,
    Source,
    Unreadable,
    check_index,
    mapped,
    open_bytes,
    open_ffmpeg,
    open_sndfile,
    select_track,
)

if TYPE_CHECKING:
    from av import AudioStream
    from av.container import InputContainer

#: Sizes from here up are what a recorder writes in a WAV or AIFF header while it doesn't know the length yet.
_UNKNOWN_SIZE = 0x7E000000
_ENDLESS = 1 << 40
_SAMPLE_BYTES = {"PCM_16": 2, "PCM_24": 3, "PCM_32": 4, "FLOAT": 4, "DOUBLE": 8}
#: Few recordings of speech take fewer bytes a second than this.
_LEAST_BYTES = 1000


@dataclass
class Header:
    """The seconds that a recording holds at least (0 if it doesn't say), and a generous guess at its length."""

    promised: float
    guess: float
    #: Index of the audio track that the lengths describe.
    track: int = 0


class _Resized:
    """A file that claims to have `size` bytes."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self.file, self.size, self.read, self.tell = file, size, file.read, file.tell
        file.seek(0)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        place = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self.tell(), os.SEEK_END: self.size}[whence]
        return self.file.seek(min(max(place, 0), _ENDLESS))


def _ends_inside_ogg_page(source: Source) -> bool:
    """An Ogg file states no length, and no decoder minds a broken last page."""
    with mapped(source) as content:
        start = content.rfind(b"OggS\0", 0)
        page = content[start : start + 27 + 255 + 255 * 255]
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])


def _ends_inside_caf_audio(file: BinaryIO, size: int) -> bool:
    """libsndfile can't be asked: shown a larger file, it would spend minutes on a chunk of tags with a damaged size."""
    place = 8
    while place + 12 <= size:
        file.seek(place)
        kind, length = struct.unpack(">4sQ", file.read(12))
        place += 12 + length
        if kind == b"data":
            return size < place < _ENDLESS
    return False


def _stated_for_sndfile(file: BinaryIO, size: int) -> float:
    """It sees only what lies before the audio. With no end in sight, a damaged chunk after that could hang it."""
    try:
        with soundfile.SoundFile(_Resized(file, size)):
            audio_start = file.tell()
        file.seek(0)
        info = soundfile.SoundFile(_Resized(io.BytesIO(file.read(audio_start)), _ENDLESS))
    except soundfile.LibsndfileError:
        return 0
    with info:
        needed = info.frames * info.channels * _SAMPLE_BYTES.get(info.subtype, 1)
        known = needed < (_ENDLESS // 2 if info.format == "RF64" else _UNKNOWN_SIZE)
        return info.frames / info.samplerate if known else 0


def _get_stated_end(source: Source, container: "InputContainer", stream: "AudioStream") -> float:
    """Return the time in seconds at which the container says that `stream` ends, or 0 if it doesn't say."""
    time_base, format_name = timeline.get_time_base(stream), timeline.get_format_name(container)
    start, duration = (float((value or 0) * time_base) for value in (stream.start_time, stream.duration))
    whole = ((container.duration or 0) - max(container.start_time or 0, 0)) / 1e6
    if duration and stream.frames and format_name in ("avi", "mov"):  # These state each track's own duration.
        return start - float(timeline.get_origin_pts(container, stream) * time_base) + duration
    if not timeline.has_shared_timeline(container):
        if duration and format_name == "mov":  # It is fragmented, so its duration may include the start time.
            return duration - max(start, 0)
        if duration or len(container.streams) == 1:
            return duration or whole
    elif timeline.allows_clock_resets(container):  # MPEG-TS and Ogg state no length.
        return 0
    # Only the whole film's length is stated, and its sound may end sooner.
    ends = (((part.pts or 0) + (part.duration or 0)) * (part.time_base or 0) for part in container.demux())
    if format_name == "asf":  # Each stream states the film's length, and FFmpeg adds a late start to the container's.
        whole = min(whole, duration)
    if whole and max(ends, default=0) < whole - 1:
        raise Unreadable(source, CUT_OFF)
    return 0


def _stated_for_ffmpeg(source: Source, file: BinaryIO, size: int, track: int | None) -> Header:
    lengths = set()
    # A length that grows with the file is only a guess. With 6% more, FFmpeg would distrust an MP3's own count.
    for claimed in (size, size + size // 50 + 8):
        with open_ffmpeg(source, _Resized(file, claimed)) as container:
            index = select_track(source, container, track)
            lengths.add(_get_stated_end(source, container, container.streams.audio[index]))
        if 0 in lengths:
            break
    stated = max(lengths.pop(), 0) if len(lengths) == 1 else 0
    return Header(stated, max(stated, size / _LEAST_BYTES), index)


def read_header(source: Source, track: int | None = None) -> Header:
    """The header of a `track`. A file that is empty, isn't audio or ends before its stated size is refused."""
    if isinstance(source, str) and not Path(source).is_file():
        raise Unreadable(source, "not a file")
    if not (size := Path(source).stat().st_size if isinstance(source, str) else len(source)):
        raise Unreadable(source, "empty")
    with open_bytes(source) as file:
        start = file.read(4)
        if start == b"OggS" and _ends_inside_ogg_page(source):
            raise Unreadable(source, CUT_OFF)
        if start == b"caff" and _ends_inside_caf_audio(file, size):
            raise Unreadable(source, CUT_OFF)
        if (opened := open_sndfile(source)) is None:
            return _stated_for_ffmpeg(source, file, size, track)
        with opened:
            check_index(source, "track", track, 1)
            stated = seconds = opened.frames / opened.samplerate
            if opened.format == "W64":  # Neither decoder reads its length, but libsndfile logs its size.
                sizes = re.search(r"riff : (\d+) \(should be", opened.extra_info)
                stated *= int(sizes[1]) / size if sizes and int(sizes[1]) < _ENDLESS else 1
            elif opened.format == "NIST":
                stated = _stated_for_ffmpeg(source, file, size, track).promised
            elif opened.format in ("WAV", "WAVEX", "RF64", "AIFF", "AU"):
                stated = _stated_for_sndfile(file, size)
    if stated > seconds + 0.02:
        raise Unreadable(source, f"truncated (the audio stops at {seconds:.1f} s of {stated:.1f} s)")
    return Header(seconds, seconds)
