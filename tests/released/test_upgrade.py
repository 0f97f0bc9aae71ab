"""Projects that released versions made and a user edited, before and after `accentlab upgrade`."""

import contextlib
import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

from accentlab.cli.main import main
from accentlab.pipeline import template
from accentlab.pipeline.composition import compose_files
from accentlab.pipeline.upgrading import upgrade
from accentlab.storage import archive
from accentlab.storage.yaml_files import read_yaml

RECORDED, RECORDED_FORMAT_2 = (
    json.loads((Path(__file__).parent / name / "project.json").read_bytes()) for name in ("format1", "format2")
)
OWN_STAGE = """\
stages:
  # For the appendix.
  count:
    cmd: python stages/count.py --all
    deps: [results/summary.json]
    outs: [count.txt]
"""


def repro(folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "ACCENTLAB_STORE": str(folder / ".store")}
    return subprocess.run(["dvc", "repro"], cwd=folder, env=environment, capture_output=True, text=True)


def contents(folder, *names):
    files = [file for name in names for file in [folder / name, *(folder / name).rglob("*")]]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files if file.is_file()}


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


@pytest.fixture
def project(released_project):
    """With edits to dvc.yaml and stages/ too."""
    edit(released_project / "dvc.yaml", "stages:\n", OWN_STAGE)
    edit(released_project / "dvc.yaml", "python stages/train.py", "nice python stages/train.py")
    edit(released_project / "dvc.yaml", "      - data/control\n", "      - data/control\n      - params.yaml\n")
    edit(
        released_project / "stages/link.py", "import stage, write_json\n", "import stage, write_json\n\nprint('mine')\n"
    )
    edit(released_project / "stages/configure.py", "import plain_errors", "import plain_errors  # Mine.")
    (released_project / "stages/count.py").write_text(
        "from accentlab.evaluation.model import Model\n"
        "open('count.txt', 'w').write(Model.load('models/both.model').name)\n"
    )
    return released_project


def test_until_it_is_upgraded_a_run_says_so_and_loses_nothing(released_project):
    kept = ("params.yaml", "conf", "stages", "models", "results", "data/systems", "data/features", "dvc.lock")
    before, done = contents(released_project, *kept), repro(released_project)
    assert done.returncode
    assert "Run `accentlab upgrade`" in done.stderr
    assert "Traceback" not in done.stderr
    assert contents(released_project, *kept) == before


def test_it_keeps_its_models_and_edits_and_runs_again(project, released_corpus, capsys):
    before = contents(project, "models", "params.yaml")
    main(["upgrade", str(project)])
    assert "Your edits to stages/configure.py are to lines that have changed" in capsys.readouterr().out
    assert "# Mine." in (project / ".before-upgrade/stages/configure.py.old").read_text()
    assert contents(project, "models", "params.yaml") == before
    assert {name: yaml.safe_load(text) for name, text in contents(project, "conf").items()} == {
        "conf/config.yaml": {
            "encoder": {"precision": "float32"},
            "control_learner": {"row_limit": 1500, "landmarks": 256},
        },
        "conf/defaults.yaml": {"inner_folds": 2},
        "conf/learner/ridge.yaml": {"kernels": ["rbf"]},
        "conf/feature/mfcc_wide.yaml": {
            "stage": "extract_mfcc",
            "extractor": {"_target_": "accentlab.features.MfccStatistics", "coefficients": 20},
        },
    }
    assert set(contents(project, "stages")) == {"stages/count.py", "stages/link.py"}
    assert "# For the appendix." in (project / "dvc.yaml").read_text()
    assert {"params.yaml", "data/control"} <= set(read_yaml(project / "dvc.yaml")["stages"]["report"]["deps"])
    params, config = compose_files(project / "params.yaml", project / "conf", project / ".store/cache")
    assert (params["seed"], params["inner_folds"], config["feature"]["mfcc"]["coefficients"]) == (7, 2, 10)

    main(["predict", str(released_corpus / "new.csv"), "--model", str(project), "--system", "both"])
    rows = csv.DictReader(io.StringIO(capsys.readouterr().out))
    found = [[float(value) for key, value in row.items() if key.startswith("p_")] for row in rows]
    np.testing.assert_allclose(found, RECORDED["models"]["both"], atol=2e-3)

    done = repro(project)
    assert done.returncode == 0, done.stderr
    assert '> nice ".dvc/accentlab" train wide' in done.stdout
    assert "\nmine\n" in done.stdout
    assert (project / "count.txt").read_text() == "both"
    assert set(json.loads((project / "results/metrics.json").read_bytes())) == set(RECORDED["metrics"])


