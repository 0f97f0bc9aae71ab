"""Judging settings by their held-out scores, and choosing one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from accentlab.learners.calibration import Calibration
from accentlab.learners.data import InnerFold, Problem
from accentlab.learners.sampling import balancing_weights
from accentlab.metrics import is_numeric, measure

Setting = dict[str, Any]


def standard_error(figure: float, truth: np.ndarray) -> float:
    """That of a UAR or a Spearman of `figure`, measured on clips with these labels.

    >>> standard_error(0.5, np.arange(100) % 2)
    0.05
    """
    if is_numeric(truth):
        return float(abs(1 - figure**2) / np.sqrt(len(truth)))
    sizes = np.unique(truth, return_counts=True)[1]
    return float(np.sqrt(figure * (1 - figure) * np.sum(1 / sizes)) / len(sizes))


@dataclass(frozen=True)
class Trial:
    """How one setting did on the inner folds."""

    setting: Setting
    measures: dict[str, float]
    loss: float
    """Class-balanced log loss, or squared error: smooth, where UAR moves in steps."""
    loss_error: float
    """The standard error of that mean over the held rows."""
    whole_loss: float
    """The loss on the clips of full importance, which leaves out crops."""
    calibration: Calibration | None
    validation: np.ndarray

    @property
    def main(self) -> float:
        return next(iter(self.measures.values()))


class Search:
    """The inner folds of one fit, and the trials made on them so far."""

    def __init__(self, task: Problem, folds: list[InnerFold], *, calibrate: bool, biases: bool) -> None:
        self.task, self.folds, self.calibrate, self.biases = task, folds, calibrate, biases
        self.trials: list[Trial] = []
        self.clips = np.unique(np.concatenate([fold.held_clips for fold in folds]))
        self.owners = np.concatenate([fold.held.owners for fold in folds])
        self.truth = task.truth[self.owners]
        importance = np.ones(len(self.owners)) if task.rows.importance is None else task.rows.importance[self.owners]
        self.whole = importance > 0.99 * importance.max()

    def judge(self, setting: Setting, fold_scores: Sequence[np.ndarray]) -> Trial:
        """Assess a setting, and record it as a candidate."""
        self.trials.append(self.assess(setting, fold_scores))
        return self.trials[-1]

    def assess(self, setting: Setting, fold_scores: Sequence[np.ndarray]) -> Trial:
        """Measure a setting as it would predict, given its raw scores for each fold's held rows."""
        task, calibration = self.task, None
        scores = np.concatenate(fold_scores, dtype=np.float64)
        if task.rows.numeric:
            losses = (scores[:, 0] - self.truth) ** 2
            whole = losses[self.whole].mean()
        else:
            if self.calibrate:
                calibration = Calibration.of(scores, self.truth, biases=self.biases)
                scores = calibration.apply(scores)
            right = scores[np.arange(len(scores)), self.truth]
            surprises = -np.log(np.maximum(right, 1e-4))
            losses = balancing_weights(self.truth) * surprises
            whole = np.mean(balancing_weights(self.truth[self.whole]) * surprises[self.whole])
        validation = np.full((len(task.truth), scores.shape[1]), np.nan)
        if task.voted:
            validation[self.clips] = task.target.clip_scores(scores, self.owners, len(task.truth))[self.clips]
        else:
            validation[self.owners] = task.target.clip_scores(scores, None, len(scores))
        held = validation[self.clips]
        measures = measure(task.truth[self.clips], held[:, 0] if task.rows.numeric else held.argmax(axis=1))
        error = float(losses.std() / np.sqrt(len(losses)))
        return Trial(setting, measures, float(losses.mean()), error, float(whole), calibration, validation)

    def best(self) -> Trial:
        """The lowest loss among the trials whose UAR or Spearman is within one standard error of the highest."""
        top = max(trial.main for trial in self.trials)
        error = standard_error(top, self.task.truth[self.clips])
        return min((trial for trial in self.trials if trial.main >= top - error), key=lambda trial: trial.loss)

    def curves(self, names: Sequence[str]) -> list[dict[str, Any]]:
        """For each named setting that varied: the measures of the best trial at each of its values."""
        curves = []
        for name in names:
            leaders: dict[Any, Trial] = {}
            for trial in self.trials:
                value = trial.setting.get(name)
                value = value.item() if isinstance(value, np.generic) else value
                if value is not None and (value not in leaders or trial.main > leaders[value].main):
                    leaders[value] = trial
            if len(leaders) > 1:
                x = list(leaders) if any(isinstance(value, str) for value in leaders) else sorted(leaders)
                series = {key: [leaders[value].measures[key] for value in x] for key in self.trials[0].measures}
                curves.append({"title": f"Validation against {name}", "x_label": name, "x": x, "series": series})
        return curves
