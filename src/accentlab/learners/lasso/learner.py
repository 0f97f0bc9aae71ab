"""The lasso: logistic or linear regression with an L1 penalty, chosen along glmnet's path as in the 2019 paper."""

from collections.abc import Iterable
from numbers import Real

import numpy as np

from accentlab.checks import require, require_counts, require_shares
from accentlab.learners.base import Learner
from accentlab.learners.data import Rows
from accentlab.learners.search import Setting
from accentlab.learners.thinning import thin


class Lasso(Learner):
    """Lambda falls from 10^`first` to 10^`last`. conf/learner/lasso.yaml describes every parameter."""

    coefficients_: np.ndarray
    intercepts_: np.ndarray

    _plotted = ("log10_lambda",)

    def __init__(
        self,
        *,
        first: float = 1.0,
        last: float = -4.0,
        step: float = 0.1,
        tolerance: float = 1e-7,
        newton_steps: int = 20,
        max_rows: int | None = 40000,
        class_weight: bool = True,
        sampling: str | None = None,
        seed: int = 0,
        target_kind: str = "auto",
    ) -> None:
        self.first, self.last, self.step = first, last, step
        self.tolerance, self.newton_steps, self.max_rows = tolerance, newton_steps, max_rows
        self.class_weight, self.sampling, self.seed, self.target_kind = class_weight, sampling, seed, target_kind

    def check_parameters(self) -> None:
        super().check_parameters()
        require_shares(self, "step", "tolerance", zero=False)
        require_counts(self, "newton_steps")
        require_counts(self, "max_rows", optional=True)
        require(self, "first", lambda value: isinstance(value, Real), "an exponent of 10")
        require(self, "last", lambda value: isinstance(value, Real) and value <= self.first, "at most `first`")

    def _settings(self, train: Rows) -> list[Setting]:
        self.check_parameters()
        exponents = np.arange(self.first, self.last - self.step / 2, -self.step)
        return [{"log10_lambda": round(float(exponent), 6) + 0.0} for exponent in exponents]

    def _path(self, settings: list[Setting], train: Rows) -> np.ndarray:
        from accentlab.learners.lasso.path import lasso_path

        train = thin(train, self.max_rows, self.seed)
        targets = train.target[:, None] if train.numeric else np.eye(train.class_count)[train.target]
        penalties = 10 ** np.array([setting["log10_lambda"] for setting in settings])
        return lasso_path(
            train.features(), targets, train.weights, penalties, tolerance=self.tolerance, steps=self.newton_steps
        )

    def _score_path(self, settings: list[Setting], train: Rows, held: Rows) -> Iterable[np.ndarray]:
        path = self._path(settings, train)
        scores = held.features() @ path[..., :-1].reshape(-1, train.width).T
        return (scores.reshape(len(held), *path.shape[:2]) + path[..., -1]).swapaxes(0, 1)

    def _fit_setting(self, setting: Setting, train: Rows) -> None:
        settings = self._settings(train)
        solution = self._path(settings[: settings.index(setting) + 1], train)[-1]
        self.coefficients_, self.intercepts_ = solution[:, :-1].copy(), solution[:, -1].copy()

    def _scores(self, features: np.ndarray) -> np.ndarray:
        return features @ self.coefficients_.T + self.intercepts_
