"""An ensemble of rectifier networks held in batched tensors, so that one matrix product serves every member."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch.optim.adam import adam

from accentlab import runtime

FIRST_LAYER_GAIN = 0.3  # few rows never correct a random start along most input directions, so it starts small
LEAST_BATCHES = 4  # in an epoch, so that a tiny corpus gets enough updates


@dataclass
class Layers:
    """Each layer's weights (members, inputs, outputs) and biases (members, 1, outputs)."""

    weights: list[torch.Tensor]
    biases: list[torch.Tensor]

    def copy(self) -> "Layers":
        """A snapshot that further training leaves alone."""
        return Layers([weight.clone() for weight in self.weights], [bias.clone() for bias in self.biases])

    def vote(self, inputs: np.ndarray) -> np.ndarray:
        """Probabilistic voting: the members' mean posteriors, or the mean of their numbers if there is one output."""
        votes = []
        for part in torch.tensor(inputs, device=self.weights[0].device).split(512):
            hidden = part.expand(len(self.weights[0]), -1, -1)
            for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
                hidden = torch.baddbmm(bias, hidden, weight).relu_()
            outputs = torch.baddbmm(self.biases[-1], hidden, self.weights[-1]).double()
            votes.append((outputs.softmax(dim=2) if outputs.shape[2] > 1 else outputs).mean(dim=0))
        return torch.cat(votes).cpu().numpy()


def draw_rows(chances: np.ndarray, draws: int, generator: np.random.Generator) -> np.ndarray:
    """Rows in proportion to `chances`, shuffled. Systematic draws make equal chances a plain epoch without repeats."""
    order = generator.permutation(len(chances))
    bounds = np.cumsum(chances[order])
    points = (generator.random() + np.arange(draws)) / draws * bounds[-1]
    return generator.permutation(order[np.searchsorted(bounds[:-1], points)])


class Trainer:
    """Adam on cross-entropy, or on squared error for one output. Each member has its own start and its own batches."""

    def __init__(self, sizes: list[int], *, members: int, dropout: float, learning_rate: float, seed: int) -> None:
        self.dropout, self.generator = dropout, np.random.default_rng(seed)
        device = runtime.torch_device()
        start = torch.Generator().manual_seed(seed)
        self.noise = torch.Generator(device).manual_seed(seed + 1)
        self.weights = [
            torch.empty(members, before, after).uniform_(-(before**-0.5), before**-0.5, generator=start).to(device)
            for before, after in pairwise(sizes)
        ]
        self.weights[0] *= FIRST_LAYER_GAIN
        self.biases = [torch.zeros(members, 1, size, device=device) for size in sizes[1:]]
        parameters = self.weights + self.biases
        self.gradients, means, squares = ([torch.zeros_like(part) for part in parameters] for _ in range(3))
        steps = [torch.zeros((), device=device) for _ in parameters]
        # torch's Adam class would import its compiler, which takes longer than a small fit.
        update = partial(adam, parameters, self.gradients, means, squares, [], steps, fused=True, lr=learning_rate)
        self.update = partial(update, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0, amsgrad=False, maximize=False)

    def epochs(
        self,
        inputs: np.ndarray,
        targets: np.ndarray,
        *,
        importance: np.ndarray,
        chances: np.ndarray,
        draws: int,
        batch_size: int,
    ) -> Iterator[Layers]:
        """Train without end, giving the live layers after each `draws` rows."""
        device = self.weights[0].device
        data = [torch.as_tensor(array, dtype=torch.float32, device=device) for array in (inputs, targets, importance)]
        if targets.shape[1] > 1:
            # Adam moves a bias too slowly to learn the priors before training stops, so the outputs start at them.
            priors = np.average(targets, axis=0, weights=chances * importance)
            self.biases[-1][:] = torch.as_tensor(np.log(priors + 1e-6), device=device)
        batches = min(draws, max(LEAST_BATCHES, -(-draws // batch_size)))
        while True:
            rows = np.stack([draw_rows(chances, draws, self.generator) for _ in range(len(self.weights[0]))])
            for batch in torch.as_tensor(rows, device=device).tensor_split(batches, dim=1):
                self.step(*(part.index_select(0, batch.flatten()).unflatten(0, batch.shape) for part in data))
            yield Layers(self.weights, self.biases)

    def step(self, inputs: torch.Tensor, targets: torch.Tensor, importance: torch.Tensor) -> None:
        """One update from a batch (members, rows, ...) of inputs, one-hot or numeric targets, and loss weights.

        The gradients are written out by hand so that they land in the same buffers each time: autograd would
        allocate them afresh, which takes longer than computing them.
        """
        layers = [inputs]
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            hidden = torch.baddbmm(bias, layers[-1], weight).relu_()
            if self.dropout:
                kept = torch.rand(hidden.shape, generator=self.noise, device=hidden.device).ge_(self.dropout)
                hidden.mul_(kept).div_(1 - self.dropout)
            layers.append(hidden)
        outputs = torch.baddbmm(self.biases[-1], layers[-1], self.weights[-1])
        error = (outputs.softmax(dim=2) if outputs.shape[2] > 1 else outputs) - targets
        error *= importance[..., None] / inputs.shape[1]
        for depth in reversed(range(len(layers))):
            torch.bmm(layers[depth].mT, error, out=self.gradients[depth])
            torch.sum(error, dim=1, keepdim=True, out=self.gradients[len(layers) + depth])
            if depth:
                error = torch.bmm(error, self.weights[depth].mT).mul_(layers[depth].sign()).div_(1 - self.dropout)
        self.update()
