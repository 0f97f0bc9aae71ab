"""The assessment's keys, and all that shows them, on synthetic speech that departs from its text."""

import io
import json
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile

from accentlab.audio.clip import Clip
from accentlab.audio.decoding import RATE
from accentlab.audio.espeak import synthesise
from accentlab.cli.main import main
from accentlab.errors import InputError
from accentlab.report.advice import advice
from accentlab.report.terminal import format_assessment
from accentlab.report.tiers import assessment_textgrid
from accentlab.scoring import assessment
from accentlab.scoring.scorer import Scorer

TEXT = "Please meet me near the old bookcase."


def spoken(text, voice="en-us"):
    return np.pad(synthesise(text, speed=150, voice=voice), RATE // 4)


@pytest.fixture(scope="module")
def scorer():
    return Scorer.load()


@pytest.fixture(scope="module")
def samples():
    return spoken(TEXT)


@pytest.fixture(scope="module")
def whole(scorer, samples):
    return scorer.score(samples, TEXT, rate=RATE)


@pytest.fixture(scope="module")
def departing(scorer):
    said = np.concatenate([spoken("Please meet"), spoken("Please meet me near the bookcase.")])
    return scorer.score((said, RATE), TEXT)


def test_the_keys_are_those_that_are_declared(whole):
    word = whole["words"][-1]
    phone = word["phones"][1]
    levels = {"Word": word, "Phone": phone, "Syllable": word["syllables"][0], "Alternative": phone["alternatives"][0]}
    assert all(found.keys() == getattr(assessment, name).__annotations__.keys() for name, found in levels.items())
    assert whole.keys() == assessment.Assessment.__annotations__.keys() - {"error"}
    assert json.loads(json.dumps(whole)) == whole
    assert [(one["ipa"], one["stressed"]) for one in word["syllables"]] == [("bʊk", True), ("keɪs", False)]
    assert (phone["ipa"], word["word"][slice(*phone["letters"])]) == ("ʊ", "oo")
    assert (whole["completeness"], whole["insertions"], whole["warning"]) == (10, [], None)


def test_a_restart_and_a_skipped_word_are_named_and_the_rest_keep_their_scores(whole, departing):
    (skipped,) = [word for word in departing["words"] if word["omitted"]]
    assert (skipped["word"], skipped["score"], {phone["score"] for phone in skipped["phones"]}) == ("old", 0, {0})
    assert [said["kind"] for said in departing["insertions"]] == ["repetition"]
    assert departing["completeness"] == pytest.approx(60 / 7, abs=0.01)
    assert departing["total"] < whole["total"] - 0.5
    changes = [now["score"] - then["score"] for now, then in zip(departing["words"], whole["words"], strict=True)]
    assert np.median(changes) > -0.5


def test_half_a_reading_gets_half_the_total(scorer, samples, whole):
    found = scorer.score(samples, TEXT + " And bring five thick slabs of cheese.", rate=RATE)
    assert found["words"][:7] == whole["words"]
    assert (found["completeness"], found["total"]) == pytest.approx((5, whole["total"] / 2), abs=0.01)
    assert "part" in found["warning"]


def test_another_sentence_gets_no_advice(scorer, samples):
    found = scorer.score(samples, "Dogs are sitting by the kitchen door.", rate=RATE)
    assert found["total"] < 3 and found["completeness"] < 3 and found["warning"]
    assert not any(phone["weak"] or phone["alternatives"] for word in found["words"] for phone in word["phones"])


def test_a_written_form_scores_as_it_does_spelt_out(scorer):
    said = spoken("in the nineteen eighties")
    written, spelt = scorer.score([said, said], ["in the 1980s [noise]", "in the nineteen eighties"], rate=RATE)
    assert (len(written["words"]), written["total"]) == (3, spelt["total"])


def test_a_given_pronunciation_is_the_one_scored(scorer, samples):
    found = scorer.score(samples, TEXT, rate=RATE, pronunciations={"meet": "ʃit"})
    first = found["words"][1]["phones"][0]
    assert (found["text"], first["phone"], first["heard"], first["alternatives"][0]["phone"]) == (TEXT, "SH", "M", "M")
    assert advice(found["words"][1])[0] == '/ʃ/ as in "she" sounded like /m/ as in "man"'


def test_threads_and_all_forms_of_audio_give_the_same(scorer, samples, whole, tmp_path):
    soundfile.write(path := tmp_path / "a.wav", samples, RATE, "FLOAT")
    calls = [
        lambda: scorer.score(path, TEXT),
        lambda: scorer.score(path.read_bytes(), TEXT),
        lambda: scorer.score([io.BytesIO(path.read_bytes())], TEXT)[0],
        lambda: next(scorer.score_clips([Clip("a", str(path), text=TEXT)])),
    ]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda call: call(), calls)) == [whole] * 4


@pytest.mark.parametrize("text", ["[noise]", "word " * 2001, "meet{Q Q}"])
def test_a_text_that_can_t_be_scored_is_refused_before_the_audio_is_read(scorer, text):
    with pytest.raises(InputError, match=r"no words|limit|pronunciation"):
        scorer.score_clips([Clip("a", "missing.wav", text=text)])


def test_the_terminal_shows_what_was_left_out_and_what_was_added(departing):
    lines = format_assessment("a.wav", departing).splitlines()
    assert "completeness 8.6" in lines[1]
    assert re.fullmatch(r"  \+ repeated words \(0\.\d to \d\.\d s\)", lines[3])
    assert lines[-2].split() == ["old", "0.0", "oʊld", "not", "read"]


def test_a_segment_s_textgrid_is_on_the_recording_s_clock(departing):
    grid = assessment_textgrid(Clip("a", "a.wav", start=60.0, end=66.0, duration=6.0), departing)
    times = [float(time) for time in re.findall(r"(?:xm..|number) = (\S+)", grid)]
    assert (min(times), max(times)) == (60, 66)
    assert round(60 + departing["words"][0]["start"], 7) in times
    assert 'mark = "old"' in grid and 'text = "repetition"' in grid


def test_align_keeps_a_user_s_textgrid_and_says_where_nobody_speaks(samples, tmp_path, capsys):
    soundfile.write(tmp_path / "a.wav", samples, RATE)
    soundfile.write(tmp_path / "hiss.wav", np.random.default_rng(0).normal(0, 0.1, RATE), RATE)
    command = ["align", str(tmp_path), "--text", TEXT, "--output", str(tmp_path)]
    for message in ("no speech in", "Won't replace"):
        with pytest.raises(SystemExit) as stop:
            main(command)
        assert message in str(stop.value) + capsys.readouterr().err
        grid = tmp_path / "a.TextGrid"
        grid.write_text(grid.read_text().replace("bookcase", "shelf"))
    assert "shelf" in grid.read_text() and not (tmp_path / "hiss.TextGrid").exists()
