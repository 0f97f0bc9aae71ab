"""A trained acoustic model: a small rectifier network from frames to phone-state posteriors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from accentlab.errors import InputError
from accentlab.shipped import locate
from accentlab.storage import archive

if TYPE_CHECKING:
    import torch


@dataclass
class Head:
    """Reads `layers` of the encoder whose weights hash to `encoder_weights`; with no `encoder`, it reads 39 MFCCs.

    Layer `i` sees `contexts[i]` frames on each side. On an encoder, each 20 ms frame yields two 10 ms posteriors.
    With `residual`, each hidden layer after the first adds its result to its input.
    """

    language: str
    inventory: list[str]
    encoder: str | None
    encoder_weights: str
    layers: list[int]
    mean: np.ndarray
    scale: np.ndarray
    contexts: list[int]
    weights: list[np.ndarray]
    biases: list[np.ndarray]
    log_priors: np.ndarray
    residual: bool = False

    def log_posteriors(self, frames: np.ndarray) -> np.ndarray:
        """(10 ms frames, states) from (input frames, width)."""
        import torch

        if "_tensors" not in vars(self):
            # The input scaling moves into the first layer.
            weights, biases = (
                [torch.tensor(a, dtype=torch.float32) for a in part] for part in (self.weights, self.biases)
            )
            span = 2 * self.contexts[0] + 1
            weights[0] /= torch.tensor(self.scale).repeat(span)
            biases[0] -= weights[0] @ torch.tensor(self.mean).repeat(span)
            self._tensors = weights, biases
        reach, block, parts = sum(self.contexts), 4096, []
        for start in range(0, len(frames), block):
            index = np.arange(start - reach, min(start + block, len(frames)) + reach).clip(0, len(frames) - 1)
            logits = self.forward(torch.from_numpy(frames[index]).float(), *self._tensors)
            parts.append(logits.view(-1, len(self.log_priors)).log_softmax(1).numpy())
        return np.concatenate(parts)

    def forward(
        self, frames: "torch.Tensor", weights: list["torch.Tensor"], biases: list["torch.Tensor"], dropout: float = 0.0
    ) -> "torch.Tensor":
        """Logits for `frames` (..., time, width) under these weights, less `sum(contexts)` frames at each end."""
        import torch
        from torch.nn import functional

        for index, (weight, bias, context) in enumerate(zip(weights, biases, self.contexts, strict=True)):
            active = functional.dropout(frames.relu(), dropout, training=dropout > 0) if index else frames
            length = frames.shape[-2] - 2 * context
            if context:
                active = torch.cat([active[..., shift : shift + length, :] for shift in range(2 * context + 1)], -1)
            result = functional.linear(active, weight, bias)
            adds = self.residual and 0 < index < len(weights) - 1
            frames = result + frames[..., context : context + length, :] if adds else result
        return frames

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_tensors"}


def load_head(file: str) -> Head:
    """The head saved in `file`."""
    head = archive.load(locate(file))
    if not isinstance(head, Head):
        raise InputError(f"{file} is not a tokeniser. `accentlab train-tokeniser` makes one.")
    return head
