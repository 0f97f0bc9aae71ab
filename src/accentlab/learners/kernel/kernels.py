"""Linear and RBF kernels in float32, from BLAS or, for large products, from CUDA."""

from dataclasses import dataclass

import numpy as np

from accentlab.learners.scaling import spans
from accentlab.runtime import torch_device, uses_cuda

CUDA_MULTIPLICATIONS = 5e10
"""A smaller product takes less time on the CPU than a trip to the GPU and back."""
BLOCK = 384
LEAST_EXPONENT = -40.0
"""Keeps RBF values clear of the subnormal range, where arithmetic is many times slower."""


def _suits_cuda(left: np.ndarray, right: np.ndarray) -> bool:
    return left.size * len(right) >= CUDA_MULTIPLICATIONS and uses_cuda()


def _torch_products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    import torch

    first = torch.as_tensor(left, device=torch_device())
    second = first if right is left else torch.as_tensor(right, device=first.device)
    return (first @ second.T).cpu().numpy()


def products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right.T`."""
    return _torch_products(left, right) if _suits_cuda(left, right) else left @ right.T


def gram(features: np.ndarray) -> np.ndarray:
    """`features @ features.T`, of which only half is computed.

    numpy halves the work too, but mirrors the result a number at a time, which costs as much for a few hundred columns.
    """
    if _suits_cuda(features, features):
        return _torch_products(features, features)
    count = len(features)
    result = np.empty((count, count), np.float32)
    for start in range(0, count, BLOCK):
        own, rest = slice(start, start + BLOCK), slice(start + BLOCK, count)
        np.matmul(features[own], features[own].T, out=result[own, own])
        np.matmul(features[rest], features[own].T, out=result[rest, own])
        for other in range(start + BLOCK, count, BLOCK):
            result[own, other : other + BLOCK] = result[other : other + BLOCK, own].T
    return result


def squared_norms(features: np.ndarray) -> np.ndarray:
    """Each row's product with itself."""
    return np.einsum("ij,ij->i", features, features)


@dataclass(frozen=True)
class Kernel:
    """gamma <x, y> ("linear") or exp(-gamma |x - y|^2) ("rbf")."""

    name: str
    gamma: float

    def between(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """The kernel of each row of `left` with each row of `right`."""
        values = products(left, right)
        return self._convert(values, squared_norms(left), squared_norms(right), values)

    def of_gram(self, matrix: np.ndarray, *, overwrite: bool = False) -> np.ndarray:
        """The kernel matrix that goes with a Gram matrix."""
        norms = matrix.diagonal().copy()
        return self._convert(matrix, norms, norms, matrix if overwrite else np.empty_like(matrix))

    def _convert(self, values: np.ndarray, left: np.ndarray, right: np.ndarray, out: np.ndarray) -> np.ndarray:
        if self.name == "linear":
            return np.multiply(values, self.gamma, out=out)
        left, right = self.gamma * left[:, None], self.gamma * right
        for span in spans(*values.shape, values=2**16):  # stays in the cache over the five passes
            part = np.multiply(values[span], 2 * self.gamma, out=out[span])
            part -= left[span]
            part -= right
            np.exp(np.clip(part, LEAST_EXPONENT, 0, out=part), out=part)
        return out


@dataclass
class Machine:
    """A fitted kernel model. A linear one has no `basis`: its coefficients weigh the features themselves."""

    kernel: Kernel
    basis: np.ndarray | None
    coefficients: np.ndarray
    intercepts: np.ndarray

    def outputs(self, features: np.ndarray) -> np.ndarray:
        """(rows, outputs) values for standardised features."""
        if self.basis is None:
            return features @ self.coefficients + self.intercepts
        parts = spans(len(features), len(self.basis))
        values = [self.kernel.between(features[span], self.basis) @ self.coefficients for span in parts]
        return np.concatenate(values) + self.intercepts
