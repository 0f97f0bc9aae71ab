"""Boosted trees that score phones. They are less accurate than the networks, but err on other phones."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from accentlab.analysis.analyser import Arrays
from accentlab.estimator import Estimator
from accentlab.learners.trees.lightgbm_process import train_trees
from accentlab.learners.trees.tree import Tree
from accentlab.phones.measures import FIT, MEASURES
from accentlab.runtime import run_in_subprocess


class PhoneTrees(Estimator):
    """Predicts a phone's rating from its measures, and those of its neighbours, its word and its sentence."""

    #: Each phone's mean rating. It stands for the phone, so that one threshold parts easy phones from hard ones.
    usual_: np.ndarray
    trees_: Tree
    count_: int

    def __init__(self, *, rounds: int = 300, leaves: int = 32, shrinkage: float = 0.04, seed: int = 0) -> None:
        self.rounds = rounds
        self.leaves = leaves
        self.shrinkage = shrinkage
        self.seed = seed

    def _rows(self, clip: Arrays) -> np.ndarray:
        measures, second = clip["measures"], len(MEASURES) + 2 * len(self.usual_) + 1
        # The adapted recogniser's measures of fit, if there is one, follow all of the first one's.
        fit = np.hstack([measures[:, : len(FIT) + 1], measures[:, second : second + len(FIT)]])
        starts = np.flatnonzero(np.diff(clip["parts"], prepend=-1))
        lengths = np.diff(starts, append=len(fit))
        extremes = [combine.reduceat(fit, starts) for combine in (np.minimum, np.maximum)]
        words = np.column_stack([lengths, np.add.reduceat(fit, starts) / lengths[:, None], *extremes])
        sentence = np.hstack([fit, measures[:, len(FIT) + 1 : len(MEASURES)]]).mean(axis=0)
        usual = self.usual_[clip["phones"]]
        beside = np.pad(np.column_stack([usual, fit]), ((1, 1), (0, 0)))
        shared = [words.repeat(lengths, axis=0), np.tile(sentence, (len(fit), 1))]
        return np.column_stack([usual, clip["stress"], measures, beside[:-2], beside[2:], *shared]).astype(np.float32)

    def fit(self, clips: Sequence[Arrays], inventory: int) -> Self:
        """`clips` have `phone_ratings`. `inventory` is the number of phones that the recogniser has."""
        phones, ratings = (np.concatenate([clip[name] for clip in clips]) for name in ("phones", "phone_ratings"))
        counts = np.bincount(phones, minlength=inventory)
        self.usual_ = (np.bincount(phones, ratings, inventory) + ratings.mean()) / (counts + 1)
        parameters = {
            "num_leaves": self.leaves,
            "learning_rate": self.shrinkage,
            "feature_fraction": 0.15,
            "max_bin": 63,
            "deterministic": True,
            "force_col_wise": True,
            "seed": self.seed,
            "verbosity": -1,
        }
        rows = np.concatenate([self._rows(clip) for clip in clips])
        self.trees_, self.count_ = run_in_subprocess(train_trees, parameters, rows, ratings, self.rounds)
        return self

    def predict(self, clip: Arrays) -> np.ndarray:
        """Each phone's score, on the raters' scale."""
        return self.trees_.scores(self._rows(clip), self.count_)[:, 0]
