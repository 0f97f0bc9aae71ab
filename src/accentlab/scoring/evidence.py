"""The scorer's input."""

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.audio.clip import Clip
from accentlab.encoders.encoder import Encoder
from accentlab.phones.alignment import segment_means
from accentlab.phones.measures import PhoneMeasures, fit_measures
from accentlab.phones.recogniser import PhonePosteriors, scaled_likelihoods


def copies_of(clip: Clip, copies: float) -> int:
    """How many copies this clip gets, where clips get `copies` on average."""
    return int(copies + int(clip.signal_digest[-4:], 16) / 16**4)


def through_channel(recording: Recording, seed: int) -> Recording:
    """The clip after random noise and a codec, as augmentation. Seed 0 leaves it as it is."""
    if not seed:
        return recording
    from accentlab.audio import augmentation
    from accentlab.phones.copies import random_for

    return Recording(
        recording.clip, samples=augmentation.change_channel(recording.samples, random_for(recording, seed))
    )


class PhoneEvidence(Analyser):
    """Each phone's measures, and the encoder `frames` pooled over it. A `copy` above 0 goes `through_channel` first.

    `adapted` is a second recogniser, which has heard learners. Its measures of fit follow the first one's.
    """

    def __init__(
        self, measures: PhoneMeasures, encoder: Encoder, copy: int = 0, adapted: PhonePosteriors | None = None
    ) -> None:
        self.measures = measures
        self.encoder = encoder
        self.copy = copy
        self.adapted = adapted

    def analyse(self, recording: Recording) -> Arrays:
        recording = through_channel(recording, self.copy)
        found = self.measured(recording)
        return found | {"frames": self.pooled(recording, found)} if len(found["phones"]) else found

    def measured(self, recording: Recording) -> Arrays:
        """All of the evidence but `frames`."""
        found = recording[self.measures]
        if not self.adapted or not len(found["phones"]):
            return found
        aligned, log_posteriors = recording[self.measures.alignment], recording[self.adapted]["log_posteriors"]
        scores = scaled_likelihoods(log_posteriors, self.adapted.head)
        if len(insertions := aligned.get("insertions", ())):
            masked = self.measures.alignment.likelihoods(recording)
            for start, end, _ in insertions:
                scores[start:end] = masked[start:end]
        gop = segment_means(scores.max(axis=1) - scores[np.arange(len(scores)), aligned["outputs"]], aligned)
        second = np.column_stack([gop, *fit_measures(aligned, log_posteriors, scores)[:2]])[aligned["parts"] >= 0]
        return found | {"measures": np.hstack([found["measures"], second], dtype=np.float32)}

    def pooled(self, recording: Recording, segments: Arrays) -> np.ndarray:
        """The mean of the encoder's frames over each segment."""
        import torch  # It converts half precision many times as quickly as numpy.

        frames = torch.from_numpy(recording[self.encoder]["frames"]).flatten(1)
        spans = zip((segments["starts"] // 2).tolist(), ((segments["ends"] + 1) // 2).tolist(), strict=True)
        return torch.stack([frames[start:end].mean(0, dtype=torch.float32) for start, end in spans]).half().numpy()
