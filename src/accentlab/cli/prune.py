"""`accentlab prune`."""

import argparse

from tqdm import tqdm

from accentlab.errors import InputError
from accentlab.pipeline import layout
from accentlab.pipeline.pruning import prune
from accentlab.storage.own_code import enclosing_project


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare what `run` takes."""
    parser.add_argument("--dry-run", action="store_true", help="list what would be removed, and remove nothing")
    parser.add_argument(
        "--all", dest="everything", action="store_true", help="in a shared store, also remove other projects' results"
    )


def _bytes(count: int) -> str:
    return tqdm.format_sizeof(count, "B") if count else "nothing"


def run(dry_run: bool, everything: bool) -> None:
    """Prune the store of the project that the working directory is in."""
    project = enclosing_project()
    if project is None:
        raise InputError("This is no project folder. Run the command in one.")
    done = prune(project, everything=everything, dry_run=dry_run)
    print(f"{'Would free' if dry_run else 'Freed'} {_bytes(done.freed)} in {layout.store(project)}.")
    result_count = sum(done.results.values())
    print(f"Unused computations: {len(done.entries):,}. Results for clips that are no longer used: {result_count:,}.")
    if dry_run:
        for name in [*done.entries, *done.records]:
            print(f"  {name}")
        for name, count in done.results.items():
            print(f"  {count:,} results in {name}")
    print(f"Kept: {_bytes(done.kept)}.")
    if done.kept_for_others:
        print(f"Of that, other projects may be using {_bytes(done.kept_for_others)}. --all removes it too.")
    if done.clips_kept_for_others:
        print(
            f"Clips that this project no longer uses, but another does: {done.clips_kept_for_others:,}. Their results "
            "go when that project has dropped them too, or with --all."
        )
