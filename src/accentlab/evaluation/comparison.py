"""Whether two systems differ on the same clips.

Both are measured on the same random halves of the speakers (Hartigan's subsamples, a form of the paired bootstrap).
Drawing with replacement would find false differences far too often among few speakers. For a mean, halves give
the exact test that swaps the two systems within speakers, and the interval that agrees with it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from accentlab import metrics
from accentlab.evaluation.figures import several
from accentlab.evaluation.intervals import BATCH, CONFIDENCE, Interval, number_speakers, resample_count
from accentlab.evaluation.measures import measures_of
from accentlab.evaluation.permutation import beats_chance

#: With fewer speakers, even a system that wins on every one of them may have been lucky.
MIN_SPEAKERS = 6
#: With up to this many speakers, every subset is tried.
_ENUMERATED = 11


@dataclass(frozen=True)
class Pair:
    """The truth, two systems' decisions and the speakers (None: unknown) of the same clips."""

    truth: np.ndarray
    first: np.ndarray
    second: np.ndarray
    speakers: np.ndarray | None


@dataclass(frozen=True)
class Comparison:
    """The first system's main measure minus the second's, and its two-sided p-value alone and among all compared."""

    difference: Interval
    p_value: float
    p_corrected: float
    #: Whether no random subset contradicted the difference, so that `p_value` is only the resampling's resolution.
    p_is_upper_bound: bool = False
    #: Whether `p_corrected` is derived from such a bound.
    p_corrected_is_upper_bound: bool = False

    @property
    def clear(self) -> bool:
        """Whether the difference is more than chance."""
        return bool(beats_chance(self.p_corrected))


def _halves(speakers: int, count: int) -> np.ndarray:
    """(speakers, subsets): who is in each subset. None is empty."""
    if speakers <= _ENUMERATED:
        return (np.arange(1, 2**speakers) >> np.arange(speakers)[:, None]) % 2 == 1
    subsets = np.random.default_rng(0).integers(2, size=(speakers, count - 1), dtype=bool)
    return subsets[:, subsets.any(axis=0)]


def _compare(pair: Pair, resamples: int) -> Comparison:
    first, second = (measures_of(pair.truth, side) for side in (pair.first, pair.second))
    main = "spearman" if metrics.is_numeric(pair.truth) else "uar"

    def difference(inside: np.ndarray) -> np.ndarray:
        counts = inside.astype(float)
        # Rounding keeps floating-point noise from breaking an exact tie.
        return np.round(first(counts)[main] - second(counts)[main], 12)

    speaker_of = number_speakers(several(pair.speakers), len(pair.truth))
    halves = _halves(speaker_of.max() + 1, resamples)
    batches = (halves[speaker_of, start : start + BATCH] for start in range(0, halves.shape[1], BATCH))
    differences = np.sort(np.hstack(list(map(difference, batches))))
    contradicting_count = min(sum(differences <= 0), sum(differences >= 0))
    p_value = min(1.0, 2 * (contradicting_count + 1) / (len(differences) + 1))
    # Where every subset is enumerated, the p-value is exact.
    is_upper_bound = bool(contradicting_count == 0 and len(halves) > _ENUMERATED)
    outside, widest = math.floor((len(differences) + 1) * (1 - CONFIDENCE) / 2), 2.0 if main == "spearman" else 1.0
    low, high = differences[[outside - 1, -outside]].tolist() if outside else (-widest, widest)
    value = float(difference(np.ones((len(pair.truth), 1)))[0])
    return Comparison(Interval(value, low, high), float(p_value), float(p_value), is_upper_bound)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: the chance of any false finding among all of them.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1.0)[np.argsort(order)].tolist()


def compare(pairs: Sequence[Pair]) -> list[Comparison]:
    """Each pair's comparison, corrected for the number of pairs."""
    # The least p-value is 2 / resamples, and must stay a finding after the correction.
    alone = [_compare(pair, max(resample_count(len(pair.truth)), 100 * len(pairs))) for pair in pairs]
    corrected = holm([found.p_value for found in alone])
    lower_bounds = holm([0.0 if found.p_is_upper_bound else found.p_value for found in alone])
    return [
        replace(found, p_corrected=p_value, p_corrected_is_upper_bound=lower_bound < p_value)
        for found, p_value, lower_bound in zip(alone, corrected, lower_bounds, strict=True)
    ]
