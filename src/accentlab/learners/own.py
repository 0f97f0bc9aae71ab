"""The learner that a name in params.yaml stands for, where it isn't one of conf/learner."""

import importlib
import inspect
from typing import Any

from accentlab.checks import parse_switch, values_of
from accentlab.errors import InputError, unknown
from accentlab.learners.base import Learner
from accentlab.learners.scikit import ScikitLearner
from accentlab.storage import own_code
from accentlab.storage.own_classes import call, check_methods


def _installed(name: str) -> Any:
    """The class of a dotted name, such as `sklearn.svm.NuSVC`."""
    module, _, last = name.rpartition(".")
    try:
        return getattr(importlib.import_module(module), last)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        if not name.startswith(("sklearn.", "scikit")):
            raise InputError(f"The learner {name!r} can't be imported: {error}") from error
    from sklearn.utils import all_estimators

    kinds = [kind for _, kind in all_estimators(["classifier", "regressor"])]
    names = [f"sklearn.{kind.__module__.split('.')[1]}.{kind.__name__}" for kind in kinds]
    near = [known for known in names if known.endswith(f".{last}")]
    raise unknown("learner", name, near or [known for known in names if known.startswith(f"{module}.")] or names)


def _is_estimator(found: Any) -> bool:
    return all(hasattr(found, method) for method in ("get_params", "fit", "predict", "__sklearn_tags__"))


def own_learner(name: str, settings: dict[str, Any], *, digest: str | None = None, seed: int = 0) -> Learner:
    """The learner for `sklearn.svm.NuSVC` or `mine.py:name`, with a system's `set` as `settings`.

    In a user's file, whose hash is `digest`, the name may be a subclass of `Learner`, a scikit-learn estimator or its
    class, or a function without arguments that returns one.
    """
    from accentlab.learners.trees.lightgbm_proxy import PROXIES

    if own_code.REFERENCE.fullmatch(name):
        found = own_code.resolve(name, digest)
    else:
        found = PROXIES.get(name) or _installed(name)
    if isinstance(found, type) and issubclass(found, Learner):
        check_methods(found, Learner, name, ["_fit_setting", "_scores"])
        return call(found, name, ({"seed": seed} if "seed" in inspect.signature(found).parameters else {}) | settings)
    grid, ours = dict(settings), {"seed": seed}
    if "class_weight" in grid:
        grid["class_weight"] = parse_switch(grid["class_weight"], default=True)
    for key in ("sampling", "seed", *(["class_weight"] if isinstance(grid.get("class_weight"), bool) else [])):
        ours |= {key: grid.pop(key)} if key in grid else {}
    if inspect.isfunction(found) and own_code.owner(found):
        found = call(found, name, {})
    elif isinstance(found, type) and hasattr(found, "get_params"):
        first = {key: value for key in grid if "__" not in key for value in values_of(grid[key])[:1]}
        found = PROXIES[name].create(**first) if name in PROXIES else call(found, name, first)
    if isinstance(found, Learner) and not grid:
        return found
    if isinstance(found, type) or not _is_estimator(found):
        raise InputError(
            f"{name} is no learner. It takes a scikit-learn classifier or regressor (a class of your own must inherit "
            "from its BaseEstimator), or a subclass of accentlab.learners.Learner."
        )
    defaults = found.get_params()
    grid = {key: parse_switch(value, defaults.get(key)) for key, value in grid.items()}
    return ScikitLearner(found, grid, **ours)  # type: ignore[arg-type]
