"""The compiled core of gradient boosting with stumps.

With sums G and H of the loss's first and second derivatives over a leaf's rows, its Newton step is -G / (H + PENALTY),
which gains G^2 / (H + PENALTY). One pass over a feature gives those sums for all classes.
"""

from collections.abc import Iterable

import numba
import numpy as np
from scipy.special import softmax

from accentlab.learners.trees.histograms import CHUNK, LANES, add_running_sums, in_lanes, searching
from accentlab.learners.trees.stumps import Stumps

PENALTY = np.float32(1)  # bounds the Newton step of a leaf whose rows are already fitted


@searching
def _search(
    codes: np.ndarray, rows: np.ndarray, values: np.ndarray, outputs: int, bins: int, min_leaf: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's best gain for each output, and its bin; -1 and the last bin where no split is allowed.

    `values` holds, in lanes for each of `rows`: 1, 0, and then each output's two derivatives.
    """
    gains, cuts = np.empty((len(codes), outputs), np.float32), np.empty((len(codes), outputs), np.int32)
    for chunk in numba.prange((len(codes) + CHUNK - 1) // CHUNK):
        flat, found = np.empty(len(values) * bins * LANES, np.float32), np.empty(bins, np.float32)
        sums = flat.reshape(len(values), bins, LANES)
        for feature in range(chunk * CHUNK, min((chunk + 1) * CHUNK, len(codes))):
            flat[:] = 0
            for group in range(len(values)):
                add_running_sums(sums[group], codes[feature], rows, values[group])
            for output in range(outputs):
                group, lane = divmod(2 + 2 * output, LANES)
                slopes, curvatures = sums[group, bins - 1, lane], sums[group, bins - 1, lane + 1]
                for code in range(bins):
                    slope, curvature = sums[group, code, lane], sums[group, code, lane + 1]
                    gain = slope**2 / (curvature + PENALTY) + (slopes - slope) ** 2 / (curvatures - curvature + PENALTY)
                    found[code] = gain if min_leaf <= sums[0, code, 0] <= len(rows) - min_leaf else -1
                best, cut = np.float32(-1), bins - 1
                for code in range(bins):
                    if found[code] > best:
                        best, cut = found[code], code
                gains[feature, output], cuts[feature, output] = best, cut
    return gains, cuts


def descend(
    codes: np.ndarray,
    thresholds: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    *,
    bags: Iterable[np.ndarray],
    shrinkage: float,
    min_leaf: int,
) -> Stumps:
    """For each of the `bags` of rows, a stump for each output.

    `targets` is (outputs, rows): one line of numbers for squared error, or one-hot classes for cross-entropy.
    """
    outputs, start = len(targets), np.average(targets, axis=1, weights=weights)
    start = start if outputs == 1 else np.log(np.maximum(start, 1e-15))
    scores, every, rounds = np.repeat(start[:, None], len(weights), axis=1), np.arange(outputs), []
    for rows in bags:
        fitted = scores[:, rows] if outputs == 1 else softmax(scores[:, rows], axis=0)
        # The factor is Friedman's (2001), for classes that all step at once.
        curvatures = np.ones_like(fitted) if outputs == 1 else outputs / (outputs - 1) * fitted * (1 - fitted)
        derivatives = np.stack([fitted - targets[:, rows], curvatures], axis=1) * weights[rows]
        values = in_lanes(np.vstack([np.ones(len(rows)), np.zeros(len(rows)), *derivatives]))
        gains, cuts = _search(codes, rows.astype(np.uint32), values, outputs, thresholds.shape[1], min_leaf)
        features = gains.argmax(axis=0)
        cuts = cuts[features, every]
        above = codes[features] > cuts[:, None]
        sums = derivatives @ np.stack([~above[:, rows], above[:, rows]], axis=2)
        leaves = -shrinkage * sums[:, 0] / (sums[:, 1] + PENALTY)
        scores += np.where(above, leaves[:, 1:], leaves[:, :1])
        rounds.append((features, thresholds[features, cuts], np.diag(leaves[:, 0]), np.diag(leaves[:, 1])))
    stumps = Stumps(*map(np.concatenate, zip(*rounds, strict=True)))
    stumps.below[0] += start
    stumps.above[0] += start
    return stumps
