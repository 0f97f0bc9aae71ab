"""Kernel ridge that finds out which of an encoder's layers serve the task. That differs by task and by encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from accentlab.checks import require_counts
from accentlab.errors import InputError
from accentlab.learners.data import InnerFold, Rows
from accentlab.learners.kernel.kernels import Kernel, gram
from accentlab.learners.kernel.ridge import ALPHAS, KernelRidge, ridge_solver
from accentlab.learners.kernel.spaces import DualSpace
from accentlab.learners.scaling import Matrix, Scaler
from accentlab.learners.search import Search, Setting, Trial

#: Each part is tried with a linear kernel and this alpha, on at most so many rows of the table.
TRIAL_ALPHA, TRIAL_ROWS = 1.0, 1500
#: A part with less than this share of the best one's weight is dropped.
LEAST_WEIGHT = 0.05


@dataclass
class _Columns:
    """Some columns of a table, which are gathered only for the rows that are asked for."""

    table: Matrix
    columns: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.columns)

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        return self.table[rows][:, self.columns]


def _part_trials(search: Search, train: Rows, parts: list[np.ndarray]) -> list[Trial]:
    """How each part does alone on the inner folds."""
    used = np.unique(np.concatenate([rows.index for fold in search.folds for rows in (fold.train, fold.held)]))
    sample = np.sort(np.random.default_rng(0).permutation(used)[:TRIAL_ROWS])

    def sampled(rows: Rows) -> Rows:
        """Indexed by their places in `sample`."""
        kept = np.flatnonzero(np.isin(rows.index, sample))
        return replace(rows.take(kept), index=np.searchsorted(sample, rows.index[kept]), weights=rows.weights[kept])

    sides = ((sampled(fold.train), sampled(fold.held)) for fold in search.folds)
    folds = [
        InnerFold(first, second, np.unique(second.owners)) for first, second in sides if len(first) and len(second)
    ]
    judge, features = (
        Search(search.task, folds, calibrate=True, biases=search.biases),
        train.scaler.apply(train.X, sample),
    )
    trials = []
    for columns in parts:
        kernel = Kernel("linear", 1 / len(columns))
        space = DualSpace(kernel, kernel.of_gram(gram(features[:, columns]), overwrite=True))
        scores = [space.outputs(ridge_solver(space, fold.train)(TRIAL_ALPHA), fold.held.index) for fold in folds]
        trials.append(judge.assess({}, scores))
    return trials


class LayerRidge(KernelRidge):
    """Kernel ridge on a table of `parts` equal runs of columns, of which the best `most` at most are kept.

    A part's weight in the kernel falls by a factor of e for each standard error that its inner validation loss, when
    it is used alone, lies above the lowest.
    """

    columns_: np.ndarray
    gains_: np.ndarray

    #: While it fits: the kept columns of the table, and their scaler.
    _narrow: tuple[_Columns, Scaler] | None = None

    def __init__(
        self,
        *,
        parts: int = 14,
        most: int = 8,
        kernels: Sequence[str] = ("linear", "rbf"),
        alpha: Sequence[float] = ALPHAS,
        gamma: Sequence[float] = (0.25, 1),
        firm: bool = False,
        row_limit: int = 8000,
        landmarks: int = 2048,
        class_weight: bool = True,
        sampling: str | None = None,
        seed: int = 0,
        target_kind: str = "auto",
    ) -> None:
        super().__init__(
            kernels=kernels,
            alpha=alpha,
            gamma=gamma,
            firm=firm,
            row_limit=row_limit,
            landmarks=landmarks,
            class_weight=class_weight,
            sampling=sampling,
            seed=seed,
            target_kind=target_kind,
        )
        self.parts, self.most = parts, most

    def check_parameters(self) -> None:
        super().check_parameters()
        require_counts(self, "parts", "most")

    def _weights(self, search: Search, train: Rows, parts: list[np.ndarray]) -> np.ndarray:
        trials = _part_trials(search, train, parts)
        best = min(trials, key=lambda trial: trial.loss)
        weights = np.exp([(best.loss - trial.loss) / (best.loss_error + 1e-9) for trial in trials])
        weights[np.argsort(-weights, kind="stable")[self.most :]] = 0
        weights[weights < LEAST_WEIGHT] = 0
        return weights / weights.sum()

    def _narrowed(self, rows: Rows) -> Rows:
        return replace(rows, X=self._narrow[0], scaler=self._narrow[1]) if self._narrow else rows

    def _search(self, search: Search, train: Rows) -> None:
        if any(fold.train.X is not train.X for fold in search.folds):
            raise InputError("`layer_ridge` weighs whole layers, so it can't follow a selection. Use `ridge`.")
        parts = np.array_split(np.arange(train.width), min(self.parts, train.width))
        weights = self._weights(search, train, parts)
        shares = np.concatenate(
            [np.full(len(part), weight / len(part)) for part, weight in zip(parts, weights, strict=True)]
        )
        self.columns_ = kept = np.flatnonzero(shares)
        self.gains_ = np.sqrt(shares[kept] * len(kept)).astype(np.float32)
        whole = train.scaler
        scaler = Scaler(whole.mean[kept], whole.inverse_deviation[kept], whole.gain[kept] * self.gains_)
        self._narrow = _Columns(train.X, kept), scaler
        search.folds = [
            replace(fold, train=self._narrowed(fold.train), held=self._narrowed(fold.held)) for fold in search.folds
        ]
        super()._search(search, self._narrowed(train))
        for trial in search.trials:
            trial.setting["best_part"] = int(weights.argmax()) + 1

    def _fit_setting(self, setting: Setting, train: Rows) -> None:
        super()._fit_setting(setting, self._narrowed(train))

    def _release(self) -> None:
        super()._release()
        self._narrow = None

    def _scores(self, features: np.ndarray) -> np.ndarray:
        return super()._scores(features[:, self.columns_] * self.gains_)
