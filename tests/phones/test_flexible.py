"""The flexible alignment and the long search, on made-up likelihoods in which what was said is known."""

import tracemalloc

import numpy as np
import pytest

from accentlab.audio.clip import Clip
from accentlab.phones import viterbi
from accentlab.phones.departures import departure_graph, with_asides
from accentlab.phones.flexible import KINDS, align
from accentlab.phones.text_graphs import strict_graph
from accentlab.text import lexicon

INVENTORY = ["sil", *lexicon.ARPABET]
TEXT = "please bring five thick slabs of blue cheese for my brother"


def heard(said, *, wrong=0.0):
    """Likelihoods and the phone loop for words, and pauses (_), of whose phones a share is `wrong`."""
    random = np.random.default_rng(0)
    phones = [0]
    for word in said.split():
        own = [INVENTORY.index(phone) for phone in lexicon.pronounce(word, "en")[0]] if word != "_" else [0, 0]
        phones += [random.integers(1, 40) if phone and random.random() < wrong else phone for phone in own]
    outputs = np.repeat((3 * np.array([*phones, 0])[:, None] + np.arange(3)).ravel(), 3)
    scores = random.normal(-8, 1, (len(outputs), 120)).astype(np.float32)
    scores[np.arange(len(outputs)), outputs] = 0
    return scores, outputs


def script(text):
    return lexicon.script(Clip("a", "a.wav", text=text), "en", british=True)


def aligned(text, said, **options):
    found = align(*heard(said, **options), script(text), INVENTORY)
    omitted = [word for word, left in zip(script(text).words, found["omitted"], strict=True) if left]
    return found, " ".join(omitted), [KINDS[kind] for kind in found["insertions"][:, 2]]


@pytest.mark.parametrize(
    ("said", "omitted", "inserted"),
    [
        (TEXT, "", []),
        (TEXT.replace("thick ", ""), "thick", []),
        (TEXT.replace("please ", ""), "please", []),
        ("please bring five thick slabs", "of blue cheese for my brother", []),
        ("please bring blue cheese for my brother", "five thick slabs of", []),
        (TEXT.replace("five", "five five"), "", ["repetition"]),
        ("please bring five _ " + TEXT, "", ["repetition"]),
        (TEXT.replace("blue", "_ um _ blue"), "", ["filler"]),
        ("is it recording now _ " + TEXT + " _ was that good enough", "", ["other", "other"]),
        (TEXT.replace("thick slabs", "slabs _ um _"), "thick", ["filler"]),
    ],
)
def test_departures_are_named_and_the_rest_fits(said, omitted, inserted):
    found, *named = aligned(TEXT, said)
    assert named == [omitted, inserted]
    assert found["gop"].max() == 0
    assert (found["starts"][1:] == found["ends"][:-1]).all()


def test_another_word_in_a_word_s_place_is_an_attempt():
    found, *named = aligned(TEXT, TEXT.replace("slabs", "wedges"))
    assert named == ["", []]
    assert found["gop"][found["words"] == 4].mean() > 4


def test_a_poor_reading_is_complete_and_another_sentence_is_no_reading():
    poor, omitted, _ = aligned(TEXT, TEXT, wrong=0.3)
    other, *_ = aligned(TEXT, "the dog was sitting outside the kitchen window all day")
    assert not omitted
    assert poor["misfit"] < 0.33 < 0.5 < other["misfit"]


@pytest.mark.parametrize("said", ["on march third", "on the third of march"])
def test_a_reading_may_reorder_its_words(said):
    found, *named = aligned("on March 3", said)
    assert named == ["", []]
    assert found["gop"].max() == 0
    assert found["parts"].max() + 1 == len(said.split())


def test_vowels_have_their_expected_stress():
    found, *_ = aligned("import brother", "import brother")
    vowels = found["stress"] >= 0
    assert found["stress"][vowels].tolist()[2:] == [1, 0]
    assert found["stressable"][vowels].tolist() == [True, True, True, False]


@pytest.mark.parametrize("flexible", [False, True])
def test_blocks_and_a_band_find_the_exact_path_in_little_memory(monkeypatch, flexible):
    words = np.random.default_rng(0).choice(TEXT.split(), 150).tolist()
    scores, free = heard(" ".join(words[:60] + words[60 + 5 * flexible :]), wrong=0.1)
    choices = script(" ".join(words)).choices
    graph = departure_graph(choices, INVENTORY, 0, asides=True) if flexible else strict_graph(choices, INVENTORY)
    scores = with_asides(scores, free, INVENTORY, 0)
    exact = viterbi.best_path(scores, graph)
    monkeypatch.setattr(viterbi, "BAND_FRAMES", 100)
    for limits in ({"BLOCK_CELLS": 1}, {"EXACT_CELLS": 1, "MIN_BAND": 400}):
        for name, value in limits.items():
            monkeypatch.setattr(viterbi, name, value)
        tracemalloc.start()
        found = viterbi.best_path(scores, graph)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        np.testing.assert_array_equal(found["outputs"], exact["outputs"])
        assert peak < len(scores) * len(graph.phones) * 3 / 4


def test_a_text_of_nearly_2000_words_is_followed_to_its_end(monkeypatch):
    monkeypatch.setattr(viterbi, "EXACT_CELLS", 1)  # The band that hours of audio get.
    words = np.random.default_rng(0).choice(TEXT.split(), 1995).tolist()
    scores, free = heard(" ".join(words))
    found = align(scores[::3], free[::3], script(" ".join(words)), INVENTORY)
    assert len(found["omitted"]) == 1995 and not found["omitted"].any() and not len(found["insertions"])
    assert found["gop"].max() == 0


def test_a_word_that_sounds_like_the_one_before_it_is_an_attempt():
    _, *named = aligned(TEXT, TEXT.replace("slabs", "thick"))
    assert named == ["", []]


def test_a_short_word_is_a_reading_with_one_wrong_phone_and_not_with_all():
    near, other = (aligned("cat", said)[0]["misfit"][0] for said in ("cut", "dog"))
    assert near < 0.35 < 0.45 < other


def test_a_misheard_word_in_a_drill_doesn_t_lose_the_sentences_around_it():
    text = "she can go to the train station " * 3 + "the dog was sitting by the bookcase"
    _, *named = aligned(text, text.replace("go", "bookcase"))
    assert named == ["", []]
