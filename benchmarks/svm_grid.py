"""The ComParE baseline's search over seven values of C, beside scikit-learn's SVC on a precomputed kernel.

Our time is a whole `fit`, with standardising, calibration and the final model. The peer standardises, computes the
kernel once, and fits and predicts for each C. Past `PEER_ROWS` it gets that many, and its time is multiplied by the
growth of the kernel matrix. Predictions are compared on the rows that it had.
"""

import time

import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from accentlab.learners.kernel.kernels import Kernel, gram
from accentlab.learners.kernel.pairs import pair_votes
from accentlab.learners.kernel.spaces import DualSpace
from accentlab.learners.kernel.svm import SupportVectorMachine
from accentlab.learners.kernel.svm_paths import dual_path

COSTS = [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0]
WIDTH, CLASSES, PEER_ROWS = 20_000, 4, 2000


def compare(scale: float) -> list[dict]:
    count = CLASSES * max(10, round(2000 * scale / CLASSES))
    train, held = np.arange(count), np.arange(count, count + count // 4)
    generator = np.random.default_rng(0)
    y = np.arange(count + len(held)) % CLASSES
    X = generator.standard_normal((len(y), WIDTH), np.float32)
    X[:, :200] += generator.normal(0, 0.3, (CLASSES, 200)).astype(np.float32)[y]

    learner = SupportVectorMachine(kernels=["linear"], C=COSTS, scaled=False)
    learner.fit(X[:40, :10], y[:40])  # loads the compiled solver
    start = time.perf_counter()
    learner.fit(X, y, folds=[(train, held)], train=train)
    our_seconds = time.perf_counter() - start

    rows = min(count, PEER_ROWS)
    train, held = np.split(np.arange(rows + rows // 4), [rows])
    start = time.perf_counter()
    features = StandardScaler().fit(X[:rows]).transform(X[: rows + len(held)])
    known, new = features[:rows] @ features[:rows].T, features[rows:] @ features[:rows].T
    theirs = [SVC(kernel="precomputed", C=cost).fit(known, y[train]).predict(new) for cost in COSTS]
    peer_seconds = (time.perf_counter() - start) * (count / rows) ** 2

    space = DualSpace(Kernel("linear", 1.0), gram(features))
    path = dual_path(space.matrix, train, y[train], np.ones(rows), class_count=CLASSES, costs=COSTS, epsilon=0)
    votes = [pair_votes(space.outputs(step.solution, held), CLASSES) for step in path]
    same = np.mean([vote.argmax(axis=1) for vote in votes] == np.array(theirs[: len(votes)]))
    assert same >= 0.99, f"only {same:.1%} of the predictions agree"
    return [
        {
            "work": f"Linear SVM, 7 values of C, {count:,} x {WIDTH:,} (peer: {rows:,} rows)",
            "peer": "scikit-learn SVC",
            "peer_seconds": peer_seconds,
            "our_seconds": our_seconds,
            "agreement": f"{same:.1%} of predictions equal",
        }
    ]
