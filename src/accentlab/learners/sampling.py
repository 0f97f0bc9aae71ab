"""The two answers to imbalanced classes: resampling and weights."""

import numpy as np

from accentlab.errors import unknown


def resample(codes: np.ndarray, mode: str | None, generator: np.random.Generator) -> np.ndarray:
    """Rising positions in `codes` that give each class as many rows as the largest ("up") or smallest ("down").

    Upsampling repeats whole classes and draws only the remainder, so no row is lost.

    >>> resample(np.array([0, 0, 1]), "up", np.random.default_rng(0)).tolist()
    [0, 1, 2, 2]
    """
    if mode is None:
        return np.arange(len(codes))
    if mode not in ("up", "down"):
        raise unknown("sampling", mode, ["up", "down"])
    members = [np.flatnonzero(codes == code) for code in np.unique(codes)]
    size = (max if mode == "up" else min)(len(rows) for rows in members)
    return np.sort(np.concatenate([np.resize(generator.permutation(rows), size) for rows in members]))


def balancing_weights(codes: np.ndarray) -> np.ndarray:
    """A weight a row, inverse to its class's frequency, with a mean of 1.

    >>> balancing_weights(np.array([0, 0, 0, 0, 1])).tolist()
    [0.625, 0.625, 0.625, 0.625, 2.5]
    """
    counts = np.bincount(codes)
    return len(codes) / (np.count_nonzero(counts) * counts[codes])
