"""What scikit-learn expects of a classifier or regressor. The library is imported only where it does the asking."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from accentlab.errors import InputError, unknown
from accentlab.estimator import Estimator
from accentlab.metrics import is_numeric


def _matrix(X: Any) -> np.ndarray:
    """An array of numbers is passed on as it is, so that a memory map stays one."""
    if isinstance(X, np.ndarray) and X.dtype.kind == "f":
        return X
    try:
        return np.asarray(X, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The features must be a dense table of numbers: {error}") from error


def _column_names(X: Any) -> np.ndarray | None:
    names = list(getattr(X, "columns", ()))
    return np.array(names) if names and all(isinstance(name, str) for name in names) else None


class Predictor(Estimator):
    """A classifier or a regressor, whichever its target makes it. Until it is fitted, `target_kind` decides."""

    #: None for a numeric target.
    classes_: np.ndarray | None
    #: The columns of the DataFrame that it was fitted on, if it was.
    column_names_: np.ndarray | None = None

    #: "classes", "numbers", or "auto": numbers if the target holds floats.
    target_kind: str = "auto"

    @property
    def n_features_in_(self) -> int:
        """The number of columns that it was fitted on."""
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> np.ndarray:
        """A class or a number for each row of `X`."""
        raise NotImplementedError

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy or R squared, as everywhere in scikit-learn. Its `scoring="balanced_accuracy"` is UAR."""
        from sklearn.metrics import accuracy_score, r2_score

        prediction = self.predict(X)
        return float(
            (r2_score if self.classes_ is None else accuracy_score)(y, prediction, sample_weight=sample_weight)
        )

    def __sklearn_is_fitted__(self) -> bool:
        return "classes_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, RegressorTags

        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if self.classes_ is None if self.__sklearn_is_fitted__() else self.target_kind == "numbers":
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """The features, the target with floats for numbers only, and its classes as the caller wrote them."""
        if self.target_kind not in ("auto", "classes", "numbers"):
            raise unknown("target_kind", self.target_kind, ["auto", "classes", "numbers"])
        self.column_names_, y = _column_names(X), np.asarray(y)
        y = np.array(y.tolist()) if y.dtype == object else y
        y = y[:, 0] if y.shape[1:] == (1,) else y
        if y.ndim != 1 or y.dtype == object:
            raise InputError("The target must hold one class or number for each clip.")
        if self.target_kind == "numbers" or (self.target_kind == "auto" and is_numeric(y)):
            return _matrix(X), _matrix(y), None
        classes, codes = np.unique(y, return_inverse=True)
        return _matrix(X), codes if is_numeric(y) else y, classes

    def _new_data(self, X: ArrayLike) -> np.ndarray:
        """Features to predict from, once it is clear that they are those of training."""
        if not self.__sklearn_is_fitted__():
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} isn't fitted yet. Call `fit` first.")
        names, X = _column_names(X), _matrix(X)
        if X.ndim != 2 or X.shape[1] != self.n_features_in_:
            raise InputError(f"The model takes {self.n_features_in_} features, but the table's shape is {X.shape}.")
        if names is not None and self.column_names_ is not None and not np.array_equal(names, self.column_names_):
            raise InputError("The table must have the columns that the model was fitted on, in the same order.")
        return X
