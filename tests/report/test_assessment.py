# ruff: noqa: E501
import base64
import io

import numpy as np
import pytest
import soundfile

from accentlab.report.assessment import assessment_page
from accentlab.report.embedding import audio_address
from accentlab.report.marks import HOW, mark
from accentlab.text import ipa
from accentlab.text.spelling import letters
from accentlab.text.syllables import syllables

SAMPLES = (0.2 * np.sin(0.1 * np.arange(6 * 16000))).astype(np.float32)
SILENT = {"text": None, "error": "no speech"}


def word(spelling, names, start, weak=None, *, omitted=False, heard_stress=None):
    """Each phone lasts 1/8 s. `weak` gives what was heard for some of them."""
    names, weak, step = names.split(), weak or {}, 0 if omitted else 1 / 8
    phones = [
        {"phone": ipa.bare(name), "ipa": ipa.symbol(name), "letters": list(span), "heard": weak.get(name)}
        | {"start": start + at * step, "end": start + (at + 1) * step}
        | {"weak": name in weak, "score": 0.5 if name in weak else 2}
        for at, (name, span) in enumerate(zip(names, letters(spelling, names), strict=True))
    ]
    parts = [
        {"ipa": "".join(phones[at]["ipa"] for at in span), "stressed": any(names[at][-1] == "1" for at in span)}
        | {"heard_stressed": None if heard_stress is None else number == heard_stress}
        for number, span in enumerate(syllables(names))
    ]
    found = {"word": spelling, "start": start, "end": phones[-1]["end"], "omitted": omitted}
    return found | {"score": 0 if omitted else 10 - 2 * len(weak), "phones": phones, "syllables": parts}


def assessment(text, words, insertions=()):
    scores = {"total": 6.54, "accuracy": 6.0, "fluency": 9.0, "prosodic": 8.0, "completeness": 7.5}
    return scores | {"text": text, "transcribed": False, "warning": None, "words": words, "insertions": insertions}


READING = assessment(
    'I think, "the hotel" <1.',
    [
        word("I", "AY1", 2.0),
        word("think", "TH IH1 NG K", 2.5, {"TH": "S", "NG": None, "K": ""}),
        word("the", "DH AH0", 3.0, omitted=True),
        word("hotel", "HH OW0 T EH1 L", 3.5, heard_stress=0),
        word("1", "W AH1 N", 4.5),
    ],
    [{"start": 3.1, "end": 3.4, "kind": "filler"}],
) | {"warning": "Very noisy."}


def test_embedded_audio_keeps_its_timing():
    samples = np.where(np.arange(len(SAMPLES)) >= 8000, SAMPLES, 0)
    decoded, _ = soundfile.read(io.BytesIO(base64.b64decode(audio_address(samples).split(",")[1])))
    assert np.argmax(abs(decoded) > abs(decoded).max() / 2) == pytest.approx(8000, abs=32)


def test_every_english_sound_has_advice():
    assert set(HOW) == {symbol for symbol, _ in [*ipa.PHONES.values(), *ipa.UNSTRESSED.values()]}


@pytest.mark.parametrize(
    ("text", "shown"),
    [("(I think)!", "(I think)!"), ("<b>I</b> [noise] think{TH IH1 NG K}.", "I think."), ("Other words.", "I think")],
)
def test_words_keep_their_punctuation_but_no_markup(text, shown):
    _, words = mark(assessment(text, READING["words"][:2]))
    assert " ".join(one.before + one.entry["word"] + one.after for one in words) == shown


