"""Short-time spectra on the 10 ms grid, and the linear prediction that follows from them."""

from collections.abc import Iterator

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from accentlab.audio.cepstra import WINDOW, blocks
from accentlab.audio.decoding import HOP


def power_spectra(samples: np.ndarray, *, size: int, width: int = WINDOW, every: int = 1) -> Iterator[np.ndarray]:
    """Blocks of (frames, size // 2 + 1) powers under a Hamming window. `every` keeps each second or fourth frame."""
    window = np.hamming(width).astype(np.float32)
    for block in blocks(samples, width):
        yield np.abs(scipy.fft.rfft(sliding_window_view(block, width)[:: HOP * every] * window, size)) ** 2


def linear_prediction(power: np.ndarray, order: int) -> tuple[np.ndarray, np.ndarray]:
    """The all-pole model `error / |A|^2` of each row of a spectrum, by Levinson's recursion.

    Returns the polynomials A, (frames, order + 1) with a leading 1, and the errors.
    """
    correlation = scipy.fft.irfft(power.astype(np.float64))[:, : order + 1]
    polynomial = np.zeros_like(correlation)
    polynomial[:, 0] = 1
    error = correlation[:, 0] * (1 + 1e-9)
    for step in range(1, order + 1):
        reflection = -(polynomial[:, :step] * correlation[:, step:0:-1]).sum(axis=1) / error
        polynomial[:, : step + 1] += reflection[:, None] * polynomial[:, step::-1]
        error *= 1 - reflection**2
    return polynomial, error
