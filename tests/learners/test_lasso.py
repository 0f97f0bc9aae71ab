import numpy as np
import pytest
from scipy.special import softmax
from sklearn import linear_model

from accentlab.learners.lasso.learner import Lasso
from accentlab.learners.lasso.path import lasso_path

PENALTIES = 10 ** np.linspace(0, -2, 11)


@pytest.fixture
def table():
    generator = np.random.default_rng(0)
    X = generator.standard_normal((150, 12)) + 0.7 * generator.standard_normal((150, 1))
    return X, X[:, 0] - 2 * X[:, 1] + generator.standard_normal(150), generator.uniform(0.5, 2, 150)


def test_the_linear_path_matches_scikit_learn(table):
    X, y, weights = table
    path = lasso_path(X, y[:, None], weights, PENALTIES, tolerance=1e-11, steps=100)
    for penalty, (ours,) in zip(PENALTIES, path, strict=True):
        peer = linear_model.Lasso(penalty, tol=1e-9).fit(X, y, sample_weight=weights)
        np.testing.assert_allclose(ours, [*peer.coef_, peer.intercept_], atol=1e-3)


@pytest.mark.filterwarnings("ignore:.*penalty")
@pytest.mark.parametrize("cuts", [[0.5], [-1, 1]])
def test_the_logistic_path_matches_scikit_learn_at_the_default_tolerance(table, cuts):
    X, y, weights = table
    codes, learner = np.digitize(y, cuts), Lasso()
    targets = np.eye(len(cuts) + 1)[codes]
    path = lasso_path(X, targets, weights, PENALTIES, tolerance=learner.tolerance, steps=learner.newton_steps)
    for penalty, ours in zip(PENALTIES[6::2], path[6::2], strict=True):
        peer = linear_model.LogisticRegression(
            C=1 / (penalty * weights.sum()), l1_ratio=1, solver="saga", tol=1e-7, max_iter=10000, random_state=0
        ).fit(X, codes, sample_weight=weights)
        np.testing.assert_allclose(softmax(X @ ours[:, :-1].T + ours[:, -1], axis=1), peer.predict_proba(X), atol=5e-3)


def test_separable_classes_stay_finite_to_the_end_of_the_path(table):
    X, _, weights = table
    path = lasso_path(
        X, np.eye(3)[np.digitize(X[:, 0], [-1, 1])], weights, np.logspace(1, -4, 51), tolerance=1e-7, steps=20
    )
    assert np.array_equal((X @ path[-1, :, :-1].T + path[-1, :, -1]).argmax(axis=1), np.digitize(X[:, 0], [-1, 1]))


def test_the_papers_path_is_searched_and_keeps_the_true_features(table):
    X, y, _ = table
    learner = Lasso().fit(X, y)
    assert learner.curves_[0]["x"] == [tenths / 10 for tenths in range(-40, 11)]
    assert np.flatnonzero(np.abs(learner.coefficients_[0]) > 0.15).tolist() == [0, 1]
