"""Saving and loading scikit-learn estimators. `make test-newest` also runs this file, without torch or conftest.py."""

import os

import numpy as np
import pytest
import skops.io
from sklearn.cluster import BisectingKMeans
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer
from sklearn.utils import all_estimators

from accentlab.learners import ScikitLearner, own_learner
from accentlab.storage import archive, foreign

X = np.random.default_rng(0).random((60, 4))
Y = (X[:, 0] > 0.5).astype(int)


def save_and_load(value, directory):
    archive.save(value, directory / "saved")
    return archive.load(directory / "saved")


@pytest.mark.parametrize(
    "transformer",
    [
        SplineTransformer(),
        SplineTransformer(extrapolation="periodic", knots="quantile"),
        BisectingKMeans(3, algorithm="elkan"),
        IterativeImputer(),
    ],
    ids=repr,
)
def test_a_saved_pipeline_predicts_the_same(transformer, tmp_path):
    learner = ScikitLearner(make_pipeline(transformer, LogisticRegression())).fit(X, Y)
    np.testing.assert_array_equal(save_and_load(learner, tmp_path).predict_proba(X), learner.predict_proba(X))


def test_a_saved_lightgbm_learner_predicts_the_same(tmp_path):
    learner = own_learner("lightgbm.LGBMClassifier", {"n_estimators": 5, "min_child_samples": 5}).fit(X, Y)
    np.testing.assert_array_equal(save_and_load(learner, tmp_path).predict_proba(X), learner.predict_proba(X))


@pytest.mark.filterwarnings("ignore")
def test_every_estimator_with_default_parameters_can_be_saved_and_loaded():
    estimators = []
    for name, estimator_class in all_estimators(["classifier", "regressor", "transformer"]):
        if name == "Birch":  # skops refuses it.
            continue
        try:
            estimator = estimator_class()
            if "n_estimators" in estimator.get_params():
                estimator.set_params(n_estimators=2)
            if "max_iter" in estimator.get_params():
                estimator.set_params(max_iter=5)
            estimators.append(estimator.fit(X, Y))
        except (TypeError, ValueError, AttributeError):  # It needs arguments, or another kind of input.
            continue
    assert len(estimators) > 120
    assert list(map(type, foreign.loads(*foreign.dumps(estimators)))) == list(map(type, estimators))


def test_a_spline_can_not_bring_a_function_with_it():
    transformer = SplineTransformer().fit(X)
    transformer.bsplines_[0].extrapolate = os.getcwd
    with pytest.raises(ValueError, match="getcwd, which is no part of a model"):
        foreign.loads(skops.io.dumps(transformer), [])
