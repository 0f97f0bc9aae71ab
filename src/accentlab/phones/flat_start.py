"""The first alignments of a new language, found with no trained model."""

from collections.abc import Sequence

import numpy as np
import torch

from accentlab.phones import viterbi


def flat_start(cepstra: Sequence[np.ndarray], graphs: Sequence[viterbi.Graph], states: int) -> list[np.ndarray]:
    """Each frame's state, by Viterbi training of one diagonal Gaussian a state. Empty for clips that don't align."""
    labels = []
    for frames, graph in zip(cepstra, graphs, strict=True):
        spoken = graph.phones[graph.phones != viterbi.SILENCE]
        outputs = (spoken[:, None] * viterbi.STATES + np.arange(viterbi.STATES)).ravel()
        loud = frames[:, 0] > np.percentile(frames[:, 0], 95) - 7
        even = outputs[(np.cumsum(loud) - 1) * len(outputs) // max(loud.sum(), 1)]
        labels.append(np.where(loud, even, np.arange(len(frames)) % viterbi.STATES))
    moments = [np.hstack([frames, frames**2, np.ones((len(frames), 1), np.float32)]) for frames in cepstra]
    prior = np.concatenate(moments).mean(axis=0, dtype=float)
    for _ in range(12):
        sums = torch.tensor(np.tile(5 * prior, (states, 1)))
        for clip, outputs in zip(moments, labels, strict=True):
            sums.index_add_(0, torch.tensor(outputs).long(), torch.tensor(clip[: len(outputs)]).double())
        mean, square = np.split((sums[:, :-1] / sums[:, -1:]).numpy(), 2, axis=1)
        variance = square - mean**2
        constant = -0.5 * (mean**2 / variance + np.log(variance)).sum(axis=1, keepdims=True)
        model = np.hstack([mean / variance, -0.5 / variance, constant]).T.astype(np.float32)
        labels = [
            viterbi.best_path(clip @ model, graph)["outputs"] for clip, graph in zip(moments, graphs, strict=True)
        ]
    return labels
