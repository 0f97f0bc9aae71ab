"""Classes from one output for each pair of them: (0, 1), (0, 2), ..., (1, 2), ..., positive for the first."""

from itertools import combinations

import numpy as np


def pair_table(class_count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each class: the outputs that it takes part in, and its sign in each."""
    pairs = np.array(list(combinations(range(class_count), 2)))
    places = [np.nonzero(pairs == code) for code in range(class_count)]
    return np.array([columns for columns, _ in places]), np.array([1.0 - 2 * sides for _, sides in places])


def _margins(outputs: np.ndarray, class_count: int) -> np.ndarray:
    columns, signs = pair_table(class_count)
    return outputs[:, columns] * signs


def pair_votes(outputs: np.ndarray, class_count: int) -> np.ndarray:
    """How many pairs each class wins. The first class with the most is libsvm's prediction."""
    return (_margins(outputs, class_count) > 0).sum(axis=2)


def worst_margins(outputs: np.ndarray, class_count: int) -> np.ndarray:
    """Each class's margin over its nearest rival: continuous, and highest for a class that wins all its pairs.

    >>> worst_margins(np.array([[1.0, 2.0, -0.5]]), 3).tolist()
    [[1.0, -1.0, -2.0]]
    """
    return _margins(outputs, class_count).min(axis=2)
