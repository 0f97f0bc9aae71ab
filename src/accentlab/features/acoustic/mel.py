"""The mel spectrograms that the autoencoders read."""

from functools import cache

import numpy as np
from python_speech_features import get_filterbanks

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.audio.decoding import RATE
from accentlab.audio.spectra import power_spectra
from accentlab.errors import InputError

FFT_SIZE = 2048
#: 80 ms windows, every fourth frame (40 ms).
WIDTH, EVERY = 1280, 4


@cache
def _filters(bands: int) -> np.ndarray:
    return get_filterbanks(bands, FFT_SIZE, RATE).T.astype(np.float32)


class MelSpectrogram(Analyser):
    """Gives "decibels": float16 (frames, bands), relative to the clip's peak."""

    def __init__(self, *, bands: int = 128) -> None:
        self.bands = bands

    def check_parameters(self) -> None:
        if not 1 <= self.bands <= 128:
            raise InputError(f"Set the spectrogram's `bands` to 1..128, not {self.bands}.")

    def analyse(self, recording: Recording) -> Arrays:
        self.check_parameters()
        spectra = power_spectra(recording.samples, size=FFT_SIZE, width=WIDTH, every=EVERY)
        power = np.concatenate([block @ _filters(self.bands) for block in spectra])
        # Normalised speech peaks far above this least reference, which keeps silence from being scaled up.
        return {"decibels": (10 * np.log10(power / max(power.max(), 1))).astype(np.float16)}
