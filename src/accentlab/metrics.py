"""The challenge measures, as fractions. A float truth means a numeric target; any other type means classes."""

import numpy as np


def unweighted_average_recall(truth: np.ndarray, prediction: np.ndarray) -> float:
    """The mean, over the classes in `truth`, of the share of that class's clips that were predicted right.

    >>> unweighted_average_recall(np.array([0, 0, 0, 1]), np.array([0, 0, 0, 0]))
    0.5
    """
    _, index = np.unique(truth, return_inverse=True)
    return float(np.mean(np.bincount(index, truth == prediction) / np.bincount(index)))


def accuracy(truth: np.ndarray, prediction: np.ndarray) -> float:
    """The share of clips that were predicted right."""
    return float(np.mean(truth == prediction))


def pearson(truth: np.ndarray, prediction: np.ndarray) -> float:
    """Covariance over the product of the deviations; 0 where either side is constant.

    >>> round(pearson(np.array([1.0, 2, 3]), np.array([1.0, 3, 2])), 6)
    0.5
    """
    if np.ptp(truth) == 0 or np.ptp(prediction) == 0:
        return 0.0
    return float(np.corrcoef(truth, prediction)[0, 1])


def ranks(values: np.ndarray) -> np.ndarray:
    """From 1 up, with ties given their mean rank."""
    _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[index]


def spearman(truth: np.ndarray, prediction: np.ndarray) -> float:
    """Pearson's correlation of the ranks."""
    return pearson(ranks(truth), ranks(prediction))


def is_numeric(truth: np.ndarray) -> bool:
    """Whether `truth` holds scores rather than classes."""
    return truth.dtype.kind == "f"


def measure(truth: np.ndarray, prediction: np.ndarray) -> dict[str, float]:
    """Both measures for this kind of target, the challenge's own first."""
    if is_numeric(truth):
        return {"spearman": spearman(truth, prediction), "pearson": pearson(truth, prediction)}
    return {"uar": unweighted_average_recall(truth, prediction), "accuracy": accuracy(truth, prediction)}


def main_measure(truth: np.ndarray, prediction: np.ndarray) -> float:
    """Spearman for numbers, UAR for classes: what systems and settings are ranked by."""
    return (spearman if is_numeric(truth) else unweighted_average_recall)(truth, prediction)
