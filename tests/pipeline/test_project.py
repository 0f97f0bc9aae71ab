"""The commands that users type. Each test has its own copy of one small project that has run."""

import csv
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import time

import numpy as np
import pytest
import soundfile

from accentlab.cli.main import main
from accentlab.pipeline.overlays import read_params

SYSTEMS = {"a": {"features": ["mfcc"], "learner": "ridge"}, "b": {"features": ["mfcc"], "learner": "svm"}}


def read_rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text())))


def write_rows(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def predict(capsys, *arguments):
    main(["predict", *map(str, arguments)])
    return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))


def test_a_second_run_computes_nothing(project):
    assert project.repro() == set()
    assert {system: set(splits["test"]) for system, splits in project.metrics().items()} == {
        system: {"uar", "accuracy"} for system in ("a", "b", "both")
    }


def test_a_moved_model_predicts_what_the_evaluation_saw(project, tmp_path, capsys):
    model = shutil.copy(project.folder / "models/both.model", tmp_path)
    tested = [row for row in read_rows(project.corpus / "manifest.csv") if row["split"] == "test"]
    found = predict(capsys, *(project.corpus / row["path"] for row in tested), "--model", model)
    for ours, theirs in zip(found, project.predictions("both.test"), strict=True):
        assert ours["prediction"] == theirs["prediction"]
        assert all(abs(float(ours[key]) - float(theirs[key])) < 1e-3 for key in ours if key.startswith("p_"))


def test_predict_handles_silence_segments_and_formulas(project, tmp_path, capsys):
    soundfile.write(tmp_path / "=1+1.wav", np.zeros(16000), 16000)
    clip = project.corpus / read_rows(project.corpus / "manifest.csv")[0]["path"]
    write_rows(tmp_path / "list.csv", [{"path": p, "start": 0.1, "end": 0.9} for p in ("=1+1.wav", clip)])
    silent, spoken = predict(capsys, tmp_path / "list.csv", "--model", project.folder)
    assert (silent["path"], silent["prediction"]) == ("'=1+1.wav", "no speech")
    assert (spoken["start"], spoken["end"]) == ("0.1", "0.9")
    assert sum(float(value) for key, value in spoken.items() if key.startswith("p_")) == pytest.approx(1, abs=1e-4)


def test_editing_a_learner_retrains_only_its_systems(project):
    project.edit(set={"learner": {"svm": {"C": [0.01]}}})
    assert project.repro() == {"train@b", "link_fusions", "fuse@both", "report"}
    assert "b.devel.uar" in project.run("dvc", "metrics", "diff")
    assert "index.html" in project.run("dvc", "plots", "show")


def test_changing_the_test_labels_changes_no_prediction(project):
    before, rows = project.predictions("both.test"), read_rows(project.corpus / "manifest.csv")
    write_rows(
        project.corpus / "manifest.csv",
        [row | {"label": rows[0]["label"]} if row["split"] == "test" else row for row in rows],
    )
    assert project.repro() == {"prepare", "import_features", "find_sounds", "train_scorer", "report"}
    assert [row["prediction"] for row in project.predictions("both.test")] == [row["prediction"] for row in before]


def test_another_target_extracts_nothing_and_a_removed_system_leaves_nothing(project):
    project.edit(target="nativeness", systems={"a": SYSTEMS["a"]}, fusions={})
    assert "extract_mfcc" not in project.repro()
    assert set(project.metrics()["a"]["devel"]) == {"spearman", "pearson"}
    assert [file.name for file in (project.folder / "models").iterdir()] == ["a.model"]


def test_only_audio_that_was_replaced_is_extracted_again(project):
    clip = project.corpus / read_rows(project.corpus / "manifest.csv")[0]["path"]
    samples, rate = soundfile.read(clip)
    soundfile.write(clip, samples[::-1], rate)
    project.repro("extract_mfcc")
    assert re.search(r"MfccStatistics: 100%.* 1/1 ", project.output)


