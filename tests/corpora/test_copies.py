"""Which copies are made, and that each goes wherever its clip does."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile

from accentlab.analysis.analyser import Recording
from accentlab.audio import Clip
from accentlab.corpora import Corpus
from accentlab.corpora.copies import KINDS, LONGEST, cropped, make_copies
from accentlab.corpora.plan import plan_fits
from accentlab.corpora.target import read_target
from accentlab.models import Task


def clips_of(lengths):
    return [Clip(f"c{n}", f"{n}.wav", text="a text", digest=str(n), duration=s) for n, s in enumerate(lengths)]


@pytest.mark.parametrize("seconds", [0.8, 3.0, 25.0, 3600.0])
def test_copies_are_bounded_by_the_speech_and_by_their_number(seconds):
    clips = clips_of([seconds] * 200)
    altered, copies = make_copies(clips, np.arange(200), most=1500)
    assert len(altered) == pytest.approx(min(1500, 200 * seconds / 4), abs=15)
    assert sum(copy.duration for copy in altered) < 0.85 * 200 * seconds
    assert max(copy.duration for copy in altered) <= min(seconds, LONGEST) + 0.002
    assert set(copies.kinds) == set(KINDS[seconds < 1.5 :])
    assert np.ptp(np.bincount(copies.of, minlength=200)) <= 1


def test_only_uncut_copies_keep_their_text_and_they_come_first():
    clips = clips_of([4.0, 20.0] * 20)
    altered, copies = make_copies(clips, np.arange(40), most=1500)
    uncut = [copy.duration == clips[row].duration for copy, row in zip(altered, copies.of, strict=True)]
    assert uncut == [bool(copy.text) for copy in altered] == sorted(uncut, reverse=True) and 0 < sum(uncut) < 40


def test_a_growing_or_reordered_corpus_keeps_its_copies():
    def keys(clips):
        return {copy.audio_key for copy in make_copies(clips, np.arange(len(clips)), most=100)[0]}

    clips = clips_of([20.0] * 55)
    assert keys(clips) == keys(clips[::-1]) and len(keys(clips) & keys(clips[:50])) > 85
    assert not keys([replace(clip, speech=()) for clip in clips])


def test_a_crop_is_that_part_of_the_speech(tmp_path):
    soundfile.write(file := tmp_path / "a.wav", np.random.default_rng(0).normal(0, 0.1, 160_000), 16000, "FLOAT")
    clip = Clip("a", str(file), start=1.0, end=9.0, duration=8.0, speech=((8000, 40_000), (80_000, 120_000)))
    part, whole = Recording(cropped(clip, 1.5, 2.0)).samples, Recording(clip).samples
    assert np.corrcoef(part, whole[24_000:56_000])[0, 1] > 0.9999


@pytest.mark.parametrize("trained", [True, False])
@pytest.mark.parametrize("hold_out", [{"test": 0.2}, {"devel": 0.2, "test": 0.2}])
def test_no_copy_is_trained_on_while_its_speaker_is_judged(hold_out, trained):
    clips, who = clips_of([9.0] * 60), np.arange(60) // 2
    corpus = Corpus(clips, list(map(str, who)), columns={"label": ["ab"[one % 2] for one in who]})
    plan = plan_fits(corpus, target := read_target(corpus), hold_out=hold_out)
    altered, copies = make_copies(clips, plan.fits[-1].train, most=1500, trained=trained)
    task = replace(Task.of(corpus, target, plan), copies=copies).with_copies(len(altered))
    np.testing.assert_array_equal(task.labels[60:], target.values[copies.of])
    assert not np.isin(copies.of, plan.fits[-1].held).any()
    for fit, plain in zip(task.fits, plan.fits, strict=True):
        for train, held in [(fit.train, fit.held), *fit.inner]:
            assert not set(task.groups[train]) & set(task.groups[held])
            assert (train >= 60).any() == trained
        assert set(task.groups[fit.held]) == set(task.groups[plain.held])
        assert len(set(task.labels_for(fit)[fit.held])) == 1
