"""The frame descriptors that the per-phone rows add to ComParE's: bands, chroma and the vocal tract's resonances."""

from functools import cache

import numpy as np
from numpy.polynomial.chebyshev import cheb2poly
from python_speech_features import get_filterbanks

from accentlab.audio.decoding import RATE
from accentlab.audio.spectra import linear_prediction, power_spectra

FFT_SIZE = 1024
FREQUENCIES = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)
MEL_BANDS = 26
#: MIDI numbers of the five octaves from C3 (131 Hz).
NOTES = np.arange(48, 108)
#: Linear prediction models the band under this frequency, which telephone speech has too.
TOP = 4000
ORDER = 10
FORMANTS = 4
NAMES = [
    "intensity",
    *(f"mel_band{index}" for index in range(MEL_BANDS)),
    *(f"semitone{note}" for note in NOTES),
    *(f"chroma{index}" for index in range(12)),
    *(f"{kind}{index + 1}" for kind in ("lpc", "lsp") for index in range(ORDER)),
    *(f"formant{index + 1}_{kind}" for kind in ("frequency", "bandwidth") for index in range(FORMANTS)),
]


@cache
def _filters() -> np.ndarray:
    """Triangular mel filters, then semitone filters that are never narrower than a bin."""
    centres = 440 * 2 ** ((NOTES[:, None] - 69) / 12)
    widths = np.maximum(centres * (2 ** (1 / 12) - 1), FREQUENCIES[1])
    semitones = np.maximum(0, 1 - np.abs(FREQUENCIES - centres) / widths)
    return np.vstack([get_filterbanks(MEL_BANDS, FFT_SIZE, RATE), semitones]).astype(np.float32)


def _roots(polynomials: np.ndarray) -> np.ndarray:
    """`np.roots` of each row; the rows start with 1."""
    companions = np.tile(np.eye(polynomials.shape[1] - 1, k=-1), (len(polynomials), 1, 1))
    companions[:, 0] = -polynomials[:, 1:]
    return np.linalg.eigvals(companions)


def line_spectral_pairs(polynomials: np.ndarray) -> np.ndarray:
    """The rising angles of the roots of A(z) +- z^-(order + 1) A(1 / z), for an even order, without 0 and pi."""
    half = polynomials.shape[1] // 2
    padded = np.pad(polynomials, ((0, 0), (0, 1)))
    # Without its trivial root each polynomial is a palindrome, and so one of half the degree in cos(angle).
    powers = np.array([np.pad(cheb2poly(row), (0, half - degree)) for degree, row in enumerate(np.eye(half + 1))])
    powers[0] /= 2
    cosines = []
    for sign in (1, -1):
        alternation = (-sign) ** np.arange(half + 1)
        deflated = np.cumsum((padded + sign * padded[:, ::-1])[:, : half + 1] * alternation, axis=1) * alternation
        reduced = (deflated[:, ::-1] @ powers)[:, ::-1]
        cosines.append(_roots(reduced / reduced[:, :1]).real)
    return np.sort(np.arccos(np.clip(np.hstack(cosines), -1, 1)))


def formants(polynomials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies and bandwidths in Hz of the lowest resonances. One that is missing has `TOP` for both."""
    roots = _roots(polynomials)
    frequencies = np.angle(roots) * TOP / np.pi
    bandwidths = -np.log(np.abs(roots) + 1e-12) * 2 * TOP / np.pi
    resonant = (frequencies > 90) & (frequencies < TOP - 50) & (bandwidths < 1000)
    frequencies, bandwidths = np.where(resonant, frequencies, TOP), np.where(resonant, bandwidths, TOP)
    lowest = np.argsort(frequencies)[:, :FORMANTS]
    return np.take_along_axis(frequencies, lowest, 1), np.take_along_axis(bandwidths, lowest, 1)


def spectral_shape(samples: np.ndarray) -> np.ndarray:
    """float32 (len(samples) // 160, len(NAMES)), from 25 ms windows. Intensity and bands are in dB."""
    low = FREQUENCIES <= TOP
    emphasis = np.abs(1 - 0.97 * np.exp(1j * np.pi * FREQUENCIES[low] / TOP)) ** 2
    parts = []
    for power in power_spectra(samples, size=FFT_SIZE):
        bands = power @ _filters().T
        chroma = bands[:, MEL_BANDS:].reshape(len(bands), -1, 12).sum(axis=1)
        polynomials, _ = linear_prediction(power[:, low] * emphasis, ORDER)
        columns = [
            10 * np.log10(np.column_stack([power.sum(axis=1), bands])),
            chroma / chroma.sum(axis=1, keepdims=True),
            polynomials[:, 1:],
            line_spectral_pairs(polynomials),
            *formants(polynomials),
        ]
        parts.append(np.hstack(columns, dtype=np.float32))
    return np.concatenate(parts)
