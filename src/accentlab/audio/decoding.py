"""The one audio path: decode, select a channel or mix to mono, resample to 16 kHz, normalise the volume."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import soxr

from accentlab.audio.clip import RATE as RATE
from accentlab.audio.clip import Clip, Stretches
from accentlab.audio.readers import Source, Unreadable, check_index, read_blocks

#: Samples between two 10 ms frames.
HOP = 160
MAX_SECONDS = 2 * 3600
MAX_RATE = 768_000
#: Root mean square of a clip's louder frames after normalisation (-26 dB of full scale).
LEVEL = 0.05


def _mix(
    source: Source, start: float, end: float, channel: int | None, track: int | None, *, invert: bool
) -> tuple[list[np.ndarray], bool]:
    """Mono pieces at 16 kHz, and whether the first two channels mostly cancel out. `invert` turns the second over."""
    pieces, product, power = [np.zeros(0, np.float32)], 0.0, 0.0
    for rate, blocks in groupby(read_blocks(source, start, end, track), key=lambda item: item[1]):
        if not 0 < rate <= MAX_RATE:
            raise Unreadable(source, f"damaged (it states a rate of {rate:,} samples a second)")
        resampler = soxr.ResampleStream(rate, RATE, 1) if rate != RATE else None
        for block, _ in blocks:
            if channel is not None:
                check_index(source, "channel", channel, block.shape[1])
                block = block[:, [channel]]
            if block.shape[1] > 1 and len(block):
                left, right = (column - column.mean() for column in block.T[:2])
                product, power = product + float(left @ right), power + float(left @ left + right @ right) / 2
                if invert:
                    block = np.column_stack([block[:, 0], -block[:, 1], block[:, 2:]])
            mono = block.mean(axis=1, dtype=np.float32)
            pieces.append(resampler.resample_chunk(mono) if resampler else mono)
        if resampler:
            pieces.append(resampler.resample_chunk(pieces[0], last=True))
    return pieces, product < -power / 2


def decode(
    source: Source,
    start: float | None = None,
    end: float | None = None,
    *,
    channel: int | None = None,
    track: int | None = None,
) -> np.ndarray:
    """Mono float32 samples at 16 kHz, at the file's own volume. `channel` and `track` are as in `Clip`."""
    start = start or 0.0
    end = min(np.inf if end is None else end, start + MAX_SECONDS + 1)
    with np.errstate(invalid="ignore", over="ignore"):
        pieces, opposite = _mix(source, start, end, channel, track, invert=False)
        if opposite:  # As from a microphone whose balanced cable feeds a stereo input.
            pieces, _ = _mix(source, start, end, channel, track, invert=True)
    samples = np.concatenate(pieces)
    if len(samples) > MAX_SECONDS * RATE:
        raise Unreadable(source, f"longer than the limit of {MAX_SECONDS // 60} minutes; cut it into segments")
    if not np.isfinite(samples).all():
        raise Unreadable(source, "damaged (some samples are not numbers)")
    return samples


def frame_power(samples: np.ndarray) -> np.ndarray:
    """Variance of each whole 10 ms of `samples`."""
    return samples[: len(samples) // HOP * HOP].reshape(-1, HOP).var(axis=1)


def normalise(samples: np.ndarray) -> np.ndarray:
    """Bring the frames of above-average energy to one level, so that pauses don't set the gain. Never clips."""
    power = frame_power(samples)
    if not len(power) or power.max() < 1e-14:
        return np.zeros_like(samples)
    samples = samples - samples.mean()
    gain = LEVEL / np.sqrt(power[power >= min(power.mean(), power.max())].mean())
    return samples * np.float32(min(gain, 0.99 / np.abs(samples).max()))


def load(
    source: Source,
    start: float | None = None,
    end: float | None = None,
    speech: Stretches | None = None,
    *,
    channel: int | None = None,
    track: int | None = None,
) -> np.ndarray:
    """The samples that every analysis starts from: normalised, and padded with silence to at least 100 ms.

    Given stretches of `speech`, it joins those and leaves out the rest.
    """
    samples = decode(source, start, end, channel=channel, track=track)
    samples = normalise(np.concatenate([samples[first:last] for first, last in speech]) if speech else samples)
    return np.pad(samples, (0, max(0, RATE // 10 - len(samples))))


def load_clip(clip: Clip) -> np.ndarray:
    """Load the speech of a clip's segment, track and channel. Pass `clip.whole()` to keep its silence."""
    return load(clip.source, clip.start, clip.end, clip.speech, channel=clip.channel, track=clip.track)


def load_interval(clip: Clip, start: float, end: float) -> np.ndarray:
    """Load a clip's track and channel from `start` to `end`, in seconds from the start of its file."""
    return load_clip(replace(clip, start=start, end=end, speech=None))
