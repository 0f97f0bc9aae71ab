"""The compiled core of AdaBoost.MH (Schapire and Singer, 1999), with MultiBoost's stumps.

A stump is a threshold on one feature, phi(x) = +1 or -1, and a vote of +1 or -1 for each class. With weights w and
labels y = +1 or -1 for each row and class, its edge is the sum over classes of |sum over rows of w y phi(x)|.

The search adds LANES of a row's weights in one instruction: those of so many classes. With two classes, of which one
mirrors the other, they are those of so many models.
"""

import numba
import numpy as np

from accentlab.learners.trees.histograms import CHUNK, LANES, add_running_sums, in_lanes, searching
from accentlab.learners.trees.stumps import Stumps

LARGEST_EDGE = 1 - 1e-6  # keeps the weight of a faultless stump finite


@searching
def _search(
    codes: np.ndarray,
    candidates: np.ndarray,
    rows: np.ndarray,
    signed: np.ndarray,
    starts: np.ndarray,
    bins: int,
    pooled: bool,
) -> np.ndarray:
    """Each candidate's largest edge in each lane, or if `pooled` that of all lanes' sum, in the first.

    `signed` is w y of `rows`, in lanes. `starts` is minus half its sum over rows, which makes a running sum half of
    the edge. An edge comes as its float's bits, which sort as it does, with 255 less its bin in the lowest byte.
    """
    best, size = np.empty((len(candidates), LANES), np.int32), bins * LANES
    for chunk in numba.prange((len(candidates) + CHUNK - 1) // CHUNK):
        sums, edges = np.zeros(size, np.float32), np.zeros(size, np.float32)
        histogram, keys = sums.reshape(bins, LANES), edges.view(np.int32)
        for at in range(chunk * CHUNK, min((chunk + 1) * CHUNK, len(candidates))):
            column = codes[candidates[at]]
            for group in range(len(signed)):
                for lane in range(LANES):
                    sums[lane] = starts[group, lane]
                add_running_sums(histogram, column, rows, signed[group])
                for place in range(size):
                    edges[place] += abs(sums[place])
                    sums[place] = 0
            for code in range(bins if pooled else 0):
                for lane in range(1, LANES):
                    edges[code * LANES] += edges[code * LANES + lane]
            for place in range(size):
                keys[place] = (keys[place] | 255) - (place // LANES)
            for place in range(LANES, size):
                keys[place] = max(keys[place], keys[place - LANES])
            for lane in range(LANES):
                best[at, lane] = keys[size - LANES + lane]
            edges[:] = 0
    return best


def models_at_once(classes: int) -> int:
    """The most models that `boost` takes."""
    return LANES if classes == 2 else 1


def boost(
    codes: np.ndarray,
    thresholds: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    *,
    classes: int,
    candidates: np.ndarray,
) -> list[Stumps]:
    """An AdaBoost.MH model for each line of row `weights`. `candidates[t]` lists the features that round t searches."""
    rows = np.flatnonzero(weights.any(axis=0)).astype(np.uint32)
    own = labels[rows] == np.arange(1 if classes == 2 else classes)[:, None]
    # As in MultiBoost, a row's own class starts with as much weight as all the others.
    signs, models = np.where(own, 1.0, -1.0), np.arange(len(weights))
    signed = weights[:, None, rows] * np.where(own, 1, -1 / (classes - 1))  # (models, classes, rows)
    features, cuts = np.empty((2, len(candidates), len(models)), np.int32)
    votes = np.empty((len(candidates), len(models), len(own)), np.float32)
    for step, searched in enumerate(candidates):
        signed /= np.abs(signed).sum(axis=(1, 2), keepdims=True)
        grouped = in_lanes(signed.reshape(-1, len(rows)))
        keys = _search(codes, searched, rows, grouped, grouped.sum(axis=1) / -2, thresholds.shape[1], classes > 2)
        winners = keys.argmax(axis=0)[models]
        features[step], cuts[step] = searched[winners], 255 - (keys[winners, models] & 255)
        sides = np.where(codes[features[step]][:, rows] > cuts[step, :, None], 1.0, -1.0)[:, None]
        edges = signed @ sides.swapaxes(1, 2)
        strengths = np.arctanh(np.minimum(np.abs(edges).sum(axis=1, keepdims=True), LARGEST_EDGE))
        directions = np.where(edges > 0, 1, -1)
        votes[step] = (strengths * directions)[..., 0]
        signed *= np.where(signs * sides * directions > 0, np.exp(-strengths), np.exp(strengths))
    if classes == 2:
        votes = np.dstack([votes, -votes])
    parts = (features.T, thresholds[features, cuts].T, votes.swapaxes(0, 1))
    return [Stumps(chosen.copy(), cut.copy(), -vote, vote.copy()) for chosen, cut, vote in zip(*parts, strict=True)]
