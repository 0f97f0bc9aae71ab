"""RASTA-PLP cepstra (Hermansky and Morgan)."""

from functools import cache

import numpy as np
from scipy.signal import lfilter

from accentlab.audio.cepstra import deltas
from accentlab.audio.decoding import RATE
from accentlab.audio.spectra import linear_prediction, power_spectra

FFT_SIZE = 512
BANDS = 21
ORDER = 12
RASTA_POLE = 0.94


@cache
def _critical_bands() -> tuple[np.ndarray, np.ndarray]:
    """The masking curves of bands about one Bark apart, and the ear's sensitivity at their centres."""
    barks = 6 * np.arcsinh(np.fft.rfftfreq(FFT_SIZE, 1 / RATE) / 600)
    centres = np.linspace(0, barks[-1], BANDS)
    distance = barks[:, None] - centres
    curves = 10 ** np.minimum(0, np.minimum(distance + 0.5, -2.5 * (distance - 0.5)))
    squared = (600 * np.sinh(centres / 6)) ** 2
    return curves, (squared / (squared + 1.6e5)) ** 2 * (squared + 1.44e6) / (squared + 9.61e6)


def rasta(log_bands: np.ndarray) -> np.ndarray:
    """Band-pass each column over time: a five-frame slope, then a leaky integrator. A fixed channel drops out."""
    return lfilter([1], [1, -RASTA_POLE], deltas(log_bands), axis=0)


def model_cepstra(polynomial: np.ndarray, error: np.ndarray, count: int) -> np.ndarray:
    """The first cepstral coefficients of the spectra `error / |A|^2`; `count` is at most the order plus one."""
    cepstra = np.zeros((len(error), count))
    cepstra[:, 0] = np.log(error)
    for index in range(1, count):
        earlier = (cepstra[:, 1:index] * polynomial[:, index - 1 : 0 : -1]) @ np.arange(1, index)
        cepstra[:, index] = -polynomial[:, index] - earlier / index
    return cepstra


def rasta_plp(samples: np.ndarray, count: int) -> np.ndarray:
    """(len(samples) // 160, count) float32 coefficients, the first of which is the log gain."""
    curves, sensitivity = _critical_bands()
    bands = np.concatenate([power @ curves for power in power_spectra(samples, size=FFT_SIZE)])
    loudness = np.cbrt(np.exp(rasta(np.log(bands))) * sensitivity)
    # The outermost bands lie half outside the spectrum, so their neighbours stand in for them.
    loudness[:, [0, -1]] = loudness[:, [1, -2]]
    return model_cepstra(*linear_prediction(loudness, ORDER), count).astype(np.float32)
