"""Sums of decision stumps as flat arrays: what AdaBoost.MH and gradient boosting both learn."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Stumps:
    """Stump t adds `above[t]` to a row's scores where `features[t]` exceeds `thresholds[t]`, and else `below[t]`."""

    features: np.ndarray
    thresholds: np.ndarray
    below: np.ndarray
    above: np.ndarray

    def scores(self, X: np.ndarray, count: int) -> np.ndarray:
        """The sum of the first `count` stumps, (rows, outputs)."""
        exceeds = X[:, self.features[:count]] > self.thresholds[:count]
        below = self.below[:count].astype(np.float64)
        return below.sum(axis=0) + exceeds @ (self.above[:count] - below)
