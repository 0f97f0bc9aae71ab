"""`accentlab init` for another encoder, and for another target."""

import shutil

import pytest

from accentlab.cli.main import main
from accentlab.pipeline.overlays import read_params


def test_on_another_encoder_the_systems_that_need_a_tokeniser_are_left_out_and_named(tmp_path, demo_manifest, capsys):
    main(["init", str(tmp_path / "new"), "--corpus", str(demo_manifest), "--encoder", "openai/whisper-base"])
    assert "Left out phones: it needs a tokeniser that was trained on openai/whisper-base" in capsys.readouterr().out
    params = read_params(tmp_path / "new/params.yaml")
    assert params["set"] == {"encoder": {"name": "openai/whisper-base"}}
    assert (list(params["systems"]), params["fusions"]) == (["encoder"], {})


def test_an_encoder_folder_is_named_from_the_project(tmp_path, demo_manifest, monkeypatch):
    (tmp_path / "mine").mkdir()
    monkeypatch.chdir(tmp_path)
    main(["init", "new", "--corpus", str(demo_manifest), "--encoder", "mine"])
    assert read_params(tmp_path / "new/params.yaml")["set"]["encoder"]["name"] == "../mine"


def test_a_second_target_extracts_nothing_and_leaves_the_first_alone(project):
    first, before = project.folder, project.metrics()
    options = ["--corpus", "../my corpus", "--target", "nativeness", "--share-store", "."]
    project.command("init", "../second", *options)
    project.folder = project.home / "second"
    project.edit(systems={"a": {"features": ["mfcc"], "learner": "ridge"}}, fusions={}, augment=False)
    assert "extract_mfcc" in project.repro("extract_mfcc")
    assert "MfccStatistics" not in project.output
    assert ".store" not in project.run("git", "ls-files") + project.run("git", "status", "--short")
    shutil.rmtree(first / ".store")
    project.configure()
    project.folder = first
    assert project.metrics() == before


@pytest.fixture
def init_arguments(tmp_path):
    """Return the arguments of `init` for a manifest with ratings of 1 to 5 in `label`."""
    rows = [f"{index}.wav,s{index},{index % 5 + 1}" for index in range(30)]
    (tmp_path / "ratings.csv").write_text("\n".join(["path,speaker,label", *rows]))
    return ["init", str(tmp_path / "new"), "--corpus", str(tmp_path / "ratings.csv"), "--recipe", "baseline"]


def test_an_ambiguous_target_kind_must_be_given(tmp_path, init_arguments, capsys):
    with pytest.raises(SystemExit, match=r"--target-kind numbers.*--target-kind classes"):
        main(init_arguments)
    assert not (tmp_path / "new").exists()
    main([*init_arguments, "--target-kind", "classes"])
    assert "5 classes" in capsys.readouterr().out


def test_a_terminal_is_prompted_for_the_target_kind(tmp_path, init_arguments, monkeypatch):
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda prompt: "numbers")
    main(init_arguments)
    assert read_params(tmp_path / "new/params.yaml")["target_kind"] == "numbers"


def test_only_a_project_has_a_store_to_share(tmp_path, demo_manifest):
    with pytest.raises(SystemExit, match="no project folder"):
        main(["init", str(tmp_path / "new"), "--corpus", str(demo_manifest), "--share-store", str(tmp_path)])
