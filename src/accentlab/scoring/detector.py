"""Which phone was said in the place of each canonical one.

Raters forgive many substitutions, so their scores alone can't teach this. The detector learns it from planted errors,
where the phone that was said is known. From raters it learns only that some phone other than the canonical was said.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import nn

from accentlab.analysis.analyser import Arrays
from accentlab.estimator import Estimator
from accentlab.phones.measures import FIT, MEASURES
from accentlab.runtime import torch_device
from accentlab.scoring.fitting import moments, optimise, restored, scaled, shuffled_batches

BATCH = 512


def _inputs(clip: Arrays, inventory: int) -> Arrays:
    """For each phone: `context` about it and its neighbours, their `names`, and (rivals, any) for its `rivals`."""
    measures, phones = clip["measures"], clip["phones"].astype(np.int64)
    own, fits, evidence, start = [], [], [], 0
    for count in (len(MEASURES), len(FIT))[: 1 + (measures.shape[1] > len(MEASURES) + 2 * inventory + 1)]:
        block = measures[:, start : (start := start + count + 2 * inventory + 1)]
        scalars, posteriors, leads = np.split(block, [count, count + inventory], axis=1)
        leads = np.where(np.arange(inventory + 1) == phones[:, None], 0, leads)
        own.append(scalars)
        fits.append(scalars[:, : len(FIT)])
        evidence += [np.column_stack([posteriors, posteriors[:, 0]]) / 4, leads / 2]
    fit = np.pad(np.hstack(fits), ((1, 1), (0, 0)))
    whole = np.tile([*np.median(fit[1:-1], axis=0), min(len(phones), 20)], (len(phones), 1))
    around = np.pad(phones, 1)
    return {
        "context": np.hstack([*own, fit[:-2], fit[2:], whole], dtype=np.float32),
        "names": np.column_stack([phones, around[:-2] + inventory, around[2:] + 2 * inventory]),
        "stress": clip["stress"].astype(np.int64) + 1,
        "rivals": np.stack(evidence, -1).astype(np.float16),
    }


class _Network(nn.Module):
    """One small network weighs every rival's evidence, so that it also serves pairs that were seldom planted."""

    def __init__(self, *, phones: int, context: int, evidence: int, width: int) -> None:
        super().__init__()
        self.names = nn.EmbeddingBag(3 * phones, width, mode="sum")
        self.stress = nn.Embedding(4, width)
        self.from_rows = nn.Linear(context + (phones + 1) * evidence, width)
        self.hidden = nn.Sequential(nn.GELU(), nn.Dropout(0.2), nn.Linear(width, width), nn.GELU())
        self.to_rivals = nn.Linear(width, 2 * 16 + 1 + phones + 1)
        self.from_rival = nn.Linear(evidence, 16)
        self.pairs = nn.Embedding(phones, phones + 1)
        for table in (self.names, self.stress, self.pairs):
            nn.init.normal_(table.weight, std=0.1)

    def forward(
        self, context: torch.Tensor, names: torch.Tensor, stress: torch.Tensor, rivals: torch.Tensor
    ) -> torch.Tensor:
        """Log probabilities of silence, each phone, and nothing."""
        rivals, canonical = rivals.float(), names[:, :1]
        rows = self.from_rows(torch.cat([context, (rivals.flatten(1) + 2) / 2], 1))
        hidden = self.hidden(rows + self.names(names) + self.stress(stress))
        shift, weight, own, each = self.to_rivals(hidden).split([16, 16, 1, rivals.shape[1]], 1)
        weighed = ((self.from_rival(rivals) + shift[:, None]).relu() * weight[:, None]).sum(2)
        logits = weighed + each + rivals.sum(2) + 4 * self.pairs(canonical[:, 0])
        return logits.float().scatter_add(1, canonical, own.float()).log_softmax(1)


class Detector(Estimator):
    """Learns from clips' evidence with `said` and `wrong`, each with a value for every phone.

    `said` is the phone that was said, the inventory's size for none, or -1 if that isn't known. Then `wrong` is the
    probability that it wasn't the canonical phone, or NaN to leave the phone out.
    """

    moments_: np.ndarray
    sizes_: dict[str, int]
    state_: Arrays

    def __init__(self, *, width: int = 128, epochs: int = 8, seed: int = 0) -> None:
        self.width = width
        self.epochs = epochs
        self.seed = seed

    def _tensors(self, rows: Arrays) -> dict[str, torch.Tensor]:
        tensors = {name: torch.from_numpy(values) for name, values in rows.items()}
        return tensors | {"context": scaled(rows["context"], self.moments_)}

    def fit(self, clips: Sequence[Arrays], inventory: int) -> Self:
        """`inventory` is the number of phones that the recogniser has."""
        torch.manual_seed(self.seed)
        inputs = [_inputs(clip, inventory) for clip in clips]
        rows = {name: np.concatenate([clip[name] for clip in inputs]) for name in inputs[0]}
        said, wrong = (torch.tensor(np.concatenate([clip[name] for clip in clips])) for name in ("said", "wrong"))
        self.moments_ = moments(rows["context"])
        self.sizes_ = {"phones": inventory, "context": rows["context"].shape[1], "evidence": rows["rivals"].shape[2]}
        network, tensors, device = _Network(**self.sizes_, width=self.width), self._tensors(rows), torch_device()

        def loss(batch: np.ndarray) -> torch.Tensor:
            chosen = {name: tensor[batch].to(device) for name, tensor in tensors.items()}
            logs, canonical = network(**chosen), chosen["names"][:, :1]
            truth, doubt = said[batch].to(device).long(), wrong[batch].to(device).nan_to_num()
            logs = torch.cat([logs[:, :-1], logs[:, -1:].logaddexp(logs[:, :1])], 1)
            right = logs.gather(1, canonical)[:, 0]
            other = logs.scatter(1, canonical, -1e4)[:, 1:].logsumexp(1)
            named = logs.gather(1, truth.clamp(min=0)[:, None])[:, 0]
            return -torch.where(truth >= 0, named, doubt * other + (1 - doubt) * right).mean()

        known = np.flatnonzero((said >= 0) | wrong.isfinite())
        batches = shuffled_batches(len(known), BATCH, self.epochs, np.random.default_rng(self.seed))
        self.state_ = optimise(network, [known[batch] for batch in batches], loss, rate=3e-3, decay=0.1)
        return self

    def predict(self, clip: Arrays) -> np.ndarray:
        """For each phone of the clip, the probability that each of the inventory was said there, and last, none."""
        if "_network" not in vars(self):
            self._network = restored(_Network(**self.sizes_, width=self.width), self.state_)
        found = self._network(**self._tensors(_inputs(clip, self.sizes_["phones"]))).exp().numpy()
        found[:, -1] += found[:, 0]  # Silence in a phone's place means that it was left out.
        found[:, 0] = 0
        return found
