"""Several seeds, and further test corpora."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from accentlab.corpora.reading import read_corpus
from accentlab.pipeline import repeats, study
from accentlab.pipeline.overlays import INSTALLED, read_params

FOREST = {"features": ["few"], "learner": "forest", "set": {"trees": 5, "search_trees": 5}}
ENTRIES = {
    "selections": {"few": {"features": ["mfcc"], "selector": "genetic", "set": {"population": 4, "generations": 1}}},
    "systems": {"a": {"features": ["mfcc"], "learner": "ridge"}, "b": FOREST},
    "folds": 2,
    "inner_folds": 2,
}


def settings(project, stage):
    return json.loads((project.folder / f"data/config/{stage}.json").read_bytes())["settings"]


def test_repeats_give_the_mean_and_deviation_of_runs_with_each_seed_and_extract_nothing(project):
    project.edit(**ENTRIES, seed=3, repeats=2)
    assert "extract_mfcc" not in project.repro()
    both = project.metrics()
    project.edit(seed=4, repeats=1)
    project.repro()
    assert (
        settings(project, "train/b")["learner"]["seed"]
        == settings(project, "select_features/few")["selector"]["seed"]
        == 4
    )
    for system, second in project.metrics().items():
        for split in ("devel", "test"):
            figures, repeated = [both[system][split]["uar"], second[split]["uar"]], both[system]["repeats"][split]
            assert repeated["uar_mean"] == pytest.approx(np.mean(figures), abs=2e-4)
            assert repeated["uar_deviation"] == pytest.approx(np.std(figures, ddof=1), abs=2e-4)
    assert any(found["repeats"]["devel"]["uar_deviation"] for found in both.values())


def test_a_held_out_test_split_is_the_same_for_every_seed_and_devel_is_drawn_anew(demo_manifest):
    corpus = replace(read_corpus(demo_manifest), splits=None)
    params = read_params(INSTALLED / "defaults.yaml") | {"hold_out": {"devel": 0.2, "test": 0.2}, "repeats": 3}
    first = study.target_and_plan(corpus, params)[1]
    plans = [first, *repeats.further_plans(corpus, first, params)]
    assert len({(plan.splits == "test").tobytes() for plan in plans}) == 1
    assert len({(plan.splits == "devel").tobytes() for plan in plans}) == 3
    assert {(plan.splits == "devel").sum() for plan in plans} == {48}


@pytest.fixture
def other(project):
    """Writes a manifest of some of the main corpus's rows, and gives its path from the project."""

    def write(split, **changes):
        rows = list(csv.DictReader(io.StringIO((project.corpus / "manifest.csv").read_text())))
        rows = [row | {key: change(row) for key, change in changes.items()} for row in rows if row["split"] == split]
        with (project.corpus / "other.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, ["path", "speaker", "label"], extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
        return "../my corpus/other.csv"

    return write


def test_the_test_split_as_a_further_corpus_gets_the_same_figures_in_a_stage_of_its_own(project, other):
    project.edit(test_corpora={"again": other("test", label=lambda row: row["label"].upper())})
    assert project.repro() == {"prepare_test@again", "evaluate@again", "report"}
    assert all(splits["again"] == splits["test"] for splits in project.metrics().values())
    assert "again" in (project.folder / "results/leaderboard.txt").read_text()

    other("test", label=lambda row: row["label"].replace("french", "basque"))
    assert project.repro() == {"prepare_test@again", "evaluate@again", "report"}
    assert "MfccStatistics" not in project.output
    assert "basque" in {row["truth"] for row in project.predictions("both.again")}
    project.edit(test_corpora={})
    project.configure()
    assert not (project.folder / "data/tests/again").exists()


def test_speakers_and_recordings_that_are_trained_on_are_refused(project, other):
    project.edit(test_corpora={"seen": other("train")})
    with pytest.raises(SystemExit, match="has speakers who are trained on: voice"):
        project.configure()

    def as_wav(row):
        soundfile.write(project.corpus / f"{row['path']}.wav", *soundfile.read(project.corpus / row["path"]))
        return f"{row['path']}.wav"

    project.edit(test_corpora={"seen": {"path": other("train", path=as_wav), "unrelated_ids": True}})
    project.configure()
    with pytest.raises(SystemExit, match="has recordings that are trained on: audio/voice"):
        project.command("stage", "prepare_test", "seen")


def test_a_system_that_needs_transcripts_is_left_out_where_there_are_none(project, other):
    read = {"features": ["mfcc", "gop"], "learner": "svm"}
    project.edit(test_corpora={"bare": other("test")}, systems={"a": ENTRIES["systems"]["a"], "b": read})
    project.configure()
    planned = settings(project, "prepare_test/bare")
    assert settings(project, "evaluate/bare")["systems"] == ["a"]
    assert [note.partition(" of every")[0] for note in planned["notes"]] == [
        f"{name} isn't tested on bare: it needs a transcript" for name in ("b", "both")
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"repeats": 0}, "whole number from 1"),
        ({"test_corpora": {"devel": "a.csv"}}, "none of train, devel"),
        ({"test_corpora": {"a": {"pth": "a.csv"}}}, "Did you mean 'path'"),
        ({"test_corpora": {"a": {"path": "../my corpus", "target": "sex"}}}, "has none of the classes french"),
    ],
)
def test_configure_names_a_mistake(project, changes, message):
    project.edit(**changes)
    with pytest.raises(SystemExit, match=message):
        project.configure()
