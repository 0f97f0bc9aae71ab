"""Rate, pauses, energy and pitch, measured on pseudo-words: the runs of recognised phones between silences."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from accentlab.analysis.analyser import Arrays, Recording
from accentlab.errors import InputError, unknown
from accentlab.features.acoustic.pitch import PitchTrack
from accentlab.features.extractor import ClipExtractor, vector

if TYPE_CHECKING:
    from accentlab.phones.recogniser import PhoneTokens

FRAMES_PER_SECOND = 100
SUMMARIES = ("mean", "deviation", "slope")
MEASURES = ("max", "min", "deviation", "range", "slope")
CONTOUR_NAMES = [
    *(f"{place}_{measure}_{how}" for place in ("inside", "between") for how in SUMMARIES for measure in MEASURES),
    "sentence_deviation",
    "sentence_slope",
]
GROUPS = {
    "rate": ["with_pauses", "without_pauses"],
    "pseudo_words": ["count", "per_second"]
    + [f"{measure}_{how}" for measure in ("duration", "phones", "pause") for how in SUMMARIES],
    "ratios": ["silence", "speech", "silence_to_speech"],
    "energy": CONTOUR_NAMES,
    "pitch": CONTOUR_NAMES,
}


def pseudo_words(tokens: Arrays) -> np.ndarray:
    """A row a pseudo-word: its first frame, its end frame and its number of phones."""
    edges = np.flatnonzero(np.diff(tokens["phones"] != 0, prepend=False, append=False))
    first, end = edges[::2], edges[1::2]
    return np.column_stack([tokens["starts"][first], tokens["ends"][end - 1], end - first])


def _slope(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    centred = times - times.mean()
    return centred @ values / (centred @ centred or 1)


def _summaries(values: np.ndarray) -> np.ndarray:
    """Mean, deviation and slope (a pseudo-word) down the rows; zeros if there are none."""
    if not len(values):
        return np.zeros((len(SUMMARIES), *values.shape[1:]))
    return np.array([values.mean(axis=0), values.std(axis=0), _slope(np.arange(len(values)), values)])


def _measures(contour: np.ndarray, frames: np.ndarray) -> list[float]:
    values = contour[frames].astype(np.float64)
    slope = float(_slope(frames / FRAMES_PER_SECOND, values))
    return [values.max(), values.min(), values.std(), np.ptp(values), slope]


def describe_contour(contour: np.ndarray, defined: np.ndarray, words: np.ndarray) -> np.ndarray:
    """The values of `CONTOUR_NAMES`, from the pseudo-words in which the contour is defined on two frames or more."""
    parts = [frames for start, end, _ in words if len(frames := start + np.flatnonzero(defined[start:end])) > 1]
    if not parts:
        return np.zeros(len(CONTOUR_NAMES))
    inside = np.array([_measures(contour, frames) for frames in parts])
    _, _, deviation, _, slope = _measures(contour, np.concatenate(parts))
    return np.concatenate([*_summaries(inside), *_summaries(np.diff(inside, axis=0)), [deviation, slope]])


class Prosody(ClipExtractor):
    """The chosen `groups` of measures for each tokeniser, over the span from its first phone to its last.

    A tokeniser that finds no phone gives zeros.
    """

    def __init__(
        self, *, tokenisers: Sequence["PhoneTokens"], groups: Sequence[str] = ("rate",), track: PitchTrack | None = None
    ) -> None:
        self.tokenisers = tokenisers
        self.groups = groups
        self.track = track

    def names(self) -> list[str]:
        return [
            f"{tokeniser.name}_{group}_{name}"
            for tokeniser in self.tokenisers
            for group in self.groups
            for name in _group_names(group)
        ]

    def check_parameters(self) -> None:
        if not self.tokenisers or not self.groups:
            raise InputError("Prosody needs at least one entry in `tokenisers` and one in `groups`.")
        for group in self.groups:
            _group_names(group)
            if group in ("energy", "pitch") and self.track is None:
                raise InputError(f"The prosody group {group!r} needs a `track`, as the set `prosody_p2` has.")

    def analyse(self, recording: Recording) -> Arrays:
        self.check_parameters()
        words = [pseudo_words(recording[tokeniser]) for tokeniser in self.tokenisers]
        return vector(*(self._measure(group, found, recording) for found in words for group in self.groups))

    def _measure(self, group: str, words: np.ndarray, recording: Recording) -> np.ndarray:
        nothing = np.zeros(len(_group_names(group)))
        if not len(words):
            return nothing
        starts, ends, phones = words[:, 0] / FRAMES_PER_SECOND, words[:, 1] / FRAMES_PER_SECOND, words[:, 2]
        durations, pauses = ends - starts, starts[1:] - ends[:-1]
        speech, silence, span = durations.sum(), pauses.sum(), ends[-1] - starts[0]
        if group == "rate":
            return phones.sum() / np.array([span, speech])
        if group == "ratios":
            return np.array([silence / span, speech / span, silence / speech])
        if group == "pseudo_words":
            return np.concatenate([[len(words), len(words) / span], *map(_summaries, (durations, phones, pauses))])
        assert self.track
        contour = recording[self.track][group]
        if group == "energy":
            return describe_contour(contour, np.ones(len(contour), bool), words)
        return describe_contour(12 * np.log2(np.maximum(contour, 1) / 100), contour > 0, words)


def _group_names(group: str) -> list[str]:
    if group not in GROUPS:
        raise unknown("prosody group", group, GROUPS)
    return GROUPS[group]
