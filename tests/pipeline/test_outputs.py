"""DVC empties a stage's outputs before it runs it. No user's file may be lost that way."""

import re
import shutil
from pathlib import Path

import pytest

#: A stage that dies like a killed one, when it has written some of its files.
DYING = """
import os
from pathlib import Path
from accentlab.pipeline.stage import stage

with stage(__file__):
    for name in ("results/tables/half.csv", "results/report.html"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("half")
    os.kill(os.getpid(), 9)
"""


def put(file, text="mine"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


@pytest.mark.parametrize(
    "name",
    [
        "scorer/notes.txt",
        "results/tables/mine.csv",
        "results/tables/leaderboard.csv",
        "results/report.html",
        "models/a.model",
        "data/features/extract_mfcc/deep/down/mine.npy",
    ],
)
def test_a_file_that_was_added_to_an_output_or_edited_is_named(project, name):
    put(project.folder / name)
    with pytest.raises(SystemExit, match=f"edited: {re.escape(name)}\\. Move"):
        project.configure()


def test_dvc_deletes_nothing_first_not_even_of_configure_s_output_or_for_one_stage(project):
    shutil.copy(project.folder / "results/tables/leaderboard.csv", project.folder / "results/tables/kept.csv")
    mine = put(project.folder / "data/config/mine.json")
    output = project.run("dvc", "repro", "--force", "report", fails=True)
    assert "data/config/mine.json, results/tables/kept.csv." in output
    assert mine.exists()
    assert (project.folder / "results/tables/kept.csv").exists()


def test_a_corpus_inside_an_output_is_refused(project):
    shutil.rmtree(project.folder / "data")
    shutil.copytree(project.corpus, project.folder / "data/corpus/clips")
    project.edit(corpus="data/corpus/clips")
    assert "The corpus has files in data/corpus/clips" in project.run("dvc", "repro", fails=True)
    assert len(list(project.folder.glob("data/corpus/clips/audio/*"))) == 240


@pytest.mark.parametrize("lost", [[".dvc/tmp", ".dvc/cache"], [".dvc/tmp", "dvc.lock"], [".dvc/cache", "dvc.lock"]])
def test_any_one_of_the_ledger_the_lock_and_the_cache_vouches_for_the_outputs(project, lost):
    project.run("rm", "-r", *lost)
    put(project.folder / "results/tables/.DS_Store")
    project.configure()
    put(project.folder / "results/predictions/mine.csv")
    with pytest.raises(SystemExit, match=r"edited: results/predictions/mine\.csv\. Move"):
        project.configure()


def test_a_killed_stage_resumes_and_a_file_added_since_is_still_safe(project):
    expected = project.metrics()
    script = put(project.folder / "stages/report.py", DYING)
    project.run("dvc", "repro", "report", fails=True)
    assert (project.folder / "results/tables/half.csv").exists()
    script.unlink()
    mine = put(project.folder / "results/tables/mine.csv")
    with pytest.raises(SystemExit, match=r"edited: results/tables/mine\.csv\. Move"):
        project.configure()
    mine.unlink()
    project.repro()
    assert project.metrics() == expected


@pytest.mark.parametrize("lost", ["data", ".dvc/tmp"])
def test_a_renamed_system_s_model_goes_and_the_user_s_copy_of_it_stays(project, lost):
    shutil.copy(project.folder / "models/b.model", project.folder / "models/paper.model")
    shutil.rmtree(project.folder / lost)
    project.edit(systems={name: {"features": ["mfcc"], "learner": "ridge"} for name in "ac"}, fusions={})
    project.configure()
    assert {file.stem for file in project.folder.glob("models/*")} == {"a", "paper"}


@pytest.mark.parametrize(
    ("name", "stage"),
    [("results/tables/mine.csv", "report"), ("results/report.html", "report"), ("scorer/notes.txt", "train_scorer")],
)
def test_a_file_saved_into_an_output_after_configure_is_kept(project, name, stage):
    project.configure()
    mine = put(project.folder / name)
    output = project.run("dvc", "repro", "--force", "--single-item", stage, fails=True)
    assert f"edited: {name}. Move" in output
    assert mine.read_text() == "mine"
    assert (project.folder / "results/tables/leaderboard.csv").exists()


def test_a_stage_stops_the_run_before_dvc_empties_a_later_output_that_holds_a_user_s_file(project):
    project.configure()
    put(project.folder / "results/tables/mine.csv")  # That stops only the report.
    project.command("stage", "extract_mfcc")
    put(project.folder / "data/control/mine.npy")
    with pytest.raises(SystemExit, match=r"edited: data/control/mine\.npy\. Move"):
        project.command("stage", "extract_mfcc")
    with pytest.raises(SystemExit, match=r"edited: data/control/mine\.npy\. Move"):
        project.command("stage", "encode")  # It has nothing to do.


def test_an_experiment_s_forced_checkout_leaves_a_user_s_files(project):
    names = [
        "results/tables/notes.csv",
        "results/predictions/a.devel copy.csv",
        "results/plots/a/b.svg",
        "scorer/a.txt",
    ]
    files = [put(project.folder / name) for name in names]
    assert "results/tables/notes.csv" in project.run("dvc", "exp", "run", fails=True)
    assert [file.read_text() for file in files] == ["mine"] * len(names)


def test_dvc_sees_every_file_that_the_report_writes(finished_project):
    project = finished_project
    manual = (Path(__file__).parents[2] / "docs/report.md").read_text()
    documented = re.findall(
        r"`([a-z][\w-]*)`", " ".join(re.findall(r"^\|.*\|.*\|(.*)\|$", manual.partition("## Sharing")[0], re.M))
    )
    assert len(documented) > 20
    names = [
        f"results/tables/{name.replace('-N-', '-1-')}.{suffix}" for name in documented for suffix in ("csv", "tex")
    ]
    names += [file.relative_to(project.folder).as_posix() for file in project.folder.glob("results/*/*")]
    names += ["results/submissions/a.csv", "scorer/english.scorer", "scorer/metrics.json", "scorer/.keep"]
    assert project.run("dvc", "check-ignore", *names, "results/tables/mine.csv").split() == ["results/tables/mine.csv"]


def test_the_report_removes_its_own_stale_files(project):
    project.edit(fusions={})
    project.repro()
    assert {file.name.partition(".")[0] for file in project.folder.glob("results/predictions/*")} == {"a", "b"}
