import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from accentlab import torch_cpu
from accentlab.features.ivectors import total_variability
from accentlab.features.ivectors.mixture import Mixture
from accentlab.features.ivectors.total_variability import TotalVariability
from accentlab.features.sampling import sample_rows


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_mixture_step_and_its_statistics_match_scikit_learn():
    generator = np.random.default_rng(0)
    frames = (generator.normal(size=(3000, 3)) + 2 * generator.integers(3, size=(3000, 1))).astype(np.float32)
    first = Mixture.train(frames, 4, iterations=1, seed=0)
    starts = {"weights_init": first.weights, "means_init": first.means, "precisions_init": 1 / first.variances}
    theirs = GaussianMixture(4, covariance_type="diag", max_iter=1, **starts).fit(frames)
    ours = first.improved(frames, np.zeros(3, np.float32))
    np.testing.assert_allclose(ours.weights, theirs.weights_, atol=1e-4)
    np.testing.assert_allclose(ours.means, theirs.means_, atol=2e-3)
    np.testing.assert_allclose(ours.variances, theirs.covariances_, rtol=5e-3)

    posteriors = theirs.predict_proba(frames[:50])
    standardised = (frames[:50, None] - theirs.means_) / np.sqrt(theirs.covariances_)
    (*_, counts), (*_, offsets) = ours.statistics([frames[50:60]] * 20 + [frames[:50]])
    np.testing.assert_allclose(counts, posteriors.sum(axis=0), atol=0.02)
    np.testing.assert_allclose(offsets, np.einsum("tc,tcd->cd", posteriors, standardised), atol=0.05)


def draw(clips, frames, rank=3):
    """Statistics of clips that follow the model, and their factors."""
    generator = np.random.default_rng(0)
    truth, factors = generator.normal(0, 0.4, (6, 5, rank)), generator.normal(size=(clips, rank))
    counts = generator.uniform(0, frames / 3, (clips, 6, 1))
    offsets = counts * np.einsum("cdr,ur->ucd", truth, factors) + np.sqrt(counts) * generator.normal(size=(clips, 6, 5))
    return counts[:, :, 0].astype(np.float32), offsets.astype(np.float32), factors


@pytest.mark.parametrize("onednn", {False, torch_cpu.has_onednn()})
@pytest.mark.parametrize("minimum_divergence", [False, True])
def test_a_step_and_extraction_match_the_formulas(minimum_divergence, onednn, monkeypatch):
    monkeypatch.setattr(torch_cpu, "has_onednn", lambda: onednn)
    monkeypatch.setattr(torch_cpu, "CACHED_NUMBERS", 64)
    monkeypatch.setattr(total_variability, "CHUNK_CLIPS", 13)
    counts, offsets, _ = draw(40, 100)
    model = TotalVariability.random(6, 5, 4, seed=0)
    matrix = model.matrix.astype(np.float64)
    covariances = np.linalg.inv(np.eye(4) + np.einsum("uc,cdr,cds->urs", counts, matrix, matrix))
    means = np.einsum("urs,cds,ucd->ur", covariances, matrix, offsets)
    moments = covariances + means[:, :, None] * means[:, None]
    expected = np.einsum("ucd,ur->cdr", offsets, means) @ np.linalg.inv(np.einsum("uc,urs->crs", counts, moments))
    if minimum_divergence:
        expected = expected @ np.linalg.cholesky(moments.mean(axis=0))
    improved = model.improved(counts, offsets, minimum_divergence=minimum_divergence)
    np.testing.assert_allclose(improved.matrix, expected, atol=1e-4)
    np.testing.assert_allclose(model.extract(counts, offsets), means, atol=2e-4)


def train(counts, offsets, rank):
    model = TotalVariability.random(6, 5, rank, seed=0)
    for step in range(10):
        model = model.improved(counts, offsets, minimum_divergence=step >= 7)
    return model.extract(counts, offsets)


def test_training_finds_the_true_factors_up_to_a_rotation():
    counts, offsets, factors = draw(300, 300)
    vectors = train(counts, offsets, 3)
    assert np.linalg.lstsq(vectors, factors)[1].max() / len(factors) < 0.02
    np.testing.assert_allclose(vectors.T @ vectors / len(vectors), np.eye(3), atol=0.05)


def test_few_hour_long_clips_an_unused_gaussian_and_a_high_rank_stay_finite():
    counts, offsets, _ = draw(3, 360_000)
    counts[:, 0] = offsets[:, 0] = 0
    assert np.isfinite(train(counts, offsets, 100)).all()


def test_sampled_rows_are_distinct_and_spread_over_the_stream():
    rows = sample_rows(np.split(np.arange(100_000), 250), 2000, seed=0)
    assert len(set(rows)) == 2000
    np.testing.assert_allclose(np.bincount(rows // 25_000), 500, atol=70)
    assert sorted(sample_rows([np.arange(3), np.arange(0)], 10, seed=0)) == [0, 1, 2]
