"""How high the frequencies in recordings reach. A model that never heard the treble is misled by it."""

from collections.abc import Sequence

import numpy as np

from accentlab.audio import decoding
from accentlab.audio.altered import AlteredClip
from accentlab.audio.clip import RATE, Clip

#: Half the common sample rates below the library's own: 8, 11.025 and 12 kHz.
BANDWIDTHS = (4000, 5500, 6000)
#: Beyond a bandwidth, there is less than this share of the power that lies just inside it (-30 dB).
CLIFF = 1e-3
FRAME = 512
#: How many clips stand for a corpus, and how many seconds for a clip.
SAMPLE, SECONDS = 48, 10.0


def bandwidth_of(samples: np.ndarray) -> int | None:
    """The lowest of `BANDWIDTHS` at which the spectrum falls off a cliff. None where there is none, as in wideband.

    >>> import soxr
    >>> noise = np.random.default_rng(0).standard_normal(16000)
    >>> bandwidth_of(noise), bandwidth_of(soxr.resample(noise, 8000, 16000))
    (None, 4000)
    """
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    power = (np.abs(np.fft.rfft(frames * np.hanning(FRAME))) ** 2).sum(axis=0)
    hertz = np.fft.rfftfreq(FRAME, 1 / RATE)
    for edge in BANDWIDTHS:
        if power[hertz > 1.15 * edge].mean() <= CLIFF * power[(hertz > edge / 2) & (hertz < edge)].mean():
            return edge
    return None


def _clip_bandwidth(clip: Clip) -> float:
    start = (clip.start or 0) + clip.time(0)
    end = min(start + SECONDS, (clip.start or 0) + clip.duration)
    return bandwidth_of(decoding.load_interval(clip, start, end)) or np.inf


def shared_bandwidth(clips: Sequence[Clip]) -> int | None:
    """The bandwidth that nine in ten of these inspected clips keep within, if there is one."""
    sample = sorted((clip for clip in clips if not clip.no_speech), key=lambda clip: clip.audio_key)
    found = [_clip_bandwidth(clip) for clip in sample[:: 1 + len(sample) // SAMPLE]] or [np.inf]
    widest = np.quantile(found, 0.9, method="lower")
    return int(widest) if np.isfinite(widest) else None


def narrowed(clip: Clip, bandwidth: int | None) -> Clip:
    """An inspected clip, cut to `bandwidth` if it reaches beyond that."""
    if bandwidth is None or clip.no_speech or _clip_bandwidth(clip) <= bandwidth:
        return clip
    return AlteredClip.of(clip, bandwidth=bandwidth)


def unaltered(clip: Clip) -> Clip:
    """The clip that `narrowed` was given, as far as a table of features needs it to find its row."""
    return clip.get_original() if isinstance(clip, AlteredClip) else clip
