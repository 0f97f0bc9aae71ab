"""Assessments as HTML with playback: a page for `score --html`, and the same drawing for the practice page."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from accentlab.audio.decoding import RATE
from accentlab.report.embedding import audio_address, render
from accentlab.report.marks import mark
from accentlab.report.weakest import weakest_sounds, weakest_words
from accentlab.scoring.assembly import NOT_A_READING
from accentlab.scoring.assessment import Assessment
from accentlab.text import ipa

#: The waveform has at most this many bars, and shows this many seconds around the speech.
BARS, MARGIN = 400, 0.15
#: How many of the weakest words are listed for a recording.
WEAKEST = 5


@dataclass
class Waveform:
    """The stretch of a recording from `start` to `end` seconds, as a path of `bars` that reach from -100 to 100."""

    start: float
    end: float
    bars: int
    path: str

    @classmethod
    def of(cls, samples: np.ndarray, assessment: Assessment) -> "Waveform":
        """The stretch that holds the speech, or else the whole recording."""
        read = [word for word in assessment.get("words", []) if not word["omitted"]]
        spans: list[Any] = [*read, *assessment.get("insertions", [])]
        start = max(min((span["start"] for span in spans), default=0) - MARGIN, 0)
        end = min(max((span["end"] for span in spans), default=np.inf) + MARGIN, len(samples) / RATE)
        part = np.abs(samples[int(start * RATE) : int(end * RATE) + 1])
        peaks = np.array([piece.max(initial=0) for piece in np.array_split(part, min(BARS, len(part) // 160 + 1))])
        heights = (2 + 94 * peaks / (peaks.max() or 1)).astype(int).tolist()
        return cls(start, end, len(heights), "".join(f"M{x} {-h}h1V{h}h-1z" for x, h in enumerate(heights)))

    def share(self, time: float) -> float:
        """Where a time lies, in per cent of the width."""
        return round(100 * (time - self.start) / (self.end - self.start), 2)


def _recording(samples: np.ndarray, assessment: Assessment, name: str = "", anchor: str = "r") -> dict[str, Any]:
    opening, words = mark(assessment)
    faulty = [word for word in words if word.faulty]
    return {
        "name": name,
        "anchor": anchor,
        "assessment": assessment,
        "opening": opening,
        "words": words,
        "faulty": faulty,
        "weakest": sorted(faulty, key=lambda word: (word.entry["omitted"], word.entry["score"]))[:WEAKEST],
        "audio": audio_address(samples) if len(samples) else None,
        "wave": Waveform.of(samples, assessment) if len(samples) else None,
    }


def _short_names(names: Sequence[str]) -> list[str]:
    """File names, with as many of their folders as tell them apart. Those that still clash are numbered."""
    paths = [PurePath(name).parts for name in names]
    depths = range(1, max(map(len, paths), default=0) + 1)
    depth = next((depth for depth in depths if len({path[-depth:] for path in paths}) == len(set(paths))), 1)
    short = [os.fsencode(PurePath(*path[-depth:])).decode(errors="replace") for path in paths]
    counts, seen = Counter(short), Counter[str]()
    numbered = []
    for name in short:
        seen[name] += 1
        numbered.append(f"{name} ({seen[name]})" if counts[name] > 1 else name)
    return numbered


def assessment_fragment(samples: np.ndarray, assessment: Assessment) -> str:
    """One recording's part of a page, given its samples at 16 kHz."""
    return render("assessment/recording.html", recording=_recording(samples, assessment), example=ipa.example)


def assessment_page(items: Iterable[tuple[str, np.ndarray, Assessment]]) -> str:
    """One self-contained page for (name, samples at 16 kHz, assessment) of each recording."""
    recordings = [_recording(samples, found, name, f"r{n}") for n, (name, samples, found) in enumerate(items, 1)]
    for recording, name in zip(recordings, _short_names([one["name"] for one in recordings]), strict=True):
        recording["name"] = name
    # Nothing is marked in a clip that doesn't sound like its text, and its words mustn't count as well said.
    judged = [one for one in recordings if one["assessment"].get("warning") != NOT_A_READING]
    read = [(word, one["anchor"]) for one in judged for word in one["words"] if not word.entry["omitted"]]
    weakest = {"words": weakest_words(read), "sounds": weakest_sounds(read)}
    return render("assessment.html", recordings=recordings, weakest=weakest, example=ipa.example)
