"""What the scorer's three kinds of network share: scaled inputs, one way to train, and saved weights."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import nn

from accentlab.analysis.analyser import Arrays
from accentlab.encoders.precision import supported
from accentlab.runtime import torch_device

Item = TypeVar("Item")


def moments(rows: np.ndarray) -> np.ndarray:
    """The mean and the standard deviation of each column, which may have gaps (NaN)."""
    rows = rows[:: 1 + len(rows) // 20_000].astype(np.float32)
    return np.stack([np.nanmean(rows, 0), np.nanstd(rows, 0) + 1e-3])


def scaled(rows: np.ndarray, by: np.ndarray) -> torch.Tensor:
    """`rows` in standard deviations, within 5 of the mean. `by` holds their `moments`."""
    mean, deviation = torch.tensor(by)
    return (torch.tensor(rows) - mean).div_(deviation).clamp_(-5, 5)


def optimise(
    network: nn.Module, batches: Sequence[Item], loss: Callable[[Item], torch.Tensor], *, rate: float, decay: float
) -> Arrays:
    """The weights after a step of AdamW on each batch's `loss`, with a learning rate that rises to `rate` and falls."""
    device = torch_device()
    mixed = "bfloat16" in supported(gpu=device.type == "cuda")
    optimiser = torch.optim.AdamW(network.to(device).parameters(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, len(batches), pct_start=0.15)
    for batch in batches:
        with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
            value = loss(batch)
        optimiser.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()
    return {name: tensor.cpu().half().numpy() for name, tensor in network.state_dict().items()}


def shuffled_batches(count: int, size: int, epochs: int, random: np.random.Generator) -> list[np.ndarray]:
    """Indices up to `count`, about `size` at a time, for `epochs` passes or at least 100 batches."""
    batches = max(1, count // size)
    passes = range(max(epochs, 100 // batches))
    return [batch for _ in passes for batch in np.array_split(random.permutation(count), batches)]


def restored(network: nn.Module, state: Arrays) -> nn.Module:
    """The network with these weights, ready to predict."""
    network.load_state_dict({name: torch.tensor(array) for name, array in state.items()})
    return network.eval().requires_grad_(False)
