"""A row for each recognised phone: the sound at its middle, its duration and its neighbours."""

from typing import TYPE_CHECKING

import numpy as np

from accentlab.analysis.analyser import Arrays, Recording
from accentlab.audio.cepstra import deltas
from accentlab.audio.decoding import HOP, RATE
from accentlab.features.acoustic.descriptors import ComparEDescriptors
from accentlab.features.acoustic.spectral_shape import NAMES, spectral_shape
from accentlab.features.extractor import ClipExtractor

if TYPE_CHECKING:
    from accentlab.phones.recogniser import PhoneTokens


def middle_means(frames: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The mean of the frames that overlap the middle 20% of each span."""
    margins = 2 * (ends - starts) // 5
    means = [frames[start:end].mean(axis=0) for start, end in zip(starts + margins, ends - margins, strict=True)]
    return np.reshape(means, (len(starts), frames.shape[1]))


class PhoneRows(ClipExtractor):
    """Descriptors, deltas and double deltas; seconds; and the previous, current and next phone, each one-hot.

    Silence gets no row, and is the neighbour at the ends of a clip.
    """

    has_parts = True

    def __init__(self, *, tokeniser: "PhoneTokens", descriptors: ComparEDescriptors) -> None:
        self.tokeniser = tokeniser
        self.descriptors = descriptors

    def names(self) -> list[str]:
        inventory = self.tokeniser.inventory
        return [
            *(
                name + order
                for names in (self.descriptors.names(), NAMES)
                for order in ("", "_delta", "_delta2")
                for name in names
            ),
            "duration",
            *(f"previous_{phone}" for phone in inventory),
            *(f"current_{phone}" for phone in inventory[1:]),
            *(f"next_{phone}" for phone in inventory),
        ]

    def analyse(self, recording: Recording) -> Arrays:
        tokens = recording[self.tokeniser]
        spoken = np.flatnonzero(tokens["phones"])
        starts, ends = tokens["starts"][spoken], tokens["ends"][spoken]
        columns = []
        for frames in (recording[self.descriptors]["frames"], spectral_shape(recording.samples)):
            for order in range(3):
                frames = deltas(frames) if order else frames
                columns.append(middle_means(frames, starts, ends))
        codes = np.eye(len(self.tokeniser.inventory), dtype=np.float32)[np.pad(tokens["phones"], 1)]
        columns += [(ends - starts)[:, None] * (HOP / RATE), codes[spoken], codes[spoken + 1, 1:], codes[spoken + 2]]
        return {"values": np.hstack(columns, dtype=np.float32)}
