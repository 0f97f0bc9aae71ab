"""A project is thin, and holds nothing of the machine that it was made on."""

import csv
import json
import shutil

import pytest

from accentlab import __version__
from accentlab.errors import InputError
from accentlab.pipeline import layout, places
from accentlab.spreadsheet import write_csv
from accentlab.storage import archive

MARKER = "zebulon"


def test_a_project_holds_only_its_own_files_and_no_path_of_this_machine(finished_project):
    project = finished_project
    committed = {name for name in project.run("git", "ls-files").split() if not name.startswith(".")}
    assert committed == {"params.yaml", "dvc.yaml", "dvc.lock", "results/metrics.json"}
    shared = [file for pattern in ("*", ".dvc/*", ".dvc/cache/**/*") for file in project.folder.glob(pattern)]
    assert [file for file in shared if file.is_file() and bytes(project.home) in file.read_bytes()] == []


def write_personal_manifest(path, rows):
    """Write `rows` with a marker in every field that is a participant's, and rename the audio files likewise."""
    lines = []
    for index, row in enumerate(rows):
        audio = (path.parent / row["path"]).rename(path.parent / f"{MARKER}-{path.stem}-{index}.wav")
        speaker, text = f"{MARKER}_{row['speaker']}", f"{row['text']} {MARKER}"
        lines.append([audio.name, speaker, row["label"], text, f"{speaker}@example.org", f"{MARKER}{index % 2}"])
    write_csv(path, ["path", "speaker", "label", "text", "email", "site"], lines)


def test_a_remote_gets_nothing_of_the_participants_and_a_co_author_retrains_nothing(project, newcomer, tmp_path):
    with (project.corpus / "manifest.csv").open() as file:
        rows = list(csv.DictReader(file))
    write_personal_manifest(project.corpus / "manifest.csv", [row for row in rows if row["split"] == "train"])
    write_personal_manifest(project.corpus / "other.csv", [row for row in rows if row["split"] == "test"])
    project.edit(corpus="$SPEECH/manifest.csv", test_corpora={"other": "$SPEECH/other.csv"}, folds=2)
    project.environment["SPEECH"] = str(project.corpus)
    project.repro()
    project.run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    project.run("dvc", "push", "--run-cache")
    project.commit()

    excerpts = {file.read_bytes() for file in project.folder.glob("results/clips/*.mp3")}
    assert excerpts and MARKER.encode() in (project.folder / "data/corpus/corpus").read_bytes()
    tracked = [project.folder / name for name in project.run("git", "ls-files").split()]
    shared = {file: file.read_bytes() for file in [*tracked, *tmp_path.glob("remote/**/*")] if file.is_file()}
    assert [file for file, content in shared.items() if MARKER.encode() in content or content in excerpts] == []

    newcomer.run("git", "-c", "core.autocrlf=true", "clone", project.folder, newcomer.folder, cwd=newcomer.home)
    newcomer.environment["SPEECH"] = str(shutil.copytree(project.corpus, tmp_path / "moved", copy_function=shutil.copy))
    report = (project.folder / "results/report.html").read_bytes()
    shutil.rmtree(project.home)
    newcomer.run("git", "config", "core.autocrlf", "true")
    newcomer.run("dvc", "pull", "--allow-missing")
    assert "prediction" in newcomer.run("accentlab", "predict", next(tmp_path.glob("moved/*.wav")))
    assert newcomer.repro() == {"prepare", "prepare_test@other", "report"}
    assert (newcomer.folder / "results/report.html").read_bytes() == report
    assert json.loads(newcomer.run("dvc", "status", "--json")) == {"configure": ["always changed"]}
    assert "\n+" not in newcomer.run("git", "diff")

    newcomer.edit(set={"feature": {"mfcc": {"coefficients": 5}}})
    assert newcomer.repro("extract_mfcc") == {"extract_mfcc"}


def test_prepare_keeps_the_speech_boundaries_that_another_machine_found(project):
    project.configure()
    project.command("stage", "prepare")
    saved = archive.load(project.folder / layout.INSPECTION)
    (first, end), *others = saved["speech"][0]
    saved["speech"][0] = ((first + 512, end), *others)
    archive.save(saved, project.folder / layout.INSPECTION)
    project.command("stage", "prepare")
    assert archive.load(project.folder / layout.CLIPS)[0].speech[0] == (first + 512, end)

    project.edit(seed=1)
    project.configure()
    project.command("stage", "prepare")
    assert archive.load(project.folder / layout.CLIPS)[0].speech[0] == (first, end)


@pytest.mark.parametrize("written", ["$SPEECH/a", "${SPEECH}/a", "${oc.env:SPEECH}/a", "${oc.env:UNSET,/s}/a", "~/a"])
def test_a_path_may_hold_a_variable(written, tmp_path, monkeypatch):
    for name in ("SPEECH", "HOME"):
        monkeypatch.setenv(name, "/s")
    assert str(places.expand(written, tmp_path)) == "/s/a"


def test_a_variable_that_is_not_set_is_named(tmp_path):
    with pytest.raises(InputError, match="environment variable UNSET"):
        places.expand("$UNSET/a", tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(__version__, "99.0", "from accentlab 99.0, but"), ("  stages: ", "  stages: x", "Run `accentlab upgrade`")],
)
def test_a_project_from_another_version_is_told_what_to_do(project, old, new, message):
    file = project.folder / "dvc.yaml"
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(SystemExit, match=message):
        project.configure()
