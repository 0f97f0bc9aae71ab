"""Objects of other libraries, above all scikit-learn's estimators, kept with skops.

Unlike pickle, skops builds only the types that it is told to trust. Those are its own defaults, the list below, and
what a user's trusted code defines or lists. A saved file has no say in it.
"""

from collections.abc import Iterable
from typing import Any

from accentlab.errors import InputError
from accentlab.storage import own_code
from accentlab.storage.own_code import Code

#: What fitted estimators hold beyond skops's defaults. Each only keeps numbers or computes with them.
PLAIN_TYPES = frozenset(
    f"{module}.{name}"
    for module, names in {
        "collections": "OrderedDict",
        "lightgbm.basic": "Booster",
        "lightgbm.sklearn": "LGBMClassifier LGBMRegressor",
        "numpy": "dtype mean",
        "scipy._lib.array_api_compat.numpy._aliases": "asarray",
        "scipy.interpolate._bsplines": "BSpline _BSpline",
        "sklearn._loss.loss": "HalfTweedieLoss HalfTweedieLossIdentity",
        "sklearn.calibration": "_CalibratedClassifier _SigmoidCalibration _TemperatureScaling",
        "sklearn.cluster._bisect_k_means": "_BisectingTree",
        "sklearn.cluster._kmeans": "_kmeans_single_elkan _kmeans_single_lloyd",
        "sklearn.ensemble._hist_gradient_boosting.predictor": "TreePredictor",
        "sklearn.feature_selection._mutual_info": "mutual_info_classif mutual_info_regression",
        "sklearn.feature_selection._univariate_selection": "chi2 f_classif f_regression r_regression",
        "sklearn.gaussian_process._gpc": "_BinaryGaussianProcessClassifierLaplace",
        "sklearn.gaussian_process.kernels": "ConstantKernel DotProduct Matern Product RBF RationalQuadratic Sum "
        "WhiteKernel",
        "sklearn.impute._iterative": "IterativeImputer _ImputerTriplet",
        "sklearn.metrics._classification": "accuracy_score balanced_accuracy_score",
        "sklearn.metrics._dist_metrics": "ChebyshevDistance64 EuclideanDistance64 ManhattanDistance64 "
        "MinkowskiDistance64",
        "sklearn.metrics._scorer": "_PassthroughScorer _Scorer",
        "sklearn.model_selection._split": "KFold StratifiedKFold",
        "sklearn.neighbors._ball_tree": "BallTree",
        "sklearn.neighbors._kd_tree": "KDTree",
        "sklearn.neural_network._stochastic_optimizers": "AdamOptimizer SGDOptimizer",
        "sklearn.tree._tree": "Tree",
        "sklearn.utils._bunch": "Bunch",
    }.items()
    for name in names.split()
)


def _vouched_for(code: Code) -> set[str]:
    return {*code.members(), *map(own_code.full_name, getattr(code.module(), "TRUSTED_TYPES", ()))}


def dumps(value: object) -> tuple[bytes, list[Code]]:
    """`value` as bytes, and the users' code that `loads` will need for them."""
    import skops.io

    try:
        data = skops.io.dumps(value)
        left = set(skops.io.get_untrusted_types(data=data)) - PLAIN_TYPES
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"A {type(value).__name__} can't be kept in a model file: {error}") from error
    needed = []
    for code in own_code.imported():
        if left & (names := _vouched_for(code)):
            needed.append(code)
            left -= names
    if left:
        raise InputError(
            f"A {type(value).__name__} can't be kept in a model file, as it holds {', '.join(sorted(left))}. In a "
            "Python file of the project, import each such class and list it in `TRUSTED_TYPES`, and write a lambda "
            "with `def`."
        )
    return data, needed


def loads(data: bytes, needed: Iterable[Code]) -> Any:
    """What `dumps` wrote. `needed` must be code that the user trusts."""
    import skops.io

    trusted = PLAIN_TYPES.union(*map(_vouched_for, needed))
    try:
        if strangers := set(skops.io.get_untrusted_types(data=data)) - trusted:
            raise ValueError(f"it names {', '.join(sorted(strangers))}, which is no part of a model")
        return skops.io.loads(data, trusted=sorted(trusted))
    except Exception as error:  # skops passes on whatever a damaged archive or a type's own checks raise.
        raise ValueError(str(error)) from error
