"""Goodness of pronunciation, from phones to words to the sentence."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Self

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.analysis.engine import Clips
from accentlab.errors import unknown
from accentlab.features.extractor import Extractor, Table
from accentlab.phones.alignment import Alignment, segment_means
from accentlab.phones.measures import MEASURES, PhoneMeasures

#: For each way to score a phone: the sign that makes worse larger, and its value for a phone that wasn't spoken.
SCORES = {
    "gop": (1, 8),
    "log_posterior": (-1, 10),
    "posterior": (-1, 0),
    "rival_lead": (1, 3),
    "duration": (1, -3.5),
    "entropy": (1, 3),
    "pause_before": (1, 0),
    "sounds_before": (1, 0),
}


class PhoneEntropy(Analyser):
    """How unsure the recogniser is of what it hears: the mean `entropy` of its posteriors over each aligned phone."""

    def __init__(self, alignment: Alignment) -> None:
        self.alignment = alignment

    def inputs(self) -> list[Analyser]:
        return [self.alignment, self.alignment.tokens.posteriors]

    def analyse(self, recording: Recording) -> Arrays:
        aligned, posteriors = (recording[analyser] for analyser in self.inputs())
        logs = posteriors["log_posteriors"].astype(np.float32)
        return {"entropy": segment_means(-(np.exp(logs) * logs).sum(axis=1), aligned)[aligned["parts"] >= 0]}


class GoodnessOfPronunciation(Extractor):
    """Each word's sum, mean and maximum of its phones' `measures`, added up over the sentence and averaged over it.

    `normalise` first subtracts each phone's mean in the training clips. `by_phone` gives each phone's mean in the clip
    instead, or its training mean where the text lacks it. A clip too short for its text counts as one unspoken phone.
    """

    means_: np.ndarray

    def __init__(
        self,
        source: PhoneMeasures,
        *,
        measures: Sequence[str] = ("gop",),
        normalise: bool = False,
        by_phone: bool = False,
    ) -> None:
        self.source = source
        self.measures = measures
        self.normalise = normalise
        self.by_phone = by_phone

    def analysers(self) -> list[Analyser]:
        return [self.source, PhoneEntropy(self.source.alignment)] if "entropy" in self.measures else [self.source]

    def _found(self, clips: Clips) -> Iterator[Arrays]:
        clips.analyse(analysers := self.analysers())
        return (reduce(or_, results) for results in zip(*map(clips.stream, analysers), strict=True))

    def _scores(self, found: Arrays) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Phones, their words, and their scores (phones, measures)."""
        signs, unspoken = np.array([SCORES[name] for name in self.measures]).T
        if not len(found["phones"]):
            return np.zeros(1, int), np.zeros(1, int), unspoken[None]
        columns = found | dict(zip(MEASURES, found["measures"].T, strict=False))
        return found["phones"], found["words"], signs * np.column_stack([columns[name] for name in self.measures])

    def _totals(self, found: Arrays) -> np.ndarray:
        """(inventory, measures + 1): each phone's sums, and last its count."""
        phones, _, scores = self._scores(found)
        chosen = np.eye(len(self.source.alignment.tokens.inventory))[phones]
        return chosen.T @ np.column_stack([scores, np.ones(len(scores))])

    def check_parameters(self) -> None:
        if wrong := set(self.measures) - set(SCORES):
            raise unknown("measure of pronunciation", wrong.pop(), SCORES)

    def fit(self, clips: Clips) -> Self:
        self.check_parameters()
        totals = np.sum([self._totals(found) for found in self._found(clips)], axis=0)
        totals[0] = 0
        self.means_ = _means(totals, totals[:, :-1].sum(axis=0) / max(totals[:, -1].sum(), 1))
        return self

    def _phones(self, found: Arrays) -> np.ndarray:
        return (_means(self._totals(found), self.means_) - self.normalise * self.means_)[1:].T.ravel()

    def _sentence(self, found: Arrays) -> np.ndarray:
        phones, words, scores = self._scores(found)
        scores = scores - self.normalise * self.means_[phones]
        _, starts, lengths = np.unique(words, return_index=True, return_counts=True)
        sums = np.add.reduceat(scores, starts)
        by_word = np.stack([sums, sums / lengths[:, None], np.maximum.reduceat(scores, starts)])
        return np.concatenate([by_word.sum(axis=1), by_word.mean(axis=1)]).T.ravel()

    def transform(self, clips: Clips) -> Table:
        tokens = self.source.alignment.tokens
        if self.by_phone:
            parts = [f"{tokens.name}.{phone}" for phone in tokens.inventory[1:]]
        else:
            parts = [f"{over}_word_{kind}" for over in ("total", "average") for kind in ("sum", "mean", "maximum")]
        rows = map(self._phones if self.by_phone else self._sentence, self._found(clips))
        return Table.of_clips(rows, [f"{name}.{part}" for name in self.measures for part in parts], len(clips))


def _means(totals: np.ndarray, absent: np.ndarray) -> np.ndarray:
    return np.where(totals[:, -1:], totals[:, :-1] / np.maximum(totals[:, -1:], 1), absent)
