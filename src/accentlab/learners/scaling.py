"""Standardising features, a chunk at a time, so that a memory-mapped table is never copied whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from accentlab.errors import InputError

CHUNK_VALUES = 2**23
LIMIT = 6.0
"""Standardised values are clipped to this many deviations, so that one wild value can't decide a prediction."""


class Matrix(Protocol):
    """A table that gives its rows on request. An array is one."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __len__(self) -> int: ...

    def __getitem__(self, rows: np.ndarray, /) -> np.ndarray: ...


def spans(count: int, width: int, *, values: int = CHUNK_VALUES) -> Iterator[slice]:
    """Slices that cut `count` rows of `width` columns into chunks of about `values` numbers."""
    step = max(1, values // max(1, width))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def _require_finite(values: np.ndarray) -> None:
    if not np.isfinite(values).all():
        column = np.flatnonzero(~np.isfinite(np.atleast_2d(values)).all(axis=0))[0]
        raise InputError(f"Feature column {column} holds NaN or infinity. Fix or remove it in the feature table.")


@dataclass
class Scaler:
    """Zero mean and unit deviation, then a gain that gives each block of columns the same total variance.

    Gains keep the mean variance of a column at 1. A column that is constant, to float32's resolution, becomes 0.
    """

    mean: np.ndarray
    inverse_deviation: np.ndarray
    gain: np.ndarray

    @classmethod
    def of(cls, X: Matrix, index: np.ndarray, *, blocks: Sequence[int] | None = None) -> "Scaler":
        """The scaler of rows `index` of `X`."""
        width = X.shape[1]
        widths = [width] if blocks is None else list(blocks)
        if sum(widths) != width:
            raise InputError(f"The feature sets are {sum(widths)} columns wide in all, but the table has {width}.")
        # Sums are taken about a real row, which keeps them exact for a column with a large offset.
        origin, total, squares = X[index[:1]][0], np.zeros(width), np.zeros(width)
        _require_finite(origin)
        for span in spans(len(index), width, values=2**18):
            part = np.subtract(X[index[span]], origin, dtype=np.float64)
            total += part.sum(axis=0)
            squares += np.einsum("ij,ij->j", part, part)
        _require_finite(squares)
        mean = origin + total / len(index)
        deviation = np.sqrt(np.maximum(squares / len(index) - (total / len(index)) ** 2, 0))
        varies = deviation > 1e-6 * np.abs(mean) + 1e-20
        block = np.repeat(np.arange(len(widths)), widths)
        varying = np.bincount(block, varies)
        gain = np.sqrt(width / max(1, int(np.count_nonzero(varying))) / np.maximum(varying, 1))[block]
        inverse = np.divide(1, deviation, out=np.zeros(width), where=varies)
        return cls(mean.astype(np.float32), inverse.astype(np.float32), gain.astype(np.float32))

    def apply(self, X: Matrix, index: np.ndarray) -> np.ndarray:
        """Rows `index` of `X`, standardised, as a new float32 array."""
        result = np.empty((len(index), len(self.mean)), np.float32)
        for span in spans(*result.shape, values=2**17):  # small enough to stay in the cache over the five passes
            part = result[span]
            part[:] = X[index[span]]
            _require_finite(part)
            with np.errstate(over="ignore"):
                part -= self.mean
                part *= self.inverse_deviation
            np.clip(part, -LIMIT, LIMIT, out=part)
            part *= self.gain
        return result
