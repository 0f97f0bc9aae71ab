import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score

from accentlab import metrics
from accentlab.errors import InputError
from accentlab.features.extractor import Table
from accentlab.models.fusion import BestVote, Rule, ScaledMean, Stacking
from accentlab.models.inputs import Block, join


def test_measures_equal_those_of_scipy_and_scikit_learn():
    truth, guess = np.random.default_rng(0).integers(0, 4, (2, 200))
    assert metrics.measure(truth, guess)["uar"] == pytest.approx(balanced_accuracy_score(truth, guess))
    assert metrics.measure(truth * 1.0, guess) == pytest.approx(
        {"spearman": stats.spearmanr(truth, guess)[0], "pearson": stats.pearsonr(truth, guess)[0]}
    )


def test_scaling_lets_a_timid_system_count_as_much_as_a_bold_one():
    bold, timid = [[0.9, 0.1], [0.1, 0.9]], [[0.4, 0.6], [0.6, 0.4]]
    scores, truth = np.array([bold, timid]), np.array([0, 1])
    np.testing.assert_allclose(ScaledMean().fit(scores, truth).combine(scores), 0.5)
    np.testing.assert_allclose(Rule().fit(scores, truth).combine(scores)[0], [0.65, 0.35])


def test_the_three_best_vote_and_the_best_breaks_ties():
    truth = np.array([0, 1, 2, 0, 1, 2])
    said = np.array([[1, 2, 0, 1, 2, 0], [0, 1, 2, 0, 0, 0], truth, [0, 1, 2, 0, 1, 0]])
    rule = BestVote().fit(np.eye(3)[said], truth)
    assert rule.combine(np.eye(3)[[[0, 1], [0, 1], [2, 0], [1, 1]]]).argmax(axis=1).tolist() == [2, 1]


def test_stacking_drops_a_useless_system():
    random = np.random.default_rng(0)
    truth = random.normal(size=2000)
    rule = Stacking().fit(np.stack([truth / 2, random.normal(size=2000)])[..., None], truth)
    np.testing.assert_allclose(rule.weights_, [2, 0], atol=0.05)


def test_clip_features_are_repeated_beside_rows_and_selections_span_sets():
    tables = {
        "a": Table(np.array([[1, 2], [3, 4], [5, 6]]), []),
        "b": Table(np.array([[7], [8], [9]]), []),
        "rows": Table(np.array([[10], [11], [12]]), [], np.array([0, 0, 2])),
        "other": Table(np.array([[10]]), [], np.array([1])),
    }
    joined = join([Block(["a", "b"], np.array([1, 2])), Block(["rows"])], tables)
    assert (joined.values.tolist(), joined.widths) == ([[2, 7, 10], [2, 7, 11], [6, 9, 12]], [2, 1])
    with pytest.raises(InputError, match="different rows"):
        join([Block(["rows"]), Block(["other"])], tables)


@pytest.mark.parametrize("truth", [np.arange(200) % 2, np.linspace(0, 1, 200)])
def test_a_stack_of_useless_systems_keeps_them_and_claims_nothing(truth):
    wrong = (1 - truth)[:, None] if truth.dtype == float else 0.1 + 0.8 * np.eye(2)[1 - truth]
    rule = Stacking().fit(np.stack([wrong, wrong]), truth)
    assert rule.weights_.all() and np.abs(rule.combine(np.stack([wrong, wrong])) - 0.5).max() < 0.01


def test_a_system_that_tuned_on_one_fold_does_not_limit_how_the_others_are_ranked():
    truth = np.arange(60) % 2
    wrong = np.zeros((4, 60), bool)
    wrong[0, 20:], wrong[1, :4], wrong[2, :6], wrong[3, :2] = True, True, True, True
    scores = np.eye(2)[truth ^ wrong]
    scores[3, 20:] = np.nan
    assert np.argsort(-BestVote().fit(scores, truth).weights_).tolist() == [1, 2, 3, 0]
    for rule in ScaledMean(), Stacking():
        assert np.isfinite(rule.fit(scores, truth).weights_).all()
