"""Dividing clips so that no speaker is on two sides, and each side has its share of every class or range of scores."""

from collections.abc import Sequence

import numpy as np

from accentlab.errors import InputError

#: A numeric target is stratified over at most this many ranges of the speakers' means.
RANGES = 20

Fold = tuple[np.ndarray, np.ndarray]
Groups = Sequence[str] | np.ndarray | None


def _strata(y: np.ndarray, groups: Groups, least: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each clip's speaker and stratum, as indices. A range of numbers holds at least `least` speakers."""
    speaker = np.arange(len(y)) if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
    if y.dtype.kind != "f":
        return speaker, np.unique(y, return_inverse=True)[1]
    rising = np.argsort(y)  # Summing in this order keeps rounding, and so ties, independent of the order of rows.
    means = np.bincount(speaker[rising], y[rising]) / np.bincount(speaker)
    rank = np.argsort(np.lexsort((rng.random(len(means)), means)))
    return speaker, (rank * np.clip(len(means) // least, 1, RANGES) // len(means))[speaker]


def _tally(speaker: np.ndarray, stratum: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Clips by speaker and stratum, with the strata of fewest speakers first; and each speaker's rarest stratum."""
    counts = np.zeros((speaker.max() + 1, stratum.max() + 1), np.int32)
    np.add.at(counts, (speaker, stratum), 1)
    counts = counts[:, np.argsort((counts > 0).sum(axis=0), kind="stable")]
    return counts, (counts > 0).argmax(axis=1)


def _deal(counts: np.ndarray, rarest: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each speaker's fold. Rare strata and large speakers go first, each to the fold that has least of their kind."""
    sizes = counts.sum(axis=1)
    order = np.lexsort((rng.random(len(sizes)), -np.floor(np.log2(sizes)), rarest))
    folds = np.empty(len(sizes), np.intp)
    if sizes.min() == sizes.max() and (counts.max(axis=1) == sizes).all():
        folds[order] = np.arange(len(order)) % count
        return folds
    weights = 1.0 / counts.sum(axis=0) ** 2.0
    load, filled = np.zeros((count, counts.shape[1])), np.zeros(count)
    for speaker in order:
        crowding = (load * (counts[speaker] * weights)).sum(axis=1)
        folds[speaker] = fold = np.lexsort((filled, crowding, load[:, rarest[speaker]] > 0))[0]
        load[fold] += counts[speaker]
        filled[fold] += sizes[speaker]
    return folds


def speaker_folds(y: np.ndarray, groups: Groups, count: int, seed: int = 0) -> list[Fold]:
    """`count` pairs of (training, held-out) indices. Floats in `y` are numbers; anything else is classes.

    A speaker's fold doesn't depend on the order of the rows. With `groups=None` each row is its own speaker.

    >>> [held.tolist() for _, held in speaker_folds(np.array(list("aabbab")), list("112234"), 2)]
    [[0, 1, 5], [2, 3, 4]]
    """
    speakers = len(y) if groups is None else len(np.unique(np.asarray(groups)))
    if not 2 <= count <= speakers:
        raise InputError(f"Can't make {count} folds from {speakers} speakers: it takes 2 or more, and a speaker each.")
    rng = np.random.default_rng(seed)
    speaker, stratum = _strata(np.asarray(y), groups, count, rng)
    fold = _deal(*_tally(speaker, stratum), count, rng)[speaker]
    return [(np.flatnonzero(fold != index), np.flatnonzero(fold == index)) for index in range(count)]


def speaker_sample(y: np.ndarray, groups: Groups, count: int, seed: int = 0) -> np.ndarray:
    """Indices of all clips of `count` speakers, drawn evenly from the classes or the range of scores."""
    rng = np.random.default_rng(seed)
    speaker, stratum = _strata(np.asarray(y), groups, 2, rng)
    _, rarest = _tally(speaker, stratum)
    order = np.lexsort((rng.random(len(rarest)), rarest))
    chosen = order[((np.arange(count) + 0.5) * len(order) / count).astype(np.intp)]
    return np.flatnonzero(np.isin(speaker, chosen))
