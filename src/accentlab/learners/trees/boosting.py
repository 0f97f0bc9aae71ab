"""The 2019 paper's gradient boosting machine, on stumps."""

from collections.abc import Iterable, Sequence

import numpy as np

from accentlab.checks import require, require_counts, require_shares, values_of
from accentlab.learners.base import Learner
from accentlab.learners.data import Rows
from accentlab.learners.search import Setting
from accentlab.learners.thinning import thin
from accentlab.learners.trees.stumps import Stumps


class Boosting(Learner):
    """Softmax or squared-error boosting of stumps. conf/learner/boosting.yaml describes every parameter."""

    stumps_: Stumps

    _searched = ("trees",)
    _plotted = ("trees",)

    def __init__(
        self,
        *,
        trees: int | Sequence[int] = (500, 700),
        shrinkage: float = 0.1,
        bag_fraction: float = 0.5,
        min_leaf: int = 10,
        bins: int = 31,
        max_rows: int | None = 12000,
        class_weight: bool = True,
        sampling: str | None = None,
        seed: int = 0,
        target_kind: str = "auto",
    ) -> None:
        self.trees, self.shrinkage, self.bag_fraction = trees, shrinkage, bag_fraction
        self.min_leaf, self.bins, self.max_rows = min_leaf, bins, max_rows
        self.class_weight, self.sampling, self.seed, self.target_kind = class_weight, sampling, seed, target_kind

    def check_parameters(self) -> None:
        super().check_parameters()
        require_counts(self, "trees", "min_leaf")
        require_counts(self, "max_rows", optional=True)
        require_shares(self, "shrinkage", "bag_fraction", zero=False)
        require(self, "bins", lambda value: value in range(2, 257), "a count from 2 to 256")

    def _settings(self, train: Rows) -> list[Setting]:
        self.check_parameters()
        return [{"trees": trees} for trees in sorted(values_of(self.trees))]

    def _score_path(self, settings: list[Setting], train: Rows, held: Rows) -> Iterable[np.ndarray]:
        self._fit_setting(settings[-1], train)
        counts = [setting["trees"] * (train.class_count or 1) for setting in settings]
        return [np.concatenate([self.stumps_.scores(part, count) for _, part in held.chunks()]) for count in counts]

    def _fit_setting(self, setting: Setting, train: Rows) -> None:
        from accentlab.learners.trees.gradient_stumps import descend
        from accentlab.learners.trees.histograms import bin_features

        train, generator = thin(train, self.max_rows, self.seed), np.random.default_rng(self.seed)
        size = min(max(2, int(self.bag_fraction * len(train))), len(train))
        self.stumps_ = descend(
            *bin_features(train.features(), self.bins),
            train.target[None] if train.numeric else np.eye(train.class_count)[:, train.target],
            train.weights,
            bags=(np.sort(generator.choice(len(train), size, replace=False)) for _ in range(setting["trees"])),
            shrinkage=self.shrinkage,
            min_leaf=max(1, min(self.min_leaf, size // 8)),  # A tiny corpus would otherwise allow no split at all.
        )

    def _scores(self, features: np.ndarray) -> np.ndarray:
        return self.stumps_.scores(features, len(self.stumps_.features))
