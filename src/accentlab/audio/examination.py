"""Checking one file: is it whole, and what does each of its segments hold?"""

import hashlib
import math
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

import numpy as np

from accentlab.audio.activity import find_speech
from accentlab.audio.clip import content_digest
from accentlab.audio.decoding import MAX_SECONDS, RATE, decode
from accentlab.audio.headers import Header, read_header
from accentlab.audio.readers import Source, Unreadable

#: A segment may end this long after its recording does, as times are often rounded up.
OVERSHOOT_SECONDS = 0.5
#: Segments of a longer recording are decoded in stretches of about this length, to bound memory.
STRETCH_SECONDS = 600.0
_ONE_LONG_STRETCH_AT_A_TIME = threading.Lock()

Segment = tuple[float, float]
#: A file's "digest", the index of the decoded "track", and under `str(segment)` either [duration, speech, sample
#: digest] or why it is unusable.
Findings = dict[str, Any]


def _too_long(limit: float) -> str:
    if limit < MAX_SECONDS:
        return f"longer than the limit of {limit:g} seconds"
    return f"longer than the limit of {limit / 60:g} minutes; cut it into segments with `start` and `end`"


def _stretches(segments: list[Segment], seconds: float) -> Iterator[tuple[Segment, list[Segment]]]:
    """The parts of a recording to decode, each with the segments that it holds."""
    if seconds <= STRETCH_SECONDS:
        yield (0.0, math.inf), segments
        return
    groups = defaultdict(list)
    for start, end in segments:
        alone = min(end, seconds) - start > STRETCH_SECONDS
        groups[(start, end) if alone else start // STRETCH_SECONDS].append((start, end))
    for group in groups.values():
        yield (min(start for start, _ in group), max(end for _, end in group)), group


def _describe(samples: np.ndarray) -> list:
    silent = samples.min() == samples.max()
    digest = "" if silent else hashlib.sha256(samples.data).hexdigest()[:32]
    return [len(samples) / RATE, find_speech(samples), digest]


def _examine_stretch(
    source: Source, header: Header, channel: int | None, stretch: Segment, segments: list[Segment], limit: float
) -> Findings:
    promised = header.promised
    offset, stop = stretch[0], max(min(end, start + limit) for start, end in segments) + 1
    stop = min(stop, stretch[1])
    samples = decode(source, offset, stop, channel=channel, track=header.track)
    reached = offset + len(samples) / RATE
    if reached < min(stop, promised) - min(0.25, promised / 4):  # A codec's delay may count towards the promise.
        raise Unreadable(source, f"truncated (the audio stops at {reached:.1f} s of {promised:.1f} s)")
    if not reached:
        raise Unreadable(source, "empty (it has a header, but no samples)")

    def finding(start: float, end: float) -> list | str:
        part = samples[round((start - offset) * RATE) : round((min(end, reached) - offset) * RATE)]
        segment = f"the segment from {start:g} to {end:g} s"
        if len(part) > limit * RATE:
            return _too_long(limit)
        if start >= reached or reached + OVERSHOOT_SECONDS < end < math.inf:
            length = reached if len(samples) else promised
            within = f"the recording's {length:.2f} s" if length else "the recording"
            return f"{segment} is not within {within}; `start` and `end` are in seconds"
        return _describe(part) if len(part) else f"{segment} is too short to hold a sample"

    return {str(segment): finding(*segment) for segment in segments}


def examine(
    source: Source, segments: list[Segment], limit: float, channel: int | None = None, track: int | None = None
) -> Findings | str:
    """The findings for some segments of a file, each of up to `limit` seconds, or what is wrong with the whole file."""
    try:
        header = read_header(source, track)
        found: Findings = {
            str((start, end)): _too_long(limit)
            for start, end in segments
            if min(end, header.promised - 0.25) - start > limit
        }
        if not (wanted := [segment for segment in segments if str(segment) not in found]):
            return found
        for stretch, inside in _stretches(wanted, header.guess):
            long = (
                min(stretch[1] - stretch[0], header.guess - stretch[0], limit + STRETCH_SECONDS) > 2 * STRETCH_SECONDS
            )
            with _ONE_LONG_STRETCH_AT_A_TIME if long else nullcontext():
                found |= _examine_stretch(source, header, channel, stretch, inside, limit)
        return found | {"digest": content_digest(source), "track": header.track}
    except Unreadable as error:
        return error.reason
    except OSError as error:
        return str(error.strerror)
    except UnicodeEncodeError:
        return "its name is in another encoding than this system's; rename it"
