"""A system's saved predictions, from the project folder or from one of its commits or experiments."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from accentlab.corpora.sheets.cells import some
from accentlab.errors import InputError, unknown
from accentlab.evaluation.comparison import Pair
from accentlab.pipeline import layout

#: A predictions file's labelled rows, by clip id.
Rows = dict[str, dict[str, str]]


@dataclass
class Run:
    """One system's rows for each split and further corpus, and the summary.json of its run."""

    name: str
    splits: dict[str, Rows]
    summary: dict[str, Any]


def _read(files: Any, results: PurePosixPath, name: str, system: str) -> Run:
    """`files` is an fsspec file system."""
    summary = json.loads(files.read_bytes(str(results / "summary.json")))
    paths = files.ls(str(results / "predictions"), detail=False)
    found = {tuple(PurePosixPath(path).stem.split(".", 1)): path for path in sorted(paths) if path.endswith(".csv")}
    splits = {}
    for parts, path in found.items():
        if parts[0] == system:
            with files.open(path, "r", encoding="utf-8", newline="") as file:
                splits[parts[-1]] = {row["id"]: row for row in csv.DictReader(file) if row["truth"]}
    if not splits:
        raise unknown("system", name, {name.removesuffix(system) + parts[0] for parts in found})
    return Run(name, splits, summary)


def read_run(project: Path, name: str) -> Run:
    """`name` is SYSTEM, or REV:SYSTEM with a commit, branch, tag or experiment as REV."""
    revision, _, system = name.rpartition(":")
    if not revision:
        import fsspec

        if not (project / layout.RESULTS / "summary.json").is_file():
            raise InputError(f"{project} has no finished run yet. Run `dvc repro` there first.")
        return _read(fsspec.filesystem("file"), PurePosixPath((project / layout.RESULTS).as_posix()), name, system)

    from dvc.api import DVCFileSystem
    from dvc.exceptions import DvcException

    try:
        return _read(DVCFileSystem(str(project), rev=revision), PurePosixPath(layout.RESULTS), name, system)
    except (DvcException, FileNotFoundError) as error:
        raise InputError(
            f"The results of {revision!r} can't be read ({error}). Name an experiment from `dvc exp list -A`, or a "
            "commit that holds the dvc.lock of a finished run. Predictions aren't pushed, so if it ran elsewhere, "
            "check it out and run `dvc pull --allow-missing` and `dvc repro` once."
        ) from error


def _pair(first: Run, second: Run, split: str, clips: list[str]) -> Pair:
    kind = float if first.summary["measure"] == "spearman" else str
    mine, theirs = ([run.splits[split][clip] for clip in clips] for run in (first, second))
    if changed := [clip for clip, a, b in zip(clips, mine, theirs, strict=True) if a["truth"] != b["truth"]]:
        raise InputError(
            f"{first.name} and {second.name} were judged against different labels, so they can't be compared. "
            f"The labels differ for {some(changed)}."
        )
    if not (known := [[row["speaker"] for row in rows] for rows in (mine, theirs) if "speaker" in rows[0]]):
        raise InputError(
            f"Both {first.name} and {second.name} were run by accentlab 0.1, whose predictions don't name the "
            "speakers. Run one of them again."
        )
    # Where the two runs disagree on who spoke, the fewer speakers give the more careful answer.
    speakers = min((np.array(names) for names in known if all(names)), key=lambda names: len(set(names)), default=None)
    columns = ((mine, "truth"), (mine, "prediction"), (theirs, "prediction"))
    truth, ours, others = (np.array([kind(row[column]) for row in rows]) for rows, column in columns)
    return Pair(truth, ours, others, speakers)


def pair_runs(first: Run, second: Run) -> tuple[dict[str, Pair], list[str]]:
    """For each split, the clips that both systems were judged on; and a note on each split whose clips differ."""
    targets = [f"{run.summary['target']!r} (by {run.summary['measure']})" for run in (first, second)]
    if first.summary["measure"] != second.summary["measure"]:
        raise InputError(f"{first.name} predicts {targets[0]} and {second.name} {targets[1]}: they can't be compared.")
    pairs, notes = {}, []
    for split in sorted({*first.splits, *second.splits}, key=lambda name: (name != "devel", name != "test", name)):
        mine, theirs = (run.splits.get(split, {}) for run in (first, second))
        if shared := [clip for clip in mine if clip in theirs]:
            pairs[split] = _pair(first, second, split, shared)
        if mine.keys() != theirs.keys():
            notes.append(
                f"The {split} clips differ: {first.name} has {len(mine):,} and {second.name} has {len(theirs):,}. "
                + (f"Only the {len(shared):,} in both are compared." if shared else "They have none in common.")
            )
    if not pairs:
        raise InputError(" ".join([*notes, "Systems can only be compared on the same clips."]))
    return pairs, notes
