"""`accentlab upgrade`."""

import argparse
from contextlib import chdir
from pathlib import Path

from accentlab.pipeline.upgrading.upgrade import upgrade_project


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare what `run` takes."""
    parser.add_argument("folder", type=Path, nargs="?", default=".", metavar="DIR", help="default: this folder")


def run(folder: Path) -> None:
    """Upgrade the project, and say what became of the user's edits."""
    with chdir(folder):
        print(*upgrade_project(), sep="\n")
