"""Any scikit-learn estimator as a learner, with the scaling, search, class weights and calibration of the others."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any

import joblib
import numpy as np

from accentlab.checks import values_of
from accentlab.errors import InputError, unknown
from accentlab.learners.base import Learner
from accentlab.learners.data import Rows
from accentlab.learners.search import Search, Setting
from accentlab.storage.own_code import running

#: Added to a probability before its logarithm is taken, as trees and neighbours give exact zeros.
LEAST_PROBABILITY = 0.01


def _plain(value: Any) -> Any:
    return value if value is None or isinstance(value, str | int | float) else repr(value)


def _last_step(estimator: Any) -> tuple[str, Any]:
    """The estimator at the end of any pipelines, and what the arguments of its `fit` must start with."""
    from sklearn.pipeline import Pipeline

    if not isinstance(estimator, Pipeline):
        return "", estimator
    prefix, last = _last_step(estimator[-1])
    return f"{estimator.steps[-1][0]}__{prefix}", last


class ScikitLearner(Learner):
    """Tries `estimator` with each combination in `grid`: a list of candidates, or one value, for each parameter."""

    model_: Any
    fitted_with_: Setting
    #: The class codes that the model was fitted on. A fold may lack some.
    seen_: np.ndarray

    def __init__(
        self,
        estimator: Any,
        grid: dict[str, Any] | None = None,
        *,
        class_weight: bool = True,
        sampling: str | None = None,
        seed: int = 0,
        target_kind: str = "auto",
    ) -> None:
        self.estimator, self.grid = estimator, grid
        self.class_weight, self.sampling, self.seed, self.target_kind = class_weight, sampling, seed, target_kind

    @property
    def _plotted(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self.grid or ())

    @contextmanager
    def _its_errors(self, setting: Setting) -> Iterator[None]:
        """The estimator is the user's choice, so what it refuses is for the user to put right."""
        try:
            # Its own parallel work goes to threads: a worker process wouldn't know a class of the user's.
            with running(), joblib.parallel_config(backend="threading"):
                yield
        except (ValueError, TypeError, ArithmeticError) as error:
            shown = ", ".join(f"{key}={value}" for key, value in setting.items())
            raise InputError(f"{type(self.estimator).__name__}{shown and f' with {shown}'} fails: {error}") from error

    def _candidates(self) -> list[tuple[Setting, dict[str, Any]]]:
        """Each combination, as it is reported and as it is set."""
        grid = {key: values_of(values) for key, values in (self.grid or {}).items()}
        combinations = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
        return [({key: _plain(value) for key, value in one.items()}, one) for one in combinations]

    def _unfitted(self, parameters: dict[str, Any]) -> Any:
        from sklearn.base import clone

        model = clone(self.estimator)
        for key in sorted(parameters, key=lambda key: key.count("__")):  # A new step brings parameters of its own.
            if key not in (known := model.get_params()):
                raise unknown(f"parameter of {type(model).__name__}:", key, known)
            model.set_params(**{key: clone(parameters[key], safe=False)})
        unseeded = [key for key, value in model.get_params().items() if key.endswith("random_state") and value is None]
        # A margin for each class, rather than for each pair. It changes nothing in how an SVM is trained.
        shapes = [key for key in model.get_params() if key.endswith("decision_function_shape")]
        return model.set_params(**dict.fromkeys(unseeded, self.seed), **dict.fromkeys(shapes, "ovr"))

    def check_target(self, *, numeric: bool) -> None:
        from sklearn.base import is_classifier, is_regressor

        name, wanted = type(self.estimator).__name__, "regressor" if numeric else "classifier"
        if not (is_regressor if numeric else is_classifier)(self.estimator):
            raise InputError(
                f"The target holds {'numbers' if numeric else 'classes'}, and {name} is no {wanted}. Name one that is, "
                f"or check `target_kind`. A class of your own must inherit from {wanted.title()}Mixin, and then from "
                "BaseEstimator."
            )

    def check_parameters(self) -> None:
        """Refuse a name or value in `grid` that the estimator doesn't take, without any training."""
        if not (candidates := self._candidates()):
            raise InputError(f"{type(self.estimator).__name__} has no setting to try. Give each of its lists a value.")
        for setting, parameters in candidates:
            with self._its_errors(setting):
                model = self._unfitted(parameters)
                for part in (model, *model.get_params().values()):
                    if not isinstance(part, type) and type(part).__module__.startswith("sklearn."):
                        _check_values(part)

    def _search(self, search: Search, train: Rows) -> None:
        """As the base's, but a setting that the data rule out, such as too many neighbours, is passed over."""
        failures = []
        for setting, _ in self._candidates():
            try:
                scores = [next(iter(self._score_path([setting], fold.train, fold.held))) for fold in search.folds]
            except InputError as error:
                if not isinstance(error.__cause__, ValueError | ArithmeticError):
                    raise
                failures.append(error)
            else:
                search.judge(setting, scores)
        if failures and not search.trials:
            raise failures[0]
        for failure in failures:
            warnings.warn(f"A setting is left out. {failure}", stacklevel=1)

    def _fit_setting(self, setting: Setting, train: Rows) -> None:
        from sklearn.utils.validation import has_fit_parameter

        with self._its_errors(setting):
            model = self._unfitted(next(one for shown, one in self._candidates() if shown == setting))
            prefix, last = _last_step(model)
            weighted = self.class_weight and not train.numeric and last.get_params().get("class_weight") is None
            takes_weights = weighted and has_fit_parameter(last, "sample_weight")
            model.fit(
                train.features().astype(np.float64),
                train.target,
                **({f"{prefix}sample_weight": train.weights} if takes_weights else {}),
            )
        self.model_, self.fitted_with_ = model, setting
        self.seen_ = np.unique(train.target if train.class_count else [])

    def _class_scores(self, features: np.ndarray) -> np.ndarray:
        """A column for each class that the model has seen: its margins, or else log probabilities, or else its vote."""
        model, count = self.model_, len(self.seen_)
        if hasattr(model, "decision_function"):
            margins = np.reshape(model.decision_function(features), (len(features), -1))
            return margins * [-0.5, 0.5] if count == 2 and margins.shape[1] == 1 else margins
        if hasattr(model, "predict_proba"):
            return np.log(model.predict_proba(features) + LEAST_PROBABILITY)
        return np.reshape(model.predict(features), (-1, 1)) == self.seen_

    def _scores(self, features: np.ndarray) -> np.ndarray:
        with self._its_errors(self.fitted_with_):
            if self.classes_ is None:
                return self.model_.predict(features.astype(np.float64))
            seen = self._class_scores(features.astype(np.float64))
            scores = np.repeat(seen.min(axis=1, keepdims=True) - 1.0, len(self.classes_), axis=1)
            scores[:, self.seen_] = seen
        return scores


def _check_values(part: Any) -> None:
    """scikit-learn checks its parameters as `fit` starts, before it finds that there are no rows."""
    from sklearn.base import clone

    try:
        with warnings.catch_warnings(action="ignore"):
            clone(part).fit(np.zeros((0, 1)), np.zeros(0))
    except Exception as error:
        if isinstance(error, ValueError) and isinstance(error, TypeError):  # Only a refused parameter's error is both.
            raise
