"""A small, quick feature set that needs no pretrained model and no openSMILE."""

import numpy as np

from accentlab.analysis.analyser import Arrays, Recording
from accentlab.audio.cepstra import mfcc, with_deltas
from accentlab.errors import InputError
from accentlab.features.extractor import ClipExtractor, vector

PERCENTILES = (10, 50, 90)


class MfccStatistics(ClipExtractor):
    """Mean, standard deviation and three percentiles of each MFCC, delta and double delta."""

    def __init__(self, *, coefficients: int = 13) -> None:
        self.coefficients = coefficients

    def names(self) -> list[str]:
        return [
            f"mfcc{index}{order}_{statistic}"
            for statistic in ("mean", "deviation", *(f"percentile{rank}" for rank in PERCENTILES))
            for order in ("", "_delta", "_delta2")
            for index in range(self.coefficients)
        ]

    def check_parameters(self) -> None:
        if not 1 <= self.coefficients <= 26:
            raise InputError(f"The MFCCs come from 26 bands: set `coefficients` to 1..26, not {self.coefficients}.")

    def analyse(self, recording: Recording) -> Arrays:
        self.check_parameters()
        frames = with_deltas(mfcc(recording.samples, self.coefficients)).astype(np.float64)
        return vector(frames.mean(axis=0), frames.std(axis=0), np.percentile(frames, PERCENTILES, axis=0))
