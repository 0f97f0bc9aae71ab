import json
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile
import torch

from accentlab.audio.decoding import RATE
from accentlab.audio.espeak import synthesise
from accentlab.cli.main import main
from accentlab.errors import InputError
from accentlab.scoring.labels import ASPECTS
from accentlab.scoring.scorer import Scorer
from accentlab.text import lexicon

TEXT = "Please meet me in room 16, near the old bookcase."


@pytest.fixture(scope="module")
def scorer():
    return Scorer.load()


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("audio") / "clip.wav"
    soundfile.write(path, np.pad(synthesise(TEXT, speed=150), RATE // 2), RATE)
    return path


def test_threads_that_share_a_new_scorer_all_get_its_scores(scorer, clip, monkeypatch):
    expected, load = scorer.score(clip, TEXT), torch.nn.Module.load_state_dict
    monkeypatch.setattr(torch.nn.Module, "load_state_dict", lambda *given: time.sleep(0.1) or load(*given))
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(Scorer.load().score, [clip] * 3, [TEXT] * 3)) == [expected] * 3


def test_every_word_is_kept_and_scores_stay_in_range(scorer, clip):
    found = scorer.score(clip, TEXT)
    assert [word["word"] for word in found["words"]] == lexicon.split_words(TEXT)
    assert all(5 < found[aspect] <= 10 for aspect in ASPECTS)
    phones = [phone for word in found["words"] for phone in word["phones"]]
    assert all(0 <= phone["score"] <= 2 and phone["start"] < phone["end"] for phone in phones)


def test_max_seconds_refuses_a_longer_clip(scorer, clip):
    with pytest.raises(InputError, match="longer than the limit of 2 seconds"):
        scorer.score(clip, TEXT, max_seconds=2)
    assert scorer.score(clip, TEXT, max_seconds=60)["completeness"] == 10


def test_the_library_and_the_commands_limit_the_spoken_length(scorer, clip, tmp_path):
    text = ("a-" * 50 + " ") * 50
    with pytest.raises(InputError, match="Spoken in full"):
        scorer.score(clip, text)
    with pytest.raises(InputError, match="Spoken in full"):
        scorer.score(clip, "a " * 500, pronunciations={"a": "AH " * 60})
    for command, *options in (["score"], ["align", "--output", str(tmp_path)]):
        with pytest.raises(SystemExit, match="Spoken in full"):
            main([command, str(clip), "--text", text, *options])


def test_a_wrong_phone_is_marked_with_what_was_heard(scorer, clip):
    phones = scorer.score(clip, TEXT.replace("meet", "sheet"))["words"][1]["phones"]
    assert (phones[0]["phone"], phones[0]["weak"], phones[0]["heard"]) == ("SH", True, "M")


def test_strictness_marks_more_phones_and_changes_no_score(scorer, clip, capsys):
    text = TEXT.replace("meet", "sheet")
    found = [scorer.score(clip, text, strictness=level) for level in (0, 0.5, 1)]
    none, some, most = ([phone["weak"] for word in one["words"] for phone in word["phones"]] for one in found)
    assert sum(none) == 0 < sum(some) < sum(most)
    assert len({(one["total"], *(word["score"] for word in one["words"])) for one in found}) == 1
    main(["score", str(clip), "--text", text, "--json", "--strictness", "0"])
    assert json.loads(capsys.readouterr().out)["words"] == found[0]["words"]


@pytest.mark.parametrize("strictness", [-0.1, 2, float("nan"), "high"])
def test_a_strictness_off_the_scale_is_refused(scorer, clip, strictness):
    with pytest.raises(InputError, match="from 0 to 1"):
        scorer.score(clip, TEXT, strictness=strictness)


@pytest.mark.parametrize("text", ["Dogs are sitting by the kitchen door today.", " ".join([TEXT] * 12)])
def test_a_wrong_text_never_scores_well(scorer, clip, text):
    found = scorer.score(clip, text)
    assert found["total"] < 4
    assert found["warning"]


@pytest.mark.parametrize("kind", ["silence", "hiss", "bursts", "tiny"])
def test_sounds_that_are_no_speech_never_score_well(scorer, tmp_path, kind):
    hiss = np.random.default_rng(0).normal(0, 0.1, 3 * RATE)
    bursts = hiss * (np.sin(np.arange(len(hiss)) / 900) > 0)
    samples = {"silence": 0 * hiss, "hiss": hiss, "bursts": bursts, "tiny": hiss[:320]}[kind]
    soundfile.write(tmp_path / "a.wav", samples, RATE)
    found = scorer.score(tmp_path / "a.wav", "Good morning")
    assert found.get("error") == "no speech" or (kind == "bursts" and found["total"] < 3)


def test_the_command_agrees_with_the_library_and_writes_its_files(scorer, clip, tmp_path, capsys):
    main(
        ["score", str(clip), "--text", TEXT, "--json", "--html", str(tmp_path / "a.html"), "--textgrid", str(tmp_path)]
    )
    assert json.loads(capsys.readouterr().out) == {"path": str(clip), **scorer.score(clip, TEXT)}
    assert "bookcase" in (tmp_path / "a.html").read_text()
    main(["align", str(clip), str(clip), "--text", TEXT, "--output", str(tmp_path / "aligned")])
    for file in ("clip.TextGrid", "aligned/clip.TextGrid", "aligned/clip-2.TextGrid"):
        assert 'text = "bookcase"' in (tmp_path / file).read_text()


def test_whisper_s_transcript_has_no_text_limit(scorer, clip, monkeypatch):
    monkeypatch.setattr("accentlab.text.limits.MAX_WORD_CHARACTERS", 1)
    assert scorer.score(clip)["transcribed"]
