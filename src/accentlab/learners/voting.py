"""From predictions for rows (such as phones) to predictions for the clips that own them."""

import numpy as np


def vote(scores: np.ndarray, owners: np.ndarray, clips: int, class_sizes: np.ndarray) -> np.ndarray:
    """Each class's share of a clip's row votes. Ties, and clips without rows, lean to the larger class.

    >>> vote(np.array([[0.9, 0.1], [0.4, 0.6]]), np.array([0, 0]), 2, np.array([10, 30])).argmax(axis=1).tolist()
    [1, 1]
    """
    count = len(class_sizes)
    votes = np.bincount(owners * count + scores.argmax(axis=1), minlength=clips * count).reshape(clips, count)
    leaning = votes + 1e-3 * class_sizes / class_sizes.sum()
    return leaning / leaning.sum(axis=1, keepdims=True)


def average(values: np.ndarray, owners: np.ndarray, clips: int) -> np.ndarray:
    """The mean of each clip's rows, as a column; 0, the mean of a standardised target, for a clip without rows."""
    sizes = np.bincount(owners, minlength=clips)
    return (np.bincount(owners, values[:, 0], clips) / np.maximum(sizes, 1))[:, None]
