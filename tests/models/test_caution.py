"""Probabilities that allow for length and distance, and the mark `unfamiliar`, on features whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA

from accentlab.audio import Clip
from accentlab.corpora import Copies, Corpus
from accentlab.corpora.plan import plan_fits
from accentlab.corpora.target import read_target
from accentlab.features import Table
from accentlab.learners import KernelRidge
from accentlab.models import Block, Cloud, Stacking, Task
from accentlab.models.fusion import fuse
from accentlab.models.inputs import join
from accentlab.models.system import train_system

WIDTH = 60


def sample(count, seed, seconds=None):
    """Two classes, whose features get less noisy the longer a clip is, as a mean over frames does."""
    random, codes = np.random.default_rng(seed), np.arange(count) % 2
    seconds = np.exp(random.uniform(0, 3, count)) if seconds is None else np.full(count, seconds)
    rows = random.normal(size=(count, WIDTH)) / np.sqrt(seconds)[:, None]
    rows[:, :4] += 0.45 * codes[:, None]
    return rows.astype(np.float32), codes, seconds


def task_of(codes, seconds):
    clips = [Clip(str(number), "", duration=length) for number, length in enumerate(seconds)]
    corpus = Corpus(clips, [clip.id for clip in clips], columns={"label": ["ab"[code] for code in codes]})
    return Task.of(corpus, target := read_target(corpus), plan_fits(corpus, target, folds=2))


def train(task, rows, copies=0):
    learner = KernelRidge(kernels=["linear"], alpha=[10])
    return train_system(task, {}, {"set": Table(rows, [])}, lambda fit: [Block(["set"])], learner, copies)


@pytest.fixture(scope="module")
def judge():
    rows, codes, seconds = sample(900, 0)
    system, _ = train(task_of(codes, seconds), rows)

    def judged(rows, seconds):
        inputs = join(system.blocks, {"set": Table(rows, [])})
        plain = system.learner.predict_scores(rows)
        tempered, strangeness = system.caution.judge(plain, inputs, np.arange(len(rows)), seconds)
        return plain, tempered, strangeness > 0

    return judged


def test_distances_are_those_of_scikit_learns_probabilistic_pca():
    random = np.random.default_rng(0)
    rows = (random.normal(size=(460, 80)) @ random.normal(size=(80, 80))).astype(np.float32)
    cloud = Cloud.of(rows[:400])
    scaled = cloud.scaler.apply(rows, np.arange(460))
    pca = PCA(32).fit(scaled[:400])
    squares = np.einsum("ij,jk,ik->i", scaled[400:], pca.get_precision(), scaled[400:])
    np.testing.assert_allclose(np.exp(cloud.distances(rows[400:])), squares * pca.noise_variance_, rtol=5e-3)


@pytest.mark.parametrize("length", [1.2, 4.0, 18.0])
def test_clips_like_the_training_ones_are_rarely_marked_and_as_right_as_is_claimed(judge, length):
    rows, codes, seconds = sample(3000, 1, length)
    _, tempered, marked = judge(rows, seconds)
    assert marked.mean() <= 0.05
    assert tempered.max(axis=1).mean() == pytest.approx(np.mean(tempered.argmax(axis=1) == codes), abs=0.04)


def test_one_temperature_for_all_lengths_would_overrate_short_clips(judge):
    rows, codes, seconds = sample(3000, 1, 1.2)
    plain, _, _ = judge(rows, seconds)
    assert plain.max(axis=1).mean() > np.mean(plain.argmax(axis=1) == codes) + 0.08


def test_other_audio_is_marked_and_less_sure_but_decided_alike(judge):
    rows, codes, seconds = sample(2000, 2, 10.0)
    plain, tempered, marked = judge(rows + np.random.default_rng(3).normal(0, 0.6, rows.shape).astype("f"), seconds)
    right = np.mean(plain.argmax(axis=1) == codes)
    assert marked.mean() > 0.95 and (plain.argmax(axis=1) == tempered.argmax(axis=1)).all()
    assert plain.max(axis=1).mean() > right + 0.1 > tempered.max(axis=1).mean()


def test_a_class_between_two_clear_ones_is_marked_though_it_lies_near():
    rows, codes, seconds = sample(400, 0, 100.0)
    system, _ = train(task_of(codes, seconds), rows)
    between = sample(400, 1, 100.0)[0][::2] + 0.225 * (np.arange(WIDTH) < 4).astype("f")
    arguments = join(system.blocks, {"set": Table(between, [])}), np.arange(200), seconds[:200]
    assert (system.caution.familiarity.strangeness(*arguments) > 0).mean() < 0.1
    assert (system.caution.judge(system.learner.predict_scores(between), *arguments)[1] > 0).mean() > 0.8


def test_systems_that_hear_different_numbers_of_copies_are_fused_on_those_they_share():
    rows, codes, seconds = sample(120, 0)
    of = np.tile(np.arange(120), 2)[:200]
    task = replace(task_of(codes, seconds), copies=Copies(of, np.full(200, "noise"), True), seconds=np.ones(320))
    rows = np.vstack([rows, rows[of]])
    members = {str(count): train(task, rows[: 120 + count], count)[1] for count in (200, 120, 0)}
    for fit, outcome in zip(task.fits[:-1], members["120"], strict=False):
        np.testing.assert_allclose(outcome.copy_scores, outcome.scores, atol=1e-5)  # Each copy is its clip again.
        assert len(outcome.scores) == len(fit.held)
    (fold, *_) = fuse(task, {name: members[name] for name in ("200", "120")}, Stacking())[1]
    np.testing.assert_allclose(fold.copy_scores, fold.scores, atol=1e-5)
    assert fuse(task, members, Stacking())[1][0].copy_scores is None
