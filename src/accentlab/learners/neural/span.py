"""The rank trick: n rows of any width fit without loss into the n coordinates of the space that they span."""

import numpy as np
from scipy.linalg import eigh

RANK_TOLERANCE = 1e-6  # a smaller share of the largest eigenvalue is float32's rounding


def span_of(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An orthonormal basis (rank, features) of the rows of `X`, and their coordinates (rows, rank) in it.

    These are the principal axes, from the Gram matrix. A Cholesky basis is cheaper, but Adam learns less well in it.
    """
    values, vectors = eigh(X @ X.T, driver="evd")
    kept = values > RANK_TOLERANCE * values[-1]
    if not kept.any():
        return np.eye(1, X.shape[1], dtype=np.float32), X[:, :1].copy()
    lengths, vectors = np.sqrt(values[kept]), vectors[:, kept]
    return (vectors / lengths).T @ X, np.ascontiguousarray(vectors * lengths)
