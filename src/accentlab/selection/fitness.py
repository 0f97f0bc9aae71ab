"""How good a subset of features is: an RBF SVM (C = 1, gamma = 1 / features) on held-out speakers."""

from dataclasses import dataclass

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from accentlab.errors import InputError
from accentlab.learners.data import Problem
from accentlab.learners.kernel.kernels import Kernel, gram
from accentlab.learners.kernel.pairs import pair_votes
from accentlab.learners.kernel.spaces import DualSpace
from accentlab.learners.kernel.svm_paths import dual_path
from accentlab.learners.sampling import balancing_weights
from accentlab.learners.voting import average, vote
from accentlab.metrics import main_measure
from accentlab.runtime import shared_work

EPSILON = 0.1


@dataclass(frozen=True)
class Validation:
    """Targets and folds for a sample of rows: all that a worker needs beside a candidate's columns."""

    target: np.ndarray
    owners: np.ndarray
    folds: list[tuple[np.ndarray, np.ndarray]]
    class_sizes: np.ndarray

    def fitness(self, columns: np.ndarray) -> float:
        """UAR or Spearman over the held-out clips, given standardised (features, rows) values."""
        kernel, count = Kernel("rbf", 1 / len(columns)), len(self.class_sizes)
        space = DualSpace(kernel, kernel.of_gram(gram(columns.T), overwrite=True))
        outputs = []
        for train, held in self.folds:
            target = self.target[train]
            weights = balancing_weights(target) if count else np.ones(len(train))
            (step,) = dual_path(space.matrix, train, target, weights, class_count=count, costs=[1.0], epsilon=EPSILON)
            outputs.append(space.outputs(step.solution, held))
        held, values = np.concatenate([held for _, held in self.folds]), np.concatenate(outputs)
        clips, first, owners = np.unique(self.owners[held], return_index=True, return_inverse=True)
        if count:
            prediction = vote(pair_votes(values, count), owners, len(clips), self.class_sizes).argmax(axis=1)
        else:
            prediction = average(values, owners, len(clips))[:, 0]
        return main_measure(self.target[held[first]], prediction)


class Sample:
    """Some rows of a task, ready to score many candidates."""

    def __init__(self, task: Problem, index: np.ndarray) -> None:
        # In order of class and fold, the kernel of each pair of classes in each fold is a few blocks to copy.
        keys = [np.isin(index, fold.held.index) for fold in task.folds]
        index = index[np.lexsort(keys if task.rows.numeric else [*keys, task.rows.target[index]])]
        rows = task.rows.take(index)
        self.table = np.empty((rows.width, len(rows)), np.float32)  # a feature a line, so that a subset is quick to cut
        for span, features in rows.chunks():
            self.table[:, span] = features.T
        sides = [(np.isin(index, fold.train.index), np.isin(index, fold.held.index)) for fold in task.folds]
        folds = [(np.flatnonzero(train), np.flatnonzero(held)) for train, held in sides if train.any() and held.any()]
        if not folds:
            raise InputError(f"{len(index)} rows are too few to score features on. Raise `subsample` or `row_limit`.")
        self.validation = Validation(rows.target, rows.owners, folds, task.target.class_sizes)
        self._known: dict[bytes, float] = {}

    def score(self, candidates: np.ndarray) -> np.ndarray:
        """The fitness of each bit string. None is scored twice."""
        new = {key: bits for bits in candidates if (key := bits.tobytes()) not in self._known}
        jobs = (joblib.delayed(self.validation.fitness)(self.table[bits]) for bits in new.values())
        with threadpool_limits(1, "blas"):
            scores = shared_work()(jobs)
        self._known.update(zip(new, scores, strict=True))
        return np.array([self._known[bits.tobytes()] for bits in candidates])
