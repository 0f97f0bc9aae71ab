import numpy as np
import pytest

from accentlab.errors import InputError
from accentlab.learners.trees.adaboost import AdaBoostMH, vote_shares
from accentlab.learners.trees.histograms import bin_features
from accentlab.learners.trees.stump_search import boost, models_at_once
from accentlab.learners.trees.stumps import Stumps


def brute_force(X, labels, row_weights, classes, rounds):
    """AdaBoost.MH as in the textbook, trying every value of every feature. Returns the training scores."""
    y = np.where(labels[:, None] == np.arange(classes), 1.0, -1.0)
    weights = row_weights[:, None] * np.where(y > 0, 1, 1 / (classes - 1))
    sides = [np.where(column > value, 1.0, -1.0) for column in X.T for value in column]
    scores = np.zeros(y.shape)
    for _ in range(rounds):
        weights /= weights.sum()
        side = max(sides, key=lambda side: np.abs(side @ (weights * y)).sum())
        edges = side @ (weights * y)
        edge = np.abs(edges).sum()
        output = 0.5 * np.log((1 + edge) / (1 - edge)) * np.outer(side, np.sign(edges))
        weights *= np.exp(-output * y)
        scores += output
    return scores


@pytest.mark.parametrize("classes", [2, 3, 11])
def test_boosting_matches_a_brute_force_search(classes):
    generator = np.random.default_rng(classes)
    X = generator.standard_normal((44, 70), dtype=np.float32)
    X[:, :10] = X[:, :10].round()
    labels, weights = np.arange(44) % classes, generator.uniform(0.5, 2, (models_at_once(classes), 44))
    weights[1:, ::5] = 0
    models = boost(*bin_features(X, 64), labels, weights, classes=classes, candidates=np.tile(np.arange(70), (8, 1)))
    for model, own in zip(models, weights, strict=True):
        expected = brute_force(X, labels, own, classes, 8)
        np.testing.assert_allclose(model.scores(X, 8)[own > 0], expected[own > 0], atol=1e-4)


def test_bins_are_equally_full_and_a_heap_of_zeros_takes_one():
    X = np.column_stack([np.arange(80), np.maximum(np.arange(80) - 49, 0), np.ones(80)]).astype(np.float32)
    codes, thresholds = bin_features(X, 4)
    assert [np.bincount(column).tolist() for column in codes] == [[20] * 4, [50, 10, 10, 10], [80]]
    assert thresholds[0].tolist() == [19.5, 39.5, 59.5, np.inf]


def test_posteriors_are_vote_counts_however_sure_a_model_is():
    def model(*votes):
        return Stumps(np.array([0]), np.array([0.0]), -np.array([votes]), np.array([votes]))

    models = [model(0.1, -0.1)] * 30 + [model(-9.0, 9.0)] * 10
    np.testing.assert_allclose(vote_shares(models, np.ones((1, 1)), 1), [[0.75, 0.25]], atol=0.015)


@pytest.mark.parametrize("sampling", [None, "up", "down"])
def test_each_model_draws_its_own_resample(sampling):
    X = np.random.default_rng(0).standard_normal((70, 5), dtype=np.float32)
    learner = AdaBoostMH(rounds=10, models=4, sampling=sampling, class_weight=False).fit(X, np.repeat([0, 1], [50, 20]))
    assert len({model.above.tobytes() for model in learner.models_}) == 4


def test_validation_chooses_enough_rounds_for_an_additive_rule():
    X = np.random.default_rng(0).standard_normal((300, 12), dtype=np.float32)
    learner = AdaBoostMH(rounds=[1, 60], models=3, round_features=4).fit(X, (X[:, 6:].sum(axis=1) > 0).astype(int))
    assert learner.setting_ == {"rounds": 60}


def test_a_numeric_target_is_refused():
    with pytest.raises(InputError, match="boosting"):
        AdaBoostMH().fit(np.eye(12, dtype=np.float32), np.arange(12.0))
