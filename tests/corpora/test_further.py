"""Further corpora never show a fit the speakers who judge it. Who each clip really is, is known here by its label."""

from dataclasses import replace

import numpy as np
import pytest

from accentlab.audio.clip import Clip
from accentlab.corpora.corpus import Corpus
from accentlab.corpora.folds import speaker_folds
from accentlab.corpora.further import add_training_clips, merge
from accentlab.corpora.inspection import Inspection
from accentlab.corpora.plan import groups_of
from accentlab.corpora.target import read_target
from accentlab.corpora.validation import check_audio, check_labels
from accentlab.errors import InputError

PEOPLE = 16
SPLITS = {
    "folds": None,
    "test": ["train"] * 12 + ["test"] * 4,
    "both": ["train"] * 10 + ["devel"] * 4 + ["test"] * 2,
}


def corpus_of(path="/own/{person}_{take}.wav", speaker="p{person}", *, takes=2, start=None, splits=None, people=PEOPLE):
    rows = [{"person": person, "take": take} for person in range(people) for take in range(takes)]
    clips = [Clip(f"{path.format(**row)}@{start}", path.format(**row), start) for row in rows]
    speakers = [clip.id for clip in clips] if speaker == "clip" else speaker and [speaker.format(**row) for row in rows]
    columns = {"label": ["ab"[row["person"] % 2] for row in rows], "person": [str(row["person"]) for row in rows]}
    return Corpus(clips, speakers, splits and [splits[row["person"]] for row in rows], columns)


def assert_follows(corpus, **settings):
    """Every side has exactly the further clips of the people whom it isn't judged on."""
    plan = check_labels(corpus, target := read_target(corpus), **settings)
    person, further = np.array(corpus.columns["person"], int), np.array(corpus.training_only)

    def assert_same_people(rows):
        expected = further & (np.isin(person, person[rows[~further[rows]]]) | (person >= PEOPLE))
        assert rows[further[rows]].tolist() == np.flatnonzero(expected).tolist()

    assert_same_people(plan.background)
    for fit in plan.fits:
        for train, held in [(fit.train, fit.held), *fit.inner]:
            assert not further[held].any()
            assert not set(person[train]) & set(person[held])
            assert_same_people(train)
        people = person[fit.train]  # Cross-fitting makes folds of its own.
        for train, held in speaker_folds(target.values[fit.train], groups_of(corpus)[fit.train], 5):
            assert not set(people[train]) & set(people[held])
    return plan


@pytest.mark.parametrize("splits", SPLITS)
@pytest.mark.parametrize(
    ("other", "unrelated"),
    [
        pytest.param(corpus_of("/noisy/x{person}_{take}.wav", people=20), False, id="same ids, and new people"),
        pytest.param(corpus_of("/noisy/x{person}_{take}.wav", "P{person} "), False, id="ids spelt otherwise"),
        pytest.param(corpus_of(speaker="q{person}", start=5.0), False, id="same files, other ids"),
        pytest.param(corpus_of(speaker="p1{person}", start=5.0), True, id="same files, unrelated ids"),
        pytest.param(corpus_of(speaker="q{person}", takes=3, start=5.0), True, id="a file that only they have"),
        pytest.param(corpus_of(speaker=None, start=5.0), False, id="same files, no ids"),
        pytest.param(corpus_of(speaker="clip", start=5.0), True, id="same files, a speaker a clip"),
        pytest.param(corpus_of("/noisy/{person}_{take}.flac", None), False, id="same names, no ids"),
    ],
)
def test_further_clips_follow_their_speaker(splits, other, unrelated):
    assert_follows(merge(corpus_of(splits=SPLITS[splits]), other, name="x", target="label", unrelated_ids=unrelated))


@pytest.mark.parametrize("settings", [{"hold_out": {"devel": 0.25, "test": 0.25}}, {"tune_on": "devel"}])
def test_they_follow_into_held_out_splits(settings):
    assert_follows(merge(corpus_of(), corpus_of("/noisy/x{person}_{take}.wav"), name="x", target="label"), **settings)


