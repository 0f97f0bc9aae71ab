"""What the SVM and kernel ridge share: the kernels to try, one Gram matrix a fit, and the switch to a primal solver."""

from collections.abc import Sequence

import numpy as np

from accentlab.checks import require_counts, values_of
from accentlab.errors import InputError, unknown
from accentlab.learners.base import Learner
from accentlab.learners.data import InnerFold, Rows
from accentlab.learners.kernel.kernels import Kernel, Machine, gram
from accentlab.learners.kernel.spaces import DualSpace, PrimalSpace, Space
from accentlab.learners.search import Search, Setting


def grid(name: str, values: Sequence[float | str] | float | str, *, zero: bool = False) -> list[float]:
    """A setting's candidates, rising. One value counts as a list, and YAML may deliver `1e-5` as text."""
    try:
        numbers = np.unique(np.array(values_of(values), float))
    except (TypeError, ValueError) as error:
        raise InputError(f"The learner's `{name}` must be a list of numbers, not {values!r}.") from error
    if not len(numbers) or not np.isfinite(numbers).all() or numbers[0] < 0 or (numbers[0] == 0 and not zero):
        raise InputError(f"The learner's `{name}` needs one or more positive values, not {values!r}.")
    return numbers.tolist()


class KernelLearner(Learner):
    """A learner that is exact up to `row_limit` rows. Above that it solves in the primal, and tunes on one fold."""

    machine_: Machine

    kernels: Sequence[str]
    gamma: Sequence[float]
    row_limit: int
    landmarks: int

    #: Gram matrices by the `id` of their table. The folds share the final fit's, unless each has its own columns.
    _grams: dict[int, np.ndarray] | None = None

    def _candidates(self, width: int) -> list[Kernel]:
        """The kernels to try, the simplest first. `gamma` is in units of 1 / width."""
        return self._kernels(1 / width, [gamma / width for gamma in grid("gamma", self.gamma)])

    def _kernels(self, linear_scale: float, gammas: list[float]) -> list[Kernel]:
        names = values_of(self.kernels)
        known = {"linear": [linear_scale], "rbf": gammas}
        for name in names:
            if name not in known:
                raise unknown("kernel", name, known)
        return [Kernel(name, gamma) for name in known if name in names for gamma in known[name]]

    def _is_exact(self, rows: Rows) -> bool:
        return len(rows.X) <= self.row_limit

    def check_parameters(self) -> None:
        super().check_parameters()
        require_counts(self, "row_limit", "landmarks")
        self._kernels(1.0, grid("gamma", self.gamma) if "rbf" in values_of(self.kernels) else [])

    def _fold_limit(self, train: Rows) -> int | None:
        self.check_parameters()
        return None if self._is_exact(train) else 1

    def _search(self, search: Search, train: Rows) -> None:
        """Subclasses call this first."""
        if self._is_exact(train):
            tables = {id(rows.X): rows for rows in (train, *(fold.train for fold in search.folds))}
            every = np.arange(len(train.X))
            self._grams = {key: gram(rows.scaler.apply(rows.X, every)) for key, rows in tables.items()}

    def _space(self, kernel: Kernel, train: Rows) -> Space:
        if self._grams is None:
            return PrimalSpace(kernel, train, landmarks=self.landmarks, seed=self.seed)
        return DualSpace(kernel, kernel.of_gram(self._grams[id(train.X)]))

    def _fold_spaces(self, kernel: Kernel, folds: list[InnerFold]) -> list[Space]:
        """A space for each fold. Folds of one table share theirs."""
        tables = {id(fold.train.X): fold.train for fold in folds}
        spaces = {key: self._space(kernel, train) for key, train in tables.items()}
        return [spaces[id(fold.train.X)] for fold in folds]

    def _chosen_space(self, setting: Setting, train: Rows) -> Space:
        kernel = next(kernel for kernel in self._candidates(train.width) if describe(kernel).items() <= setting.items())
        return self._space(kernel, train)

    def _release(self) -> None:
        self._grams = None


def describe(kernel: Kernel) -> Setting:
    """A kernel's part of a setting."""
    return {"kernel": "linear"} if kernel.name == "linear" else {"kernel": "rbf", "gamma": kernel.gamma}
