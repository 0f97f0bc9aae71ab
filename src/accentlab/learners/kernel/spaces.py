"""Where a kernel learner solves: on the exact kernel matrix or, when that would not fit, on explicit features.

In both, a solution is a pair (coefficients, intercepts) with one column for each output.
"""

from itertools import pairwise, product

import numpy as np

from accentlab.learners.data import Rows
from accentlab.learners.kernel.kernels import Kernel, Machine, products
from accentlab.learners.scaling import spans

Solution = tuple[np.ndarray, np.ndarray]


def submatrix(matrix: np.ndarray, index: np.ndarray) -> np.ndarray:
    """Rows and columns `index` of a square matrix: faster than `np.ix_`, above all where `index` is a few runs."""
    result = np.empty((len(index), len(index)), matrix.dtype)
    edges = [0, *np.flatnonzero(np.diff(index) != 1) + 1, len(index)]
    if len(edges) * 50 < len(index):
        runs = [(slice(start, end), slice(index[start], index[end - 1] + 1)) for start, end in pairwise(edges)]
        for (rows, old_rows), (columns, old_columns) in product(runs, runs):
            result[rows, columns] = matrix[old_rows, old_columns]
        return result
    for span in spans(len(index), len(matrix), values=2**16):
        matrix[index[span]].take(index, axis=1, out=result[span], mode="clip")
    return result


class DualSpace:
    """The kernel matrix of all rows of the table. A solution has a coefficient for each of those rows."""

    def __init__(self, kernel: Kernel, matrix: np.ndarray) -> None:
        self.kernel, self.matrix = kernel, matrix

    def outputs(self, solution: Solution, index: np.ndarray) -> np.ndarray:
        """The solution's values at rows `index` of the table."""
        coefficients = solution[0].astype(np.float32)
        parts = spans(len(index), len(self.matrix), values=2**17)
        return np.concatenate([self.matrix[index[span]] @ coefficients for span in parts]) + solution[1]

    def machine(self, solution: Solution, train: Rows) -> Machine:
        """The model, which keeps only the rows that have a coefficient, and none if it is linear."""
        coefficients, intercepts = solution
        support = np.flatnonzero(coefficients.any(axis=1)) if coefficients.any() else train.index[:1]
        basis, coefficients = train.scaler.apply(train.X, support), coefficients[support].astype(np.float32)
        if self.kernel.name == "linear":
            return Machine(self.kernel, None, self.kernel.gamma * (basis.T @ coefficients), intercepts)
        return Machine(self.kernel, basis, coefficients, intercepts)


class PrimalSpace:
    """Centred features whose products are the kernel. A solution has a coefficient for each feature.

    A linear kernel is exact, and is read from the table a chunk at a time unless that is narrow. An RBF kernel is
    Nystrom's approximation on `landmarks` rows drawn from `train`.
    """

    def __init__(self, kernel: Kernel, train: Rows, *, landmarks: int, seed: int) -> None:
        self.kernel, self.X, self.scaler = kernel, train.X, train.scaler
        self.basis: np.ndarray | None = None
        self.table: np.ndarray | None = None
        self.width, every = train.width, np.arange(len(train.X))
        if kernel.name == "rbf":
            pool = np.unique(train.index)
            drawn = np.random.default_rng(seed).choice(pool, min(landmarks, len(pool)), replace=False)
            self.basis = self.scaler.apply(self.X, np.sort(drawn))
            inner = kernel.between(self.basis, self.basis).astype(np.float64)
            values, vectors = np.linalg.eigh(inner)
            kept = values > 1e-6 * values[-1]  # the rest is float32's rounding
            self.whitener = (vectors[:, kept] / np.sqrt(values[kept])).T.astype(np.float32)
            self.centre = inner.mean(axis=0).astype(np.float32)
            self.width = len(self.whitener)
        if self.width <= landmarks:
            table = np.empty((len(every), self.width), np.float32)
            for span in spans(len(every), max(train.width, landmarks), values=2**25):
                table[span] = self.features(every[span])
            self.table = table

    def features(self, index: np.ndarray) -> np.ndarray:
        """The features of rows `index` of the table, as a new array."""
        if self.table is not None:
            return self.table[index]
        features = self.scaler.apply(self.X, index)
        if self.basis is None:
            return np.multiply(features, self.kernel.gamma**0.5, out=features)
        values = self.kernel.between(features, self.basis)
        return products(np.subtract(values, self.centre, out=values), self.whitener)

    def outputs(self, solution: Solution, index: np.ndarray) -> np.ndarray:
        """The solution's values at rows `index` of the table."""
        coefficients = solution[0].astype(np.float32)
        parts = spans(len(index), self.width, values=2**18)
        return np.concatenate([self.features(index[span]) @ coefficients for span in parts]) + solution[1]

    def machine(self, solution: Solution, train: Rows) -> Machine:
        """The model, with the whitening and the centring folded into it."""
        coefficients, intercepts = solution
        if self.basis is None:
            return Machine(self.kernel, None, (coefficients * self.kernel.gamma**0.5).astype(np.float32), intercepts)
        coefficients = (self.whitener.T @ coefficients).astype(np.float32)
        return Machine(self.kernel, self.basis, coefficients, intercepts - self.centre @ coefficients)


Space = DualSpace | PrimalSpace
