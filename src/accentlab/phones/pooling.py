"""One encoder layer, pooled over each phone of the inventory."""

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.encoders.encoder import Encoder
from accentlab.errors import InputError
from accentlab.phones.recogniser import PhonePosteriors
from accentlab.phones.viterbi import STATES


class PhoneMeans(Analyser):
    """For each phone but silence: its `counts` of frames, shared out by posterior, and the `means` of those frames."""

    stage = "encode"

    def __init__(self, posteriors: PhonePosteriors, encoder: Encoder, layer: int) -> None:
        self.posteriors = posteriors
        self.encoder = encoder
        self.layer = layer

    def analyse(self, recording: Recording) -> Arrays:
        if self.layer not in self.encoder.frame_layers:
            raise InputError(f"Layer {self.layer} isn't among the encoder's `frame_layers`, so it can't be pooled.")
        frames = recording[self.encoder]["frames"][:, self.encoder.frame_layers.index(self.layer)].astype(np.float32)
        states = np.exp(recording[self.posteriors]["log_posteriors"][::2].astype(np.float32))
        shares = states.reshape(len(states), -1, STATES).sum(axis=2)[:, 1:]
        counts = shares.sum(axis=0)
        return {"counts": counts, "means": (shares.T @ frames / (counts[:, None] + 1e-12)).astype(np.float16)}
