"""The universal background model: a mixture of Gaussians with diagonal covariances."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch

from accentlab.runtime import torch_device
from accentlab.torch_cpu import side_by_side

CHUNK_FRAMES = 2048
#: Smaller posteriors count as zero. They carry nothing, and would slow the products as denormal numbers.
POSTERIOR_FLOOR = 1e-4
#: The least variance of a Gaussian, as a share of that of all frames.
VARIANCE_FLOOR = 0.01


@dataclass
class Mixture:
    """float32 `weights` (mixtures,), and `means` and `variances` (mixtures, dimensions)."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @classmethod
    def train(cls, frames: np.ndarray, size: int, *, iterations: int, seed: int) -> Self:
        """Expectation-maximisation, from Gaussians set on random frames."""
        spread = frames.var(axis=0, dtype=np.float64).astype(np.float32) + 1e-6
        chosen = np.random.default_rng(seed).choice(len(frames), size, replace=False)
        model = cls(np.full(size, 1 / size, np.float32), frames[chosen], np.tile(spread, (size, 1)))
        for _ in range(iterations):
            model = model.improved(frames, VARIANCE_FLOOR * spread)
        return model

    def improved(self, frames: np.ndarray, variance_floor: np.ndarray) -> Self:
        """The model after one EM step. A Gaussian that takes no frame stays where it is."""
        counts, sums, squares = self._moments(frames, order=2)
        trace = np.float32(1e-3)
        counts = counts + trace
        means = (sums + trace * self.means) / counts
        variances = (squares + trace * (self.variances + self.means**2)) / counts - means**2
        return type(self)(counts[:, 0] / counts.sum(), means, np.maximum(variances, variance_floor))

    def statistics(self, clips: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """For each clip and Gaussian: its count of frames, and the sum of their offsets from its mean in deviations."""
        counts = np.empty((len(clips), len(self.means)), np.float32)
        offsets, deviations = np.empty((len(clips), *self.means.shape), np.float32), np.sqrt(self.variances)

        def count(indices: Sequence[int]) -> None:
            for index in indices:
                counts[index, :, None], sums = self._moments(clips[index], order=1)
                np.divide(sums - counts[index, :, None] * self.means, deviations, out=offsets[index])

        side_by_side(count, [range(len(clips))[start : start + 8] for start in range(0, len(clips), 8)])
        return counts, offsets

    def _moments(self, frames: np.ndarray, *, order: int) -> list[np.ndarray]:
        """Each Gaussian's posterior-weighted sums of the frames' powers, from 0 to `order`."""
        dimensions = self.means.shape[1]
        total = self._coefficients.new_zeros(len(self.means), 1 + order * dimensions)
        for chunk in torch.as_tensor(frames, device=total.device).split(CHUNK_FRAMES):
            powers = torch.cat([chunk.new_ones(len(chunk), 1), chunk, chunk**2], dim=1)
            posteriors = torch.threshold_((powers @ self._coefficients).softmax(dim=1), POSTERIOR_FLOOR, 0)
            total.addmm_(posteriors.T, powers[:, : total.shape[1]])
        return np.split(total.cpu().numpy(), range(1, total.shape[1], dimensions), axis=1)

    @cached_property
    def _coefficients(self) -> torch.Tensor:
        """The matrix that takes [1, x, x^2] to each Gaussian's weighted log density, up to a constant."""
        constant = np.log(self.weights) - (np.log(self.variances) + self.means**2 / self.variances).sum(axis=1) / 2
        columns = np.column_stack([constant, self.means / self.variances, -0.5 / self.variances])
        return torch.as_tensor(columns.T.copy(), device=torch_device())
