"""Where in a clip someone speaks.

Silero's network says which sounds are speech, and the energy says where each sound begins and ends. Every level and
every frame is measured from the speech itself, so that silence or room tone around it doesn't move those edges.
"""

import numpy as np
import soxr

from accentlab.audio.clip import Stretches
from accentlab.audio.decoding import HOP, LEVEL, frame_power
from accentlab.audio.silero import STEP, speech_probabilities

# Lengths are in 10 ms frames.
#: Kept on each side of the speech, for a first or last sound that is too weak to be found.
MARGIN = 10
#: A longer pause is cut down to this length.
LONGEST_PAUSE = 100
#: Sounds that are closer than this, such as a stop's release and the vowel before it, are taken as one.
GAP = 20
#: How far a weak sound is followed from clear speech.
REACH = 30
#: A level that lasts this long is the background.
STEADY = 200


def _around(values: np.ndarray, reach: int, combine: np.ufunc) -> np.ndarray:
    """Each value combined with the `reach` values on each side of it. There are zeros beyond the ends."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, reach), 2 * reach + 1)
    return combine.reduce(windows, axis=1)


def _runs(mask: np.ndarray) -> np.ndarray:
    """A row (first, end) for each run of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _within(mask: np.ndarray, first: int, end: int) -> tuple[int, int]:
    """The stretch from `first` to `end`, narrowed until it starts and ends on True."""
    first, end = max(first, 0), min(end, len(mask))
    return first + int(mask[first:end].argmax()), end - int(mask[first:end][::-1].argmax())


def _touching(mask: np.ndarray, seeds: np.ndarray, gap: int) -> np.ndarray:
    """The parts of `mask` that are joined to one of its `seeds`, across gaps of up to `gap` frames."""
    kept = np.zeros(len(mask), bool)
    for first, end in _runs(_around(mask, gap // 2, np.logical_or)):
        kept[first:end] = (mask[first:end] & seeds[first:end]).any()
    return mask & kept


def _loud_frames(power: np.ndarray) -> int:
    return int(np.count_nonzero(power > power.max() / 30))


def _holds_speech(probabilities: np.ndarray, power: np.ndarray) -> bool:
    """Whether the network is sure for a quarter of a second, or takes enough of some four seconds' sound for speech.

    It takes the start of a hum or a tune for speech too, but soon changes its mind. So the longer the sound, the
    larger the share that is needed.
    """
    if _around(probabilities, 12, np.add).max() > 0.95 * 25:
        return True
    window = np.ones(min(len(power), 400))
    share = np.convolve(probabilities * power, window, "valid") / (np.convolve(power, window, "valid") + 1e-12)
    loud = _loud_frames(power)
    return bool(loud >= 5 and share.max() > np.interp(loud, [30, 150], [0.1, 0.45]))


def _probabilities(sound: np.ndarray, lead: int, power: np.ndarray) -> np.ndarray | None:
    """Each frame's probability of speech; None if nobody speaks. `lead` samples come before the first frame."""
    smooth = _around(power, 2, np.add)
    if len(power) >= 50 and np.percentile(smooth, 99) < 2.5 * np.percentile(smooth[2:-2], 2):
        return None
    gain = float(2 * LEVEL / np.sqrt(smooth.max() / 5))
    centres = lead + HOP * np.arange(len(power)) + HOP // 2
    # The network misses some screams and very short words, so it gets a second try on them, slower and softer.
    # A shouted sentence may need more of both, which could make a click sound like a word.
    tries = [(1, gain), (1.25, 0.3 * gain), (1.4, 0.1 * gain)]
    for stretch, volume in tries if _loud_frames(power) >= 50 else tries[:2]:
        steps = speech_probabilities(sound if stretch == 1 else soxr.resample(sound, 1, stretch), volume)
        if _holds_speech(probabilities := steps[(centres * stretch).astype(int) // STEP], power):
            return probabilities
    return None


def _above_background(power: np.ndarray, voiced: np.ndarray, floor: float) -> np.ndarray:
    """The frames that stand out from the room, and have at least `floor` times the power of the loudest speech."""
    power = _around(power, 2, np.add) / _around(np.ones(len(power)), 2, np.add)
    peak = power[voiced].max()
    loud = np.flatnonzero(voiced & (power >= peak / 30))
    room = power[max(loud[0] - MARGIN, 0) : loud[-1] + MARGIN + 1].min()
    steady = _around(_around(power, STEADY // 2, np.minimum), STEADY // 2, np.maximum)
    return power >= np.clip(4 * np.maximum(room, steady), peak * floor, peak / 4)


def _spoken(probabilities: np.ndarray, power: np.ndarray, treble: np.ndarray) -> np.ndarray:
    """Which frames belong to the speech."""
    voiced = probabilities >= min(0.5, probabilities.max() / 2)
    # The network can lose a voice for a word or two, so a loud sound of a syllable's length nearby counts too.
    loud = _above_background(power, voiced, 1 / 100)
    syllables = _around(_around(loud, 6, np.logical_and), 6, np.logical_or)
    sounding = loud | _above_background(treble, voiced, 1 / 3000)
    clear = _touching(syllables | (voiced & sounding), voiced, LONGEST_PAUSE)
    return _touching(sounding & _around(clear, REACH, np.logical_or), clear, GAP)


def find_speech(samples: np.ndarray) -> Stretches:
    """The stretches of 16 kHz samples to analyse: all the speech, with a margin and its pauses. () if there is none.

    >>> find_speech(np.random.default_rng(0).standard_normal(32000, np.float32))
    ()
    """
    size = np.abs(samples)
    audible = size > size.max(initial=1e-7) / 1000  # The rest is as good as digital silence.
    if np.count_nonzero(audible) < HOP:
        return ()
    (start, stop), loudest = _within(audible, 0, len(samples)), int(size.argmax())
    del size
    # The frames and the network's steps are both counted from the loudest sample.
    origin, filler = start + (loudest - start) % HOP, (start - loudest) % STEP
    sound = np.pad(samples[start:stop], (filler, 0))
    sound[filler:] -= sound[filler:].mean()
    lead = filler + origin - start
    power = frame_power(sound[lead:])
    if len(power) < 10 or not power.any() or (probabilities := _probabilities(sound, lead, power)) is None:
        return ()
    sound[1:] -= 0.9 * sound[:-1]  # This lifts weak fricatives, and evens out rumble.
    spoken = _spoken(probabilities, power, frame_power(sound[lead:]))
    first, last = np.flatnonzero(spoken)[[0, -1]]
    edges = origin + HOP * _runs(_around(spoken, LONGEST_PAUSE // 2, np.logical_or))
    edges[0, 0], edges[-1, 1] = _within(audible, origin + HOP * (first - MARGIN), origin + HOP * (last + 1 + MARGIN))
    return tuple(map(tuple, edges.tolist()))
