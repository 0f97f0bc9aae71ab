from dataclasses import replace

import numpy as np
import pytest

from accentlab.audio.clip import Clip
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.folds import speaker_folds
from accentlab.corpora.further import merge
from accentlab.corpora.plan import plan_fits
from accentlab.corpora.target import read_target
from accentlab.corpora.validation import MAX_WORDS, check_labels
from accentlab.errors import InputError
from accentlab.storage import archive

SPLITS = {"r": "train", "d": "devel", "t": "test"}


def corpus_of(labels, splits=None, *, clips_each=2, folder="/own"):
    """A speaker a label."""
    rows = [(speaker, take) for speaker in range(len(labels)) for take in range(clips_each)]
    return Corpus(
        [Clip(f"{speaker}_{take}", f"{folder}/{speaker}_{take}.wav") for speaker, take in rows],
        [f"s{speaker}" for speaker, _ in rows],
        splits and [SPLITS[splits[speaker]] for speaker, _ in rows],
        {"label": [str(labels[speaker]) for speaker, _ in rows]},
    )


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", ["class a speaker", "class a clip", "number"])
def test_folds_are_disjoint_balanced_and_independent_of_row_order(kind, seed):
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(60), rng.integers(1, 12, 60))
    y = {
        "class a speaker": np.digitize(groups, [2, 20]),
        "class a clip": np.where(np.isin(groups, [3, 40]) & (np.diff(groups, prepend=-1) > 0), 2, groups * 7 % 2),
        "number": groups / 60 + rng.normal(0, 0.05, len(groups)),
    }[kind]
    order = rng.permutation(len(y))
    folds = speaker_folds(y, groups, 5, seed)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(len(y)))
    for (train, held), (_, shuffled) in zip(folds, speaker_folds(y[order], groups[order], 5, seed), strict=True):
        assert not set(groups[train]) & set(groups[held])
        assert set(order[shuffled]) == set(held)
        assert 0.15 < len(held) / len(y) < 0.25
        assert abs(y[held].mean() - y.mean()) < 0.07 if kind == "number" else set(y[train]) == set(y)
    assert not np.array_equal(folds[0][1], speaker_folds(y, groups, 5, seed + 1)[0][1])


def test_without_groups_each_class_is_divided_evenly():
    y = np.repeat(["a", "b"], [90_000, 10_000])
    assert [(len(held), (y[held] == "b").sum()) for _, held in speaker_folds(y, None, 5)] == [(20_000, 2_000)] * 5


@pytest.mark.parametrize("splits", [None, "r" * 14 + "t" * 6, "r" * 12 + "d" * 4 + "t" * 4])
@pytest.mark.parametrize("labels", ["ab" * 10, np.arange(20) / 7])
def test_no_fit_sees_a_speaker_that_it_is_judged_on(labels, splits, tmp_path):
    other = corpus_of(labels[:4], folder="/other")
    corpus = merge(corpus_of(labels, splits), other, name="x", target="label", unrelated_ids=True)
    target, speakers = read_target(corpus), np.array(corpus.speakers)
    plan = check_labels(corpus, target)
    given_devel = "devel" in (corpus.splits or ())
    assert [fit.name for fit in plan.fits] == (["devel"] if given_devel else [f"fold{n}" for n in "12345"]) + ["final"]
    assert plan.background.tolist() == np.flatnonzero(corpus.in_split("train")).tolist()
    assert plan.fits[-1].train.tolist() == np.flatnonzero(~corpus.in_split("test")).tolist()
    for fit in plan.fits:
        assert len(fit.inner) == 3
        assert all(sorted([*train, *held]) == fit.train.tolist() for train, held in fit.inner)
        for train, held in [(fit.train, fit.held), *fit.inner]:
            assert not set(speakers[train]) & set(speakers[held])
            assert set(range(40, 48)) <= set(train)
    changed = np.where(corpus.in_split("test"), target.values[0], target.values)
    assert archive.digest(plan_fits(corpus, replace(target, values=changed))) == archive.digest(plan)
    archive.save([target, plan], tmp_path / "saved")
    np.testing.assert_equal(vars(archive.load(tmp_path / "saved")[0]), vars(target))
    np.testing.assert_equal(vars(archive.load(tmp_path / "saved")[1].fits[0]), vars(plan.fits[0]))


