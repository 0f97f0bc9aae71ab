"""The support vector machine: an SVC for classes, an SVR for numbers."""

from collections.abc import Sequence

import joblib
import numpy as np

from accentlab.learners.data import Rows
from accentlab.learners.kernel.base import KernelLearner, describe, grid
from accentlab.learners.kernel.kernels import Kernel
from accentlab.learners.kernel.pairs import worst_margins
from accentlab.learners.search import Search, Setting, Trial

NARROWEST = 30
"""Past gamma = NARROWEST / features, an RBF kernel of standardised features is the identity matrix."""
COSTLY = 0.1
"""The share of the solver's work limit from which a larger C is tried only while validation improves."""


class SupportVectorMachine(KernelLearner):
    """Searches the kernel, gamma, C and, for numbers, epsilon (in deviations of the target).

    With `scaled`, kernels are divided by the number of features, so that one grid suits any feature set. Without it,
    C and gamma mean what they do in libsvm, and its default gamma, 1 / features, is tried as well.
    """

    _plotted = ("C", "gamma", "epsilon")

    def __init__(
        self,
        *,
        kernels: Sequence[str] = ("linear", "rbf"),
        C: Sequence[float] = (0.03, 0.1, 0.3, 1, 3, 10, 30),
        gamma: Sequence[float] = (0.25, 1),
        epsilon: Sequence[float] = (0.1, 0.4),
        scaled: bool = True,
        row_limit: int = 8000,
        landmarks: int = 1024,
        class_weight: bool = True,
        sampling: str | None = None,
        seed: int = 0,
        target_kind: str = "auto",
    ) -> None:
        self.kernels = kernels
        self.C = C
        self.gamma = gamma
        self.epsilon = epsilon
        self.scaled = scaled
        self.row_limit = row_limit
        self.landmarks = landmarks
        self.class_weight = class_weight
        self.sampling = sampling
        self.seed = seed
        self.target_kind = target_kind

    def check_parameters(self) -> None:
        super().check_parameters()
        grid("C", self.C)
        grid("epsilon", self.epsilon, zero=True)

    def _candidates(self, width: int) -> list[Kernel]:
        if self.scaled:
            return super()._candidates(width)
        gammas = {gamma for gamma in grid("gamma", self.gamma) if gamma * width <= NARROWEST}
        return self._kernels(1.0, sorted(gammas | {1 / width}))

    def _search(self, search: Search, train: Rows) -> None:
        super()._search(search, train)
        # Primal features are large, and BLAS makes them on all cores, so those kernels take turns.
        workers = joblib.effective_n_jobs(None) if self._is_exact(train) else 1
        walks = (joblib.delayed(self._walk)(search, kernel) for kernel in self._candidates(train.width))
        for trials in joblib.Parallel(workers, require="sharedmem")(walks):
            search.trials += trials

    def _walk(self, search: Search, kernel: Kernel) -> list[Trial]:
        """Raise C until more work stops paying. Once the solution stops changing, a step costs nothing."""
        from accentlab.learners.kernel.svm_paths import svm_path

        folds, costs, trials = search.folds, grid("C", self.C), []
        pairs, numeric = list(zip(self._fold_spaces(kernel, folds), folds, strict=True)), search.task.rows.numeric
        for epsilon in grid("epsilon", self.epsilon, zero=True) if numeric else [0.0]:
            paths = [svm_path(space, fold.train, costs=costs, epsilon=epsilon, seed=self.seed) for space, fold in pairs]
            least = np.inf
            for cost, *steps in zip(costs, *paths, strict=True):
                effort = max(step.effort for step in steps)
                # Short of convergence, the intercepts are loose, and this calibration wouldn't suit the final model.
                if effort >= 1 and cost > costs[0] and not numeric:
                    break
                outputs = [
                    space.outputs(step.solution, fold.held.index)
                    for step, (space, fold) in zip(steps, pairs, strict=True)
                ]
                setting = describe(kernel) | {"C": cost} | ({"epsilon": epsilon} if numeric else {})
                trials.append(search.assess(setting, [self._class_scores(values) for values in outputs]))
                if effort >= 1 or (effort >= COSTLY and trials[-1].loss > least):
                    break
                least = min(least, trials[-1].loss)
        return trials

    def _fit_setting(self, setting: Setting, train: Rows) -> None:
        from accentlab.learners.kernel.svm_paths import svm_path

        space, costs = self._chosen_space(setting, train), [cost for cost in grid("C", self.C) if cost <= setting["C"]]
        *_, step = svm_path(space, train, costs=costs, epsilon=setting.get("epsilon", 0.0), seed=self.seed)
        self.machine_ = space.machine(step.solution, train)

    def _class_scores(self, outputs: np.ndarray) -> np.ndarray:
        return outputs if self.classes_ is None else worst_margins(outputs, len(self.classes_))

    def _scores(self, features: np.ndarray) -> np.ndarray:
        return self._class_scores(self.machine_.outputs(features))
