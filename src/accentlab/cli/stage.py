"""`accentlab stage`."""

import argparse
import runpy
import sys

from accentlab.errors import InputError
from accentlab.pipeline.template import script


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare what `run` takes."""
    parser.add_argument("name", metavar="SCRIPT", help="such as `configure` or `train`")
    parser.add_argument("items", nargs=argparse.REMAINDER, metavar="ITEM", help="such as the system to train")


def run(name: str, items: list[str]) -> None:
    """Run the script as Python would."""
    if not (file := script(name)).is_file():
        raise InputError(f"There is no stage script {name!r}. If dvc.yaml is out of date, run `accentlab upgrade`.")
    sys.argv[1:] = items
    sys.path.insert(0, str(file.parent.absolute()))
    runpy.run_path(str(file), run_name="__main__")
