import lightgbm
import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from accentlab.learners.trees.boosting import Boosting
from accentlab.learners.trees.forest import Forest
from accentlab.learners.trees.gradient_stumps import descend
from accentlab.learners.trees.histograms import bin_features
from accentlab.learners.trees.tree import Tree

X, UNSEEN = np.random.default_rng(0).standard_normal((2, 200, 6), dtype=np.float32)
NUMBERS = X[:, 0].astype(float) + X[:, 1] ** 2
CODES = np.digitize(NUMBERS, [0, 1.5])


def test_the_forest_predicts_as_scikit_learns():
    learner = Forest(trees=15).fit(X, NUMBERS)
    train, unseen = (learner.scaler_.apply(table, np.arange(200)) for table in (X, UNSEEN))
    peer = RandomForestRegressor(15, max_features="sqrt", min_samples_leaf=3, random_state=0)
    peer.fit(train, learner.target_.encode(NUMBERS), sample_weight=np.ones(200))
    np.testing.assert_allclose(
        learner.predict(UNSEEN), peer.predict(unseen) * NUMBERS.std() + NUMBERS.mean(), atol=1e-5
    )


def test_an_exported_tree_leaves_room_for_a_missing_class():
    forest = RandomForestClassifier(1, min_samples_leaf=5, random_state=0).fit(X, np.array([0, 1, 3])[CODES])
    scores = Tree.of(forest.estimators_[0].tree_, forest.classes_, 4).scores(UNSEEN)
    np.testing.assert_allclose(scores, np.insert(forest.predict_proba(UNSEEN), 2, 0, axis=1), atol=1e-6)


@pytest.mark.parametrize("outputs", [1, 2, 3, 5])
def test_boosted_stumps_equal_lightgbm_s_at_any_round(outputs):
    generator = np.random.default_rng(outputs)
    rows, weights = generator.integers(1, 9, (400, 70)).astype(np.float32), generator.uniform(0.5, 2, 400)
    y = rows[:, 0] - rows[:, 69] + generator.normal(0, 3, 400)
    y = y if outputs == 1 else y.argsort().argsort() * outputs // 400
    parameters = {"objective": "regression" if outputs == 1 else "multiclass", "num_class": outputs, "num_leaves": 2}
    parameters |= {"lambda_l2": 1, "min_data_in_leaf": 1, "verbosity": -1, "num_threads": 1}
    booster = lightgbm.train(parameters, lightgbm.Dataset(rows, y, weight=weights), 30)
    targets, bags = y[None] if outputs == 1 else np.eye(outputs)[:, y], [np.arange(400)] * 30
    ours = descend(*bin_features(rows, 64), targets, weights, bags=bags, shrinkage=0.1, min_leaf=1)
    for rounds in (10, 30):
        expected = booster.predict(rows, num_iteration=rounds, raw_score=True).reshape(400, outputs)
        np.testing.assert_allclose(ours.scores(rows, rounds * outputs), expected, atol=1e-5)


@pytest.mark.parametrize(("min_leaf", "above"), [(1, 1), (5, 5), (11, 0)])
def test_a_boosted_leaf_has_its_least_rows_or_there_is_no_split(min_leaf, above):
    rows, targets = np.arange(20, dtype=np.float32)[:, None], np.eye(20)[-1:]
    found = descend(*bin_features(rows, 32), targets, np.ones(20), bags=[np.arange(20)], shrinkage=1, min_leaf=min_leaf)
    assert np.sum(rows > found.thresholds) == above


def test_boosting_chooses_its_rounds_and_learns_from_a_subset_of_rows():
    learner = Boosting(trees=[2, 150], max_rows=120).fit(X, NUMBERS)
    assert learner.setting_ == {"trees": 150}
    assert np.corrcoef(learner.predict(UNSEEN), UNSEEN[:, 0] + UNSEEN[:, 1] ** 2)[0, 1] > 0.8


@pytest.mark.parametrize("rows", [500, 5], ids=["deep", "no split"])
def test_a_booster_s_trees_predict_as_lightgbm_does(rows):
    X = np.random.default_rng(0).standard_normal((rows + 50, 4), np.float32)
    data = lightgbm.Dataset(X[:rows], 3 + X[:rows, 0] * X[:rows, 1])
    booster = lightgbm.train({"num_leaves": 12, "verbosity": -1, "feature_pre_filter": False}, data, 20)
    scores = Tree.of_booster(booster).scores(X[rows:], booster.num_trees())
    assert scores[:, 0] == pytest.approx(booster.predict(X[rows:]), abs=1e-5)
