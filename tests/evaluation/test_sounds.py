import copy

import numpy as np
import pytest
from scipy import stats

from accentlab.analysis.analyser import Recording
from accentlab.audio.clip import Clip
from accentlab.evaluation import sounds as module
from accentlab.evaluation.hearing import HeardPhones, Tokens, hear
from accentlab.evaluation.permutation import Cases
from accentlab.evaluation.sounds import SoundFinder
from accentlab.phones import Alignment, PhonePosteriors, PhoneTokens, load_head
from accentlab.phones.viterbi import STATES

SPEAKERS = np.arange(60) // 2
CLASSES = np.array(["lisping", "plain", "slow"])[SPEAKERS % 3]
TEXT, SPOKEN = "six big things", ["S", "IH", "K", "S", "B", "IH", "G", "TH", "IH", "NG", "Z"]


class Corpus:
    """Stands in for `Clips`. Its recogniser hears `said`: for each clip, pairs of a phone and its frames."""

    def __init__(self, said, text):
        head = copy.copy(load_head("shipped:en.tokeniser"))
        head.encoder = ""
        self.alignment = Alignment(PhoneTokens(PhonePosteriors(head)))
        self.inventory, random = self.alignment.tokens.inventory, np.random.default_rng(0)
        self.clips = [Clip(str(index), "", text=text, speech=((32_000, 160_000),)) for index in range(len(said))]
        self.recordings = []
        for clip, phones in zip(self.clips, said, strict=True):
            states = [
                self.inventory.index(phone) * STATES + STATES * frame // frames
                for phone, frames in [(self.inventory[0], 9), *phones, (self.inventory[0], 9)]
                for frame in range(frames)
            ]
            scores = 8 * (np.eye(len(self.inventory) * STATES)[states] - 1)
            known = {"log_posteriors": scores + 0.3 * random.normal(size=scores.shape)}
            self.recordings.append(Recording(clip, {self.alignment.tokens.posteriors.key: known}))
        self.order = range(len(said))

    def __len__(self):
        return len(self.order)

    def __iter__(self):
        return (self.clips[index] for index in self.order)

    def stream(self, analyser):
        return (self.recordings[index][analyser] for index in self.order)

    def find(self, labels):
        cases = Cases.of(labels, SPEAKERS, np.arange(60))
        self.order = cases.clips
        return SoundFinder(hear(self, self.alignment), cases, self.clips, self.inventory, "en").find("score")


def corpus(text):
    """One class says θ for half of its s, and another holds b twice as long."""
    random = np.random.default_rng(0)
    said = [[[phone, random.integers(6, 10)] for phone in SPOKEN] for _ in CLASSES]
    for phones, label in zip(said, CLASSES, strict=True):
        phones[0][0] = "TH" if label == "lisping" else "S"
        phones[4][1] *= 2 if label == "slow" else 1
    return Corpus(said, text)


@pytest.fixture(scope="module")
def read():
    return corpus(TEXT)


def claims(sounds):
    return {(sound.group, sound.phone, sound.direction, *filter(None, [sound.replacement])): sound for sound in sounds}


def test_planted_habits_are_found_with_their_size_and_examples(read):
    found = claims(read.find(CLASSES))
    lisp = found["lisping", "s", "replaced more", "θ"]
    assert (lisp.inside.value, lisp.outside.value, lisp.p_value) == pytest.approx((0.5, 0, 0.001))
    assert len({SPEAKERS[one.clip] for one in lisp.examples}) == 3
    assert {(CLASSES[one.clip], one.word) for one in lisp.examples} == {("lisping", "six")}
    assert all(one.start == pytest.approx(2.09, abs=0.05) for one in lisp.examples)  # After 2 s without speech.
    assert found["slow", "b", "longer"].inside.value > 1.5
    assert not any(sound.replacement for sound in found.values() if sound is not lisp)


def test_a_score_gets_the_habits_of_its_two_ends(read):
    found = claims(read.find((SPEAKERS % 3).astype(float)))
    assert {("low score", "s", "replaced more", "θ"), ("high score", "b", "longer")} <= found.keys()


@pytest.mark.parametrize("text", [None, "[noise]", "Mama loved owls"])
def test_without_a_text_that_was_read_the_phones_are_counted(text):
    found = claims(corpus(text).find(CLASSES))
    commoner = found["lisping", "θ", "commoner"]
    assert (commoner.inside.value, commoner.outside.value) == pytest.approx((2 / 11, 1 / 11))
    assert {("lisping", "s", "rarer"), ("slow", "b", "longer")} <= found.keys()


def test_shuffled_labels_give_findings_no_more_often_than_stated(read, monkeypatch):
    monkeypatch.setattr(module, "SHUFFLES", 99)
    random, runs, found = np.random.default_rng(0), 100, 0
    for _ in range(runs):
        cases = Cases.of(random.permutation(CLASSES[::2])[SPEAKERS], SPEAKERS, np.arange(60))
        read.order = cases.clips
        tokens = Tokens.of(read.stream(HeardPhones(read.alignment)))
        found += bool(SoundFinder(tokens, cases, read.clips, read.inventory, "en").find("score"))
    assert stats.binomtest(found, runs, 0.05, alternative="greater").pvalue > 0.05
