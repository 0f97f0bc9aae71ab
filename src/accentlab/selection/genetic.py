"""Feature selection by a genetic algorithm, after the 2019 dialect paper, but with fitness on held-out speakers."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from accentlab.checks import require, require_counts, require_shares
from accentlab.errors import InputError
from accentlab.estimator import Estimator
from accentlab.learners.data import ClipFolds, Problem, prepare
from accentlab.learners.scaling import spans
from accentlab.storage import archive


def cross(first: np.ndarray, second: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """One-point crossover. A child with no feature at all is replaced by its first parent."""
    point = generator.integers(len(first) + 1)
    child = np.concatenate([first[:point], second[point:]])
    return child if child.any() else first.copy()


def mutate(bits: np.ndarray, rate: float, generator: np.random.Generator) -> np.ndarray:
    """Swap each selected feature, with chance `rate`, for an unselected one. Flipping bits would inflate the subset."""
    chosen, others = np.flatnonzero(bits), np.flatnonzero(~bits)
    swaps = min(generator.binomial(len(chosen), rate), len(others))
    mutant = bits.copy()
    mutant[generator.choice(chosen, swaps, replace=False)] = False
    mutant[generator.choice(others, swaps, replace=False)] = True
    return mutant


@dataclass
class Evolution:
    """All that a run needs to go on. Random numbers are drawn afresh for each generation, so they need no state."""

    fingerprint: str
    ranked: np.ndarray
    """The last generation, the fittest first."""
    leaders: np.ndarray
    """The latest distinct members of the elite, newest first."""
    best: list[float] = field(default_factory=list)
    mean: list[float] = field(default_factory=list)


class GeneticSelector(Estimator):
    """Evolves bit strings over the columns. After `fit`, `support_` holds the chosen columns' indices.

    ratio: zeros for each one in a first-generation string.
    generations, patience: stop after so many, or when neither best nor mean fitness has set a record for so long.
    subsample, row_limit: the share of rows, and the most, that a generation is scored on. Each draws its own.
    finalists: where generations were scored on samples, so many of the latest elite are scored again on all rows.
    widen: in a system, give the subset more columns, or all, unless it does clearly better on clips that it never saw.
    """

    support_: np.ndarray
    curves_: list[dict]

    def __init__(
        self,
        *,
        ratio: float = 30,
        population: int = 150,
        generations: int = 20,
        patience: int = 10,
        mutation: float = 0.01,
        elitism: float = 0.2,
        subsample: float = 1.0,
        row_limit: int = 1500,
        finalists: int = 50,
        widen: bool = True,
        seed: int = 0,
    ) -> None:
        self.ratio = ratio
        self.population = population
        self.generations = generations
        self.patience = patience
        self.mutation = mutation
        self.elitism = elitism
        self.subsample = subsample
        self.row_limit = row_limit
        self.finalists = finalists
        self.widen = widen
        self.seed = seed

    def check_parameters(self) -> None:
        require_counts(self, "generations", "patience", "row_limit", "finalists")
        require_shares(self, "mutation", "elitism")
        require_shares(self, "subsample", zero=False)
        require(self, "population", lambda size: isinstance(size, int) and size > 1, "a count of 2 or more")
        require(self, "ratio", lambda ratio: isinstance(ratio, int | float) and ratio >= 0, "a number from 0 up")

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        *,
        groups: np.ndarray | None = None,
        owners: np.ndarray | None = None,
        folds: ClipFolds | None = None,
        train: np.ndarray | None = None,
        checkpoint: Path | None = None,
    ) -> Self:
        """Arguments are as for `Learner.fit`. A `checkpoint` of the same data and settings is resumed."""
        from accentlab.selection.fitness import Sample

        self.check_parameters()
        task = prepare(X, y, groups=groups, owners=owners, folds=folds, train=train, seed=self.seed)
        rows = np.unique(np.concatenate([side.index for fold in task.folds for side in (fold.train, fold.held)]))
        size = min(self.row_limit, math.ceil(self.subsample * len(rows)))
        whole = Sample(task, rows) if size == len(rows) else None
        nobody = np.zeros((0, X.shape[1]), bool)
        state = Evolution(self._fingerprint(task) if checkpoint else "", nobody, nobody)
        with suppress(InputError):  # A checkpoint that is missing or damaged only costs time.
            saved = checkpoint and archive.load(checkpoint)
            if saved and saved.fingerprint == state.fingerprint and len(saved.best) <= self.generations:
                state = saved
        while len(state.best) < self.generations and not self._has_converged(state):
            generator = np.random.default_rng([self.seed, len(state.best)])
            members = self._breed(state.ranked, generator) if state.best else self._found(X.shape[1], generator)
            sample = whole or Sample(task, np.sort(generator.choice(rows, size, replace=False)))
            self._record(state, members, sample.score(members))
            if checkpoint:
                archive.save(state, checkpoint)
        winner = state.ranked[0]
        if not whole:
            shuffled = np.random.default_rng(self.seed).permutation(rows)
            parts = np.array_split(shuffled, math.ceil(len(rows) / self.row_limit))
            winner = state.leaders[np.argmax(sum(Sample(task, np.sort(part)).score(state.leaders) for part in parts))]
        self.support_ = np.flatnonzero(winner)
        series, x = {"best": state.best, "mean": state.mean}, list(range(1, len(state.best) + 1))
        self.curves_ = [{"title": "Fitness in genetic selection", "x_label": "generation", "x": x, "series": series}]
        return self

    def _fingerprint(self, task: Problem) -> str:
        """A hash of all that shapes the evolution. It leaves out the budget, so that a run can be extended."""
        X = task.rows.X
        table = [archive.digest(X[np.arange(span.start, span.stop)]) for span in spans(*X.shape)]
        folds = [(fold.train.index, fold.held.index) for fold in task.folds]
        settings = self.get_params() | {"generations": None, "widen": None}
        return archive.digest([settings, table, task.truth, task.rows.owners, task.train.index, folds])

    def _has_converged(self, state: Evolution) -> bool:
        return bool(state.best) and len(state.best) - max(np.argmax([state.best, state.mean], axis=1)) > self.patience

    def _found(self, width: int, generator: np.random.Generator) -> np.ndarray:
        bits = np.arange(width) < max(1, round(width / (self.ratio + 1)))
        return generator.permuted(np.tile(bits, (self.population, 1)), axis=1)

    def _breed(self, ranked: np.ndarray, generator: np.random.Generator) -> np.ndarray:
        """Keep the elite. The chance of being a parent falls with rank as a half Gaussian."""
        chances = np.exp(-0.5 * (3 * np.arange(len(ranked)) / len(ranked)) ** 2)
        members = list(ranked[: round(self.elitism * len(ranked))])
        while len(members) < len(ranked):
            first, second = ranked[generator.choice(len(ranked), 2, replace=False, p=chances / chances.sum())]
            members.append(mutate(cross(first, second, generator), self.mutation, generator))
        return np.array(members)

    def _record(self, state: Evolution, members: np.ndarray, fitness: np.ndarray) -> None:
        state.ranked = members[np.argsort(-fitness, kind="stable")]
        elite = state.ranked[: max(1, round(self.elitism * len(members)))]
        distinct = {bits.tobytes(): bits for bits in (*elite, *state.leaders)}
        state.leaders = np.array(list(distinct.values())[: self.finalists])
        state.best.append(float(fitness.max()))
        state.mean.append(float(fitness.mean()))
