"""AdaBoost.MH on decision stumps, as an ensemble whose vote counts are its posteriors (the 2016 paper)."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.special import softmax

from accentlab.checks import require, require_counts, values_of
from accentlab.learners.base import Learner
from accentlab.learners.data import Rows
from accentlab.learners.sampling import resample
from accentlab.learners.search import Setting
from accentlab.learners.trees.stumps import Stumps

TIE_BREAK = 0.5  # votes shared out by the models' summed scores: enough to settle a tie, too few to overturn a lead


def vote_shares(models: Sequence[Stumps], features: np.ndarray, rounds: int) -> np.ndarray:
    """The share of `models` that vote for each class after `rounds` rounds."""
    votes, total = np.zeros((2, len(features), models[0].above.shape[1]))
    for model in models:
        scores = model.scores(features, rounds)
        votes[np.arange(len(features)), scores.argmax(axis=1)] += 1
        total += scores
    return (votes + TIE_BREAK * softmax(total / len(models), axis=1)) / (len(models) + TIE_BREAK)


class AdaBoostMH(Learner):
    """`models` boosted models, each on its own resample. conf/learner/adaboost.yaml describes every parameter."""

    models_: list[Stumps]

    takes_numbers = False
    _resamples_itself = True
    _searched = ("rounds",)
    _plotted = ("rounds",)

    def __init__(
        self,
        *,
        rounds: int | Sequence[int] = (25, 50, 100, 200, 400),
        models: int = 50,
        search_models: int = 12,
        round_features: int | None = 1000,
        bins: int = 32,
        max_rows: int | None = 2000,
        class_weight: bool = True,
        sampling: str | None = None,
        seed: int = 0,
        target_kind: str = "auto",
    ) -> None:
        self.rounds, self.models, self.search_models = rounds, models, search_models
        self.round_features, self.bins, self.max_rows = round_features, bins, max_rows
        self.class_weight, self.sampling, self.seed, self.target_kind = class_weight, sampling, seed, target_kind

    @property
    def _gives_probabilities(self) -> bool:  # type: ignore[override]
        # Boosting soon outweighs the starting weights, so balancing classes also needs calibrated biases.
        return not self.class_weight

    def check_parameters(self) -> None:
        super().check_parameters()
        require_counts(self, "rounds", "models", "search_models")
        require_counts(self, "round_features", "max_rows", optional=True)
        require(self, "bins", lambda value: value in range(2, 257), "a count from 2 to 256")

    def _settings(self, train: Rows) -> list[Setting]:
        self.check_parameters()
        return [{"rounds": rounds} for rounds in sorted(values_of(self.rounds))]

    def _draw(self, labels: np.ndarray, generator: np.random.Generator) -> np.ndarray:
        """One model's rows: a balanced resample, or else a bootstrap of each class. A lone model gets every row."""
        rows = resample(labels, self.sampling, generator)
        classes = [rows[labels[rows] == label] for label in np.unique(labels)]
        bootstrap = self.sampling is None and self.models > 1
        share = min(1.0, (self.max_rows or len(rows)) / len(rows))
        return np.concatenate(
            [generator.choice(part, max(1, round(share * len(part))), replace=bootstrap) for part in classes]
        )

    def _row_weights(self, train: Rows, generator: np.random.Generator) -> np.ndarray:
        """What each row weighs in one model: 0 where it isn't drawn."""
        drawn = self._draw(train.target, generator)
        return np.bincount(drawn, train.take(drawn, class_weight=self.class_weight).weights, len(train))

    def _ensemble(self, train: Rows, *, models: int, rounds: int) -> Iterator[Stumps]:
        from accentlab.learners.trees.histograms import bin_features
        from accentlab.learners.trees.stump_search import boost, models_at_once

        codes, thresholds = bin_features(train.features(), self.bins)
        searched, size = min(self.round_features or train.width, train.width), models_at_once(train.class_count)
        generators = np.random.default_rng(self.seed).spawn(models)
        for first in range(0, models, size):
            weights = np.array([self._row_weights(train, generator) for generator in generators[first : first + size]])
            # Rounds walk through a shuffled list of the features, so that each gets its turn.
            candidates = np.resize(generators[first].permutation(train.width), (rounds, searched))
            yield from boost(codes, thresholds, train.target, weights, classes=train.class_count, candidates=candidates)

    def _score_path(self, settings: list[Setting], train: Rows, held: Rows) -> Iterable[np.ndarray]:
        models = list(self._ensemble(train, models=min(self.models, self.search_models), rounds=settings[-1]["rounds"]))
        features = held.features()
        return [vote_shares(models, features, setting["rounds"]) for setting in settings]

    def _fit_setting(self, setting: Setting, train: Rows) -> None:
        self.models_ = list(self._ensemble(train, models=self.models, rounds=setting["rounds"]))

    def _scores(self, features: np.ndarray) -> np.ndarray:
        return vote_shares(self.models_, features, len(self.models_[0].features))
