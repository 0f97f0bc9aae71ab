"""MFCCs and their deltas, on the library's 10 ms grid: frame `t` is centred on samples 160 t to 160 (t + 1)."""

from collections.abc import Iterator

import numpy as np
import python_speech_features
from scipy.ndimage import correlate1d

from accentlab.audio.decoding import HOP, RATE

#: Samples in an analysis window (25 ms).
WINDOW = 400
BLOCK_FRAMES = 2000
#: Fixed noise at the level of 16-bit rounding. It keeps the logarithms of silent frames and empty bands in range.
DITHER = (np.random.RandomState(0).standard_normal(RATE) / 32768).astype(np.float32)


def blocks(samples: np.ndarray, width: int) -> Iterator[np.ndarray]:
    """Dithered stretches of audio whose windows of `width` samples, a hop apart, are the clip's frames in turn."""
    frames = len(samples) // HOP
    for first in range(0, frames, BLOCK_FRAMES):
        start = first * HOP - (width - HOP) // 2
        end = start + (min(BLOCK_FRAMES, frames - first) - 1) * HOP + width
        block = np.pad(samples[max(start, 0) : end], (max(-start, 0), max(end - len(samples), 0)))
        yield block + np.resize(np.roll(DITHER, -start), len(block))


def mfcc(samples: np.ndarray, count: int = 13) -> np.ndarray:
    """(len(samples) // 160, count) float32 coefficients from 26 bands. The first is the frame's log energy."""
    # A spare frame on each side gives pre-emphasis its history at the joins of blocks.
    parts = [
        python_speech_features.mfcc(block, RATE, numcep=count, winfunc=np.hamming)[1:-1]
        for block in blocks(samples, WINDOW + 2 * HOP)
    ]
    return np.concatenate([np.zeros((0, count)), *parts], dtype=np.float32)


def deltas(frames: np.ndarray) -> np.ndarray:
    """The regression slope of each column over five frames, with the edge frames repeated."""
    return correlate1d(frames, np.arange(-2, 3) / 10, axis=0, mode="nearest")


def with_deltas(frames: np.ndarray) -> np.ndarray:
    """Static values, deltas and double deltas, side by side."""
    first = deltas(frames)
    return np.hstack([frames, first, deltas(first)])
