import os
import subprocess
import sys

import pytest
import yaml

from accentlab.pipeline.launcher import LAUNCHER, LAUNCHER_COMMAND, LAUNCHER_TEXT


def program(path, says):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'#!/bin/sh\necho {says} "$@"\n')
    path.chmod(0o755)


def launched(folder, command):
    """What is printed when a Python in `folder` starts a stage through a shell, as dvc does."""
    (folder / LAUNCHER).parent.mkdir()
    (folder / LAUNCHER).write_text(LAUNCHER_TEXT)
    (folder / LAUNCHER).chmod(0o755)
    (python := folder / "an environment/python3").parent.mkdir(exist_ok=True)
    python.symlink_to(os.path.realpath(sys.executable))
    program(folder / "on the path/accentlab", "path")
    return subprocess.check_output(
        [python, "-c", f"import subprocess; subprocess.run({command!r}, shell=True)"],
        cwd=folder,
        env=os.environ | {"PATH": f"{folder / 'on the path'}{os.pathsep}{os.defpath}"},
        text=True,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.parametrize("command", [f"exec {LAUNCHER_COMMAND} train", f"{LAUNCHER_COMMAND} train; true"])
def test_the_accentlab_beside_dvc_runs_whether_or_not_the_shell_stays(tmp_path, command):
    program(tmp_path / "an environment/accentlab", "beside")
    assert launched(tmp_path, command) == "beside stage train\n"


def test_with_none_beside_dvc_the_one_on_the_path_runs(tmp_path):
    assert launched(tmp_path, f"{LAUNCHER_COMMAND} train") == "path stage train\n"


def test_a_clone_with_crlf_line_endings_has_a_launcher_for_sh_and_one_for_cmd(finished_project, newcomer):
    clone = newcomer.folder
    newcomer.run("git", "-c", "core.autocrlf=true", "clone", finished_project.folder, clone, cwd=newcomer.home)
    assert b"\r\n" in (clone / "dvc.yaml").read_bytes()
    assert (clone / LAUNCHER).read_bytes() == LAUNCHER_TEXT.encode()
    assert os.access(clone / LAUNCHER, os.X_OK)
    assert (clone / f"{LAUNCHER}.cmd").read_bytes() == b"@accentlab.exe stage %*\r\n"
    stages = yaml.safe_load((clone / "dvc.yaml").read_bytes())["stages"].values()
    assert {stage.get("do", stage)["cmd"].split()[0] for stage in stages} == {LAUNCHER_COMMAND}
