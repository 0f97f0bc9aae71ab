"""The 2019 paper's random forest: grown by scikit-learn, kept as flat arrays."""

from collections.abc import Iterable

import numpy as np
from joblib import effective_n_jobs

from accentlab.checks import require_counts
from accentlab.learners.base import Learner
from accentlab.learners.data import Rows
from accentlab.learners.search import Setting
from accentlab.learners.trees.tree import Tree


class Forest(Learner):
    """Each split tries the square root of the feature count. conf/learner/forest.yaml describes every parameter."""

    trees_: list[Tree]

    def __init__(
        self,
        *,
        trees: int = 500,
        search_trees: int = 60,
        min_leaf: int = 3,
        tree_rows: int | None = 3000,
        class_weight: bool = True,
        sampling: str | None = None,
        seed: int = 0,
        target_kind: str = "auto",
    ) -> None:
        self.trees, self.search_trees, self.min_leaf, self.tree_rows = trees, search_trees, min_leaf, tree_rows
        self.class_weight, self.sampling, self.seed, self.target_kind = class_weight, sampling, seed, target_kind

    def check_parameters(self) -> None:
        super().check_parameters()
        require_counts(self, "trees", "search_trees", "min_leaf")
        require_counts(self, "tree_rows", optional=True)

    def _settings(self, train: Rows) -> list[Setting]:
        self.check_parameters()
        return [{"trees": self.trees}]

    def _score_path(self, settings: list[Setting], train: Rows, held: Rows) -> Iterable[np.ndarray]:
        # Small folds get the whole forest: it costs little there, and their few votes are noisy enough already.
        trees = self.trees if len(train) < self.trees else min(self.trees, self.search_trees)
        return super()._score_path([{"trees": trees}], train, held)

    def _fit_setting(self, setting: Setting, train: Rows) -> None:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        forest = (RandomForestRegressor if train.numeric else RandomForestClassifier)(
            n_estimators=setting["trees"],
            max_features="sqrt",
            min_samples_leaf=self.min_leaf,
            max_samples=self.tree_rows if self.tree_rows and self.tree_rows < len(train) else None,
            random_state=self.seed,
            n_jobs=effective_n_jobs(None),
        ).fit(np.asfortranarray(train.features()), train.target, sample_weight=train.weights)
        columns = np.array([0]) if train.numeric else forest.classes_
        self.trees_ = [Tree.of(tree.tree_, columns, train.class_count or 1) for tree in forest.estimators_]

    def _scores(self, features: np.ndarray) -> np.ndarray:
        total = np.zeros((len(features), self.trees_[0].values.shape[1]))
        for tree in self.trees_:
            total += tree.scores(features)
        return total / len(self.trees_)
