"""A transformer's weights, made into layers of one precision."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch.nn import functional

from accentlab.encoders.checkpoints import load_state_dict

#: The power of a layer norm's gain that moves into the next weights. A half gives less int8 error than none or all.
MOVED_GAIN = 0.5
Layer = Callable[[torch.Tensor], torch.Tensor]


class Weights:
    """The tensors of Whisper's `part` ("encoder." or "decoder."), by the rest of their names.

    Layers take and give `dtype`.
    """

    def __init__(self, path: Path, part: str, precision: str, device: torch.device) -> None:
        self.int8, self.device = precision == "int8", device
        self.dtype = torch.float32 if self.int8 else getattr(torch, precision)
        self.state = load_state_dict(path, part, "embed_positions.weight", "model.")

    def kept(self, name: str, dtype: torch.dtype | None = None) -> torch.Tensor:
        """A copy of one tensor. A view would keep the whole file in memory, though int8 has no more use for it."""
        return self.state[name].to(self.device, dtype or self.dtype, copy=True)

    def pair(self, *names: str) -> tuple[torch.Tensor, torch.Tensor]:
        """The weight and bias of a layer, or of several as one."""
        weights = [self.state[f"{name}.weight"].float() for name in names]
        # Only the key projections have no bias.
        biases = [
            torch.zeros(len(weights[0])) if name.endswith("k_proj") else self.state[f"{name}.bias"].float()
            for name in names
        ]
        return torch.cat(weights) if names[1:] else weights[0], torch.cat(biases)

    def linear(self, weight: torch.Tensor, bias: torch.Tensor, *, gelu: bool = False) -> Layer:
        """A linear layer, with or without a GELU after it."""
        if self.int8:
            from accentlab.encoders.int8 import Int8Linear

            return Int8Linear(weight, bias, gelu=gelu)
        weight, bias = weight.to(self.device, self.dtype), bias.to(self.device, self.dtype)
        activate = functional.gelu if gelu else torch.nn.Identity()
        return lambda frames: activate(functional.linear(frames, weight, bias))

    def normed_linear(self, norm: str, weight: torch.Tensor, bias: torch.Tensor, *, gelu: bool = False) -> Layer:
        """The layer norm of that name, and a linear layer that reads it."""
        # The norm's offset and part of its gain move into the weights, which evens out what int8 must round.
        gain, offset = self.pair(norm)
        moved = gain.abs().clamp(min=1e-3) ** MOVED_GAIN
        project = self.linear(weight * moved, bias + weight @ offset, gelu=gelu)
        kept = (gain / moved).to(self.device, self.dtype)
        return lambda frames: project(functional.layer_norm(frames, kept.shape, kept))

    def block(self, name: str) -> dict[str, Layer]:
        """The layers that a block of Whisper's encoder and one of its decoder have in common."""
        projections = [f"{name}.self_attn.{part}_proj" for part in "qkv"]
        widen = self.normed_linear(f"{name}.final_layer_norm", *self.pair(f"{name}.fc1"), gelu=True)
        narrow = self.linear(*self.pair(f"{name}.fc2"))
        return {
            "project": self.normed_linear(f"{name}.self_attn_layer_norm", *self.pair(*projections)),
            "mix": self.linear(*self.pair(f"{name}.self_attn.out_proj")),
            "feed": lambda frames: narrow(widen(frames)),
        }
