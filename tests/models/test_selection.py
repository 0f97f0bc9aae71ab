"""Selections inside systems: the right columns, inner scores that can be believed, and no loss against all columns."""

from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.feature_selection import f_classif, r_regression

from accentlab.audio import Clip
from accentlab.corpora import Corpus, Fit
from accentlab.corpora.plan import plan_fits
from accentlab.corpora.target import read_target
from accentlab.features import Mapping, SupervisedExtractor, Table
from accentlab.learners import KernelRidge, Lasso, SupportVectorMachine
from accentlab.learners.data import prepare
from accentlab.metrics import main_measure
from accentlab.models import Block, Stacking, Task
from accentlab.models.fusion import fuse
from accentlab.models.selection import select
from accentlab.models.system import train_system
from accentlab.selection import GeneticSelector
from accentlab.selection.widening import relevance

TRAIN, DEVEL = 120, 900
CODES = np.arange(TRAIN + DEVEL) // 2 % 2


def make_task(**options):
    """Two clips a speaker, few to train on, and enough to measure precisely."""
    corpus = Corpus(
        [Clip(str(row), f"{row}.wav") for row in range(len(CODES))],
        speakers=[str(row // 2) for row in range(len(CODES))],
        splits=["train"] * TRAIN + ["devel"] * DEVEL,
        columns={"label": ["ab"[code] for code in CODES]},
    )
    task = Task.of(corpus, target := read_target(corpus), plan_fits(corpus, target, **options))
    del task.fits[1:]  # The final fit is measured on nothing.
    return task


def table(width, telling=0, shift=0.0, seed=0):
    values = np.random.default_rng(seed).normal(size=(len(CODES), width)).astype(np.float32)
    values[:, width - telling :] += shift * CODES[:, None]
    return Table(values, [])


def outcomes(task, tables, selector=None, extractors=None, learner=KernelRidge):
    columns = select(task, extractors or {}, tables, selector)[0] if selector else {}
    blocks = lambda fit: [Block(list(tables), columns.get(fit.name))]  # noqa: E731
    return train_system(task, extractors or {}, tables, blocks, learner())[1]


def devel(found):
    return main_measure(CODES[TRAIN:], found[0].scores.argmax(axis=1))


def inner(found):
    return main_measure(CODES[:TRAIN], found[0].validation[:TRAIN].argmax(axis=1))


def genetic(**options):
    return GeneticSelector(**{"population": 30, "generations": 8, "mutation": 0.1} | options)


@pytest.mark.parametrize("learner", [KernelRidge, SupportVectorMachine, Lasso])
def test_a_selection_from_noise_is_at_chance_on_the_inner_folds_and_does_not_hurt_a_stack(learner):
    task = make_task()
    good = outcomes(task, {"good": table(4, 4, 0.4)})
    noise = outcomes(task, {"noise": table(300, seed=1)}, genetic(widen=False), learner=learner)
    assert inner(noise) < 0.62  # The best of a learner's settings. One selection for all folds gives about 0.68.
    assert devel(fuse(task, {"good": good, "noise": noise}, Stacking())[1]) > devel(good) - 0.02


def test_the_labels_of_an_inner_fold_do_not_shape_its_columns():
    task, tables = make_task(), {"noise": table(100)}
    before = select(task, {}, tables, genetic(widen=False, generations=2))[0]
    held = task.fits[0].inner[0][1]
    task.labels[held] = task.labels[np.roll(held, 2)]
    after = select(task, {}, tables, genetic(widen=False, generations=2))[0]
    assert np.array_equal(before["devel.1"], after["devel.1"]) and not np.array_equal(before["devel"], after["devel"])


def test_the_papers_protocol_selects_once_on_devel():
    task = make_task(tune_on="devel")
    columns = select(task, {}, {"noise": table(100)}, genetic(generations=1, population=4))[0]
    assert len(columns["devel"]) == 3 and np.array_equal(columns["devel"], columns["devel.1"])


@dataclass
class Repeated(Mapping):
    def apply(self, table):
        return np.tile(table.values[:, :1], 10)


class Widening(SupervisedExtractor):
    def learn(self, table, truth, train):
        return Repeated()


def test_a_selection_counts_the_columns_of_a_supervised_set_as_the_learner_sees_them():
    tables = {"learnt": table(2, seed=1), "plain": table(6, 1, 4.0)}
    assert devel(outcomes(make_task(), tables, genetic(ratio=7, widen=False), {"learnt": Widening()})) > 0.93


@pytest.mark.parametrize(("telling", "shift", "gain"), [(600, 0.2, -0.02), (5, 1.0, 0.05)])
def test_a_selection_does_not_lose_to_all_its_columns(telling, shift, gain):
    task, tables = make_task(), {"planted": table(600, telling, shift)}
    assert devel(outcomes(task, tables, genetic())) > devel(outcomes(task, tables)) + gain


def test_relevance_matches_scikit_learn():
    X, numbers = table(20, 5, 0.5).values, table(20).values[:, 0] + CODES
    np.testing.assert_allclose(relevance(prepare(X, numbers).train), r_regression(X, numbers) ** 2, atol=1e-5)
    ratios = f_classif(X, CODES)[0] / (len(X) - 2)
    np.testing.assert_allclose(relevance(prepare(X, CODES).train), ratios / (1 + ratios), atol=1e-5)


@pytest.mark.parametrize("speakers", [4, 12])
def test_few_speakers_and_clips_without_rows_are_survived(speakers):
    who = np.arange(3 * speakers) // 3
    clips, labels = np.arange(len(who)), np.array(["a", "b"])[who % 2]
    inner = [(clips[who // 2 % 2 != one], clips[who // 2 % 2 == one]) for one in range(2)]
    task = Task("label", ["a", "b"], labels, who.astype(str), [Fit("final", "test", clips, clips[:0], inner)])
    owners = np.repeat(clips[1:], 2)
    rows = np.random.default_rng(0).normal(size=(len(owners), 9)) + 5 * (who[owners] % 2)[:, None]
    (found,) = outcomes(
        task, {"rows": Table(rows.astype(np.float32), [], owners)}, genetic(ratio=2, widen=speakers == 4)
    )
    assert (found.validation[1:].argmax(axis=1) == who[1:] % 2).all()