def test_tuning_on_devel_is_marked():
    corpus = replace(corpus_of("abababab", "rrrrddtt", clips_each=1), speakers=None)
    plan = check_labels(corpus, read_target(corpus), tune_on="devel")
    assert (plan.optimistic, plan.by_speaker, plan.devel_kind) == (True, False, "split")
    for fit in plan.fits:
        assert [(train.tolist(), held.tolist()) for train, held in fit.inner] == [([0, 1, 2, 3], [4, 5])]


def test_held_out_speakers_are_a_seeded_stratified_share():
    corpus = corpus_of("aaab" * 10, clips_each=1)
    target = read_target(corpus)
    one, again, other = (plan_fits(corpus, target, hold_out={"devel": 0.1, "test": 0.2}, seed=s) for s in (0, 0, 1))
    assert "".join(sorted(target.values[one.splits == "test"])) == "aaaaaabb"
    assert "".join(sorted(target.values[one.splits == "devel"])) == "aaab"
    assert one.splits.tolist() == again.splits.tolist() != other.splits.tolist()


def test_every_inner_fold_trains_on_every_class():
    corpus = corpus_of("aaaaaabb")
    target = read_target(corpus)
    inner = [train for fit in check_labels(corpus, target).fits for train, _ in fit.inner]
    assert all(set(target.values[train]) == {"a", "b"} for train in inner)


@pytest.mark.parametrize(
    ("corpus", "settings", "message"),
    [
        (replace(corpus_of("ababab"), speakers=None), {}, "names no speakers"),
        (replace(corpus_of("ab", "rt"), speakers=list("xyyz")), {}, r"y \(test, train\)"),
        (corpus_of("abab", "ddtt"), {}, "no train split"),
        (corpus_of("ababc", "rrrrd"), {}, "in devel but not in train.*'c'"),
        (corpus_of("abab"), {}, r"fewer training speakers \(4\) than folds"),
        (corpus_of("aaaaa"), {}, "only one class"),
        (corpus_of("aaaab"), {}, "only one training speaker"),
        (corpus_of("abab", "rrdd"), {}, "too few"),
        (corpus_of([1.5] * 5), {}, "constant"),
        (corpus_of([1.5] * 5 + [2]), {}, "Too few speakers differ"),
        (corpus_of("ababab", "rrrrrt"), {"hold_out": {"test": 0.2}}, "its own test split"),
        (corpus_of("ababab"), {"hold_out": {"test": 20}}, "share"),
        (corpus_of("ababab"), {"hold_out": {"dev": 0.2}}, "Did you mean 'devel'"),
        (corpus_of("ababab"), {"hold_out": {"devel": 0.5, "test": 0.5}}, "Hold out less"),
        (corpus_of("ababab"), {"folds": 1}, "2 or more"),
        (corpus_of("ababab"), {"tune_on": "test"}, "Unknown tune_on"),
        (Corpus([Clip("x", "", text="a " * (MAX_WORDS + 1))], columns={"label": ["a"]}), {}, "transcript is longer"),
    ],
)
def test_what_cannot_give_an_honest_figure_is_refused(corpus, settings, message):
    with pytest.raises(InputError, match=message):
        check_labels(corpus, read_target(corpus), **settings)


@pytest.mark.parametrize("labels", [list("aaaabbb"), [0.5, 1.5, 1.5, 2.5, 3.5, 4.5, 9.5]], ids=["classes", "numbers"])
def test_each_speaker_can_be_left_out_in_turn(labels):
    corpus = corpus_of(labels).take(np.arange(1, 14))
    plan = check_labels(corpus, read_target(corpus, "label", "auto"), folds="speakers")
    held = sorted(sorted({corpus.speakers[row] for row in fit.held}) for fit in plan.fits[:-1])
    assert held == [[f"s{number}"] for number in range(7)]


def test_leaving_one_speaker_out_is_never_ignored_for_a_devel_split():
    corpus = corpus_of("aaabbbab", "rrrrrrdd")
    with pytest.raises(InputError, match="judged on a devel split"):
        check_labels(corpus, read_target(corpus, "label", "auto"), folds="speakers")
