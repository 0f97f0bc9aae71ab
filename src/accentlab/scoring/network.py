"""The sequence model: from a clip's canonical phones and their evidence to phone, word and sentence scores."""

from dataclasses import dataclass

import torch
from torch import nn


@dataclass
class Batch:
    """Clips side by side, padded to the longest. `present` is false for the padding; `parts` numbers spoken words.

    `frames` are too wide to pad, and have a row for each phone that is present.
    """

    phones: torch.Tensor
    parts: torch.Tensor
    measures: torch.Tensor
    frames: torch.Tensor
    present: torch.Tensor

    def over_words(self, values: torch.Tensor, how: str) -> torch.Tensor:
        """For each phone, the "mean", "sum" or "amin" of `values` (clips, phones, any) over its word."""
        # The padding makes up one more word.
        index = self.parts.where(self.present, self.parts.shape[1])[..., None].expand_as(values)
        pooled = values.new_zeros(len(values), values.shape[1] + 1, values.shape[2])
        return pooled.scatter_reduce(1, index, values, how, include_self=False).gather(1, index)


def _small(inputs: int, width: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, width), nn.GELU(), nn.Linear(width, outputs))


class Network(nn.Module):
    """Convolutions over the phones give their scores. Words are scored from their phones, and the sentence from both.

    The sentence's inputs are means, so any length can be scored. Without `words` there is no word level.
    """

    def __init__(
        self, *, phones: int, measures: int, frames: int, aspects: int, width: int, dropout: float, words: int = 0
    ) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.identity = nn.Embedding(phones, 2 * width)
        self.from_measures = nn.Linear(measures, width)
        self.from_frames = nn.Linear(frames, width)
        self.blocks = nn.ModuleList(nn.Linear(4 * width, width) for _ in range(2))
        self.norm = nn.LayerNorm(width)
        self.to_phone = _small(2 * width, width, 1)
        self.from_phones = nn.Linear(2 * width + 3, width) if words else None
        self.to_word = nn.Linear(width, 1) if words else None
        self.to_sentence = _small((2 if words else 1) * width, width, aspects)
        nn.init.normal_(self.identity.weight, std=0.2)

    def forward(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Standardised scores: of each phone and of its word, both (clips, phones); and (clips, aspects)."""
        present = batch.present[..., None]

        def mean(values: torch.Tensor) -> torch.Tensor:
            return (values * present).sum(1, keepdim=True) / present.sum(1, keepdim=True)

        # The canonical phone scales the evidence as well as shifting it: what counts as wrong depends on the phone.
        gain, offset = self.identity(batch.phones).chunk(2, -1)
        evidence = self.from_measures(batch.measures)
        evidence = evidence.index_put((batch.present,), self.dropout(self.from_frames(batch.frames)), accumulate=True)
        hidden = evidence * (1 + gain) + offset
        for block in self.blocks:
            active = self.dropout(nn.functional.gelu(self.norm(hidden))) * present
            padded = nn.functional.pad(active, (0, 0, 1, 1))
            hidden = hidden + block(
                torch.cat([padded[:, :-2], active, padded[:, 2:], mean(active).expand_as(active)], -1)
            )
        hidden = self.dropout(nn.functional.gelu(self.norm(hidden)))
        overall = mean(hidden)
        phones = self.to_phone(torch.cat([hidden, overall.expand_as(hidden)], -1)).float()
        if self.from_phones is None or self.to_word is None:
            return phones[..., 0], phones[..., 0], self.to_sentence(overall[:, 0])
        # One wrong phone spoils a word more than a mean would show, and more so in a short word.
        within = [
            batch.over_words(torch.cat([hidden, phones], -1), "mean"),
            batch.over_words(phones, "amin"),
            batch.over_words(torch.ones_like(phones), "sum").log(),
        ]
        words = nn.functional.gelu(self.from_phones(torch.cat([*within, overall.expand_as(hidden)], -1)))
        sentence = self.to_sentence(torch.cat([overall, mean(words)], -1)[:, 0])
        return phones[..., 0], self.to_word(words)[..., 0], sentence
