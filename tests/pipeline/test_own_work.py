"""Users' code, tables and estimators through the commands, starting from the manual's own example."""

import csv
import io
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
import yaml

import accentlab
from accentlab.storage import archive

PAGE = (Path(__file__).parents[2] / "docs/your-own-code.md").read_text()
SHELL, PYTHON, YAML = (re.findall(rf"```{kind}\n(.*?)```", PAGE, re.DOTALL) for kind in ("sh", "python", "yaml"))


def write_corpus(home, demo_manifest):
    """48 clips of 12 voices, of which the class `dull` has lost its high frequencies."""
    from scipy.signal import butter, sosfilt

    rows = list(csv.DictReader(demo_manifest.open()))
    speakers = list(dict.fromkeys(row["speaker"] for row in rows))[:12]
    lines = ["path,speaker,label,age"]
    for number, speaker in enumerate(speakers):
        for take, row in enumerate([row for row in rows if row["speaker"] == speaker][:4]):
            samples, rate = soundfile.read(demo_manifest.parent / row["path"])
            samples = sosfilt(butter(4, 2000, fs=rate, output="sos"), samples) if take % 2 else samples
            soundfile.write(home / f"{number}-{take}.wav", samples[: 2 * rate], rate)
            lines.append(f"{number}-{take}.wav,{speaker},{'dull' if take % 2 else 'clear'},{20 + number}")
    shutil.move(home / lines.pop().partition(",")[0], home / "new.wav")
    (home / "manifest.csv").write_text("\n".join(lines))
    return [line.split(",") for line in lines[1:]]


@pytest.fixture(scope="module")
def followed(tmp_path_factory, demo_manifest, project_class):
    """A project made as the manual says, and what its last commands printed."""
    made = project_class(tmp_path_factory.mktemp("home"))
    made.folder, made.rows = made.home / "study", write_corpus(made.home, demo_manifest)
    made.environment["PATH"] = f"{Path(sys.executable).parent}:{made.environment['PATH']}"
    made.run("sh", "-ec", SHELL[0], cwd=made.home)
    (made.folder / "mine.py").write_text(PYTHON[0])
    made.edit(**yaml.safe_load(YAML[0]))
    made.printed = made.run("sh", "-ec", SHELL[1])
    return made


@pytest.fixture
def study(followed, tmp_path, project_class):
    copy = project_class(shutil.copytree(followed.home, tmp_path / "home"))
    copy.folder, copy.rows = copy.home / "study", followed.rows
    return copy


def test_the_manual_s_example_goes_from_init_to_predict(followed):
    assert followed.metrics()["mine"]["devel"]["uar"] > 0.9
    assert "../new.wav,dull," in followed.printed


def stage_files(study):
    study.configure()
    return {file.stem: file.read_text() for file in (study.folder / "data/config").rglob("*.json")}


def test_an_edit_reruns_what_uses_the_code_unless_it_is_to_a_comment(study):
    code = study.folder / "mine.py"
    before = stage_files(study)
    code.write_text("# A remark.\n" + PYTHON[0].replace("How loud", "How strong"))
    assert stage_files(study) == before
    code.write_text(PYTHON[0].replace("1e-10", "1e-9"))
    assert [name for name, text in stage_files(study).items() if text != before[name]] == ["run_own_code"]
    with pytest.raises(SystemExit, match=r"mine\.py .* has changed since"):
        study.command("predict", "../new.wav", "--system", "mine")


def test_a_model_runs_code_only_in_its_own_project_or_when_it_is_named(study, capsys):
    (elsewhere := study.home / "elsewhere").mkdir()
    for name in "models/mine.model", "mine.py", "dvc.yaml":
        shutil.copy(study.folder / name, elsewhere)
    project, study.folder = study.folder, elsewhere
    for model in "mine.model", str(project):
        with pytest.raises(SystemExit, match=r"needs the code in mine\.py \(hash \w+\).*--code"):
            study.command("predict", "../new.wav", "--model", model, *["--system", "mine"] * (model != "mine.model"))
    study.command("predict", "../new.wav", "--model", "mine.model", "--code", "mine.py")
    assert "../new.wav,dull," in capsys.readouterr().out


