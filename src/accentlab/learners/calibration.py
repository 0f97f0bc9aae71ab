"""Class probabilities from raw scores, under equal class priors, with so few parameters that a small corpus will do."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from accentlab.learners.sampling import balancing_weights

# Precisions of Gaussian priors, for scores of unit spread. They keep the fit finite where the classes separate.
SLOPE_PRECISION = 0.02
BIAS_PRECISION = 4.0
LEAST_SLOPE = 1e-2


@dataclass
class Calibration:
    """softmax(slope * scores + biases). The slope, an inverse temperature, is positive: no ranking is turned over."""

    slope: float
    biases: np.ndarray

    def apply(self, scores: np.ndarray) -> np.ndarray:
        """Probabilities for (rows, classes) scores."""
        return softmax(self.slope * scores.astype(np.float64) + self.biases, axis=1)

    @classmethod
    def of(cls, scores: np.ndarray, codes: np.ndarray, *, biases: bool) -> "Calibration":
        """Minimise the class-balanced log loss by Newton's method. Without `biases`, no prediction changes."""
        count, weights = scores.shape[1], balancing_weights(codes)
        # Classes along the first axis: numpy reduces over a short last axis many times more slowly.
        values = np.ascontiguousarray(scores.T, np.float64)
        values = values - values.mean(axis=0)
        biases = biases and len(np.unique(codes)) == count
        centre = values @ weights / len(codes) if biases else np.zeros(count)
        values -= centre[:, None]
        spread = float(np.sqrt(np.mean(values**2))) + 1e-12
        values /= spread
        truth = (codes, np.arange(len(codes)))
        precision = np.array([SLOPE_PRECISION] + [BIAS_PRECISION] * count)
        free = count + 1 if biases else 1

        def evaluate(point: np.ndarray) -> tuple[float, np.ndarray]:
            logs = log_softmax(point[0] * values + point[1:, None], axis=0)
            return precision @ point**2 / 2 - weights @ logs[truth], np.exp(logs)

        point = np.array([0.5] + [0.0] * count)
        loss, shares = evaluate(point)
        for _ in range(50):
            weighted = shares * weights
            deviations = values - (shares * values).sum(axis=0)
            gradient = precision * point
            gradient[0] -= weights @ deviations[truth]
            gradient[1:] += weighted.sum(axis=1) - np.bincount(codes, weights, count)
            hessian = np.diag(precision)
            hessian[0, 0] += np.sum(weighted * deviations**2)
            hessian[0, 1:] = hessian[1:, 0] = (weighted * deviations).sum(axis=1)
            hessian[1:, 1:] += np.diag(weighted.sum(axis=1)) - weighted @ shares.T
            step = np.zeros(count + 1)
            step[:free] = np.linalg.solve(hessian[:free, :free], -gradient[:free])
            if point[0] + step[0] < LEAST_SLOPE:
                step *= (LEAST_SLOPE - point[0]) / step[0]
            if -gradient @ step < 1e-7 * len(codes):
                break
            while (tried := evaluate(point + step))[0] > loss:
                step /= 2
            point, (loss, shares) = point + step, tried
        slope = float(point[0] / spread)
        return cls(slope, point[1:] - slope * centre)
