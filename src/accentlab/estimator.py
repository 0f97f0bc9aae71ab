"""The base of every extractor, selector and learner."""

from functools import cache
from typing import Any, Self


@cache
def _with_scikit_learn(kind: type) -> type:
    from sklearn.base import BaseEstimator

    return type(kind.__name__, (BaseEstimator, kind), {})


class Estimator:
    """A scikit-learn estimator that imports scikit-learn only when one of these methods is called.

    That import takes nearly as long as torch's, and every command, stage and worker would pay for it.
    """

    def _view(self) -> Any:
        """A `BaseEstimator` that shares this object's attributes."""
        kind: type = type(self)
        view: Any = object.__new__(_with_scikit_learn(kind))
        view.__dict__ = self.__dict__
        return view

    def check_parameters(self) -> None:
        """Raise `InputError` for settings that can't work on any data. `configure` asks before long work starts."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The arguments of `__init__`; with `deep`, those of nested estimators too."""
        return self._view().get_params(deep)

    def set_params(self, **params: Any) -> Self:
        """Change arguments of `__init__`."""
        self._view().set_params(**params)
        return self

    def __sklearn_tags__(self) -> Any:
        return self._view().__sklearn_tags__()

    def __repr__(self) -> str:
        return repr(self._view())
