"""Late fusion. Whatever a rule learns, it learns from its members' inner validation scores, fit by fit."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from accentlab import metrics
from accentlab.analysis.analyser import Analyser
from accentlab.analysis.engine import Clips
from accentlab.checks import require_counts
from accentlab.errors import InputError
from accentlab.estimator import Estimator
from accentlab.features.extractor import Extractor
from accentlab.models.system import Outcome, System
from accentlab.models.task import Task

#: What the weights of a stack add up to where the best would all be zero.
LEAST_WEIGHT = 0.01


class Rule(Estimator):
    """The plain mean, and the base of the other rules."""

    weights_: np.ndarray

    def fit(self, scores: np.ndarray, truth: np.ndarray) -> Self:
        """Set `weights_`: each member's weight, which is 0 for one that isn't needed, but never for all.

        scores: the members' inner validation scores, as (members, clips, classes or 1). A member that tuned on fewer
            folds than another has NaN for the other clips.
        truth: each clip's class index or number.
        """
        self.weights_ = np.full(len(scores), 1 / len(scores))
        return self

    def combine(self, scores: np.ndarray) -> np.ndarray:
        """The fused (clips, classes or 1) scores, given the members' as (members, clips, classes or 1)."""
        return np.tensordot(self.weights_, scores, 1)


class ScaledMean(Rule):
    """The 2016 paper's: each member's posteriors are scaled to the same deviation, then averaged."""

    def fit(self, scores: np.ndarray, truth: np.ndarray) -> Self:
        deviations = np.nanstd(scores, axis=(1, 2))
        weights = np.divide(1, deviations, out=np.full(len(scores), 1e-12), where=deviations > 1e-9)
        self.weights_ = weights / weights.sum()
        return self


class BestVote(Rule):
    """The 2019 paper's: a majority vote of the `count` best members. The best breaks ties. For numbers, the median."""

    def __init__(self, count: int = 3) -> None:
        self.count = count

    def check_parameters(self) -> None:
        require_counts(self, "count")

    def fit(self, scores: np.ndarray, truth: np.ndarray) -> Self:
        self.check_parameters()
        decisions = scores[..., 0] if metrics.is_numeric(truth) else scores.argmax(axis=2)
        scored = np.isfinite(scores).all(axis=2)
        complete = np.flatnonzero(scored.all(axis=1))

        def lead(member: int) -> float:
            """Over the members that scored every clip, on this one's own clips: its fold may be an easy one."""
            clips = scored[member]
            own, *others = (metrics.main_measure(truth[clips], decisions[one, clips]) for one in (member, *complete))
            return own - float(np.mean(others or [0]))

        best = np.argsort([-lead(member) for member in range(len(scores))], kind="stable")[: self.count]
        self.weights_ = np.zeros(len(scores))
        self.weights_[best] = 1 - 1e-4 * np.arange(len(best))
        self.weights_ /= self.weights_.sum()
        return self

    def combine(self, scores: np.ndarray) -> np.ndarray:
        if scores.shape[2] == 1:
            return np.median(scores[self.weights_ > 0], axis=0)
        return super().combine(np.eye(scores.shape[2])[scores.argmax(axis=2)])


class Stacking(Rule):
    """Non-negative weights: on numbers by least squares, and on log probabilities by class-balanced log loss.

    `shrinkage`, counted in clips, pulls them towards the plain mean, which is hard to beat on a small corpus.
    """

    centre_: float

    def __init__(self, shrinkage: float = 10.0) -> None:
        self.shrinkage = shrinkage

    def fit(self, scores: np.ndarray, truth: np.ndarray) -> Self:
        from scipy import optimize

        common = np.isfinite(scores).all(axis=(0, 2))
        scores, truth, even = scores[:, common], truth[common], np.full(len(scores), 1 / len(scores))
        self.centre_ = float(truth.mean())

        def loss(weights: np.ndarray) -> float:
            self.weights_ = weights
            fused = self.combine(scores)
            if metrics.is_numeric(truth):
                error = np.sum((fused[:, 0] - truth) ** 2) / (truth.var() + 1e-12)
            else:
                losses = -np.log(fused[np.arange(len(truth)), truth] + 1e-12)
                error = len(truth) * np.average(losses, weights=1 / np.bincount(truth)[truth])
            return float(error + self.shrinkage * np.sum((weights - even) ** 2)) / len(truth)

        self.weights_ = optimize.minimize(loss, even, bounds=[(0, None)] * len(even)).x
        if not self.weights_.any():  # No member beats chance. Their mean then decides, with next to no confidence.
            self.weights_ = LEAST_WEIGHT * even
        return self

    def combine(self, scores: np.ndarray) -> np.ndarray:
        if scores.shape[2] == 1:
            return self.centre_ + super().combine(scores - self.centre_)
        return special.softmax(super().combine(np.log(scores + 1e-4)), axis=1)


@dataclass
class Fusion:
    """Systems and their rule. A member of weight 0 is None, so that it costs nothing."""

    members: list[System | None]
    rule: Rule

    def analysers(self) -> list[Analyser]:
        """What its members need computed for each clip."""
        return [analyser for member in self.members if member for analyser in member.analysers()]

    def list_extractors(self) -> list[Extractor]:
        """Return the extractors of its members."""
        return [extractor for member in self.members if member for extractor in member.list_extractors()]

    def scores(self, clips: Clips) -> np.ndarray:
        """(clips, classes) probabilities, or (clips, 1) numbers."""
        return self.judge(clips)[0]

    def judge(self, clips: Clips) -> tuple[np.ndarray, np.ndarray]:
        """The same, and each clip's strangeness: the weighted mean of its members'."""
        found = {index: member.judge(clips) for index, member in enumerate(self.members) if member}
        if not found:
            raise InputError("This fusion gives none of its systems any weight. Run `dvc repro` to train it again.")
        unused = tuple(map(np.zeros_like, next(iter(found.values()))))
        scores, strangeness = zip(*(found.get(index, unused) for index in range(len(self.members))), strict=True)
        return self.rule.combine(np.stack(scores)), np.average(strangeness, axis=0, weights=self.rule.weights_)


def _shared(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Members' rows, stacked. They may have heard different numbers of copies, and those that all heard come first."""
    count = min(map(len, arrays))
    return np.stack([array[:count] for array in arrays])


def fuse(task: Task, members: dict[str, Sequence[Outcome]], rule: Rule) -> tuple[Rule, list[Outcome]]:
    """The rule of the final fit, and the outcome of every fit."""
    fused = []
    copies = min(len(outcomes[0].validation) for outcomes in members.values()) - len(task.labels)
    task = task.with_copies(copies)
    for fit, *outcomes in zip(task.fits, *members.values(), strict=True):
        validation = _shared([outcome.validation for outcome in outcomes])
        scored = np.isfinite(validation).all(axis=2).any(axis=0)
        labels = task.labels_for(fit)[scored]
        fitted = deepcopy(rule).fit(
            validation[:, scored], np.searchsorted(task.classes, labels) if task.classes else labels
        )
        scores = fitted.combine(np.stack([outcome.scores for outcome in outcomes]))
        weights = dict(zip(members, fitted.weights_.round(3).tolist(), strict=True))
        heard = [outcome.copy_scores for outcome in outcomes if outcome.copy_scores is not None]
        copy_scores = fitted.combine(_shared(heard)) if copies else None
        fused.append(Outcome(scores, np.zeros((0, scores.shape[1])), weights, copy_scores=copy_scores))
    return fitted, fused
