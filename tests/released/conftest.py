"""What versions 0.1.0 (format1/) and 0.2.0 (format2/) made, unpacked. Nothing here is ever made again."""

import json
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import soundfile

HERE = Path(__file__).parent


def unpack(name, folder):
    with tarfile.open(HERE / name) as packed:
        packed.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def released_corpus(tmp_path_factory):
    """A folder with `manifest.csv`, which everything was trained on, and `new.csv`, which it predicted."""
    folder = tmp_path_factory.mktemp("released") / "corpus"
    subprocess.run([sys.executable, HERE / "speech.py", folder], check=True)
    seconds = [soundfile.info(file).duration for file in sorted(folder.glob("audio/*_m2_0.wav"))]
    recorded = json.loads((HERE / "format1/saved.json").read_bytes())["seconds"]
    assert seconds == pytest.approx(recorded), "This espeak-ng speaks differently. Install espeakng-loader 0.2.4."
    return folder


@pytest.fixture(scope="session")
def released_files(tmp_path_factory):
    """By format, a directory with a saved file of every kind. saved.json holds each file's output."""
    return {name: unpack(f"{name}/saved.tar.xz", tmp_path_factory.mktemp("saved")) for name in ("format1", "format2")}


@pytest.fixture
def unpack_project(released_corpus, tmp_path):
    """Return a function that unpacks a format's project: edited, run and committed. project.json holds its output."""

    def unpack_format(name):
        directory = unpack(f"{name}/project.tar.xz", tmp_path / "project")
        params = directory / "params.yaml"
        text = params.read_text("utf-8").replace("/tmp/accentlab-released/corpus", str(released_corpus))
        params.write_text(text, "utf-8")
        return directory

    return unpack_format


@pytest.fixture
def released_project(unpack_project):
    """The project of version 0.1.0, without its store or report."""
    return unpack_project("format1")
