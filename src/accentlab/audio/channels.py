"""What lies between a speaker and a recording: noise, a room and its microphone, or a telephone line."""

from collections.abc import Callable

import numpy as np
import scipy.fft

from accentlab.audio.augmentation import noise, through_codec
from accentlab.audio.decoding import LEVEL, RATE

Channel = Callable[[np.ndarray, np.random.Generator], np.ndarray]


def _filtered(samples: np.ndarray, response: Callable[[int], np.ndarray]) -> np.ndarray:
    """`response` gives the filter's spectrum for a transform of some size. It may ring for a second."""
    size = scipy.fft.next_fast_len(len(samples) + RATE, real=True)
    return scipy.fft.irfft(scipy.fft.rfft(samples, size) * response(size), size)[: len(samples)].astype(np.float32)


def _equalised(samples: np.ndarray, hertz: list[float] | np.ndarray, decibels: list[float] | np.ndarray) -> np.ndarray:
    return _filtered(samples, lambda size: 10 ** (np.interp(scipy.fft.rfftfreq(size, 1 / RATE), hertz, decibels) / 20))


def in_noise(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """With white to brown noise, 5 to 20 dB below the speech."""
    return samples + noise(len(samples), random) * np.float32(LEVEL * 10 ** (-random.uniform(5, 20) / 20))


def in_room(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """With echoes that last 0.15 to 0.6 s, through a microphone that is up to 8 dB off in each octave."""
    count = int(random.uniform(0.15, 0.6) * RATE)
    echoes = random.standard_normal(count) * np.logspace(0, -3, count)
    echoes *= 10 ** (-random.uniform(0, 12) / 20) / np.linalg.norm(echoes)
    echoes[0] = 1
    heard = _filtered(samples, lambda size: scipy.fft.rfft(echoes, size))
    return _equalised(heard, np.geomspace(62.5, 8000, 8), random.uniform(-8, 8, 8))


def by_telephone(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Cut to 300 to 3,400 Hz, and coded as on a land line or a GSM phone."""
    band = _equalised(samples, [100, 300, 3400, 3800], [-40, 0, 0, -60])
    return through_codec(band, 8000, "WAV", str(random.choice(["ULAW", "GSM610"])))


#: Each takes samples at the normal volume.
CHANNELS: dict[str, Channel] = {"noise": in_noise, "telephone": by_telephone, "room": in_room}
