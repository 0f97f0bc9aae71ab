"""Finding the columns of a feature table that are a corpus's labels under another name or coding."""

from collections.abc import Mapping, Sequence

import numpy as np

from accentlab.corpora.sheets.cells import number, one_spelling


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _grouping(ranks: np.ndarray) -> np.ndarray:
    """Each row's group, named by the first row that is in it. Any coding of the same classes gives the same."""
    return np.unique(ranks, return_index=True)[1][ranks]


def _has_few(ranks: np.ndarray) -> bool:
    """Whether values repeat enough for equal groups to be no coincidence."""
    return 2 * (ranks.max() + 1) <= len(ranks)


def _signatures(values: np.ndarray) -> list[bytes]:
    """What two columns share if one is the other recoded, rescaled or turned over."""
    if not (ranks := _ranks(values)).any():
        return []
    if _has_few(ranks):
        return [b"groups" + _grouping(ranks).tobytes()]
    return [ranks.tobytes(), _ranks(-values).tobytes()] if values.dtype.kind == "f" else []


def _parsed(cells: Sequence[str]) -> np.ndarray:
    numbers = np.array([number(cell.strip()) for cell in cells], np.float32)
    return numbers if np.isfinite(numbers).any() else np.array(one_spelling(cells))


def _follow(values: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Which columns the target alone decides: class indicators, or the score rounded or cut into bands."""
    ranks = _ranks(target)
    order = np.argsort(ranks)
    steps, tied = np.diff(values[order], axis=0), np.diff(ranks[order]) == 0
    in_step = (target.dtype.kind == "f") & ((steps >= 0).all(axis=0) | (steps <= 0).all(axis=0))
    return (steps[tied] == 0).all(axis=0) & (steps != 0).any(axis=0) & (_has_few(ranks) | in_step)


def label_copies(values: np.ndarray, labels: Mapping[str, Sequence[str]], target: str) -> list[str | None]:
    """For each column of (clips, columns) `values`, the one of `labels` that it copies, if any.

    >>> labels = {"label": ["de", "de", "fr", "fr"], "age": ["30", "41", "25", "60"]}
    >>> label_copies(np.float32([[7, 3.0, 1], [7, 4.1, 2], [2, 2.5, 1], [2, 6.0, 3]]), labels, "label")
    ['label', 'age', None]
    """
    known = {signature: name for name, cells in labels.items() for signature in _signatures(_parsed(cells))}
    return [
        target if follows else next(filter(None, map(known.get, _signatures(column))), None)
        for column, follows in zip(values.T, _follow(values, _parsed(labels[target])), strict=True)
    ]
