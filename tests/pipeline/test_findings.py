import json

import pytest

from accentlab.audio.clip import Clip
from accentlab.evaluation.results import Example, PhoneStatistic, Sound
from accentlab.pipeline.findings import SOUNDS, load_sounds, named_tables, save_sounds
from accentlab.text import lexicon


@pytest.mark.parametrize(
    ("features", "sounds", "runs"),
    [("phone_frames", "auto", True), ("phone_frames", False, False), ("mfcc", "auto", False), ("mfcc", True, True)],
)
def test_sounds_are_looked_for_where_the_recogniser_runs_anyway_or_on_request(project, features, sounds, runs):
    project.edit(systems={"a": {"features": [features], "learner": "ridge"}}, fusions={}, sounds=sounds)
    project.configure()
    assert bool(json.loads((project.folder / "data/config/find_sounds.json").read_bytes())["settings"]) == runs


def test_learnt_dimensions_are_no_findings(project):
    project.edit(systems={"a": {"features": ["mfcc", "phone_offset", "ivector_mfcc"], "learner": "ridge"}}, fusions={})
    project.configure()
    tables = json.loads((project.folder / "data/config/report.json").read_bytes())["settings"]["tables"]
    assert list(named_tables(tables)) == ["mfcc"]


def test_the_encoder_runs_once_for_a_system_and_for_the_sounds(project):
    project.edit(systems={"a": {"features": ["encoder"], "learner": "ridge"}}, fusions={}, sounds=True)
    project.configure()
    encode, sounds = (
        json.loads((project.folder / f"data/config/{stage}.json").read_bytes())["settings"]
        for stage in ("encode", "find_sounds")
    )
    assert sounds["alignment"]["tokens"]["posteriors"] in encode["analysers"]


def test_the_saved_findings_hold_no_word_of_a_transcript(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clips, statistic = [Clip("a", "a.wav", text="My name is Zebulon.")], PhoneStatistic(0.5, 5, 10, 3)
    examples = [Example(0, 1.0, 1.5, lexicon.script(clips[0], "en").words[3], "s"), Example(0, 1.0, 1.1, "", "s")]
    sounds = [Sound("spanish", "z", "replaced more", "s", statistic, statistic, 0.5, 0.01, examples)]
    save_sounds(sounds, clips, language="en", from_text=True, clip_count=1)
    assert "ebulon" in examples[0].word and "ebulon" not in SOUNDS.read_text()
    assert load_sounds(clips) == (sounds, True, 1)