def test_it_can_be_interrupted_at_any_write_and_run_again(project, tmp_path, monkeypatch, capsys):
    managed = ("params.yaml", "dvc.yaml", "conf", "stages", ".before-upgrade", *template.SUPPORT_FILES)
    main(["upgrade", str(whole := shutil.copytree(project, tmp_path / "whole"))])
    write, allowed = upgrade._write, []

    def dying(file, content):
        """Each attempt gets one new file further than the last."""
        write(file, content)
        if file not in allowed:
            allowed.append(file)
            raise KeyboardInterrupt

    monkeypatch.setattr(upgrade, "_write", dying)
    while "up to date" not in capsys.readouterr().out:
        with contextlib.suppress(SystemExit):
            main(["upgrade", str(project)])
    assert len(allowed) > 10
    assert contents(project, *managed) == contents(whole, *managed)


def test_an_unedited_pipeline_becomes_a_new_project_s_and_a_later_one_gains_what_it_lacks(released_project):
    main(["upgrade", str(released_project)])
    file = released_project / "dvc.yaml"
    assert file.read_text() == template.project_pipeline()
    assert not (released_project / "stages").exists()

    current, older = read_yaml(file), read_yaml(file)
    older["stages"]["gone_since"] = older["stages"].pop("align")
    older["stages"]["configure"]["meta"]["stages"] = template._stages_digest(older)
    file.write_text(yaml.safe_dump(older))
    main(["upgrade", str(released_project)])
    assert read_yaml(file) == current


def test_a_folder_that_is_no_project_is_left_alone(tmp_path):
    with pytest.raises(SystemExit, match="no accentlab project"):
        main(["upgrade", str(tmp_path)])
    assert not any(tmp_path.iterdir())


def test_every_saved_file_of_a_format_2_project_loads(unpack_project, monkeypatch):
    monkeypatch.chdir(unpack_project("format2"))
    files = [file for file in Path("data").rglob("[!.]*") if file.is_file() and not file.suffix]
    assert len(files) > 15
    assert all(archive.load(file, code=[Path("user_code.py")]) is not None for file in files)
    copies = archive.load(Path("data/corpus/clips"))[36:]
    assert {copy.channel for copy in copies} == {None}
    assert any(copy.degradation for copy in copies)


def test_a_format_2_project_keeps_its_edits_and_gives_the_same_metrics(unpack_project):
    project = unpack_project("format2")
    edit(project / "dvc.yaml", "sh .dvc/accentlab.sh fuse", "nice sh .dvc/accentlab.sh fuse")
    edit(project / "dvc.yaml", "      - results/tables\n", "      - results/tables: {desc: For the paper}\n")
    assert "Run `accentlab upgrade`" in repro(project).stderr
    (project / "stages").mkdir()
    (project / "stages/prepare.py").write_text("# An edited copy.\n")
    before = contents(project, "models", "params.yaml", "conf", "user_code.py")
    main(["upgrade", str(project)])
    assert contents(project, "models", "params.yaml", "conf", "user_code.py") == before
    assert "# For the appendix." in (project / "dvc.yaml").read_text()
    assert (project / ".before-upgrade/stages/prepare.py.old").read_text() == "# An edited copy.\n"
    assert "evaluate@new" not in read_yaml(project / "dvc.lock")["stages"]  # Its output holds the test corpus.
    assert "/results/tables/*" in (project / ".dvcignore").read_text()

    pipeline, expected = read_yaml(project / "dvc.yaml"), yaml.safe_load(template.project_pipeline())
    assert pipeline["vars"] == expected["vars"]
    assert pipeline["stages"].pop("count")["outs"] == ["count.txt"]
    assert pipeline["stages"].pop("fuse")["do"]["cmd"] == 'nice ".dvc/accentlab" fuse ${key}'
    options = template.get_output_options(pipeline["stages"].pop("report"))
    assert options["results/tables"] == {"desc": "For the paper", "persist": True, "push": False}
    for name, stage in pipeline["stages"].items():
        assert template.get_output_options(stage) == template.get_output_options(expected["stages"][name])

    done = repro(project)
    assert done.returncode == 0, done.stderr
    metrics = json.loads((project / "results/metrics.json").read_bytes())
    for name, recorded in RECORDED_FORMAT_2["metrics"].items():
        assert metrics[name].keys() == recorded.keys()
        assert metrics[name]["devel"] == pytest.approx(recorded["devel"], abs=0.03)  # One clip in 36.


def test_upgrade_keeps_the_meaning_of_no_in_a_learner_s_settings(unpack_project):
    project = unpack_project("format2")
    edit(project / "params.yaml", "LogisticRegression}", "LogisticRegression, set: {n_jobs: no, solver: 'no'}}")
    main(["upgrade", str(project)])
    assert "set: {n_jobs: false, solver: 'no'}}" in (project / "params.yaml").read_text()


def test_pruning_a_format_2_store_keeps_the_results_that_its_last_run_used(unpack_project, monkeypatch):
    monkeypatch.chdir(unpack_project("format2"))
    monkeypatch.delenv("ACCENTLAB_STORE", raising=False)
    before = {file: file.read_bytes() for file in Path(".store").glob("*-*.sqlite")}
    main(["prune"])
    assert len(before) == 4
    assert {file: file.read_bytes() for file in before} == before
