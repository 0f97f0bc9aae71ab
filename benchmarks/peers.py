"""The peers' own environments, in benchmarks/.peers. Each is installed on first use."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).absolute().parent / ".peers"


def _installed(name: str, *commands: list) -> Path:
    if not (mark := FOLDER / name / "installed").exists():
        for command in commands:
            subprocess.run(command, check=True)
        mark.touch()
    return mark.parent


def python_environment(name: str, *requirements: str) -> Path:
    """A virtual environment that holds the requirements."""
    install = [FOLDER / name / "bin/pip", "install", "--quiet", *requirements]
    return _installed(name, [sys.executable, "-m", "venv", FOLDER / name], install)


def make_importable(name: str, *requirements: str) -> None:
    """For a peer that is called in this process. Our own environment's packages come first."""
    sys.path += map(str, python_environment(name, *requirements).glob("lib/*/site-packages"))


def kaldi() -> Path | None:
    """The folder of Kaldi's programs: KALDI_BIN, or conda-forge's build if micromamba is there to fetch it."""
    if folder := os.environ.get("KALDI_BIN"):
        return Path(folder).absolute()
    if not shutil.which("micromamba"):
        return None
    create = ["micromamba", "create", "--yes", "--quiet", "-p", FOLDER / "kaldi", "-c", "conda-forge", "kaldi=*=cpu*"]
    return _installed("kaldi", create) / "bin"
