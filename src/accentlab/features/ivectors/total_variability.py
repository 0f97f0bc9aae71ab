"""The total variability model: a clip's Gaussian means lie at T w from the background's, with w standard normal.

Statistics are those of `Mixture.statistics`, stacked: counts N (clips, mixtures) and offsets F (clips, mixtures,
dimensions). The posterior of w has precision I + sum_c N_c T_c' T_c, and mean precision^-1 T' F. Symmetric matrices
are packed as one triangle, so that the sums over mixtures and over clips are each one matrix product of half the size.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
import torch

from accentlab.runtime import torch_device
from accentlab.torch_cpu import add_product, for_batches, zeros

#: Clips in one matrix product: enough that it is bound by arithmetic and not by reading the model.
CHUNK_CLIPS = 512
#: Diagonals grow by this share, which keeps float32 matrices positive definite on hour-long clips.
JITTER = 1e-5


@cache
def _triangle(rank: int, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Where each packed number lies in a flattened matrix, and where each number of the matrix lies when packed."""
    rows, columns = torch.triu_indices(rank, rank, device=device)
    places = torch.empty(rank, rank, dtype=torch.long, device=device)
    places[rows, columns] = places[columns, rows] = torch.arange(len(rows), device=device)
    return rows * rank + columns, places.flatten()


def _pack(matrices: torch.Tensor, out: torch.Tensor) -> None:
    flat = matrices.flatten(1)
    torch.gather(flat, 1, _triangle(matrices.shape[1], matrices.device)[0].expand(len(flat), -1), out=out)


def _factor(packed: torch.Tensor, rank: int, ridge: float) -> torch.Tensor:
    """The lower Cholesky factors of packed matrices plus `ridge` times the identity."""
    matrices = packed.gather(1, _triangle(rank, packed.device)[1].expand(len(packed), -1)).view(-1, rank, rank)
    matrices.diagonal(dim1=1, dim2=2).mul_(1 + JITTER).add_(ridge)
    return torch.linalg.cholesky(matrices.mT)


def _solve(factors: torch.Tensor, sides: torch.Tensor) -> torch.Tensor:
    """As `torch.cholesky_solve`, which copies the factors."""
    halfway = torch.linalg.solve_triangular(factors, sides, upper=False)
    return torch.linalg.solve_triangular(factors.mT, halfway, upper=True)


def _chunks(counts: np.ndarray, offsets: np.ndarray) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    device = torch_device()
    for start in range(0, len(counts), CHUNK_CLIPS):
        part = slice(start, start + CHUNK_CLIPS)
        yield torch.as_tensor(counts[part], device=device), torch.as_tensor(offsets[part], device=device).flatten(1)


@dataclass
class TotalVariability:
    """`matrix` is T: float32 (mixtures, dimensions, rank), in each Gaussian's standard deviations."""

    matrix: np.ndarray

    @classmethod
    def random(cls, mixtures: int, dimensions: int, rank: int, *, seed: int) -> Self:
        """A start for training, which moves the means by about a quarter of a standard deviation."""
        noise = np.random.default_rng(seed).standard_normal((mixtures, dimensions, rank), np.float32)
        return cls(noise * np.float32(0.25 / np.sqrt(rank)))

    def extract(self, counts: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The posterior mean of w for each clip."""
        means = [self._posteriors(*chunk, second_moments=False)[0] for chunk in _chunks(counts, offsets)]
        return torch.cat(means).cpu().numpy()

    def improved(self, counts: np.ndarray, offsets: np.ndarray, *, minimum_divergence: bool = False) -> Self:
        """The model after one EM step. Minimum divergence then rescales T so that the clips' E[w w'] averages to I."""
        mixtures, dimensions, rank = self.matrix.shape
        device = self._products.device
        weighted, matrix = (
            zeros(*self._products.shape, device=device),
            zeros(mixtures * dimensions, rank, device=device),
        )
        total = torch.zeros_like(weighted[:1])
        for chunk_counts, chunk_offsets in _chunks(counts, offsets):
            means, moments = self._posteriors(chunk_counts, chunk_offsets, second_moments=True)
            add_product(weighted, chunk_counts.T.contiguous(), moments)
            add_product(matrix, chunk_offsets.T, means)
            total += moments.sum(dim=0)
            del moments  # so that the next chunk takes its memory

        def maximise(packed: torch.Tensor, rows: torch.Tensor) -> None:
            rows.copy_(_solve(_factor(packed, rank, 1e-6), rows.mT).mT)

        for_batches(maximise, weighted, matrix.view(self.matrix.shape), rank=rank)
        if minimum_divergence:
            matrix = add_product(zeros(*matrix.shape, device=device), matrix, _factor(total / len(counts), rank, 0)[0])
        return type(self)(matrix.view(self.matrix.shape).cpu().numpy())

    def _posteriors(
        self, counts: torch.Tensor, offsets: torch.Tensor, *, second_moments: bool
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """E[w] of each clip, and its packed E[w w'] if that is asked for. They overwrite T' F and the precisions."""
        rank, device = self.matrix.shape[2], counts.device
        means = add_product(zeros(len(counts), rank, device=device), offsets, self._matrix.view(-1, rank))
        moments = add_product(zeros(len(counts), self._products.shape[1], device=device), counts, self._products)

        def infer(packed: torch.Tensor, columns: torch.Tensor) -> None:
            factors = _factor(packed, rank, 1)
            columns.copy_(_solve(factors, columns))
            if second_moments:
                # The inverse lies column by column. It is symmetric, and its transpose flattens with no copy.
                _pack(torch.cholesky_inverse(factors).mT.addcmul_(columns, columns.mT), packed)

        for_batches(infer, moments, means[:, :, None], rank=rank)
        return means, moments

    @cached_property
    def _matrix(self) -> torch.Tensor:
        return torch.as_tensor(self.matrix, device=torch_device())

    @cached_property
    def _products(self) -> torch.Tensor:
        """Each mixture's packed T_c' T_c."""
        mixtures, _, rank = self.matrix.shape
        products = zeros(mixtures, rank * (rank + 1) // 2, device=self._matrix.device)
        for_batches(lambda rows, packed: _pack(rows.mT @ rows, packed), self._matrix, products, rank=rank)
        return products
