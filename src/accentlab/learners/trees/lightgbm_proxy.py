"""Proxies for LightGBM's scikit-learn estimators, which run them in a subprocess. `lightgbm_process` says why."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from accentlab.estimator import Estimator
from accentlab.learners.trees import lightgbm_process
from accentlab.runtime import run_in_subprocess


class LightGBMProxy(BaseEstimator, Estimator):
    """`get_params` and `set_params` act on `parameters`, the arguments of LightGBM's class."""

    class_name: ClassVar[str]
    #: The fitted booster, in LightGBM's text format.
    model_text_: str

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.parameters = parameters

    @classmethod
    def create(cls, **parameters: Any) -> Self:
        """Create a proxy that has these `parameters`, and LightGBM's defaults for the others."""
        return cls(run_in_subprocess(lightgbm_process.get_parameters, cls.class_name, parameters))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(self.parameters)

    def set_params(self, **params: Any) -> Self:
        self.parameters = self.parameters | params
        return self

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.get_params())

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"{type(self).__name__}({self.parameters})"

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        """Fit the estimator in the subprocess."""
        self.model_text_ = run_in_subprocess(
            lightgbm_process.fit_estimator, self.class_name, self.parameters, X, y, sample_weight
        )
        return self

    def _predict_scores(self, X: np.ndarray, *, raw_score: bool) -> np.ndarray:
        return run_in_subprocess(lightgbm_process.predict_scores, self.model_text_, X, raw_score)


class LGBMClassifier(ClassifierMixin, LightGBMProxy):
    """The proxy for `lightgbm.LGBMClassifier`."""

    class_name = "LGBMClassifier"
    classes_: np.ndarray

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        self.classes_ = np.unique(y)
        return super().fit(X, y, sample_weight)

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """Return margins of shape (row_count, class_count), or (row_count,) for two classes."""
        return self._predict_scores(X, raw_score=True)

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the class with the largest margin for each row."""
        margins = self.decision_function(X)
        return self.classes_[margins.argmax(axis=1) if margins.ndim == 2 else (margins > 0).astype(int)]


class LGBMRegressor(RegressorMixin, LightGBMProxy):
    """The proxy for `lightgbm.LGBMRegressor`."""

    class_name = "LGBMRegressor"

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return a number for each row."""
        return self._predict_scores(X, raw_score=False)


#: The proxies by the names that params.yaml may use for LightGBM's classes.
PROXIES: dict[str, type[LightGBMProxy]] = {
    f"{module}.{proxy.class_name}": proxy
    for module in ("lightgbm", "lightgbm.sklearn")
    for proxy in (LGBMClassifier, LGBMRegressor)
}
