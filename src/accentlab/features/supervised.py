"""Feature sets that are made with labels. They are learnt anew inside each fit, and cross-fitted."""

import numpy as np

from accentlab.corpora.folds import speaker_folds
from accentlab.features.extractor import Extractor, Table

FOLDS = 5


class Mapping:
    """What was learnt from labels."""

    def apply(self, table: Table) -> np.ndarray:
        """A (clips, columns) array: a row of features for each clip.

        table: what the extractor's `transform` gave for those clips.
        """
        raise NotImplementedError


class SupervisedExtractor(Extractor):
    """Its `transform` gives a label-free table, which is no use to a learner until `learn` has mapped it."""

    def learn(self, table: Table, truth: np.ndarray, train: np.ndarray) -> Mapping:
        """A mapping learnt from some of the clips.

        table: what `transform` gave for all clips.
        truth: each clip's class or number. Only those of `train` may be used.
        train: the indices of the clips to learn from.
        """
        raise NotImplementedError

    def cross_fit(
        self, table: Table, truth: np.ndarray, groups: np.ndarray, train: np.ndarray
    ) -> tuple[Mapping, np.ndarray]:
        """The mapping for unseen clips, and features for all clips, each made without its own speaker's labels."""
        mapping = self.learn(table, truth, train)
        values = mapping.apply(table)
        count = min(FOLDS, len(np.unique(groups[train])))
        for inside, outside in speaker_folds(truth[train], groups[train], count):
            values[train[outside]] = self.learn(table, truth, train[inside]).apply(table)[train[outside]]
        return mapping, values
