"""Whisper's decoder: from encoder frames to the odds of each next token."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional

from accentlab.encoders.weights import Layer, Weights

#: The output layer is made in parts, as making it takes three times the memory of its weights.
VOCABULARY_PARTS = 4


@dataclass
class Draft:
    """A transcript under way: each block's keys and values for the audio, and for the `length` tokens so far."""

    heard: list[torch.Tensor]
    bias: torch.Tensor
    said: list[torch.Tensor]
    length: int = 0


def _attend(queries: torch.Tensor, pair: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    attended = functional.scaled_dot_product_attention(queries[None], pair[:1], pair[1:], mask)
    return attended[0].transpose(0, 1).flatten(1)


class WhisperDecoder:
    """Holds nothing of a recording, so threads can share it."""

    def __init__(self, weights: Path, config: dict[str, Any], precision: str, device: torch.device) -> None:
        # What was read of the file stays in memory while it is open, so it is opened for each part in turn.
        opened = partial(Weights, weights, "decoder.", precision, device)

        def block(name: str) -> dict[str, Layer]:
            held, across = opened(), f"{name}.encoder_attn"
            return held.block(name) | {
                "ask": held.normed_linear(f"{across}_layer_norm", *held.pair(f"{across}.q_proj")),
                "offer": held.linear(*held.pair(f"{across}.k_proj", f"{across}.v_proj")),
                "answer": held.linear(*held.pair(f"{across}.out_proj")),
            }

        def logits(part: int) -> Layer:
            held = opened()
            weight = held.state["embed_tokens.weight"].chunk(VOCABULARY_PARTS)[part].float()
            return held.normed_linear("layer_norm", weight, torch.zeros(len(weight)))

        self.logits = [logits(part) for part in range(VOCABULARY_PARTS)]
        self.blocks = [block(f"layers.{index}") for index in range(config["decoder_layers"])]
        held = opened()
        self.heads, self.dtype = config["decoder_attention_heads"], held.dtype
        self.embeddings = held.kept("embed_tokens.weight", torch.float16 if held.int8 else None)
        self.positions = held.kept("embed_positions.weight")

    def _by_head(self, rows: torch.Tensor, parts: int) -> torch.Tensor:
        """(row, parts * width) as (part, head, row, width of a head)."""
        return rows.view(len(rows), parts, self.heads, -1).permute(1, 2, 0, 3)

    def start(self, frames: torch.Tensor, bias: torch.Tensor) -> Draft:
        """Begin the transcript of what `WhisperEncoder.padded` gives."""
        heard = [self._by_head(block["offer"](frames), 2).contiguous() for block in self.blocks]
        return Draft(
            heard, bias, [pair.new_empty(2, self.heads, len(self.positions), pair.shape[-1]) for pair in heard]
        )

    def follow(self, drafts: Sequence[Draft], tokens: Sequence[Sequence[int]]) -> torch.Tensor:
        """Add some tokens to each draft, and give the logits of each one's next token.

        A step's time goes into reading the weights, so several drafts take little longer than one.
        """
        counts, device = [len(new) for new in tokens], self.positions.device
        spans = [slice(draft.length, draft.length + count) for draft, count in zip(drafts, counts, strict=True)]
        earlier = [torch.arange(span.stop, device=device) for span in spans]
        earlier = [places <= places[span, None] for places, span in zip(earlier, spans, strict=True)]
        rows = torch.cat([self.positions[span] for span in spans])
        rows += self.embeddings[[token for new in tokens for token in new]].to(self.dtype)
        for index, block in enumerate(self.blocks):
            projected, attended = self._by_head(block["project"](rows), 3).split(counts, 2), []
            for draft, own, span, mask in zip(drafts, projected, spans, earlier, strict=True):
                draft.said[index][:, :, span] = own[1:]
                attended.append(_attend(own[0], draft.said[index][:, :, : span.stop], mask))
            rows = block["mix"](torch.cat(attended)).add_(rows)
            asked = zip(drafts, self._by_head(block["ask"](rows), 1)[0].split(counts, 1), strict=True)
            attended = [_attend(queries, draft.heard[index], draft.bias) for draft, queries in asked]
            rows = block["answer"](torch.cat(attended)).add_(rows)
            rows = block["feed"](rows).add_(rows)
        for draft, span in zip(drafts, spans, strict=True):
            draft.length = span.stop
        last = torch.stack([own[-1] for own in rows.split(counts)])
        return torch.cat([part(last) for part in self.logits], 1).float().cpu()
