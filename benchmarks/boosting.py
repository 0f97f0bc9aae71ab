"""Both kinds of boosting beside LightGBM's stumps. All search every feature in 32 bins, and are charged for binning.

scikit-learn's AdaBoost takes a hundred times as long a round, so LightGBM is the peer of AdaBoost.MH too.
"""

import time
from collections.abc import Callable, Iterator

import lightgbm
import numpy as np

from accentlab.learners.trees.gradient_stumps import descend
from accentlab.learners.trees.histograms import bin_features
from accentlab.learners.trees.stump_search import boost

FEATURES, BINS, ROUNDS = 6373, 32, 200
#: From rows to their classes' scores.
Scores = Callable[[np.ndarray], np.ndarray]


def _adaboost(X: np.ndarray, y: np.ndarray, classes: int) -> Scores:
    candidates = np.tile(np.arange(X.shape[1]), (ROUNDS, 1))
    (stumps,) = boost(*bin_features(X, BINS), y, np.ones((1, len(y))), classes=classes, candidates=candidates)
    return lambda rows: stumps.scores(rows, ROUNDS)


def _gradient(X: np.ndarray, y: np.ndarray, classes: int) -> Scores:
    problem, bags = (np.eye(classes)[:, y], np.ones(len(y))), [np.arange(len(y))] * ROUNDS
    stumps = descend(*bin_features(X, BINS), *problem, bags=bags, shrinkage=0.1, min_leaf=10)
    return lambda rows: stumps.scores(rows, ROUNDS * classes)


def _lightgbm(X: np.ndarray, y: np.ndarray, classes: int) -> Scores:
    """For two classes it grows one stump a round."""
    settings = {"objective": "multiclass", "num_class": classes} if classes > 2 else {"objective": "binary"}
    settings |= {"num_leaves": 2, "max_bin": BINS, "lambda_l2": 1, "min_data_in_leaf": 10, "verbosity": -1}
    booster = lightgbm.train(settings, lightgbm.Dataset(X, y), ROUNDS)
    return booster.predict if classes > 2 else lambda rows: np.outer(booster.predict(rows) - 0.5, [-1, 1])


def compare(scale: float) -> Iterator[dict]:
    """Scale 1 is 2,000 rows."""
    rows, generator = max(100, round(2000 * scale)), np.random.default_rng(0)
    for classes in (2, 8):
        y = generator.integers(classes, size=rows + 2000)
        X = generator.standard_normal((len(y), FEATURES), dtype=np.float32)
        X[:, :20] += 0.5 * generator.standard_normal((classes, 20))[y]
        seconds, accuracy = {}, {}
        for fit in (_adaboost, _gradient, _lightgbm):
            fit(X[:50, :50], y[:50], classes)  # compiles, or loads the compiled code
            start = time.perf_counter()
            scores = fit(X[:rows], y[:rows], classes)
            seconds[fit] = time.perf_counter() - start
            accuracy[fit] = np.mean(scores(X[rows:]).argmax(axis=1) == y[rows:])
        for name, fit in {"AdaBoost.MH": _adaboost, "Gradient boosting": _gradient}.items():
            yield {
                "work": f"{name}, {ROUNDS} rounds on {rows:,} x {FEATURES:,}, {classes} classes",
                "peer": "LightGBM",
                "peer_seconds": seconds[_lightgbm],
                "our_seconds": seconds[fit],
                "agreement": f"held-out accuracy {accuracy[fit]:.3f} against {accuracy[_lightgbm]:.3f}",
            }
