import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sklearn_metrics
from sklearn.calibration import calibration_curve

from accentlab import metrics
from accentlab.evaluation.figures import calibration, judge
from accentlab.evaluation.intervals import bootstrap, draw_counts, number_speakers
from accentlab.evaluation.measures import measures_of


def invent(kind, random, clips=60):
    level = random.integers(4, size=clips)
    if kind == "classes":
        level[0] = 4  # A class that many resamples lack.
        guesses = [np.where(random.random(clips) < right, level, wrong) for right, wrong in ((0.3, 7), (0.8, 0))]
        return level.astype(str), [guess.astype(str) for guess in guesses]
    noisy = level + random.normal(size=clips)
    nearly_constant = np.where(np.arange(clips) == 0, 1.0, 0.3)
    return level.astype(float), [1e6 + noisy, noisy.round(), np.full(clips, 0.1), nearly_constant]


def plainly(truth, prediction):
    if not metrics.is_numeric(truth):
        return metrics.measure(truth, prediction) | {
            "macro_f1": sklearn_metrics.f1_score(truth, prediction, average="macro")
        }
    covariance, shift = np.cov(truth, prediction, bias=True), prediction.mean() - truth.mean()
    return metrics.measure(truth, prediction) | {
        "concordance": 2 * covariance[0, 1] / (covariance.trace() + shift**2),
        "mae": sklearn_metrics.mean_absolute_error(truth, prediction),
        "mean_error": shift,
    }


@pytest.mark.parametrize("kind", ["classes", "numbers"])
def test_each_replicate_is_the_plain_measure_of_the_repeated_clips(kind):
    random = np.random.default_rng(0)
    truth, predictions = invent(kind, random)
    speakers = random.integers(12, size=len(truth)).astype(str)
    (resamples,) = draw_counts(number_speakers(speakers, len(truth)), 20)
    for prediction in predictions:
        found = measures_of(truth, prediction)(resamples)
        for resample, counts in enumerate(resamples.astype(int).T):
            assert all(len(set(counts[speakers == speaker])) == 1 for speaker in speakers)
            expected = plainly(truth.repeat(counts), prediction.repeat(counts))
            assert {name: values[resample] for name, values in found.items()} == pytest.approx(expected, abs=1e-7)


def test_the_interval_agrees_with_scipy():
    truth, (prediction, *_) = invent("numbers", np.random.default_rng(1), clips=200)
    ours = bootstrap(truth, prediction, None, resamples=3000)["spearman"]
    theirs = stats.bootstrap(
        (truth, prediction), metrics.spearman, paired=True, n_resamples=3000, method="percentile", random_state=0
    )
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.confidence_interval), abs=0.012)


def test_repeating_a_speakers_clips_does_not_narrow_the_interval():
    truth, (_, prediction) = invent("classes", np.random.default_rng(2))
    once, repeated = bootstrap(truth, prediction, None)["accuracy"], (truth.repeat(25), prediction.repeat(25))
    assert bootstrap(*repeated, np.arange(len(truth)).repeat(25))["accuracy"] == once
    by_clip = bootstrap(*repeated, None)["accuracy"]
    assert by_clip.high - by_clip.low < (once.high - once.low) / 3


def test_the_interval_of_few_speakers_is_about_as_wide_as_students():
    speakers = np.arange(8).repeat(100)
    accuracies = np.linspace(0.5, 0.85, 8)
    is_right = np.tile(np.arange(100), 8) < 100 * accuracies[speakers]
    interval = bootstrap(np.ones(800, bool), is_right, speakers, resamples=4000)["accuracy"]
    expected = stats.ttest_1samp(accuracies, 0).confidence_interval()
    assert (interval.low, interval.high) == pytest.approx(tuple(expected), abs=0.01)


def test_a_few_speakers_without_an_error_prove_no_perfection():
    truth = np.array(list("ab") * 30)
    found = bootstrap(truth, truth, np.arange(60) % 12)["uar"]
    assert (found.low, found.high) == pytest.approx(tuple(stats.binomtest(12, 12).proportion_ci()))
    wrong = bootstrap(truth, np.roll(truth, 1), np.arange(60) % 12)["uar"]
    assert (wrong.low, wrong.high) == pytest.approx(tuple(stats.binomtest(0, 12).proportion_ci()))


@pytest.fixture
def probabilities():
    level = np.arange(300) % 3
    scores = np.exp(np.eye(3)[level] + np.random.default_rng(0).normal(size=(300, 3)).round())
    return np.array(list("abc"))[level], scores / scores.sum(axis=1, keepdims=True)


def test_auc_agrees_with_scikit_learn(probabilities):
    truth, scores = probabilities
    expected = sklearn_metrics.roc_auc_score(truth, scores, multi_class="ovr")
    assert judge(truth, scores, list("abc"), None).auc == pytest.approx(expected)
    assert judge(truth[::3], scores[::3], list("abc"), None).auc is None


def test_calibration_agrees_with_scikit_learn_however_common_each_class_is(probabilities):
    truth, scores = probabilities
    right, sure = calibration_curve(np.array(list("abc"))[scores.argmax(1)] == truth, scores.max(1), n_bins=10)
    copies = np.where(truth == "a", 5, 1)
    found = np.array(calibration(truth.repeat(copies), scores.repeat(copies, axis=0), list("abc")))
    assert found[:, 1:] == pytest.approx(np.column_stack([sure, right]))


def test_a_speakers_clips_are_pooled_by_their_mean():
    speakers, first = np.array(list("xxxyyzz")), np.array([0.4, 0.4, 0.9, 0.3, 0.6, 0.5, 0.5])
    found = judge(np.array(list("aaabbab")), np.column_stack([first, 1 - first]), ["a", "b"], speakers)
    assert (found.pooled.count, found.pooled.main.value) == (2, 1)  # z has clips of both classes.
    found = judge(np.array([1.0, 2, 3, 4, 6, 0, 0]), first[:, None], None, speakers)
    assert found.pooled.intervals["mae"].value == pytest.approx((2 - 1.7 / 3 + 5 - 0.45 + 0.5) / 3)
