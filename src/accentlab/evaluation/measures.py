"""The measures of a system's decisions, for many resamples at once.

A resample is a count for each clip: how often it was drawn. A measure comes out as it would on the repeated clips.

For classes:
    uar        the mean, over the true classes, of the share of that class's clips that were predicted right
    accuracy   the share of all clips that were predicted right
    macro_f1   the mean, over all true or predicted classes, of 2 x right / (true + predicted)

For numbers:
    spearman, pearson   the correlations of the ranks and of the values; 0 where either side is constant
    concordance         Lin's: 2 x covariance / (both variances + the squared difference of the means)
    mae, mean_error     the mean of prediction - truth, without and with its sign
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from accentlab import metrics

#: From (clips, resamples) counts to each measure's value in each resample.
Measures = Callable[[np.ndarray], dict[str, np.ndarray]]

NAMES = {
    "uar": "UAR",
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "spearman": "Spearman",
    "pearson": "Pearson",
    "concordance": "concordance",
    "mae": "mean absolute error",
    "mean_error": "mean error",
}


def _summing(values: np.ndarray) -> sparse.csr_array:
    """A matrix that sums over the clips of each distinct value, in rising order of the values."""
    index = np.unique(values, return_inverse=True)[1]
    return sparse.csr_array((np.ones(len(index)), (index, np.arange(len(index)))))


def _class_measures(truth: np.ndarray, prediction: np.ndarray) -> Measures:
    both = _summing(np.concatenate([truth, prediction]))
    by_truth, by_prediction = both[:, : len(truth)], both[:, len(truth) :]
    summing = sparse.vstack([by_truth, by_prediction, by_truth.multiply(by_prediction)], format="csr")

    def mean_share(parts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return (parts / np.maximum(sizes, 1)).sum(axis=0) / (sizes > 0).sum(axis=0)

    def measures(counts: np.ndarray) -> dict[str, np.ndarray]:
        true, predicted, right = np.split(summing @ counts, 3)
        return {
            "uar": mean_share(right, true),
            "accuracy": right.sum(axis=0) / true.sum(axis=0),
            "macro_f1": mean_share(2 * right, true + predicted),
        }

    return measures


def _correlation(covariance: np.ndarray, first_variance: np.ndarray, second_variance: np.ndarray) -> np.ndarray:
    """0 where either side is constant. Both sides must have been brought to a variance of about 1."""
    varies = np.minimum(first_variance, second_variance) > 1e-12
    return np.where(varies, covariance / np.sqrt(np.where(varies, first_variance * second_variance, 1)), 0)


def _ranks(sizes: np.ndarray, total: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the counts of values in rising order: their mean ranks, centred, and the variance of rank / total."""
    ranks = np.cumsum(sizes, axis=0)
    ranks -= (sizes + total) / 2
    return ranks, np.einsum("ij,ij,ij->j", ranks, ranks, sizes) / total**3


def _number_measures(truth: np.ndarray, prediction: np.ndarray) -> Measures:
    by_truth, by_prediction = _summing(truth), _summing(prediction)
    x, y = ((side - side.mean()) / (side.std() or 1) for side in (truth, prediction))
    errors, scale = prediction - truth, truth.std() * prediction.std()
    terms = np.array([x, y, x * x, y * y, x * y, errors, abs(errors), errors**2], float)

    def measures(counts: np.ndarray) -> dict[str, np.ndarray]:
        total = counts.sum(axis=0)
        mean_x, mean_y, xx, yy, xy, mean_error, mae, squared_error = terms @ counts / total
        truth_ranks, truth_variance = _ranks(by_truth @ counts, total)
        ranks, variance = _ranks(by_prediction @ counts, total)
        rank_products = np.einsum("ij,ij->j", ranks, by_prediction @ (counts * (by_truth.T @ truth_ranks)))
        covariance = xy - mean_x * mean_y
        # Lin's denominator is the mean squared error plus twice the covariance.
        agreement = 2 * scale * covariance
        return {
            "spearman": _correlation(rank_products / total**3, truth_variance, variance),
            "pearson": _correlation(covariance, xx - mean_x**2, yy - mean_y**2),
            "concordance": agreement / np.maximum(squared_error + agreement, np.finfo(float).tiny),
            "mae": mae,
            "mean_error": mean_error,
        }

    return measures


def measures_of(truth: np.ndarray, prediction: np.ndarray) -> Measures:
    """What measures these decisions. The main measure, by which systems are ranked, comes first.

    >>> measure = measures_of(np.array(["a", "a", "a", "b"]), np.array(["a", "a", "a", "a"]))
    >>> {name: round(float(values[0]), 2) for name, values in measure(np.ones((4, 1))).items()}
    {'uar': 0.5, 'accuracy': 0.75, 'macro_f1': 0.43}
    """
    return (_number_measures if metrics.is_numeric(truth) else _class_measures)(truth, prediction)