def test_a_reading_is_marked_and_a_tap_plays_one_word_and_gives_advice(browse):
    script = """
        const audio = document.querySelector("audio"), texts = (all) => [...document.querySelectorAll(all)].map(one => one.textContent);
        const note = () => document.querySelector(".note:not([hidden])").innerText;
        await until(() => audio.readyState >= 1);
        document.querySelectorAll(".word")[1].click();
        await until(() => audio.paused);
        const found = {played: [audio.played.start(0), audio.played.end(0)], think: note(), text: document.body.innerText};
        found.cut = [...document.querySelectorAll(".note:not([hidden]) .phones li")].some(one => one.scrollWidth > one.clientWidth);
        document.querySelector(".misstressed").click();
        found.hotel = note();
        audio.pause();
        document.querySelector(".play").click();
        found.lines = [...document.querySelectorAll(".word .spelling")].map(one => Math.round(one.offsetHeight / 33));
        return {...found, opensAt: audio.currentTime, wrong: texts(".text mark"), beats: texts(".text .beat"),
            order: texts(".text .spelling"), captions: texts(".text small"), weakest: texts("[data-choose]")};
    """
    page = browse(assessment_page([("/home/me/<b>a.wav", SAMPLES, READING)]), script)
    assert page["played"][0] == pytest.approx(2.5, abs=0.01) and 3.0 <= page["played"][1] < 4.0
    assert page["opensAt"] == pytest.approx(1.85, abs=0.01)
    assert page["order"] == ["I", "think", "+ um", "the", "hotel", "1"]
    assert page["lines"] == [1] * 5
    assert (page["wrong"], page["beats"]) == (["th", "nk"], ["e"])
    assert [caption.strip() for caption in page["captions"]] == ["/θ ŋ k/", "left out", "stress"]
    assert page["weakest"] == ["think 4.0", "hotel 10.0", "the left out"]
    for advice in ("/θ/ as in thin. It sounded like /s/ as in sun.", "It was unclear.", "It was missing.", "TH"):
        assert advice in page["think"]
    assert "Say /hoʊˈtɛl/, not /ˈhoʊ.tɛl/" in page["hotel"] and not page["cut"]
    assert all(text in page["text"] for text in ("<b>a.wav", "Very noisy.")) and "/home/me" not in page["text"]


def test_each_player_is_named_after_its_recording(browse):
    script = """
        const getNames = () => [...document.querySelectorAll("audio, .play")].map(one => one.getAttribute("aria-label"));
        const before = getNames();
        document.querySelector(".play").click();
        await until(() => document.querySelector(".sounding"));
        return [before, getNames()];
    """
    before, playing = browse(assessment_page([("a.wav", SAMPLES, READING), ("b.wav", SAMPLES, READING)]), script)
    assert before == ["a.wav", "Play a.wav", "b.wav", "Play b.wav"]
    assert playing == ["a.wav", "Stop a.wav", "b.wav", "Play b.wav"]


def test_many_recordings_are_listed_and_a_paragraph_keeps_its_place_on_a_phone(browse):
    words = [word("these", "DH IY1 Z", 0.02 * at, {"DH": "D"} if at % 50 == 49 else None) for at in range(200)]
    items = [
        ("/class/ann/1.wav", SAMPLES, assessment(" ".join(["these"] * 200), words)),
        ("/class/bob/1.wav", SAMPLES, READING),
        ("/class/bob/2.wav", SAMPLES[:50] * 0, SILENT),
        ("/class/bob/2.wav", SAMPLES[:0], SILENT),
    ]
    script = """
        const word = document.getElementById("r1-99"), top = () => word.getBoundingClientRect().top;
        word.scrollIntoView({block: "start"});
        const before = top();
        word.click();
        document.querySelector("audio").pause();
        const sheet = document.querySelector(".open .notes").getBoundingClientRect();
        const found = {moved: top() - before, seen: top() > 0 && top() < sheet.top && sheet.bottom <= innerHeight};
        document.querySelectorAll("#weakest a")[1].click();
        const texts = (all) => [...document.querySelectorAll(all)].map(one => one.textContent);
        return {...found, names: texts("nav a"), weakest: texts("#weakest a"), sounds: document.querySelector("#sounds").innerText, open: texts(".note:not([hidden]) h3 .spelling"),
            overflow: document.documentElement.scrollWidth - innerWidth, text: document.body.innerText};
    """
    page = browse(assessment_page(items), script, width=390, dark=True)
    assert page["names"] == ["ann/1.wav", "bob/1.wav", "bob/2.wav (1)", "bob/2.wav (2)"]
    assert page["weakest"] == ["these", "think", "hotel"] and page["open"] == ["think"]
    assert " ".join(page["sounds"].split()[4:]) == "/ð/ as in this mostly heard as /d/ these 4 of 200"
    assert abs(page["moved"]) < 1 and page["seen"] and page["overflow"] <= 0
    assert "Not scored: no speech." in page["text"]
