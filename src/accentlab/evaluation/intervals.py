"""Bootstrap intervals that resample speakers, since one speaker's clips are not independent."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from accentlab.evaluation.measures import measures_of

CONFIDENCE = 0.95
#: Resamples that are measured at once.
BATCH = 50
#: With fewer speakers, the plain percentile interval is much too narrow, and is expanded.
FEW_SPEAKERS = 10


@dataclass(frozen=True)
class Interval:
    """A measured value and its interval."""

    value: float
    low: float
    high: float


def resample_count(clips: int) -> int:
    """1,000, falling to 200 on corpora so large that the intervals are narrow whatever their own error."""
    return min(max(10_000_000 // clips, 200), 1000)


def number_speakers(speakers: np.ndarray | None, clips: int) -> np.ndarray:
    """Each clip's speaker as a number from 0 up. Without `speakers`, each clip is its own."""
    return np.arange(clips) if speakers is None else np.unique(speakers, return_inverse=True)[1]


def draw_counts(speaker_of: np.ndarray, resamples: int) -> Iterator[np.ndarray]:
    """Batches of (clips, resamples) counts, from drawing as many speakers as there are, with replacement."""
    random, count = np.random.default_rng(0), speaker_of.max() + 1
    for first in range(0, resamples, BATCH):
        draws = random.integers(count, size=(min(BATCH, resamples - first), count))
        yield np.column_stack([np.bincount(draw, minlength=count) for draw in draws]).astype(float)[speaker_of]


def _get_tail_probability(speaker_count: int) -> float:
    """Return the share of the resamples to leave out at each end of the interval.

    For few speakers this is the expanded percentile interval, which is as wide as Student's t interval for a mean.
    """
    tail = (1 - CONFIDENCE) / 2
    if not 1 < speaker_count < FEW_SPEAKERS:
        return tail
    degrees_of_freedom = speaker_count - 1
    return float(special.ndtr(np.sqrt(speaker_count / degrees_of_freedom) * special.stdtrit(degrees_of_freedom, tail)))


def bootstrap(
    truth: np.ndarray, prediction: np.ndarray, speakers: np.ndarray | None, *, resamples: int | None = None
) -> dict[str, Interval]:
    """Every measure, the main one first, with its percentile interval from resampling `speakers` (None: clips)."""
    measure = measures_of(truth, prediction)
    speaker_of = number_speakers(speakers, len(truth))
    speaker_count = speaker_of.max() + 1
    values = measure(np.ones((len(truth), 1)))
    if "uar" in values and (accuracy := values["accuracy"][0]) in (0, 1):
        # Every resample would be all right or all wrong too. This is Clopper and Pearson's bound for so many speakers.
        bound = float(((1 - CONFIDENCE) / 2) ** (1 / speaker_count))
        return dict.fromkeys(values, Interval(1.0, bound, 1.0) if accuracy else Interval(0.0, 0.0, 1 - bound))
    batches = list(map(measure, draw_counts(speaker_of, resamples or resample_count(len(truth)))))
    tail = _get_tail_probability(speaker_count)
    ends = [tail, 1 - tail]
    return {
        name: Interval(float(value[0]), *np.quantile(np.hstack([batch[name] for batch in batches]), ends).tolist())
        for name, value in values.items()
    }
