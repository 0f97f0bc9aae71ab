"""Crops and channel copies of a corpus's clips. They are drawn from the audio's hash, with no look at the labels."""

import hashlib
import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from accentlab.audio.altered import AlteredClip, heard_seconds
from accentlab.audio.clip import RATE, Clip

#: What is done to a copy. All but the first name a channel.
KINDS = ("crop", "noise", "telephone", "room")
#: A clip gets a copy for each so many seconds of its speech, which makes at most 0.8 times as much audio again.
SECONDS_A_COPY = 4.0
#: The range of a crop's length in seconds. A clip that is no longer goes through a channel whole.
SHORTEST, LONGEST = 1.5, 6.0


@dataclass
class Copies:
    """A study's copies. In a feature table, their rows follow those of the corpus's own clips."""

    #: The index of the clip that each is made from, and its name in `KINDS`.
    of: np.ndarray
    kinds: np.ndarray
    #: Whether they are trained on, or only try how systems hold up.
    trained: bool

    def following(self, rows: np.ndarray) -> np.ndarray:
        """The indices of the copies of the clips `rows`."""
        return np.flatnonzero(np.isin(self.of, rows))


def cropped(clip: Clip, offset: float, seconds: float) -> Clip:
    """That part of what analysers hear of an inspected clip. It has no text."""
    first, last = (round(clip.time(time) * RATE) for time in (offset, offset + seconds))
    inside = ((max(start, first), min(end, last)) for start, end in clip.speech or [(first, last)])
    speech = tuple((start - first, end - first) for start, end in inside if start < end)
    start, end = (round((clip.start or 0) + sample / RATE, 4) for sample in (first, last))
    return replace(clip, start=start, end=end, duration=end - start, speech=speech, text=None, phones=None)


def _seed(clip: Clip) -> int:
    return int(hashlib.sha256(f"{clip.signal_digest}:{clip.start}:{clip.end}".encode()).hexdigest()[:12], 16)


def _turns(clip: Clip, row: int) -> Iterator[tuple[float, int, int]]:
    """When each of a clip's copies is due, from 0 to 1. Taking the earliest keeps a choice stable as a corpus grows."""
    share, phase = heard_seconds(clip) / SECONDS_A_COPY, _seed(clip) / 16**12
    return (((number + phase) / share, row, number) for number in range(int(np.ceil(share - phase))))


def _copy(clip: Clip, number: int, bandwidth: int | None) -> tuple[AlteredClip, bool]:
    """A clip's copy of that number, and whether it is cut. The kinds take turns."""
    seed, length = _seed(clip) + number, heard_seconds(clip)
    kinds, random = KINDS if length >= SHORTEST else KINDS[1:], np.random.default_rng([seed, 1])
    kind = kinds[seed % len(kinds)]
    if cut := length > LONGEST or kind == "crop":
        seconds = SHORTEST * (LONGEST / SHORTEST) ** random.random() if length > LONGEST else length / 2
        clip = cropped(clip, random.uniform(0, length - seconds), seconds)
    return AlteredClip.of(clip, "" if kind == "crop" else kind, seed, bandwidth), cut


def make_copies(
    clips: Sequence[Clip], rows: np.ndarray, *, most: int, trained: bool = True, bandwidth: int | None = None
) -> tuple[list[AlteredClip], Copies]:
    """Up to `most` copies of the inspected `clips` at `rows`, within `bandwidth`. Those that keep their text lead."""
    due = heapq.merge(*(_turns(clips[row], row) for row in rows.tolist() if not clips[row].no_speech))
    made = [(*_copy(clips[row], number, bandwidth), row) for _, row, number in islice(due, most)]
    made.sort(key=lambda item: item[1:])
    altered, of = [copy for copy, *_ in made], np.array([row for *_, row in made], np.int64)
    return altered, Copies(of, np.array([copy.degradation or "crop" for copy in altered], str), trained)
