"""Which syllable of each word was stressed."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import nn

from accentlab.analysis.analyser import Arrays
from accentlab.estimator import Estimator
from accentlab.phones.measures import MEASURES
from accentlab.runtime import torch_device
from accentlab.scoring.fitting import moments, optimise, restored, scaled, shuffled_batches

#: The stress counts as moved when the syllables that may carry it are together less likely than this.
MOVED = 0.12
#: Words of several syllables: the fewest that stress can be learnt from, and those in a batch.
LEAST_WORDS, BATCH = 200, 64
#: The measures that are used. The others say how well the vowel fits the text, and so which vowel the text has.
PROSODY = [MEASURES.index(name) for name in ("duration", "relative_duration", "energy", "peak_energy")]


def _syllables(clip: Arrays) -> list[np.ndarray]:
    """The rows of each spoken word's vowels."""
    vowels = np.flatnonzero(clip["stress"] >= 0)
    return np.split(vowels, np.flatnonzero(np.diff(clip["parts"][vowels])) + 1) if len(vowels) else []


def _inputs(clip: Arrays, rows: np.ndarray) -> np.ndarray:
    prosody, last = clip["measures"][rows][:, PROSODY], rows[:, None] == rows[-1]
    return np.hstack([prosody, prosody - prosody.mean(0), last, clip["frames"][rows]], dtype=np.float16)


class _Network(nn.Module):
    """Each vowel's prominence."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.sizes = [own := 2 * len(PROSODY) + 1, inputs - own]
        self.from_prosody, self.from_frames = (nn.Linear(size, width) for size in self.sizes)
        self.to_prominence = nn.Sequential(nn.GELU(), nn.Dropout(0.2), nn.Linear(width, 1))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        prosody, frames = rows.split(self.sizes, -1)
        kept = nn.functional.dropout(torch.full_like(frames[..., :1, :], 0.2), 0.5, self.training)
        return self.to_prominence(self.from_prosody(prosody) + self.from_frames(frames * kept))[..., 0].float()


class StressDetector(Estimator):
    """Compares the vowels of a word by their length, loudness and encoder frames. It isn't told which word it is."""

    moments_: np.ndarray
    state_: Arrays

    def __init__(self, *, width: int = 32, epochs: int = 6, seed: int = 0) -> None:
        self.width = width
        self.epochs = epochs
        self.seed = seed

    def fit(self, clips: Sequence[Arrays]) -> Self | None:
        """From the evidence of clips whose words were stressed as their `stress` says. None if they are too few."""
        torch.manual_seed(self.seed)
        words = [
            (clip, rows)
            for clip in clips
            for rows in _syllables(clip)
            if len(rows) > 1 and clip["stressable"][rows].sum() == (clip["stress"][rows] == 1).sum() == 1
        ]
        if len(words) < LEAST_WORDS:
            return None
        inputs = [_inputs(clip, rows) for clip, rows in words]
        truth = torch.tensor([np.argmax(clip["stress"][rows] == 1) for clip, rows in words])
        self.moments_ = moments(np.concatenate(inputs[:: 1 + len(inputs) // 5000]))
        tensors = [scaled(rows, self.moments_).half() for rows in inputs]
        network, device = _Network(self.moments_.shape[1], self.width), torch_device()

        def loss(batch: np.ndarray) -> torch.Tensor:
            rows = nn.utils.rnn.pad_sequence([tensors[index] for index in batch], True).to(device, torch.float32)
            prominence = network(rows).masked_fill(~rows[..., :100].any(-1), -1e4)
            return nn.functional.cross_entropy(prominence, truth[batch].to(device))

        batches = shuffled_batches(len(words), BATCH, self.epochs, np.random.default_rng(self.seed))
        self.state_ = optimise(network, batches, loss, rate=2e-3, decay=0.3)
        return self

    def predict(self, clip: Arrays) -> np.ndarray:
        """For each phone, whether it was heard with its word's main stress. The text has the benefit of the doubt."""
        if "_network" not in vars(self):
            self._network = restored(_Network(self.moments_.shape[1], self.width), self.state_)
        heard = clip["stress"] == 1
        if words := [rows for rows in _syllables(clip) if len(rows) > 1 and heard[rows].any()]:
            inputs = scaled(np.concatenate([_inputs(clip, rows) for rows in words]), self.moments_)
            for rows, prominence in zip(words, self._network(inputs).split(list(map(len, words))), strict=True):
                shares = prominence.softmax(0).numpy()
                if shares[clip["stressable"][rows]].sum() < MOVED:
                    heard[rows] = np.arange(len(rows)) == shares.argmax()
        return heard