def test_a_run_killed_while_extracting_resumes_to_the_same_results(project):
    expected = project.metrics()
    for lost in (".store", "data", ".dvc/cache"):
        shutil.rmtree(project.folder / lost)
    options = {"cwd": project.folder, "env": project.environment, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-m", "dvc", "repro", "--quiet"], **options) as run:
        while run.poll() is None and not list(project.folder.glob(".store/Mfcc*")):
            time.sleep(0.05)
        os.killpg(run.pid, signal.SIGKILL)
    assert "extract_mfcc" in project.repro()
    assert project.metrics() == expected


def test_a_queued_grid(project):
    project.environment["PATH"] += os.pathsep + sysconfig.get_path("scripts")  # DVC finds its worker there.
    project.edit(systems={"a": SYSTEMS["a"]}, fusions={}, set={"learner": {"ridge": {"alpha": 1}}})
    project.run("dvc", "exp", "run", "--queue", "-S", "set.learner.ridge.alpha=0.001,1000", "-S", "+seed=1")
    project.run("dvc", "exp", "run", "--run-all")
    table = list(csv.DictReader(io.StringIO(project.run("dvc", "exp", "show", "--csv"))))
    assert len({row["a.devel.uar"] for row in table if row.get("seed")}) == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"taget": "label"}, "Did you mean 'target'"),
        ({"device": "cdua"}, "Did you mean 'cuda'"),
        ({"reference": "bth"}, "Did you mean 'both'"),
        ({"set": {"feature": {"mfcc": {"coefficients": 99}}}}, "set `coefficients` to 1..26"),
        ({"set": {"learner": {"svm": {"C": [-1]}}}}, "`C` needs one or more positive"),
        ({"fusions": {"f": {"systems": ["a", "b"], "rule": "best_vote", "set": {"count": 0}}}}, "a count of 1"),
        ({"workers": "two"}, "should be a count"),
        ({"target": "lable"}, "Did you mean 'label'"),
        ({"systems": {"a": {"features": ["mffc"], "learner": "svm"}}}, "Did you mean 'mfcc'"),
        ({"systems": {"a": {"features": ["mfcc"], "learner": "rigde"}}}, "Did you mean 'ridge'"),
        ({"systems": {"a": {"feature": ["mfcc"], "learner": "svm"}}}, "Did you mean 'features'"),
        ({"systems": {"a; ls": SYSTEMS["a"]}}, "must be a letter"),
        ({"set": {"learner": {"svm": {"gama": [1]}}}}, "Did you mean 'gamma'"),
        ({"set": {"learner.ridge.alpha": "small"}}, "should be a value like"),
        ({"fusions": {"f": {"systems": ["a", "c"], "rule": "stacking"}}}, "Unknown system 'c'"),
    ],
)
def test_configure_names_a_mistake(project, changes, message):
    project.edit(**changes)
    with pytest.raises(SystemExit, match=message):
        project.configure()


def test_configure_names_a_setting_that_is_misspelt_in_the_project_s_conf(project):
    (project.folder / "conf/learner").mkdir(parents=True)
    (project.folder / "conf/learner/svm.yaml").write_text("gama: [1]")
    with pytest.raises(SystemExit, match="Did you mean 'gamma'"):
        project.configure()


def test_each_analyser_runs_in_the_stage_that_it_declares(project):
    project.edit(systems={"a": {"features": ["gop", "encoder", "ivector_plp"], "learner": "svm"}}, fusions={})
    project.configure()
    planned = {
        step: [node["_target_"].rpartition(".")[2] for node in json.loads(file.read_bytes())["settings"]["analysers"]]
        for step in ("extract_sdc", "encode", "tokenise", "align")
        for file in [project.folder / f"data/config/{step}.json"]
    }
    assert planned == {
        "extract_sdc": ["StaticCepstra"],
        "encode": ["LayerStatistics", "PhonePosteriors"],
        "tokenise": ["PhoneTokens"],
        "align": ["Alignment"],
    }


def test_systems_that_need_transcripts_are_left_out_or_refused(project, tmp_path, capsys):
    rows = read_rows(project.corpus / "manifest.csv")
    write_rows(tmp_path / "bare.csv", [row | {"path": project.corpus / row["path"], "text": ""} for row in rows])
    folder = tmp_path / "new"
    main(
        [
            "init",
            str(folder),
            "--corpus",
            str(tmp_path / "bare.csv"),
            "--recipe",
            "nativeness",
            "--target",
            "nativeness",
        ]
    )
    assert "Left out gop: it needs a transcript" in capsys.readouterr().out
    params = read_params(folder / "params.yaml")
    assert len(params["systems"]) == 13
    project.edit(corpus=str(tmp_path / "bare.csv"), systems={"g": {"features": "gop", "learner": "svm"}}, fusions={})
    with pytest.raises(SystemExit, match="needs a transcript"):
        project.configure()


def test_init_says_how_to_start_with_few_speakers(project, tmp_path):
    rows = [row | {"path": project.corpus / row["path"]} for row in read_rows(project.corpus / "manifest.csv")]
    write_rows(
        tmp_path / "few.csv", [{key: row[key] for key in ("path", "speaker", "nativeness")} for row in rows[:12]]
    )
    command = ["init", str(tmp_path / "new"), "--corpus", str(tmp_path / "few.csv"), "--target", "nativeness"]
    with pytest.raises(SystemExit, match="--folds"):
        main(command)
    main([*command, "--folds", "4"])
    assert read_params(tmp_path / "new/params.yaml")["folds"] == 4


def test_init_never_overwrites(tmp_path, demo_manifest):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(SystemExit, match="already exists"):
        main(["init", str(tmp_path), "--corpus", str(demo_manifest)])
