"""What a recording sounds like when nobody speaks. If this tells the labels, recording conditions leak them."""

import numpy as np

from accentlab.analysis.analyser import Arrays, Recording
from accentlab.features.extractor import ClipExtractor, vector

FRAME, BANDS = 512, 32


class PauseSpectrum(ClipExtractor):
    """Mean and deviation of the log spectrum, in 32 bands, over the quietest `share` of a clip's 32 ms frames.

    Unlike every other feature set, it hears the silence before and after the speech.
    """

    def __init__(self, share: float = 0.1) -> None:
        self.share = share

    def names(self) -> list[str]:
        return [f"pause_{statistic}.{band}" for statistic in ("mean", "deviation") for band in range(BANDS)]

    def analyse(self, recording: Recording) -> Arrays:
        frames = recording.whole[: len(recording.whole) // FRAME * FRAME].reshape(-1, FRAME)
        quietest = frames[np.argsort(frames.var(axis=1), kind="stable")[: max(1, round(self.share * len(frames)))]]
        power = np.abs(np.fft.rfft(quietest * np.hanning(FRAME))[:, 1:]) ** 2
        bands = np.log(power.reshape(len(power), BANDS, -1).mean(axis=2) + 1e-10)
        return vector(bands.mean(axis=0), bands.std(axis=0))