@pytest.mark.parametrize("speaker", [None, "clip"])
@pytest.mark.parametrize(
    "other",
    [
        corpus_of("/own/{person}/1.wav", None, start=5.0),
        corpus_of("/noisy/{person}/1.flac", "clip", takes=1),
        corpus_of("/own/{person}/{take}.wav", "q{person}", start=5.0),
    ],
)
def test_they_follow_a_corpus_without_speakers(speaker, other):
    own = corpus_of("/own/{person}/1.wav", speaker, takes=1, splits=SPLITS["test"])
    assert not assert_follows(merge(own, other, name="x", target="label")).by_speaker


def test_a_second_further_corpus_follows_through_the_first():
    corpus = merge(corpus_of(), corpus_of("/more/x{person}_{take}.wav"), name="x", target="label")
    other = corpus_of("/more/x{person}_{take}.wav", "q{person}", start=5.0)
    assert_follows(merge(corpus, other, name="y", target="label", unrelated_ids=True))


def test_links_and_copies_are_the_same_file(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "own")
    own, linked = (corpus_of(f"{tmp_path}/{name}/{{person}}_{{take}}.wav") for name in ("own", "link"))
    assert_follows(merge(own, linked, name="x", target="label", unrelated_ids=True))
    corpus = merge(own, corpus_of("/copied/x{person}_{take}.wav"), name="x", target="label", unrelated_ids=True)
    # The pipeline keeps only the names of inspected files, which needn't differ.
    corpus.clips = [replace(clip, path="1.wav", digest=str(row % len(own))) for row, clip in enumerate(corpus.clips)]
    assert_follows(corpus)


def test_altered_copies_follow_the_clip_that_they_name():
    own = corpus_of(speaker="clip", takes=1)
    copies = replace(corpus_of("/altered/x{person}.wav", None, takes=1), sources=[clip.id for clip in own.clips])
    assert_follows(add_training_clips(own, copies))


def test_in_a_conversation_an_id_follows_one_speaker_and_a_stranger_follows_all():
    own = corpus_of(takes=1, splits=SPLITS["test"])
    own.clips[0] = replace(own.clips[0], path=own.clips[-1].path)
    other = Corpus([Clip(name, own.clips[0].path, 5.0) for name in "12"], ["p0", "q"], None, {"label": ["a", "a"]})
    corpus = merge(own, other, name="x", target="label")
    assert check_labels(corpus, read_target(corpus)).splits[-2:].tolist() == ["train", "unused"]


def test_further_clips_by_nobody_known_are_refused_unless_stated_to_be_unrelated():
    other = corpus_of("/noisy/x{person}_{take}.wav", None)
    with pytest.raises(InputError, match=r"doesn't say who speaks.*unrelated_ids"):
        merge(corpus_of(), other, name="x", target="label")
    corpus = merge(corpus_of(), other, name="x", target="label", unrelated_ids=True)
    assert all(set(range(32, 64)) <= set(fit.train) for fit in check_labels(corpus, read_target(corpus)).fits)


def test_a_class_that_only_a_follower_has_is_in_every_inner_fold():
    other = corpus_of("/more/x{person}_{take}.wav", people=1)
    other.columns["label"] = ["c", "c"]
    corpus = merge(corpus_of(splits=SPLITS["both"]), other, name="x", target="label")
    plan = check_labels(corpus, target := read_target(corpus))
    assert all(set(target.values[train]) == set("abc") for fit in plan.fits for train, _ in fit.inner)


@pytest.mark.parametrize("unrelated", [False, True])
def test_the_same_samples_in_another_file_need_the_same_speaker(unrelated):
    other = corpus_of("/flac/x{person}_{take}.flac")
    corpus = merge(corpus_of(), other, name="x", target="label", unrelated_ids=unrelated)
    corpus.clips = [replace(clip, digest=clip.path, duration=1.0) for clip in corpus.clips]
    audio = Inspection(corpus.clips, np.arange(64), [], [f"samples {row % 32}" for row in range(64)])
    plan = check_labels(corpus, read_target(corpus))
    if unrelated:
        with pytest.raises(InputError, match="same samples"):
            check_audio(corpus, audio, plan)
    else:
        assert check_audio(corpus, audio, plan) is None
