"""What a learner is handed: rows of the caller's table, standardised only when asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from accentlab.errors import InputError
from accentlab.learners.sampling import balancing_weights, resample
from accentlab.learners.scaling import Matrix, Scaler, spans
from accentlab.learners.voting import average, vote
from accentlab.metrics import is_numeric

INNER_FOLDS = 3
ClipFolds = Sequence[tuple[np.ndarray, np.ndarray]]


class FoldTable(Matrix, Protocol):
    """The table that one inner fold is to use: the same rows as the final fit's, with columns of its own."""

    widths: list[int]


@dataclass(frozen=True)
class Rows:
    """Some rows of a table, with their targets."""

    X: Matrix
    """The caller's whole raw table."""
    scaler: Scaler
    index: np.ndarray
    """The rows meant; upsampling repeats some."""
    owners: np.ndarray
    """Each row's clip."""
    target: np.ndarray
    """Each row's class code (0 to class_count - 1), or its standardised number."""
    weights: np.ndarray
    """Each row's weight; the mean is 1."""
    class_count: int
    """Classes in the whole task, of which a fold may lack some; 0 for a numeric target."""
    importance: np.ndarray | None = None
    """How much each clip of the whole task counts in training; None for all alike."""

    def __len__(self) -> int:
        return len(self.index)

    @property
    def numeric(self) -> bool:
        return not self.class_count

    @property
    def width(self) -> int:
        return self.X.shape[1]

    def features(self) -> np.ndarray:
        """The standardised rows, as a new float32 array that the caller may change."""
        return self.scaler.apply(self.X, self.index)

    def chunks(self) -> Iterator[tuple[slice, np.ndarray]]:
        """The same as `features`, in pieces of bounded size."""
        for span in spans(len(self), self.width):
            yield span, self.scaler.apply(self.X, self.index[span])

    def take(self, positions: np.ndarray, *, class_weight: bool = False) -> "Rows":
        """The rows at `positions`, weighted afresh."""
        target = self.target[positions]
        weights = balancing_weights(target) if class_weight and not self.numeric else np.ones(len(target))
        if self.importance is not None and len(target):
            weights = self.importance[self.owners[positions]]
            if class_weight and not self.numeric:
                weights = weights / np.bincount(target, weights)[target]
            weights = weights / weights.mean()
        return replace(self, index=self.index[positions], owners=self.owners[positions], target=target, weights=weights)

    def balanced(self, *, class_weight: bool, sampling: str | None, seed: int) -> "Rows":
        """These rows, resampled and weighted for training."""
        positions = resample(self.target, None if self.numeric else sampling, np.random.default_rng(seed))
        return self.take(positions, class_weight=class_weight)

    def of_clips(self, clips: np.ndarray) -> "Rows":
        """The rows that `clips` own."""
        return self.take(np.flatnonzero(np.isin(self.owners, clips)))


@dataclass(frozen=True)
class InnerFold:
    """One inner fold. `held_clips` also names the held-out clips that own no rows."""

    train: Rows
    held: Rows
    held_clips: np.ndarray


@dataclass
class Coding:
    """How targets are coded for a learner, and how its row scores become a clip's."""

    classes: np.ndarray | None
    class_sizes: np.ndarray
    mean: float = 0.0
    deviation: float = 1.0

    @classmethod
    def of(cls, y: np.ndarray, train: np.ndarray) -> "Coding":
        """The coding learned from clips `train`."""
        if is_numeric(y) and not np.isfinite(y).all():
            raise InputError("The target holds NaN or infinity. Give each training clip a value.")
        values, sizes = np.unique(y[train], return_counts=True)
        if len(values) < 2:
            raise InputError("The target has fewer than two different values in training, so nothing can be learned.")
        if is_numeric(y):
            return cls(None, np.zeros(0, int), float(y[train].mean()), float(y[train].std()))
        if len(absent := np.setdiff1d(y, values)):
            raise InputError(f"Class {absent[0].item()!r} has no training clips. Add some, or leave the class out.")
        return cls(values, sizes)

    def encode(self, y: np.ndarray) -> np.ndarray:
        """Class codes, or standardised numbers."""
        return (y - self.mean) / self.deviation if self.classes is None else np.searchsorted(self.classes, y)

    def clip_scores(self, scores: np.ndarray, owners: np.ndarray | None, clips: int) -> np.ndarray:
        """Row probabilities or standardised numbers as the caller's scores, one line a clip."""
        if self.classes is not None:
            return scores if owners is None else vote(scores, owners, clips, self.class_sizes)
        return (scores if owners is None else average(scores, owners, clips)) * self.deviation + self.mean