def test_subclasses_a_pipeline_a_table_and_a_fusion_of_them(study, capsys):
    (study.folder / "more.py").write_text(PYTHON[1] + PYTHON[2])
    (study.folder / "conf/feature").mkdir(parents=True)
    (study.folder / "conf/feature/crossings.yaml").write_text(
        "stage: extract_mfcc\nextractor: {_target_: more.Crossings}"
    )
    noise = np.random.default_rng(0).normal(size=len(study.rows))
    lines = [f"{row[0]};{int(row[2] == 'dull')};{row[3]};{value:.3f}".replace(".", ",").replace(",wav", ".wav")
             for row, value in zip(study.rows, noise, strict=True)]  # fmt: skip
    (table := study.folder / "my table.csv").write_text("\n".join(["File Name;x1;Age;x2", *lines, ""]), "utf-8-sig")
    study.edit(
        systems={
            "a": {"features": ["crossings"], "learner": "more.py:Centroids", "set": {"powers": [1, 3]}},
            "b": {"features": ["mine.py:bands"], "learner": "more.py:reduced", "set": {"pca__n_components": [2, 5]}},
            "c": {"features": ["table:my table.csv"], "learner": "ridge"},
        },
        fusions={"both": {"systems": ["a", "b"], "rule": "posterior_mean"}},
        pause_control=False,
    )
    study.repro()
    assert "Left out: x1 (a copy of label), Age (a column of the corpus)" in study.output
    figures = {name: splits["devel"]["uar"] for name, splits in study.metrics().items()}
    assert figures.pop("c") < 0.7 and min(figures.values()) > 0.8
    with pytest.raises(SystemExit, match=r"has no row for \.\./new\.wav"):
        study.command("predict", "../new.wav", "--system", "c")
    before = stage_files(study)
    table.write_text(table.read_text() + "new.wav;;;0,5\n")
    assert stage_files(study)["import_features"] != before["import_features"]
    for system in "c", "both":
        study.command("predict", "../new.wav", "--system", system)
        (row,) = csv.DictReader(io.StringIO(capsys.readouterr().out))
        assert float(row["p_dull"]) + float(row["p_clear"]) == pytest.approx(1, abs=1e-4)
    assert row["prediction"] == "dull"


@pytest.mark.parametrize(
    ("system", "target", "message"),
    [
        ({"features": ["mine.py:band"]}, "label", "Did you mean 'bands'"),
        ({"features": ["min.py:bands"]}, "label", "Did you mean 'mine.py'"),
        ({"features": ["mine.py"]}, "label", "Write `mine.py:function`"),
        ({"features": ["table:absent.csv"]}, "label", "'absent.csv' isn't in"),
        ({"learner": "sklearn.svm.NuSvC"}, "label", "Did you mean 'sklearn.svm.NuSVC'"),
        ({"learner": "sklearn.svm.NuSVC", "set": {"mu": [0.1]}}, "label", "Did you mean 'nu'"),
        ({"learner": "sklearn.svm.NuSVC", "set": {"nu": [0.1, 2]}}, "label", "'nu' parameter"),
        ({"learner": "sklearn.svm.NuSVC"}, "age", "NuSVC is no regressor"),
        ({"learner": "adaboost"}, "age", "learns classes, but the target is numeric"),
    ],
)
def test_mistakes_fail_in_configure(study, system, target, message):
    study.edit(systems={"a": {"features": ["mfcc"], "learner": "ridge"} | system}, target=target)
    with pytest.raises(SystemExit, match=re.escape(message)):
        study.configure()


def test_a_challenge_s_feature_files_are_imported_without_their_labels(followed, newcomer):
    root, names = newcomer.corpus, []
    for folder in "wav", "lab", "features":
        (root / folder).mkdir(parents=True)
    random, labels = np.random.default_rng(0), ["file_name,L1"]
    for number, (path, _, label, _) in enumerate(followed.rows):
        split, code = "train" if number < 24 else "devel" if number < 44 else "test", int(label == "dull")
        shutil.copy(followed.home / path, root / "wav" / (name := f"{split}_{number}.wav"))
        names.append(name)
        labels.append(f"{name},{'?' if split == 'test' else label}")
        for kind, shift in ("told", 9), ("noise", 0):
            with (root / f"features/Task.{kind}.{split}.csv").open("a") as file:
                print(name, random.normal() + shift * code, "?" if split == "test" else code, sep=";", file=file)
    (root / "lab/labels.csv").write_text("\n".join(labels))
    newcomer.run("accentlab", "init", newcomer.folder.name, "--corpus", root.name, cwd=newcomer.home)
    systems = {kind: {"features": [f"imported:{kind}"], "learner": "ridge"} for kind in ("told", "noise")}
    newcomer.edit(systems=systems, fusions={}, pause_control=False)
    newcomer.repro()
    assert newcomer.metrics()["told"]["devel"]["uar"] == 1 and newcomer.metrics()["noise"]["devel"]["uar"] < 0.8
    assert "test_45.wav,dull" in (newcomer.folder / "results/submissions/told.csv").read_text()
    same_name_file = shutil.copy(followed.home / "new.wav", newcomer.home / "train_0.wav")
    with pytest.raises(SystemExit, match="belongs to a recording of the corpus"):
        newcomer.command("predict", str(same_name_file))


