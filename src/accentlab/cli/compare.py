"""`accentlab compare`."""

import argparse
import json
import sys
import textwrap
from pathlib import Path

import numpy as np

from accentlab import metrics
from accentlab.errors import InputError
from accentlab.evaluation.comparison import Comparison, Pair, compare
from accentlab.evaluation.figures import several
from accentlab.evaluation.measures import NAMES
from accentlab.pipeline.revisions import Run, pair_runs, read_run
from accentlab.report import wording
from accentlab.report.tables import Cell, Exhibit, PValue, plain, rounded, serialize_p_values


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare what `run` takes."""
    parser.add_argument("first", metavar="A", help="a system, or REV:SYSTEM for one in a commit or an experiment")
    parser.add_argument("second", metavar="B", help="the same for the system that A is compared with")
    parser.add_argument("--json", action="store_true", dest="as_json", help="print JSON")


def _sides(pair: Pair) -> list[float]:
    return [metrics.main_measure(pair.truth, side) for side in (pair.first, pair.second)]


def _figures(pair: Pair, found: Comparison) -> dict:
    speakers, (first, second) = several(pair.speakers), _sides(pair)
    return {
        "clips": len(pair.truth),
        "speakers": None if speakers is None else len(np.unique(speakers)),
        "a": rounded(first),
        "b": rounded(second),
        "difference": plain(found.difference),
        **serialize_p_values(found),
        "clear": found.clear,
    }


def _caveats(runs: list[Run]) -> list[str]:
    texts = {
        "optimistic": "was tuned on devel, so its devel figure is optimistic.",
        "synthetic": "ran on synthetic speech, which is no evidence about real speakers.",
        "pauses_beat_chance": "ran on a corpus whose pauses alone beat chance.",
    }
    concerned = {text: [run.name for run in runs if run.summary.get(key)] for key, text in texts.items()}
    return [f"{names[0] if len(names) == 1 else 'Each system'} {text}" for text, names in concerned.items() if names]


def run(first: str, second: str, as_json: bool) -> None:
    """Print the difference on each split that both systems were judged on."""
    project = next((folder for folder in (Path.cwd(), *Path.cwd().parents) if (folder / "dvc.yaml").is_file()), None)
    if project is None:
        raise InputError("This is no project folder. Run the command in one.")
    runs = [read_run(project, name) for name in (first, second)]
    pairs, notes = pair_runs(*runs)
    found = dict(zip(pairs, compare(list(pairs.values())), strict=True))
    splits = {split: _figures(pair, found[split]) for split, pair in pairs.items()}
    if by_clip := [split for split, own in splits.items() if not own["speakers"]]:
        notes.append(f"Clips stand in for speakers on {' and '.join(by_clip)}, so p may be too small.")
    notes, measure = notes + _caveats(runs), runs[0].summary["measure"]
    if as_json:
        json.dump({"a": first, "b": second, "measure": measure, "splits": splits, "notes": notes}, sys.stdout, indent=2)
        print()
        return
    header = ["Split", "Clips", "Speakers", first, second, f"{NAMES[measure]} difference", "Corrected p"]
    rows: list[list[Cell]] = []
    for split, own in splits.items():
        p_value = PValue.from_comparison(found[split], corrected=True)
        rows.append([split, own["clips"], own["speakers"], *_sides(pairs[split]), found[split].difference, p_value])
    verdicts = [f"On {split}, {wording.verdict(first, second, own)}." for split, own in found.items()]
    sizes = [("speakers", own["speakers"]) if own["speakers"] else ("clips", own["clips"]) for own in splits.values()]
    method = wording.comparison_method(len(pairs), sizes)
    lines = (textwrap.fill(line, 100) for line in [*verdicts, "", *notes, method])
    print(Exhibit("", "", header, rows).text(), "", *lines, sep="\n")