@dataclass(frozen=True)
class Problem:
    """The checked arguments of a `fit`."""

    target: Coding
    truth: np.ndarray
    """Each clip's coded target."""
    rows: Rows
    train: Rows
    folds: list[InnerFold]
    voted: bool
    """Whether clips own several rows."""


def check_owners(owners: np.ndarray, rows: int, clips: int) -> None:
    """Refuse `owners` unless it names one of `clips` clips for each of `rows` rows."""
    if len(owners) != rows or (rows and not 0 <= owners.min() <= owners.max() < clips):
        raise InputError(f"The table's {rows} rows don't match the {clips} clips. Extract the features again.")


def _with_table(rows: Rows, table: FoldTable, train_rows: np.ndarray) -> Rows:
    """`rows`, read from another table. It gets the same total variance, so that a setting means the same for both."""
    scaler = Scaler.of(table, train_rows, blocks=table.widths)
    scaler.gain *= np.sqrt(rows.width / table.shape[1])
    return replace(rows, X=table, scaler=scaler)


def prepare(
    X: np.ndarray,
    y: np.ndarray,
    *,
    groups: np.ndarray | None = None,
    owners: np.ndarray | None = None,
    blocks: Sequence[int] | None = None,
    folds: ClipFolds | None = None,
    train: np.ndarray | None = None,
    fold_tables: Sequence[FoldTable] | None = None,
    importance: np.ndarray | None = None,
    seed: int = 0,
) -> Problem:
    """Check and code what `Learner.fit` was given. Only the clips in `train` shape the scaling and the coding."""
    y = np.asarray(y)
    y = y.astype(str) if y.dtype == object else y.astype(np.float64) if is_numeric(y) else y
    if X.ndim != 2 or not X.size:
        raise InputError(f"There are no features to learn from: the table's shape is {X.shape}.")
    row_clips = np.arange(len(y)) if owners is None else np.asarray(owners, np.int64)
    check_owners(row_clips, len(X), len(y))
    train = np.arange(len(y)) if train is None else np.asarray(train)
    target = Coding.of(y, train)
    if folds is None:
        from accentlab.corpora.folds import speaker_folds

        speakers = train if groups is None else np.asarray(groups)[train]
        count = int(np.clip(len(np.unique(speakers)), 2, INNER_FOLDS))
        folds = [(train[first], train[second]) for first, second in speaker_folds(y[train], speakers, count, seed)]
    if not len(train_rows := np.flatnonzero(np.isin(row_clips, train))):
        raise InputError("No training clip has any rows. Check that the clips hold speech.")
    truth, scaler = target.encode(y), Scaler.of(X, train_rows, blocks=blocks)
    rows = Rows(X, scaler, np.arange(len(X)), row_clips, truth[row_clips], np.ones(len(X)), len(target.class_sizes))
    rows = replace(rows, importance=importance)
    sources = [_with_table(rows, table, train_rows) for table in fold_tables] if fold_tables else [rows] * len(folds)
    inner = [
        InnerFold(source.of_clips(first), source.of_clips(second), np.asarray(second))
        for source, (first, second) in zip(sources, folds, strict=True)
    ]
    if not (inner := [fold for fold in inner if len(fold.train) and len(fold.held)]):
        raise InputError("Too few clips have rows to hold any out for validation. Add speakers.")
    return Problem(target, truth, rows, rows.take(train_rows), inner, owners is not None)
