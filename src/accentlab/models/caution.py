"""Probabilities that allow for a clip's length and its distance from the training audio, and the mark `unfamiliar`."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_softmax, logit, softmax

from accentlab.learners.sampling import balancing_weights
from accentlab.models.familiarity import Familiarity, log_length
from accentlab.models.inputs import Joined

#: From a strangeness of `ONSET` on, each deviation adds `SLOPE` to the temperature. No corpus can tell what other audio
#: will cost, so these are fixed: docs/robustness.md says how they were set.
ONSET, SLOPE = -1.2, 0.3
#: Of a Gaussian prior at zero on `level` and `growth`, so that a few clips change little.
PRECISION = 4.0
#: The share of held-out clips that count as fitting no class.
MISFITS = 0.01


def _logarithms(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities + 1e-9)


def _odds(probabilities: np.ndarray) -> np.ndarray:
    """The log odds of each clip's likeliest class."""
    return logit(probabilities.max(axis=1).clip(1e-6, 1 - 1e-6))


@dataclass
class ClassFit:
    """How clearly the corpus's own clips fall into a class. A clip of a class that was never seen often doesn't."""

    least: float
    deviation: float
    #: Shorter clips are unclear anyway, and aren't judged.
    shortest: float

    @classmethod
    def of(cls, probabilities: np.ndarray, seconds: np.ndarray) -> Self | None:
        """From held-out clips. None where they are too few to show their lowest odds."""
        if len(odds := _odds(probabilities)) < 1 / MISFITS:
            return None
        return cls(np.quantile(odds, MISFITS, method="weibull"), odds.std() + 1e-3, np.quantile(seconds, 0.02))

    def strangeness(self, probabilities: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """By how many deviations each clip's odds lie under the least."""
        return np.where(seconds >= self.shortest, (self.least - _odds(probabilities)) / self.deviation, -np.inf)


@dataclass
class Caution:
    """Log probabilities are multiplied by exp(level + growth * (log seconds - centre)), over a temperature.

    So no decision changes.
    """

    familiarity: Familiarity
    level: float = 0.0
    growth: float = 0.0
    centre: float = 0.0
    class_fit: ClassFit | None = None

    @classmethod
    def of(
        cls, familiarity: Familiarity, probabilities: np.ndarray, codes: np.ndarray, seconds: np.ndarray, own: int
    ) -> Self:
        """The least class-balanced log loss for held-out clips. Those after the first `own` are copies."""
        from scipy import optimize

        logarithms, weights = _logarithms(probabilities), balancing_weights(codes)
        centre = float(log_length(seconds).mean())

        def loss(point: np.ndarray) -> float:
            sharpness = cls(familiarity, point[0], point[1], centre)._sharpness(seconds)
            right = log_softmax(sharpness[:, None] * logarithms, axis=1)[np.arange(len(codes)), codes]
            return float(PRECISION * point @ point / 2 - weights @ right) / len(codes)

        level, growth = optimize.minimize(loss, [0.0, 0.0], bounds=[(-1, 1), (0, 1)]).x
        return cls(familiarity, float(level), float(growth), centre, ClassFit.of(probabilities[:own], seconds[:own]))

    def _sharpness(self, seconds: np.ndarray) -> np.ndarray:
        """A clip that is longer than any in training is no surer than the longest of those."""
        lengths = np.minimum(log_length(seconds), self.familiarity.lengths[-1])
        return np.exp(self.level + self.growth * (lengths - self.centre))

    def temper(self, scores: np.ndarray, seconds: np.ndarray, strangeness: np.ndarray | float = ONSET) -> np.ndarray:
        """A learner's (clips, classes) probabilities, adjusted. Numbers stay as they are."""
        if scores.shape[1] == 1:
            return scores
        sharpness = self._sharpness(seconds) / (1 + SLOPE * np.maximum(strangeness - ONSET, 0))
        return softmax(sharpness[:, None] * _logarithms(scores), axis=1)

    def judge(
        self, scores: np.ndarray, inputs: Joined, clips: np.ndarray, seconds: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The tempered `scores` of some `clips`, and their strangeness: above 0 if they lie far out or fit no class."""
        distance = self.familiarity.strangeness(inputs, clips, seconds)
        misfit = self.class_fit.strangeness(scores, seconds) if self.class_fit else distance
        return self.temper(scores, seconds, distance), np.maximum(distance, misfit)
