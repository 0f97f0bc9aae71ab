"""Kernel ridge regression, on a numeric target or on class indicators."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from accentlab.learners.data import Rows
from accentlab.learners.kernel.base import KernelLearner, describe, grid
from accentlab.learners.kernel.kernels import Kernel, gram
from accentlab.learners.kernel.spaces import DualSpace, PrimalSpace, Solution, Space, submatrix
from accentlab.learners.scaling import spans
from accentlab.learners.search import Search, Setting, Trial

Solver = Callable[[float], Solution]
ALPHAS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000)
#: The most that a firm ridge gives up of the loss on whole clips.
FIRM_COST = 0.005


def _is_close(trial: Trial, best: Trial) -> bool:
    return trial.loss <= best.loss + best.loss_error and trial.whole_loss <= best.whole_loss + FIRM_COST


def _solve(matrix: np.ndarray, penalty: np.ndarray | float, right: np.ndarray) -> np.ndarray:
    """(matrix + diag(penalty))^-1 right, in float32. A floor at the rounding error keeps the sum positive definite."""
    floor = 4 * np.finfo(np.float32).eps * np.sqrt(len(matrix)) * matrix.diagonal()
    shifted = matrix.copy().T  # Fortran order, which LAPACK factors in place
    np.fill_diagonal(shifted, matrix.diagonal() + np.maximum(penalty, floor))
    factor = cho_factor(shifted, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, right.astype(np.float32), check_finite=False).astype(np.float64)


def _dual_solver(space: DualSpace, train: Rows, targets: np.ndarray) -> Solver:
    matrix = submatrix(space.matrix, train.index)

    def solve(alpha: float) -> Solution:
        solved = _solve(matrix, alpha / train.weights, np.column_stack([targets, np.ones(len(train))]))
        intercepts = solved[:, :-1].sum(axis=0) / solved[:, -1].sum()
        coefficients = np.zeros((len(space.matrix), targets.shape[1]))
        np.add.at(coefficients, train.index, solved[:, :-1] - solved[:, -1:] * intercepts)
        return coefficients, intercepts

    return solve


def _primal_solver(space: PrimalSpace, train: Rows, targets: np.ndarray) -> Solver:
    total = train.weights.sum()
    target_mean = train.weights @ targets / total
    roots = np.sqrt(train.weights)[:, None].astype(np.float32)
    right = (roots * np.column_stack([targets - target_mean, np.ones(len(train))])).astype(np.float32)
    scatter, moments = np.zeros((space.width, space.width)), np.zeros((space.width, right.shape[1]))
    for span in spans(len(train), space.width, values=2**25):
        features = space.features(train.index[span])
        features *= roots[span]
        scatter += gram(features.T)
        moments += features.T @ right[span]
    mean = moments[:, -1] / total
    scatter -= np.outer(total * mean, mean)
    matrix = scatter.astype(np.float32)

    def solve(alpha: float) -> Solution:
        coefficients = _solve(matrix, alpha, moments[:, :-1])
        return coefficients, target_mean - mean @ coefficients

    return solve


def ridge_solver(space: Space, train: Rows) -> Solver:
    """The function from alpha to the f and b that minimise sum(weight * (target - f(x) - b)^2) + alpha |f|^2."""
    targets = train.target[:, None] if train.numeric else np.eye(train.class_count)[train.target]
    if isinstance(space, DualSpace):
        return _dual_solver(space, train, targets)
    return _primal_solver(space, train, targets)


class KernelRidge(KernelLearner):
    """Weighted least squares with an unpenalised intercept. Kernels are divided by the number of features.

    If `firm`, it takes the largest alpha whose validation loss is within a standard error of the best's, and on whole
    clips within `FIRM_COST`. Such a model leans less on the details of its corpus, and does better on other audio.
    """

    _plotted = ("alpha", "gamma")

    def __init__(
        self,
        *,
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
        self.kernels = kernels
        self.alpha = alpha
        self.gamma = gamma
        self.firm = firm
        self.row_limit = row_limit
        self.landmarks = landmarks
        self.class_weight = class_weight
        self.sampling = sampling
        self.seed = seed
        self.target_kind = target_kind

    def check_parameters(self) -> None:
        super().check_parameters()
        grid("alpha", self.alpha)

    def _search(self, search: Search, train: Rows) -> None:
        super()._search(search, train)
        for kernel in self._candidates(train.width):
            self._descend(search, kernel)

    def _choose(self, search: Search) -> Trial:
        best = search.best()
        if not self.firm:
            return best
        alike = [trial for trial in search.trials if trial.setting | {"alpha": 0} == best.setting | {"alpha": 0}]
        close = (trial for trial in alike if _is_close(trial, best))
        return max(close, key=lambda trial: trial.setting["alpha"])

    def _descend(self, search: Search, kernel: Kernel) -> None:
        """Go from the middle alpha the way that the validation loss falls, since each alpha costs a factorisation."""
        alphas = grid("alpha", self.alpha)
        pairs = zip(self._fold_spaces(kernel, search.folds), search.folds, strict=True)
        solvers = [(space, ridge_solver(space, fold.train), fold.held.index) for space, fold in pairs]

        @cache
        def attempt(position: int) -> Trial:
            scores = [space.outputs(solve(alphas[position]), held) for space, solve, held in solvers]
            return search.judge(describe(kernel) | {"alpha": alphas[position]}, scores)

        start = position = len(alphas) // 2
        best = attempt(start)
        for step in (-1, 1):
            while 0 <= position + step < len(alphas) and (trial := attempt(position + step)).loss < best.loss:
                position, best = position + step, trial
            if position != start:
                break
        while self.firm and position + 1 < len(alphas) and _is_close(attempt(position + 1), best):
            position += 1

    def _fit_setting(self, setting: Setting, train: Rows) -> None:
        space = self._chosen_space(setting, train)
        self.machine_ = space.machine(ridge_solver(space, train)(setting["alpha"]), train)

    def _scores(self, features: np.ndarray) -> np.ndarray:
        return self.machine_.outputs(features)
