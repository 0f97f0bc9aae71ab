import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from unittest import mock

import pytest
import yaml

from accentlab.cli.main import main
from accentlab.pipeline.overlays import read_params

BIN = Path(sys.executable).parent


class Project:
    """A project folder beside its corpus, used as by someone who hasn't activated accentlab's environment."""

    def __init__(self, home):
        self.home, self.folder, self.corpus = home, home / "my project", home / "my corpus"
        kept = {key: value for key, value in os.environ.items() if not key.startswith(("ACCENTLAB_", "GIT_", "DVC_"))}
        self.environment = kept | {
            "PATH": os.pathsep.join([str(Path(shutil.which("git")).parent), os.defpath]),
            "SHELL": "/bin/sh",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_SYSTEM": os.devnull,
            "DVC_NO_ANALYTICS": "1",
        }

    def run(self, program, *arguments, cwd=None, fails=False):
        command = [BIN / program if (BIN / program).exists() else program, *arguments]
        done = subprocess.run(command, cwd=cwd or self.folder, env=self.environment, capture_output=True, text=True)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    def command(self, *arguments):
        """An accentlab command in this process, which is quicker."""
        with (
            chdir(self.folder),
            mock.patch.dict(os.environ, self.environment, clear=True),
            mock.patch("sys.argv", [""]),
        ):
            main(arguments)

    def configure(self):
        self.command("stage", "configure")

    def edit(self, **changes):
        params = self.folder / "params.yaml"
        params.write_text(yaml.safe_dump(read_params(params) | changes, sort_keys=False))

    def commit(self):
        self.run("git", "add", ".")
        self.run("git", "-c", "user.name=A", "-c", "user.email=a@localhost", "commit", "-m", "A run")

    def repro(self, *stages):
        """The stages that ran."""
        self.output = self.run("dvc", "repro", *stages)
        return set(re.findall(r"Running stage '(.+)'", self.output)) - {"configure"}

    def metrics(self):
        return json.loads((self.folder / "results/metrics.json").read_bytes())

    def predictions(self, name):
        return list(csv.DictReader(io.StringIO((self.folder / f"results/predictions/{name}.csv").read_text())))


@pytest.fixture(scope="session")
def finished_project(tmp_path_factory, demo_manifest):
    """Two systems on MFCCs and their fusion, run and committed. Tests change only copies of it."""
    made = Project(tmp_path_factory.mktemp("home"))
    shutil.copytree(demo_manifest.parent, made.corpus)
    header, *rows = demo_manifest.read_text().splitlines(keepends=True)
    (made.corpus / "manifest.csv").write_text("".join([header, *rows[::2]]))
    made.run("accentlab", "init", made.folder.name, "--corpus", made.corpus.name, cwd=made.home)
    made.edit(
        augment=False,
        systems={"a": {"features": ["mfcc"], "learner": "ridge"}, "b": {"features": ["mfcc"], "learner": "svm"}},
        fusions={"both": {"systems": ["a", "b"], "rule": "stacking"}},
    )
    made.repro()
    made.commit()
    return made


@pytest.fixture
def project(finished_project, tmp_path):
    return Project(shutil.copytree(finished_project.home, tmp_path / "home"))


@pytest.fixture
def newcomer(tmp_path):
    """A home without a project or a corpus."""
    (tmp_path / "elsewhere").mkdir()
    return Project(tmp_path / "elsewhere")


@pytest.fixture(scope="session")
def project_class():
    """For a module that sets up a project of its own."""
    return Project
