"""Every call into LightGBM. These functions run only through `run_in_subprocess`.

On macOS, torch bundles a libomp.dylib and LightGBM links Homebrew's. With both loaded, OpenMP's worker threads crash,
and no import order is safe. So nothing here may import torch. That rules out skops, which imports it indirectly.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from accentlab.learners.trees.tree import Tree

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _translate_errors(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Raise LightGBM's errors as ValueError, because unpickling them would import LightGBM in the parent process."""

    @wraps(function)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        from lightgbm.basic import LightGBMError

        try:
            return function(*args, **kwargs)
        except LightGBMError as error:
            message = str(error).strip()
        raise ValueError(message)  # Outside the handler, because tblib would pickle the chained error too.

    return wrapper


def _create_estimator(class_name: str, parameters: dict[str, Any]) -> Any:
    import lightgbm

    return getattr(lightgbm, class_name)(**parameters)


def get_parameters(class_name: str, parameters: dict[str, Any]) -> dict[str, Any]:
    """Return `parameters` with the defaults of LightGBM's class added."""
    return _create_estimator(class_name, parameters).get_params()


@_translate_errors
def fit_estimator(
    class_name: str, parameters: dict[str, Any], X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None
) -> str:
    """Fit one of LightGBM's scikit-learn estimators, and return its booster in LightGBM's text format."""
    estimator = _create_estimator(class_name, parameters).fit(X, y, sample_weight=sample_weight)
    return estimator.booster_.model_to_string()


@_translate_errors
def predict_scores(model_text: str, X: np.ndarray, raw_score: bool) -> np.ndarray:
    """Return a booster's predictions, or with `raw_score` its margins."""
    import lightgbm

    return np.asarray(lightgbm.Booster(model_str=model_text).predict(X, raw_score=raw_score))


@_translate_errors
def train_trees(parameters: dict[str, Any], X: np.ndarray, y: np.ndarray, round_count: int) -> tuple[Tree, int]:
    """Train a regression booster. Return its trees as arrays, and their count."""
    import lightgbm

    booster = lightgbm.train(parameters, lightgbm.Dataset(X, y), round_count)
    return Tree.of_booster(booster), booster.num_trees()
