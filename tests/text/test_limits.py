"""The word limit applies to a text as it is spoken."""

import time

import pytest

from accentlab.audio.clip import Clip
from accentlab.errors import InputError
from accentlab.text import dictionary, lexicon
from accentlab.text.given import check_given
from accentlab.text.words import plain_text

PROSE = "On March 3 my well-known aunt paid $5 for the old bookcase, and then she drove it home to her flat. "
#: Each has fewer than 300 spaces.
LONG_TEXTS = {
    "one compound": "a-" * 301,
    "hyphens": "a-a-a-a " * 100,
    "non-breaking hyphens": "a‑a‑a‑a " * 100,
    "points": "a.a.a.a " * 100,
    "underscores": "a_a_a_a " * 100,
    "slashes": "a/" * 301,
    "commas": "a," * 301,
    "signs": "a+a+a " * 100,
    "one digit string": "7" * 1000,
    "digit strings": "77777777777777777777 " * 20,
    "numbers with many readings": "$77.77 " * 50,
    "letters and digits": "a1a1 " * 100,
    "spelt letters": "WWWWW " * 200,
    "one word": "ba" * 500,
    "long words": ("ba" * 50 + " ") * 100,
    "ideographs": "中" * 5000,
    "one pronunciation": "a{" + "a" * 1000 + "}",
    "pronunciations": ("a{" + "a" * 100 + "} ") * 100,
    "alternative pronunciations": ("a{" + "|".join(["ba"] * 50) + "} ") * 100,
    "markup": "a " + "<b>" * 20_000,
}


def create_clip(text, **fields):
    return Clip("clip.wav", "clip.wav", text=text, **fields)


@pytest.mark.parametrize("kind", LONG_TEXTS)
def test_a_text_with_a_long_spoken_form_is_refused(kind):
    with pytest.raises(InputError, match=r"limit (of|is) "):
        lexicon.script(create_clip(LONG_TEXTS[kind]), "en", max_words=300)


@pytest.mark.parametrize("kind", ["hyphens", "slashes", "one word", "long words", "numbers"])
def test_the_limit_applies_to_other_languages(kind):
    with pytest.raises(InputError, match=r"limit (of|is) "):
        lexicon.script(create_clip(LONG_TEXTS.get(kind, "777777777 " * 100)), "es", max_words=300)


def test_the_limit_applies_to_a_corpus_s_phones():
    with pytest.raises(InputError, match=r"text of clip\.wav is longer than the limit of 2,000 words"):
        lexicon.script(create_clip("a", phones=("AH0 " * 20_001,)), "en")


@pytest.mark.parametrize("max_words", [300, 2000])
def test_prose_with_numbers_and_compounds_fits_up_to_the_limit(max_words):
    words = (PROSE * 100).split()
    assert len(lexicon.script(create_clip(" ".join(words[:max_words])), "en", max_words=max_words).words) == max_words
    with pytest.raises(InputError, match=f"it has {max_words + 1:,}"):
        lexicon.script(create_clip(" ".join(words[: max_words + 1])), "en", max_words=max_words)


def test_a_text_that_is_dense_with_numbers_fits_while_its_spoken_words_do():
    sentence = "Shares rose 3.5% to $142.75 on March 3, 2021, after the firm said that its sales had grown again. "
    assert len(lexicon.script(create_clip(sentence * 60), "en").words) == 19 * 60


def test_a_script_without_spaces_is_not_one_long_word():
    assert lexicon.script(create_clip("你好" * 150), "cmn").words == ["你好" * 150]


def test_the_limit_can_be_turned_off():
    assert len(lexicon.script(create_clip("a " * 2500), "en", max_words=None).words) == 2500


def test_the_refusal_comes_before_the_whole_text_is_pronounced(monkeypatch):
    words = []
    monkeypatch.setattr(dictionary, "pronunciations", lambda word, **_: words.append(word) or [("AH0",)])
    with pytest.raises(InputError, match="Spoken in full"):
        lexicon.script(create_clip(("7" * 50 + " ") * 300), "en", max_words=300)
    assert 0 < len(words) < 2000


@pytest.mark.parametrize(("text", "pronunciation"), [("a", "AH " * 100), (None, "AH " * 100), ("a/" * 2001, "AH")])
def test_lengths_are_checked_before_pronunciations_are_inserted(text, pronunciation):
    with pytest.raises(InputError, match=r"limit (of|is) "):
        check_given([create_clip(text)], {"a": pronunciation})


@pytest.mark.parametrize("markup", ["<!--" * 50_000, "<p x=" + " " * 200_000], ids=["comment", "tag"])
def test_unclosed_markup_takes_linear_time(markup):
    start_time = time.process_time()
    assert plain_text(markup) == markup.strip()
    assert time.process_time() - start_time < 10
