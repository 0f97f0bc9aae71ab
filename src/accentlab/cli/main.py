"""The `accentlab` command. Each subcommand is a module here with `arguments` and `run`, imported only when chosen."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from accentlab import __version__
from accentlab.pipeline.exits import plain_errors

COMMANDS = {
    "init": "make a project folder for your corpus; then run `dvc repro` in it",
    "predict": "print a trained system's predictions as CSV",
    "evaluate": "print a trained system's figures on a labelled corpus",
    "compare": "test whether two systems differ, also across commits and experiments",
    "score": "score the pronunciation of English sentences, words and phones",
    "serve": "score recordings over HTTP, and offer a page to practise on",
    "align": "align clips to their text, and write Praat TextGrids",
    "download": "fetch the pretrained encoder, so that every command works offline",
    "prune": "free the disk space of stored results that the project no longer uses",
    "train-tokeniser": "train a phone recogniser on native speech",
    "train-languages": "train a set of phonotactic language models",
    "upgrade": "bring a project to the installed version, keeping its settings, edits and models",
    "defaults": "print every key of params.yaml, or the settings of a feature set or learner",
    "stage": "run one stage script; a project's dvc.yaml calls this",
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one subcommand."""
    if arguments is None and sys.getfilesystemencoding() == "ascii":
        # Python could neither open "José.wav" nor read that name in an argument, and only a new start changes that.
        os.execve(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    top = argparse.ArgumentParser(
        prog="accentlab", description="Nativeness, first language, dialect and pronunciation scores from speech."
    )
    top.add_argument("--version", action="version", version=f"accentlab {__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    with plain_errors():
        for name, summary in COMMANDS.items():
            parser = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
            if arguments[:1] == [name]:
                command = importlib.import_module(f"accentlab.cli.{name.replace('-', '_')}")
                command.arguments(parser)
                parser.set_defaults(run=command.run)
        options = vars(top.parse_args(arguments))
        options.pop("run")(**options)
