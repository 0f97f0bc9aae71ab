"""Map the timestamps of an FFmpeg audio stream to the times that a media player shows."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from av import AudioFrame, AudioStream
    from av.container import InputContainer

#: Decoded frames, each with its start time in seconds.
TimedFrames = Iterator[tuple[float, "AudioFrame"]]
#: A timestamp this close to the end of the previous frame is jitter. It is the default of FFmpeg's `min_hard_comp`.
MAX_JITTER_SECONDS = 0.1
#: A timestamp that jumps back further than this is a clock reset, as between concatenated files.
MAX_OVERLAP_SECONDS = 1.0
#: Demuxers that read timestamps from the file. For raw streams such as MP3, FFmpeg estimates them.
_TIMESTAMPED_FORMATS = {"asf", "avi", "flv", "matroska", "mov", "mpeg", "mpegts"}


def get_format_name(container: "InputContainer") -> str:
    """Return the demuxer's first name, such as "mov" for MP4 and "matroska" for WebM."""
    return container.format.name.partition(",")[0]


def has_shared_timeline(container: "InputContainer") -> bool:
    """Return whether the audio is synchronised with a video or another audio track. Cover art is not a video."""
    from av.stream import Disposition

    has_video = any(not stream.disposition & Disposition.attached_pic for stream in container.streams.video)
    return has_video or len(container.streams.audio) > 1


def allows_clock_resets(container: "InputContainer") -> bool:
    """Return whether the format permits timestamp discontinuities, as MPEG-TS and Ogg do."""
    from av.format import Flags

    return bool(container.format.flags & Flags.ts_discont.value)


def get_time_base(stream: "AudioStream") -> Fraction:
    """Return the seconds per timestamp unit, or 0 if the stream has no time base."""
    return Fraction(stream.time_base.numerator, stream.time_base.denominator) if stream.time_base else Fraction(0)


def get_origin_pts(container: "InputContainer", stream: "AudioStream") -> int:
    """Return the timestamp, in `stream`'s time base, that a player shows as 0: the start of the earliest stream."""
    if stream.time_base and has_shared_timeline(container):
        return round(Fraction(container.start_time or 0, 1_000_000) / get_time_base(stream))
    return stream.start_time or 0


def assign_frame_times(
    frames: Iterable["AudioFrame"], container: "InputContainer", stream: "AudioStream", *, after_seek: bool
) -> TimedFrames:
    """Yield each frame with its start time. Yield nothing if the first frame after a seek has no timestamp.

    A frame starts where the previous one ends, unless its timestamp shows a gap or, on a shared timeline, an overlap.
    A file with only one audio stream starts at its first decoded sample, whatever the codec's priming.
    """
    is_shared = has_shared_timeline(container)
    follows_timestamps = is_shared or get_format_name(container) in _TIMESTAMPED_FORMATS
    numerator, denominator = get_time_base(stream).as_integer_ratio()
    origin_pts = get_origin_pts(container, stream)
    time, clock_offset = 0.0, 0.0
    for index, frame in enumerate(frames):
        if frame.pts is None:
            if index == 0 and after_seek:
                return
        elif index == 0 or follows_timestamps:
            timestamp = (frame.pts - origin_pts) * numerator / denominator + clock_offset
            drift = timestamp - time
            if index == 0 and (is_shared or after_seek):
                time = timestamp
            elif index == 0 or drift < -MAX_OVERLAP_SECONDS:
                clock_offset -= drift
            elif drift > MAX_JITTER_SECONDS or (is_shared and drift < -MAX_JITTER_SECONDS):
                time = timestamp
        yield time, frame
        time = (round(time * frame.sample_rate) + frame.samples) / frame.sample_rate
