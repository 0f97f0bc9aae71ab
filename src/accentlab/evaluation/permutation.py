"""What chance alone would find: the labels shuffled between speakers, many times over.

A table of findings tests many things at once. So each is held against the strongest finding of the whole table in
every shuffle (Westfall and Young's maximum statistic). On labels that mean nothing, the table is then empty in all but
`ERROR_RATE` of cases, however many things were tried and however much they depend on each other.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from accentlab import metrics

ERROR_RATE = 0.05
#: A larger corpus is sampled down to about this many cases and clips, which is enough to find a correlation of 0.1.
MAX_CASES, MAX_CLIPS = 2000, 20_000
_CHUNK_VALUES = 2_000_000


def _places(keys: np.ndarray) -> np.ndarray:
    """How many equal keys come before each."""
    order = np.argsort(keys, kind="stable")
    places = np.empty(len(keys), int)
    places[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return places


def _sample_speakers(labels: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """Which speakers to keep, given one label and the count of cases of each. Rare classes are cut last."""
    order = np.argsort(_places(np.zeros(len(labels)) if metrics.is_numeric(labels) else labels), kind="stable")
    return order[np.cumsum(cases[order]) <= MAX_CASES]


@dataclass
class Cases:
    """What is compared: a speaker whose clips all have one label, or else each of that speaker's clips."""

    #: The corpus's clips that are used, and the case that each belongs to, in rising order of the cases.
    clips: np.ndarray
    owners: np.ndarray
    #: Of each case. A speaker's cases lie side by side.
    labels: np.ndarray
    speakers: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, speakers: np.ndarray, rows: np.ndarray, *, max_clips: int = MAX_CLIPS) -> Self:
        """The cases among the clips at the indices `rows`. `labels` and `speakers` cover the whole corpus."""
        random = np.random.default_rng(0)
        rows = random.permutation(np.sort(rows))
        _, first, speaker, sizes = np.unique(speakers[rows], return_index=True, return_inverse=True, return_counts=True)
        mixed = np.bincount(speaker, labels[rows] != labels[rows[first]][speaker]) > 0
        # Only speakers with equally many cases can trade labels, so the larger ones are cut down to one size.
        most = int(min(np.median(sizes[mixed]), max(MAX_CASES // len(sizes), 8))) if mixed.any() else 1
        shuffled = random.permutation(len(sizes))
        cases = np.where(mixed, np.minimum(sizes, most), 1)
        kept = shuffled[_sample_speakers(labels[rows[first[shuffled]]], cases[shuffled])]
        places, limits = _places(speaker), np.where(mixed, most, max(max_clips // len(kept), 1))
        used = np.isin(speaker, kept) & (places < limits[speaker])
        keys = (speaker * most + places * mixed[speaker])[used]
        order = np.argsort(keys, kind="stable")
        _, starts, owners = np.unique(keys[order], return_index=True, return_inverse=True)
        clips = rows[used][order]
        return cls(clips, owners, labels[clips[starts]], speakers[clips[starts]])

    def __len__(self) -> int:
        return len(self.labels)

    def shuffles(self, count: int) -> np.ndarray:
        """(1 + count, cases): whose label each case gets. In the first row all keep their own.

        Speakers trade their whole sets of labels, and each then deals its new set out among its cases.
        """
        random = np.random.default_rng(1)
        _, starts, sizes = np.unique(self.speakers, return_index=True, return_counts=True)
        orders = np.tile(np.arange(len(self)), (1 + count, 1))
        for size in np.unique(sizes):
            firsts = starts[sizes == size]
            donors = random.permuted(np.tile(firsts, (count, 1)), axis=1)
            dealt = random.permuted(donors[..., None] + np.arange(size), axis=2)
            orders[1:, firsts[:, None] + np.arange(size)] = dealt
        return orders


class PermutationTest:
    """Correlates columns of values with each class, or with the score, under the true labels and `count` shuffles."""

    def __init__(self, cases: Cases, count: int) -> None:
        labels, size = cases.labels, len(cases)
        if metrics.is_numeric(labels):
            self.classes, term, weights = None, np.zeros(size, int), _standardised(labels[:, None])[:, 0]
            self.shares = np.zeros(1)
        else:
            self.classes, term, counts = np.unique(labels, return_inverse=True, return_counts=True)
            self.shares = counts / size
            weights = 1 / np.sqrt(np.maximum(counts * (1 - self.shares), 0.5))[term]
        orders = cases.shuffles(count)
        rows = term[orders] + len(self.shares) * np.arange(1 + count)[:, None]
        self._terms = sparse.csr_array(
            (weights[orders].ravel().astype(np.float32), (rows.ravel(), np.tile(np.arange(size), 1 + count)))
        )
        #: The largest statistic of any column so far: under the true labels, and then in each shuffle.
        self._largest = np.zeros(1 + count)

    def add(self, values: np.ndarray, statistic: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Add (cases, columns) `values` to the table, and give their (classes or 1, columns) true correlations.

        `statistic` turns (shuffles, classes or 1, columns) correlations into strengths. NaN counts as the mean.
        """
        step, true = max(1, _CHUNK_VALUES // self._terms.shape[0]), []
        for first in range(0, values.shape[1], step):
            part = _standardised(values[:, first : first + step]).astype(np.float32)
            correlations = (self._terms @ part).reshape(len(self._largest), len(self.shares), -1)
            self._largest = np.maximum(self._largest, statistic(correlations).reshape(len(self._largest), -1).max(1))
            true.append(correlations[0].copy())
        return np.hstack(true)

    def p_values(self, strengths: np.ndarray) -> np.ndarray:
        """The share of shuffles in which anything that was added came out at least as strong."""
        # Without the margin, rounding would break the ties that few speakers give.
        weaker = np.searchsorted(np.sort(self._largest[1:]), strengths - 1e-5)
        return 1 - weaker / len(self._largest)


def _standardised(values: np.ndarray) -> np.ndarray:
    """Columns with a mean of 0 and a length of 1, or all 0 if they are constant."""
    known, values = np.isfinite(values), values.astype(float)
    # Measuring from one of its own values makes a constant column exactly 0.
    values = np.where(known, values - values[known.argmax(axis=0), np.arange(values.shape[1])], 0)
    values -= known * values.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    return values / np.maximum(np.linalg.norm(values, axis=0), np.finfo(float).tiny)


def beats_chance(p_values: np.ndarray | float) -> np.ndarray:
    """Whether these count as findings."""
    return np.round(p_values, 9) <= ERROR_RATE
