"""Several sequence models, trained on rated clips and averaged."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from accentlab.analysis.analyser import Arrays
from accentlab.estimator import Estimator
from accentlab.runtime import torch_device
from accentlab.scoring.fitting import moments, optimise, restored, scaled
from accentlab.scoring.network import Batch, Network

INPUTS = ("measures", "frames")
#: The name under which each level's moments are kept, and that of its ratings in an example.
LEVELS = {"phones": "phone_ratings", "words": "word_ratings", "sentences": "sentence_ratings"}
#: How many phones a word counts as in the loss.
WORD_WEIGHT = 2.0
Tensors = dict[str, torch.Tensor]
Scores = tuple[np.ndarray, np.ndarray | None, np.ndarray]


@dataclass
class Example:
    """A clip's evidence with its ratings, in one or more `versions`. An epoch draws one of them, with this `chance`.

    `phone_ratings` and `word_ratings` have a value for each phone. A rating that isn't known is NaN.
    """

    versions: list[Arrays]
    chance: float = 1.0


class Ensemble(Estimator):
    """Predicts phone, word and sentence scores together from `PhoneEvidence`.

    Encoder frames are scaled by `frame_scale`, and each clip loses a share `frame_dropout` of their columns in
    training. Without both, the networks learn the training speakers from the frames and neglect the other evidence.
    """

    moments_: dict[str, np.ndarray]
    sizes_: dict[str, int]
    states_: list[Arrays]

    def __init__(
        self,
        *,
        members: int = 3,
        width: int = 64,
        epochs: int = 14,
        batch_size: int = 24,
        learning_rate: float = 0.002,
        weight_decay: float = 0.3,
        dropout: float = 0.3,
        frame_scale: float = 0.2,
        frame_dropout: float = 0.5,
        seed: int = 0,
    ) -> None:
        self.members = members
        self.width = width
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.dropout = dropout
        self.frame_scale = frame_scale
        self.frame_dropout = frame_dropout
        self.seed = seed

    def _network(self) -> Network:
        return Network(**self.sizes_, width=self.width, dropout=self.dropout)

    def _inputs(self, clip: Arrays) -> Tensors:
        return {
            **{name: torch.tensor(clip[name]).long() for name in ("phones", "parts")},
            "measures": scaled(clip["measures"], self.moments_["measures"]),
            "frames": scaled(clip["frames"], self.moments_["frames"]).mul_(self.frame_scale),
        }

    def fit(self, examples: Sequence[Example], inventory: int) -> Self:
        """`inventory` is the number of phones that the recogniser has."""
        sample = [example.versions[0] for example in examples[:: 1 + len(examples) // 1000]]
        self.moments_ = {name: moments(np.concatenate([clip[name] for clip in sample])) for name in INPUTS}
        for level, name in LEVELS.items():
            ratings = np.concatenate([example.versions[0][name] for example in examples if example.chance == 1])
            if np.isfinite(ratings).any():
                self.moments_[level] = moments(ratings)
        self.sizes_ = {name: self.moments_[name].shape[1] for name in INPUTS} | {"phones": inventory}
        self.sizes_ |= {"aspects": self.moments_["sentences"].shape[1], "words": int("words" in self.moments_)}
        versions = [[self._prepared(clip) for clip in example.versions] for example in examples]
        chances = np.array([example.chance for example in examples])
        self.states_ = [self._train(versions, chances, self.seed + member) for member in range(self.members)]
        return self

    def _prepared(self, clip: Arrays) -> Tensors:
        tensors = self._inputs(clip)
        for level in LEVELS.keys() & self.moments_.keys():
            mean, deviation = self.moments_[level]
            tensors[LEVELS[level]] = torch.tensor((clip[LEVELS[level]] - mean) / deviation, dtype=torch.float32)
        return tensors | {"frames": tensors["frames"].bfloat16()}

    def _batches(self, versions: list[list[Tensors]], chances: np.ndarray, seed: int) -> list[list[Tensors]]:
        random, batches = np.random.default_rng(seed), []
        count = max(1, int(chances.sum()) // self.batch_size)
        for _ in range(max(self.epochs, 100 // count)):
            drawn = [versions[index] for index in np.flatnonzero(random.random(len(chances)) < chances)]
            clips = [ways[random.integers(len(ways))] for ways in drawn]
            # Clips of like length share a batch, so that little of it is padding.
            order = np.argsort([len(clip["phones"]) * random.uniform(0.8, 1.2) for clip in clips])
            groups = np.array_split(order, count)
            batches += [[clips[index] for index in groups[number]] for number in random.permutation(count)]
        return batches

    def _train(self, versions: list[list[Tensors]], chances: np.ndarray, seed: int) -> Arrays:
        torch.manual_seed(seed)
        network, device = self._network(), torch_device()
        usual = np.median([len(ways[0]["phones"]) for ways in versions]) * self.batch_size

        def loss(clips: list[Tensors]) -> torch.Tensor:
            names = clips[0].keys() - {"frames"}
            rows = {name: pad_sequence([clip[name] for clip in clips], True).to(device) for name in names}
            kept = (torch.rand(len(clips), self.sizes_["frames"]) > self.frame_dropout) / (1 - self.frame_dropout)
            frames = torch.cat([clip["frames"] * own for clip, own in zip(clips, kept, strict=True)]).to(device)
            batch = Batch(rows["phones"], rows["parts"], rows["measures"], frames, rows["phones"] > 0)
            phones, words, sentences = network(batch)
            total = _squares(sentences, rows["sentence_ratings"][:, 0]).mean()
            total += (_squares(phones, rows["phone_ratings"]) * batch.present).sum() / usual
            if self.sizes_["words"]:
                shares = batch.present / batch.over_words(torch.ones_like(phones)[..., None], "sum")[..., 0]
                total += (_squares(words, rows["word_ratings"]) * shares).sum() * WORD_WEIGHT / usual
            return total

        batches = self._batches(versions, chances, seed)
        return optimise(network, batches, loss, rate=self.learning_rate, decay=self.weight_decay)

    def predict(self, clip: Arrays) -> Scores:
        """On the raters' scales: each phone's score, its word's (None if no words were rated), and the sentence's."""
        if "_networks" not in vars(self):
            self._networks = [restored(self._network(), state) for state in self.states_]
        rows = {name: tensor if name == "frames" else tensor[None] for name, tensor in self._inputs(clip).items()}
        batch = Batch(**rows, present=rows["phones"] > 0)
        with torch.inference_mode():
            outputs = zip(LEVELS, *(network(batch) for network in self._networks), strict=True)
            means = {level: torch.cat(scores).mean(0).numpy() for level, *scores in outputs if level in self.moments_}
        found = {level: mean * self.moments_[level][1] + self.moments_[level][0] for level, mean in means.items()}
        return found["phones"], found.get("words"), found["sentences"]


def _squares(scores: torch.Tensor, ratings: torch.Tensor) -> torch.Tensor:
    """Squared errors; 0 where there is no rating."""
    return (scores.float() - ratings.nan_to_num()).square() * ratings.isfinite()
