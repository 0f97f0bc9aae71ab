"""How far a clip lies from the training audio, in the features that a system reads. No label is used."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import eigh
from threadpoolctl import threadpool_limits

from accentlab.corpora.plan import Fit
from accentlab.learners.scaling import Scaler, spans
from accentlab.models.inputs import Joined

#: The most columns, training clips, held-out clips of a fold, and rows of a clip that are looked at.
COLUMNS, CLIPS, HELD, ROWS = 2048, 500, 700, 16
#: Principal axes of the training clips, along which a clip may move more freely.
AXES = 32
#: The share of held-out clips that the limit is set to mark.
MARKED = 0.02


def _spread(items: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` of `items`, evenly apart."""
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(np.intp)]


def _vectors(inputs: Joined, clips: np.ndarray) -> np.ndarray:
    """Some columns of each clip's row. Where rows are parts of clips, the mean of some, or zeros if there are none."""
    columns = _spread(np.arange(inputs.shape[1]), COLUMNS)
    vectors = np.zeros((len(clips), len(columns)), np.float32)
    if inputs.owners is None:
        for span in spans(len(clips), inputs.shape[1]):
            vectors[span] = inputs[clips[span]][:, columns]
        return vectors
    for vector, (first, end) in zip(vectors, np.searchsorted(inputs.owners, clips[:, None] + [0, 1]), strict=True):
        if first < end:
            vector[:] = inputs[_spread(np.arange(first, end), ROWS)][:, columns].mean(axis=0)
    return vectors


@dataclass
class Cloud:
    """Probabilistic PCA of standardised vectors (Tipping and Bishop)."""

    scaler: Scaler
    #: The principal axes, each scaled by the root of the share of its variance that the other directions lack.
    axes: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray) -> Self:
        """The cloud of these rows."""
        (count, width), every = vectors.shape, np.arange(len(vectors))
        scaler = Scaler.of(vectors, every)
        rows = scaler.apply(vectors, every)
        if not (rank := min(AXES, count // 4, width // 2)):
            return cls(scaler, np.zeros((width, 0), np.float32))
        products = rows @ rows.T
        values, mixtures = eigh(products, subset_by_index=(count - rank, count - 1))
        rest = max((np.trace(products) - values.sum()) / (width - rank), 1e-3 * count)
        values = np.maximum(values, rest)
        return cls(scaler, rows.T @ (mixtures * np.sqrt((1 - rest / values) / values)).astype(np.float32))

    def distances(self, vectors: np.ndarray) -> np.ndarray:
        """The logarithm of each row's squared Mahalanobis distance, up to a constant."""
        rows = self.scaler.apply(vectors, np.arange(len(vectors)))
        return np.log(np.maximum((rows**2).sum(axis=1) - ((rows @ self.axes) ** 2).sum(axis=1), 0) + 0.01)


@dataclass
class Familiarity:
    """A clip's distance, against that of held-out speakers' clips of its length. Short clips lie further out."""

    cloud: Cloud
    #: Rising logarithms of lengths, and the usual distance and its deviation at each.
    lengths: np.ndarray
    usual: np.ndarray
    deviations: np.ndarray
    #: How many deviations beyond the usual a clip may lie.
    limit: float = 0.0

    @classmethod
    def of(cls, inputs: Joined, fit: Fit, seconds: np.ndarray, own: int) -> Self:
        """From the clips that `fit` trains on, and its inner folds. Those from the index `own` on are copies."""

        def cloud(train: np.ndarray) -> Cloud:
            with threadpool_limits(1, "blas"):  # numpy's threads and scipy's would wait on each other.
                return Cloud.of(_vectors(inputs, _spread(train, CLIPS)))

        folds = [(train, _spread(held, HELD)) for train, held in fit.inner]
        distances = np.concatenate([cloud(train).distances(_vectors(inputs, held)) for train, held in folds])
        clips = np.concatenate([held for _, held in folds])
        at = log_length(seconds[clips])
        # Few clips, or clips of one length, can't tell how distance goes with length.
        degree = min(2, len(clips) // 40, int(np.ptp(at) / 0.5), len(np.unique(at)) - 1)
        lengths = np.linspace(np.quantile(at, 0.01), np.quantile(at, 0.99), 12)
        usual = np.polynomial.Polynomial.fit(at, distances, degree, domain=[at.min() - 1, at.max() + 1])
        misses = np.sqrt(np.pi / 2) * np.abs(distances - usual(at))
        deviation = np.polynomial.Polynomial.fit(at, misses, min(degree, 1), domain=usual.domain)
        found = cls(cloud(fit.train), lengths, usual(lengths), np.maximum(deviation(lengths), misses.mean() / 2 + 1e-3))
        beyond = found._beyond(distances, at)
        found.limit = max(_limit(beyond), _limit(beyond[clips < own]))
        return found

    def _beyond(self, distances: np.ndarray, at: np.ndarray) -> np.ndarray:
        usual, deviations = (np.interp(at, self.lengths, curve) for curve in (self.usual, self.deviations))
        return (distances - usual) / deviations - self.limit

    def strangeness(self, inputs: Joined, clips: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """For each of `clips`, which last `seconds`: by how many deviations it lies beyond the limit."""
        parts = [self.cloud.distances(_vectors(inputs, clips[span])) for span in spans(len(clips), COLUMNS)]
        return self._beyond(np.concatenate([np.zeros(0), *parts]), log_length(seconds))


def _limit(beyond: np.ndarray) -> float:
    """What all but `MARKED` of new clips stay under. Few clips could set it too low, so it is at least 2."""
    return float(np.quantile(beyond, 1 - MARKED, method="weibull").clip(2)) if len(beyond) else 2.0


def log_length(seconds: np.ndarray) -> np.ndarray:
    """Analysers hear at least a tenth of a second."""
    return np.log(np.maximum(seconds, 0.1))