@pytest.mark.parametrize("role", ["deps", "outs"])
def test_a_foreign_model_that_a_stage_lists_runs_no_code(study, role):
    model = archive.load(study.folder / "models/mine.model", code=[study.folder / "mine.py"])
    archive.save(replace(model, name="theirs"), study.home / "theirs.model")
    stage = {"cmd": "cp ../theirs.model models/theirs.model", role: ["models/theirs.model"]}
    shutil.copy(study.home / "theirs.model", study.folder / "models")
    pipeline = yaml.safe_load((study.folder / "dvc.yaml").read_bytes())
    pipeline["stages"]["fetch"] = stage
    (study.folder / "dvc.yaml").write_text(yaml.safe_dump(pipeline))
    study.run("dvc", "commit", "--force", "fetch")
    assert "models/theirs.model" in (study.folder / "dvc.lock").read_text()
    with pytest.raises(SystemExit, match=r"needs the code in mine\.py.*--code"):
        study.command("predict", "../new.wav", "--model", "models/theirs.model")


SCALED_FEATURE = """
from pathlib import Path


def scale(samples, rate, factor_file):
    with open("calls.log", "a") as log:
        print("called", file=log)
    return [float(Path(factor_file).read_text()) + float(Path("offset.txt").read_text())]
"""


def test_a_feature_is_recomputed_when_a_file_that_it_reads_changes(study):
    (study.folder / "scaled.py").write_text(SCALED_FEATURE)
    (study.folder / "conf/feature").mkdir(parents=True)
    study.edit(systems={"a": {"features": ["scaled"], "learner": "ridge"}}, augment=False)

    def extract(directory, factor, offset):
        """Return the stage's file, the feature's value and the number of calls so far."""
        factor_file = study.home / directory / "factor.txt"
        factor_file.parent.mkdir(exist_ok=True)
        factor_file.write_text(factor)
        (study.folder / "offset.txt").write_text(offset)
        extractor = {"_target_": "scaled.py:scale", "factor_file": str(factor_file)}
        (study.folder / "conf/feature/scaled.yaml").write_text(
            yaml.safe_dump({"stage": "run_own_code", "extractor": extractor})
        )
        stage_file = stage_files(study)["run_own_code"]
        study.command("stage", "run_own_code")
        value = accentlab.load_features(study.folder, "scaled").iloc[0, 0]
        return stage_file, value, len((study.folder / "calls.log").read_text().split())

    first = extract("a", "1", "0")
    assert extract("a", "1", "0") == first
    runs = [first, extract("b", "2", "0"), extract("b", "3", "0"), extract("b", "3", "10")]
    assert [value for _, value, _ in runs] == [1, 2, 3, 13]
    assert len({stage_file for stage_file, _, _ in runs}) == 4
    assert extract("c", "3", "10")[0] != runs[-1][0]  # The code may read other files in that directory.


def test_a_table_model_reads_its_project_s_table_and_never_another_recording_s_row(study, tmp_path, monkeypatch):
    lines = [f"{row[0]},{(row[2] == 'dull') + index / 1000}" for index, row in enumerate(study.rows)]
    (study.folder / "mine.csv").write_text("\n".join(["path,x", *lines, "new.wav,1.02", ""]))
    study.edit(systems={"a": {"features": ["table:mine.csv"], "learner": "ridge"}}, augment=False)
    study.configure()
    for arguments in (["prepare"], ["import_features"], ["train", "a"]):
        study.command("stage", *arguments)
    (tmp_path / "session2").mkdir()
    monkeypatch.chdir(tmp_path / "session2")
    Path("mine.csv").write_text("path,x\nnew.wav,0.02\n")
    model = accentlab.Model.load(study.folder / "models/a.model")
    assert model.predict(study.home / "new.wav").value == "dull"

    assert model.predict(shutil.copy(study.home / "0-0.wav", ".")).value == "clear"
    shutil.copy(study.home / "new.wav", "0-0.wav")
    with pytest.raises(accentlab.InputError, match=r"no row for 0-0\.wav.*whose audio differs"):
        model.predict("0-0.wav")
    with (study.folder / "mine.csv").open("a") as table:
        table.write("session2/0-0.wav,1.02\n")
    assert model.predict("0-0.wav").value == "dull"
