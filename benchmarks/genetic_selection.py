"""Scoring a generation's candidates, beside scikit-learn's SVC on a precomputed kernel, both on all cores."""

import time

import joblib
import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from accentlab.learners.data import prepare
from accentlab.metrics import spearman, unweighted_average_recall
from accentlab.selection.fitness import Sample
from accentlab.selection.genetic import GeneticSelector

WIDTH, SELECTED, CANDIDATES = 2000, 400, 32


def _score(X: np.ndarray, y: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Our fitness and the peer's for each candidate but the first, each followed by the seconds taken."""
    train, held = np.split(np.arange(len(y)), [2 * len(y) // 3])  # the paper's proportions of train and devel
    task = prepare(X, y, groups=None, owners=None, blocks=None, folds=[(train, held)], train=train, seed=0)
    sample, features = Sample(task, np.arange(len(y))), task.rows.features()

    def peer(bits: np.ndarray) -> float:
        kernel = rbf_kernel(features[:, bits], features[train][:, bits])
        model = SVC(kernel="precomputed", class_weight="balanced").fit(kernel[train], y[train])
        return unweighted_average_recall(y[held], model.predict(kernel[held]))

    sample.score(candidates[:1])  # loads the compiled solver
    with joblib.parallel_config(backend="threading", n_jobs=-1), threadpool_limits(1, "blas"):
        start = time.perf_counter()
        ours = sample.score(candidates[1:])
        middle = time.perf_counter()
        theirs = joblib.Parallel()(joblib.delayed(peer)(bits) for bits in candidates[1:])
        return np.array([[*ours, middle - start], [*theirs, time.perf_counter() - middle]])


def compare(scale: float) -> list[dict]:
    """Past the selector's `row_limit`, both sides score the table in parts of that size, as it does its finalists."""
    count = max(300, round(5000 * scale))
    generator = np.random.default_rng(0)
    y = generator.choice(3, count, p=[0.6, 0.25, 0.15])
    X = generator.standard_normal((count, WIDTH), np.float32)
    X[:, :100] += generator.normal(0, 0.25, (3, 100)).astype(np.float32)[y]
    candidates = generator.permuted(np.tile(np.arange(WIDTH) < SELECTED, (CANDIDATES + 1, 1)), axis=1)
    parts = np.array_split(np.arange(count), -(-count // GeneticSelector().row_limit))
    totals = sum(_score(X[part], y[part], candidates) for part in parts)
    ours, theirs = totals[:, :-1] / len(parts)
    correlation, difference = spearman(theirs, ours), np.abs(theirs - ours).max()
    assert correlation > 0.98, f"the rankings differ: Spearman {correlation:.3f}"
    return [
        {
            "work": f"Fitness of {CANDIDATES} candidates, {len(parts)} x {len(parts[0]):,} rows of {SELECTED} features",
            "peer": "scikit-learn SVC",
            "peer_seconds": totals[1, -1],
            "our_seconds": totals[0, -1],
            "agreement": f"rank correlation {correlation:.3f}, UAR within {difference:.4f}",
        }
    ]
