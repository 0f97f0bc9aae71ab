"""Phone trigram models, with Witten and Bell's smoothing."""

from collections.abc import Sequence

import numpy as np


def trigram_codes(phones: np.ndarray, size: int) -> np.ndarray:
    """Each phone with the two before it as one number, for an inventory of `size`. Silence comes before the first.

    >>> trigram_codes(np.array([1, 2, 3]), 10).tolist()
    [1, 12, 123]
    """
    padded = np.concatenate([[0, 0], phones]).astype(np.int32)
    return (padded[:-2] * size + padded[1:-1]) * size + padded[2:]


def recoded(counted: np.ndarray, old: Sequence[str], new: Sequence[str]) -> np.ndarray:
    """(2, n) codes and counts from one inventory to another, less the trigrams with a phone that the new one lacks.

    >>> recoded(np.array([[1, 5, 4], [7, 8, 9]]), "_ab", "_cda").tolist()
    [[3, 15], [7, 9]]
    """
    places = np.array([new.index(phone) if phone in new else -1 for phone in old])
    phones = places[np.array(np.unravel_index(counted[0], [len(old)] * 3))]
    kept = (phones >= 0).all(axis=0)
    return np.array([np.ravel_multi_index(tuple(phones[:, kept]), [len(new)] * 3), counted[1, kept]])


def trigram_model(codes: np.ndarray, size: int, counts: np.ndarray | None = None) -> np.ndarray:
    """The log probability of the last phone of every code, given the two before it.

    At each order P(w | h) = (c(h, w) + T(h) P(w | shorter h)) / (c(h) + T(h)), where T(h) is the number of different
    phones seen after h. The lowest order is uniform.
    """
    trigrams = np.bincount(codes, counts, size**3).reshape(size, size, size)
    probabilities = np.full(size, 1 / size)
    for seen in (trigrams.sum(axis=(0, 1)), trigrams.sum(axis=0), trigrams):
        types = np.maximum((seen > 0).sum(axis=-1, keepdims=True), 1)
        probabilities = (seen + types * probabilities) / (seen.sum(axis=-1, keepdims=True) + types)
    return np.log(probabilities).ravel().astype(np.float32)
