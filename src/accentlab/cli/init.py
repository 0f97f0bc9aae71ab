"""`accentlab init`."""

import argparse
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from accentlab.corpora.target import AmbiguousTargetError
from accentlab.errors import InputError
from accentlab.pipeline.project import create_project


def _class(written: str) -> str | dict[str, list[str]]:
    """An item of `classes` in params.yaml."""
    new, merges, olds = written.partition("=")
    return {new: olds.split("+")} if merges else new


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare what `run` takes."""
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--corpus", required=True, metavar="PATH", help="a manifest, a corpus folder, or `demo`")
    parser.add_argument(
        "--recipe",
        default="best",
        metavar="NAME",
        help="best (default), baseline, nativeness, native-language, deception, dialect or scorer",
    )
    parser.add_argument("--target", metavar="COLUMN", help="the column to predict (default: label)")
    parser.add_argument(
        "--target-kind",
        default="auto",
        choices=["auto", "classes", "numbers"],
        help="whether whole numbers in the target are class codes or scores",
    )
    parser.add_argument(
        "--speaker", help="a column, a file-name pattern with one group, or `clip` for a speaker a clip"
    )
    parser.add_argument(
        "--folds",
        type=lambda written: int(written) if written.isdecimal() else written,
        default=5,
        help="speaker-disjoint folds, where there is no devel split; `speakers` leaves one speaker out at a time",
    )
    parser.add_argument(
        "--encoder", metavar="NAME", help="a hub name or a folder, in place of openai/whisper-small in the recipe"
    )
    parser.add_argument(
        "--share-store",
        type=Path,
        metavar="PROJECT",
        help="reuse all that another project extracts, as for a second target on its corpus",
    )
    # These two reach params.yaml only where they are given.
    parser.add_argument(
        "--skip-unlabelled", action="store_true", default=argparse.SUPPRESS, help="leave out clips with no label"
    )
    parser.add_argument(
        "--classes",
        nargs="+",
        type=_class,
        default=argparse.SUPPRESS,
        metavar="CLASS",
        help="the classes to keep; NEW=OLD+OLD merges some, as in `us uk=england+scotland`",
    )


def _ask_target_kind(error: AmbiguousTargetError) -> str:
    """Prompt for `target_kind` on a terminal. Without one, or without an answer, raise an error naming the option."""
    if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(EOFError):
            answer = input(f"{error.description}\nType `numbers` for scores or ratings, or `classes`: ").strip().lower()
            if answer in ("numbers", "classes"):
                return answer
    raise InputError(
        f"{error.description} Give `--target-kind numbers` for scores or ratings, or `--target-kind classes` for class "
        "codes."
    ) from error


def run(folder: Path, recipe: str, encoder: str | None, share_store: Path | None, **given: object) -> None:
    """Make the project, and say what to do next."""
    try:
        try:
            notes = create_project(folder, recipe, given, encoder=encoder, share_store=share_store)
        except AmbiguousTargetError as error:
            given["target_kind"] = _ask_target_kind(error)
            notes = create_project(folder, recipe, given, encoder=encoder, share_store=share_store)
    except InputError as error:
        options = "--speaker, --target-kind, --skip-unlabelled, --classes or --folds"
        hint = f"\nThere is no params.yaml yet: give `init` {options} instead."
        raise InputError(f"{error}{hint * ('params.yaml' in str(error))}") from error
    print(*notes, sep="\n")
    print(f"Next: cd {shlex.quote(str(folder))} && dvc repro")
