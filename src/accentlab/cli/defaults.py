"""`accentlab defaults`."""

import argparse

from accentlab.errors import unknown
from accentlab.pipeline.overlays import INSTALLED, yaml_files


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare what `run` takes."""
    parser.add_argument("name", nargs="?", metavar="FILE", help="such as `config` or `learner/svm`")


def run(name: str | None) -> None:
    """Print one installed file of conf/, or else the keys of params.yaml and the names of the others."""
    files = {file.relative_to(INSTALLED).with_suffix("").as_posix(): file for file in yaml_files(INSTALLED)}
    if (key := (name or "defaults").removeprefix("conf/").removesuffix(".yaml")) not in files:
        raise unknown("file", name, files)
    print(files[key].read_text(encoding="utf-8"), end="")
    if not name:
        print("\n# `accentlab defaults FILE` prints any of these:", *(f"#   {other}" for other in files), sep="\n")
