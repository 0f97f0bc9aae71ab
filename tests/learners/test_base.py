import numpy as np
import pytest
from scipy.special import softmax
from sklearn.preprocessing import StandardScaler

from accentlab.errors import InputError
from accentlab.learners.base import Learner
from accentlab.learners.calibration import Calibration
from accentlab.learners.kernel.ridge import KernelRidge
from accentlab.learners.kernel.svm import SupportVectorMachine
from accentlab.learners.sampling import resample
from accentlab.learners.scaling import Scaler
from accentlab.learners.voting import average, vote
from accentlab.metrics import main_measure


def test_scaling_matches_scikit_learn_despite_a_large_offset():
    X = (np.random.default_rng(0).normal(size=(500, 700)) + 1e4).astype(np.float32)
    train = np.arange(400)
    expected = StandardScaler().fit(X[train].astype(float)).transform(X.astype(float))
    np.testing.assert_allclose(Scaler.of(X, train).apply(X, np.arange(500)), expected, atol=1e-3)


def test_blocks_get_equal_variance_and_flat_columns_none():
    X = np.random.default_rng(0).normal(size=(200, 50)).astype(np.float32)
    X[:, 10] = np.where(np.arange(200) % 2, 5, np.nextafter(np.float32(5), 6))
    variance = Scaler.of(X, np.arange(200), blocks=[2, 48]).apply(X, np.arange(200)).var(axis=0)
    np.testing.assert_allclose([variance[:2].sum(), variance[2:].sum(), variance[10]], [25, 25, 0], rtol=1e-4)


def test_resampling_balances_the_classes():
    codes, generator = np.repeat([0, 2], [10, 3]), np.random.default_rng(0)
    up, down = resample(codes, "up", generator), resample(codes, "down", generator)
    assert sorted(np.bincount(up)) == [1] * 10 + [3, 3, 4]
    assert np.bincount(codes[down]).tolist() == [3, 0, 3] and len(set(down)) == 6
    with pytest.raises(InputError, match="Did you mean 'down'"):
        resample(codes, "dwon", generator)


def test_voting():
    scores, owners = np.eye(3)[[0, 0, 2, 0, 2]], np.array([0, 0, 0, 2, 2])
    shares = vote(scores, owners, 3, np.array([1, 9, 5]))
    assert shares.argmax(axis=1).tolist() == [0, 1, 2]
    np.testing.assert_allclose(shares[0], [2 / 3, 0, 1 / 3], atol=1e-3)
    assert average(np.arange(5.0)[:, None], owners, 3)[:, 0].tolist() == [1, 0, 3.5]


def test_calibration_recovers_the_equal_prior_posterior():
    generator = np.random.default_rng(0)
    codes = generator.choice(3, 20000, p=[0.7, 0.2, 0.1])
    evidence = generator.normal(size=(len(codes), 3)) + np.eye(3)[codes]  # its log likelihood ratio is itself
    scores = 0.01 * evidence + [0.02, 0, -0.01]
    assert np.abs(Calibration.of(scores, codes, biases=True).apply(scores) - softmax(evidence, axis=1)).max() < 0.03
    unbiased = Calibration.of(scores, codes, biases=False).apply(scores)
    np.testing.assert_array_equal(unbiased.argmax(axis=1), scores.argmax(axis=1))


@pytest.mark.parametrize("sign", [1, -1, 0])
def test_calibration_stays_finite_and_upright(sign):
    codes = np.arange(30) % 3
    calibration = Calibration.of(sign * np.eye(3)[codes], codes, biases=True)
    assert calibration.slope > 0 and 0 < calibration.apply(sign * np.eye(3)).min() <= 1 / 3 + 1e-9


class Spy(Learner):
    def __init__(self, sampling):
        self.class_weight, self.sampling, self.seed, self.seen = False, sampling, 0, []

    def _settings(self, train):
        return [{}]

    def _score_path(self, settings, train, held):
        self.seen.append((train, held))
        yield np.zeros((len(held), 2))

    def _fit_setting(self, setting, train):
        self.final = train


@pytest.mark.parametrize("sampling", ["up", "down"])
def test_sampling_stays_inside_speaker_disjoint_training_folds(sampling):
    groups = np.arange(120) // 4
    spy = Spy(sampling).fit(np.arange(120, dtype=np.float32)[:, None], (groups % 5 == 0).astype(int), groups=groups)
    assert sorted(np.concatenate([held.index for _, held in spy.seen])) == list(range(120))
    for train, held in spy.seen:
        assert train.target.mean() == 0.5 and not set(groups[train.index]) & set(groups[held.index])
    assert len(spy.final) == {"up": 192, "down": 48}[sampling]


@pytest.mark.parametrize("learner", [KernelRidge, SupportVectorMachine])
def test_speaker_identity_does_not_leak_into_validation(learner):
    generator, groups = np.random.default_rng(0), np.arange(600) // 5
    X = (generator.normal(size=(120, 80))[groups] + 0.1 * generator.normal(size=(600, 80))).astype(np.float32)
    y = generator.integers(2, size=120)[groups]
    assert main_measure(y, learner().fit(X, y, groups=groups).validation_.argmax(axis=1)) < 0.65
    assert main_measure(y, learner().fit(X, y).validation_.argmax(axis=1)) > 0.95


@pytest.mark.parametrize("learner", [KernelRidge, SupportVectorMachine])
@pytest.mark.parametrize("row_limit", [8000, 5])
def test_a_class_of_one_speaker_and_featureless_tables_are_survived(learner, row_limit):
    y, groups = np.repeat([0, 0, 0, 1, 1, 1, 2], 4), np.arange(28) // 4
    for X in np.eye(3, dtype=np.float32)[y], np.ones((28, 3), np.float32):
        assert np.isfinite(learner(row_limit=row_limit).fit(X, y, groups=groups).predict_scores(X)).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.zeros(12, int)}, "fewer than two"),
        ({"y": np.full(12, np.nan)}, "target holds NaN"),
        ({"y": np.arange(10) % 2}, "don't match"),
        ({"y": np.arange(12) // 5, "train": np.arange(10)}, "Class 2 has no training clips"),
        ({"X": np.where(np.eye(12, 3, k=-5), np.inf, 0)}, "column 0"),
        ({"X": np.zeros((12, 0))}, "no features"),
        ({"blocks": [1, 1]}, "2 columns wide"),
        ({"groups": np.zeros(12)}, "1 speakers"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        KernelRidge().fit(**{"X": np.eye(12, 3), "y": np.arange(12) % 2} | change)
