"""The hybrid phone recogniser: state posteriors every 10 ms, and the phone loop over them."""

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.audio.decoding import HOP
from accentlab.encoders.encoder import Encoder
from accentlab.errors import InputError
from accentlab.phones import viterbi
from accentlab.phones.head import Head

#: The power of the state priors that posteriors are divided by, and the log cost of a phone in the loop.
PRIOR_SCALE, PHONE_PENALTY = 0.3, 3.0


def scaled_likelihoods(log_posteriors: np.ndarray, head: Head) -> np.ndarray:
    """What the searches add up."""
    return log_posteriors.astype(np.float32) - np.float32(PRIOR_SCALE) * head.log_priors


class PhonePosteriors(Analyser):
    """Gives `log_posteriors` (10 ms frames, three states a phone). A head on MFCCs ignores `encoder`."""

    tied_to_encoder = True
    stage = "encode"

    def __init__(self, head: Head, encoder: Encoder | None = None) -> None:
        self.head = head
        self.encoder = encoder

    def inputs(self) -> list[Analyser]:
        return [self._checked_encoder()] if self.head.encoder else []

    def _checked_encoder(self) -> Encoder:
        head, encoder = self.head, self.encoder
        if not encoder or encoder.weights != head.encoder_weights or not set(head.layers) <= set(encoder.frame_layers):
            raise InputError(
                f"The {head.language!r} tokeniser fits layers {head.layers} of {head.encoder}. Use that encoder, or "
                "train a tokeniser for yours with `accentlab train-tokeniser`."
            )
        return encoder

    def frames(self, recording: Recording) -> np.ndarray:
        """The head's input."""
        if self.head.encoder:
            encoder = self._checked_encoder()
            frames = recording[encoder]["frames"]
            if list(encoder.frame_layers) != self.head.layers:
                frames = frames[:, [encoder.frame_layers.index(layer) for layer in self.head.layers]]
        else:
            from accentlab.phones.cepstral import cepstral_frames

            frames = cepstral_frames(recording.samples)
        return frames.reshape(len(frames), -1)

    def analyse(self, recording: Recording) -> Arrays:
        log_posteriors = self.head.log_posteriors(self.frames(recording))[: len(recording.samples) // HOP]
        return {"log_posteriors": log_posteriors.astype(np.float16)}


class PhoneTokens(Analyser):
    """The phone loop's `phones`, `starts` and `ends` in 10 ms frames, and each frame's state in `outputs`."""

    stage = "tokenise"

    def __init__(self, posteriors: PhonePosteriors) -> None:
        self.posteriors = posteriors

    @property
    def name(self) -> str:
        """The tokeniser's language."""
        return self.posteriors.head.language

    @property
    def inventory(self) -> list[str]:
        """Phone names; the first is silence."""
        return self.posteriors.head.inventory

    def likelihoods(self, recording: Recording) -> np.ndarray:
        """Scaled log likelihoods (frames, states)."""
        return scaled_likelihoods(recording[self.posteriors]["log_posteriors"], self.posteriors.head)

    def analyse(self, recording: Recording) -> Arrays:
        return viterbi.best_path(self.likelihoods(recording), viterbi.loop_graph(len(self.inventory), PHONE_PENALTY))
