"""Shifted delta cepstra. The store keeps 7 static values a frame and the speech mask; `speech_frames` expands them."""

import numpy as np
from scipy.ndimage import correlate1d
from scipy.special import expit

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.audio.cepstra import mfcc
from accentlab.audio.decoding import frame_power
from accentlab.audio.plp import rasta_plp
from accentlab.errors import unknown

#: The N-d-P-k of 7-1-3-7: static values, frames on each side of a delta, frames between deltas, deltas.
STATIC, SPREAD, SHIFT, BLOCKS = 7, 1, 3, 7
KINDS = {"mfcc": mfcc, "rasta_plp": rasta_plp}


def is_loud(energy: np.ndarray, *, iterations: int = 20) -> np.ndarray:
    """Which log energies belong to the upper of two Gaussians fitted to them. All do if they are level."""
    if not len(energy) or np.ptp(energy) < 0.1:
        return np.ones(len(energy), bool)
    upper = (energy > energy.mean()).astype(np.float64)
    for _ in range(iterations):
        shares = np.array([1 - upper, upper]) + 1e-12
        counts = shares.sum(axis=1)
        means = shares @ energy / counts
        squares = (energy - means[:, None]) ** 2
        variances = (shares * squares).sum(axis=1) / counts + 1e-3
        scores = np.log(counts / np.sqrt(variances))[:, None] - squares / (2 * variances[:, None])
        upper = expit(scores[1] - scores[0])
    # The wider Gaussian also wins in the far tail beyond the narrower one, where it shouldn't count.
    return (energy > means.max()) | ((energy > means.min()) & (upper > 0.5))


class StaticCepstra(Analyser):
    """Gives "cepstra", with the clip's mean taken off, and "speech", which is false on low-energy frames."""

    stage = "extract_sdc"

    def __init__(self, *, kind: str = "mfcc") -> None:
        self.kind = kind

    def check_parameters(self) -> None:
        if self.kind not in KINDS:
            raise unknown("kind of cepstra", self.kind, KINDS)

    def analyse(self, recording: Recording) -> Arrays:
        self.check_parameters()
        cepstra = KINDS[self.kind](recording.samples, STATIC)
        power = correlate1d(frame_power(recording.samples), np.ones(3) / 3, output=np.float64, mode="nearest")
        # Digital silence would take the lower Gaussian for itself, and leave the background noise to count as speech.
        speech = power > 1e-12
        speech[speech.copy()] = is_loud(np.log(power[speech]))
        return {"cepstra": cepstra - cepstra.mean(axis=0, dtype=np.float64).astype(np.float32), "speech": speech}


def speech_frames(result: Arrays) -> np.ndarray:
    """(speech frames, 56): the static values, then c[t + 3 i + 1] - c[t + 3 i - 1] for i from 0 to 6."""
    cepstra, times = result["cepstra"], np.flatnonzero(result["speech"])
    padded = np.pad(cepstra, ((SPREAD, SPREAD + SHIFT * BLOCKS), (0, 0)), mode="edge")
    differences = padded[2 * SPREAD :] - padded[: -2 * SPREAD]
    shifted = differences[times[:, None] + SHIFT * np.arange(BLOCKS)]
    return np.hstack([cepstra[times], shifted.reshape(len(times), STATIC * BLOCKS)])
