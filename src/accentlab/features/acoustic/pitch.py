"""Pitch and energy every 10 ms: normalised cross-correlation and a Viterbi search, after Talkin's RAPT."""

import numpy as np
import soxr
from scipy.ndimage import correlate1d
from scipy.signal import butter, sosfilt

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.audio.decoding import RATE, frame_power
from accentlab.errors import InputError

#: The pitch search needs only the low harmonics, so it runs at this sampling rate, on this band.
SEARCH_RATE = 8000
BAND_FILTER = butter(2, (50, 1200), "bandpass", fs=SEARCH_RATE, output="sos").astype(np.float32)


class PitchTrack(Analyser):
    """Gives "pitch" in Hz (0 where unvoiced) and "energy" in dB of full scale over 30 ms (at least -90)."""

    def __init__(self, *, lowest: float = 60.0, highest: float = 600.0) -> None:
        self.lowest = lowest
        self.highest = highest

    def check_parameters(self) -> None:
        if not 30 <= self.lowest < self.highest <= 1000:
            raise InputError(f"Set 30 <= lowest < highest <= 1000 Hz for pitch, not {self.lowest} and {self.highest}.")

    def analyse(self, recording: Recording) -> Arrays:
        from accentlab.audio import pitch_search

        self.check_parameters()
        power = correlate1d(frame_power(recording.samples), np.ones(3) / 3, mode="nearest")
        band = sosfilt(BAND_FILTER, soxr.resample(recording.samples, RATE, SEARCH_RATE))
        shortest, longest = int(SEARCH_RATE / self.highest), int(np.ceil(SEARCH_RATE / self.lowest))
        periods, costs = pitch_search.candidates(band, len(power), shortest, longest)
        period = pitch_search.best_path(periods, costs)
        pitch = np.divide(SEARCH_RATE, period, out=np.zeros_like(period), where=period > 0)
        return {"pitch": pitch, "energy": 10 * np.log10(np.maximum(power, 1e-9))}
