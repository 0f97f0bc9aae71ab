import numpy as np
import pytest
from scipy import stats

from accentlab.evaluation import comparison
from accentlab.evaluation.comparison import Pair, compare


def invent(random, kind, speakers, gains=(0,)):
    """Systems that err alike on all of a speaker's clips, each paired with one of no gain. Speakers vary in size."""
    speaker = np.repeat(np.arange(speakers), random.integers(1, 8, speakers))

    def noise(*shape):
        return random.normal(size=(speakers, *shape))[speaker] + 0.5 * random.normal(size=(len(speaker), *shape))

    truth = noise() if kind == "numbers" else np.minimum(speaker % 4, 2)

    def system(gain):
        return (
            (1 + gain) * truth + noise() if kind == "numbers" else ((1 + gain) * np.eye(3)[truth] + noise(3)).argmax(1)
        )

    reference = system(0)
    return [Pair(truth, system(gain), reference, speaker) for gain in gains]


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(comparison, "resample_count", lambda clips: 200)
    monkeypatch.setattr(comparison, "BATCH", 500)


@pytest.mark.usefixtures("quick")
@pytest.mark.parametrize("kind", ["classes", "numbers"])
@pytest.mark.parametrize(("speakers", "systems"), [(4, 1), (8, 1), (30, 1), (20, 4)])
def test_equal_systems_differ_no_more_often_than_stated(kind, speakers, systems):
    random, runs, found = np.random.default_rng(0), 200 // systems, 0
    for _ in range(runs):
        compared = compare(invent(random, kind, speakers, [0] * systems))
        found += any(one.clear for one in compared)
        assert all((one.p_value <= 0.05) != (one.difference.low <= 0 <= one.difference.high) for one in compared)
    assert stats.binomtest(found, runs, 0.05, alternative="greater").pvalue > 0.2


@pytest.mark.usefixtures("quick")
@pytest.mark.parametrize("kind", ["classes", "numbers"])
def test_a_better_system_is_found(kind):
    random = np.random.default_rng(0)
    assert sum(compare(invent(random, kind, 40, [2]))[0].clear for _ in range(20)) >= 16


def test_p_is_that_of_swapping_the_systems_within_speakers():
    right = np.random.default_rng(4).random((2, 9, 10)) < np.array([0.8, 0.65])[:, None, None]
    (found,) = compare([Pair(np.ones(90, bool), *right.reshape(2, -1), np.arange(90) // 10)])
    swapped = stats.permutation_test(right.sum(axis=2), lambda a, b: np.mean(a - b), permutation_type="samples")
    assert 0.01 < found.p_value == pytest.approx(swapped.pvalue)


def test_only_the_resampling_floor_is_an_upper_bound():
    truth = np.arange(40) % 2 == 0
    pairs = [
        Pair(truth, truth, ~truth, None),
        Pair(truth, truth, ~truth, np.arange(40) // 4),  # All subsets of 10 speakers are enumerated.
        Pair(truth, truth, truth, None),
    ]
    floor, exact, tie = compare(pairs)
    assert (floor.p_value, exact.p_value) == pytest.approx((2 / 1000, 2 / 2**10))
    assert [found.p_is_upper_bound for found in (floor, exact, tie)] == [True, False, False]
    assert floor.p_corrected_is_upper_bound and not tie.p_corrected_is_upper_bound


def test_pairing_finds_a_small_steady_gain():
    truth, noise = np.random.default_rng(3).normal(size=(2, 200))
    worse, better = truth + noise, truth + 0.8 * noise
    gain, loss, tie = compare(
        [Pair(truth, *sides, None) for sides in ((better, worse), (worse, better), (worse, worse))]
    )
    assert gain.difference.low > 0 > loss.difference.high
    assert gain.p_corrected == loss.p_corrected == pytest.approx(3 * gain.p_value)
    assert (tie.difference.low, tie.difference.high, tie.p_value) == (0, 0, 1)
