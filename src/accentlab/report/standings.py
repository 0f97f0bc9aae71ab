"""The tables with a row for each system, and the leaderboard for a terminal."""

import textwrap
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from accentlab import metrics
from accentlab.evaluation.measures import NAMES
from accentlab.report import wording
from accentlab.report.leaderboard import Leaderboard, Standing
from accentlab.report.tables import Cell, Exhibit, PValue, Spread, caveats, heading, mark

#: A split, what is shown of it, and how to get that from a system that has the split.
Column = tuple[str, str, Callable[[Standing, str], Cell]]


def _interval(measure: str, row: Standing, split: str) -> Cell:
    return row.figures[split].intervals[measure]


def _pooled(measure: str, row: Standing, split: str) -> Cell:
    return pooled.intervals[measure] if (pooled := row.figures[split].pooled) else None


def _get_difference(row: Standing, split: str) -> Cell:
    return row.comparisons[split].difference if split in row.comparisons else None


def _get_p_value(row: Standing, split: str, *, corrected: bool) -> Cell:
    return PValue.from_comparison(row.comparisons[split], corrected=corrected) if split in row.comparisons else None


def _grid(board: Leaderboard, rows: list[Standing], columns: Iterable[Column]) -> tuple[list[str], list[list[Cell]]]:
    """A header and rows, without the columns that would be empty."""
    cells: dict[str, list[Cell]] = {"System": [row.system.name for row in rows]}
    for split, what, cell in columns:
        values = [cell(row, split) if split in row.figures else None for row in rows]
        if any(value is not None for value in values):
            cells[heading(board.results, split, what)] = values
    return list(cells), [list(row) for row in zip(*cells.values(), strict=True)]


def _main_columns(board: Leaderboard, measures: list[str]) -> list[Column]:
    """`measures` on each split, the main one on each further corpus, and its spread over the seeds."""
    columns: list[Column] = [
        (split, NAMES[measure], partial(_interval, measure))
        for split in board.splits
        for measure in (measures[:1] if split in board.results.test_corpora else measures)
    ]
    over = f"{board.main_name} over seeds"
    return columns + [(split, over, lambda row, split: row.spread(split, board.main)) for split in board.splits]


def leaderboard_sheet(board: Leaderboard) -> Exhibit:
    """The leaderboard proper."""
    title = f"Systems for {board.results.target}, best on devel first"
    grid = _grid(board, board.ranked, _main_columns(board, board.measures))
    caption = f"{wording.describe_leaders(board)} " if board.is_tied else ""
    return Exhibit("leaderboard", title, *grid, caption + wording.method(board), caveats(board.results))


def control_sheet(board: Leaderboard) -> Exhibit:
    """The same figures for the control."""
    title = f"Telling {board.results.target} from the pauses alone"
    grid = _grid(board, board.controls, _main_columns(board, board.measures))
    return Exhibit("control", title, *grid, wording.method(board), caveats(board.results))


def comparison_sheet(board: Leaderboard) -> Exhibit:
    """Each system against the reference."""
    parts: dict[str, Callable[[Standing, str], Cell]] = {
        "difference": _get_difference,
        "p": partial(_get_p_value, corrected=False),
        "corrected p": partial(_get_p_value, corrected=True),
    }
    columns = [(split, *item) for split in board.splits for item in parts.items()]
    rows = [row for row in board.ranked if row.comparisons]
    sizes = [(found.unit, found.count) for found in board.splits.values()]
    caption = wording.comparison_method(sum(len(row.comparisons) for row in rows), sizes)
    title = f"{board.main_name} minus that of {board.reference}"
    return Exhibit("comparison", title, *_grid(board, rows, columns), caption, caveats(board.results))


def measures_sheet(board: Leaderboard) -> Exhibit:
    """The further measures that reviewers ask for."""
    shown: dict[str, Callable[[Standing, str], Cell]]
    if board.results.classes is None:
        shown = {NAMES[measure]: partial(_interval, measure) for measure in ("mae", "concordance")}
        caption = "Lin's concordance is a correlation that also falls where predictions are shifted or squeezed."
    else:
        shown = {NAMES["macro_f1"]: partial(_interval, "macro_f1"), "AUC": lambda row, split: row.figures[split].auc}
        caption = "Both are means over the classes. AUC sets each class against the rest; guessing gives 0.5."
    grid = _grid(board, board.ranked, [(split, *item) for split in board.splits for item in shown.items()])
    return Exhibit("measures", "Further measures", *grid, caption, caveats(board.results))


def pooled_sheet(board: Leaderboard) -> Exhibit:
    """One decision for each speaker, beside one for each clip."""
    pooled = {split: found.pooled for split, found in board.splits.items() if found.pooled}
    shown = {f"{board.main_name} by clip": partial(_interval, board.main)}
    shown |= {f"{NAMES[measure]} by speaker": partial(_pooled, measure) for measure in board.measures}
    grid = _grid(board, board.ranked if pooled else [], [(split, *item) for split in pooled for item in shown.items()])
    counts = " and ".join(f"{found.count:,} {split} speakers" for split, found in pooled.items())
    rule = (
        "A speaker's prediction and truth are the means over that speaker's clips."
        if board.results.classes is None
        else "A speaker gets the class with the highest mean probability. One with several true classes is left out."
    )
    caption = f"{rule} There are {counts}."
    return Exhibit("pooled-speakers", "Each speaker's clips pooled", *grid, caption, caveats(board.results))


def folds_sheet(board: Leaderboard) -> Exhibit:
    """The main measure in each fold, with a column for each system."""
    results, devel = board.results, [row.judged["devel"] for row in board.ranked]
    folds = np.array(results.folds or [""] * len(results.clips))[devel[0].clips]
    inside = {name: np.flatnonzero(folds == name) for name in sorted(set(folds.tolist()) - {""}, key=int)}
    kinds = {name: len(np.unique(devel[0].truth[at])) for name, at in inside.items()}
    # A correlation needs scores that differ, and a mean of UARs needs every class in every fold.
    whole = all(count >= (len(results.classes) if results.classes else 2) for count in kinds.values())
    inside = {name: at for name, at in inside.items() if results.classes or kinds[name] > 1}
    figures = [[metrics.main_measure(own.truth[at], own.prediction[at]) for own in devel] for at in inside.values()]
    rows: list[list[Cell]] = [[name, len(at), *row] for (name, at), row in zip(inside.items(), figures, strict=True)]
    if len(rows) > 1 and whole:
        spreads = [Spread.of(column) for column in zip(*figures, strict=True)]
        rows += [[part.capitalize(), None, *(getattr(found, part) for found in spreads)] for part in vars(spreads[0])]
    header = ["Fold", "Clips", *(own.system + mark(results, "devel") for own in devel)]
    caption = "The devel figure is measured on all folds' predictions together, so it can differ from this mean."
    if not whole:
        caption = (
            "Some folds lack a class, so each UAR is over the fold's own classes, and their mean isn't given."
            if results.classes
            else "Folds whose clips all have one score are left out, and no mean is given."
        )
    return Exhibit("folds", f"{board.main_name} in each fold", header, rows, caption, caveats(results))


def seeds_sheet(board: Leaderboard) -> Exhibit:
    """The main measure with each seed."""
    seeds = [run.seed for run in (board.results, *board.results.repeats)]

    def with_seed(index: int, row: Standing, split: str) -> Cell:
        return row.seeds[split][index][board.main] if len(row.seeds[split]) == len(seeds) else None

    columns = [
        (split, f"seed {seed}", partial(with_seed, at)) for split in board.splits for at, seed in enumerate(seeds)
    ]
    grid = _grid(board, board.ranked if board.results.repeats else [], columns)
    return Exhibit("seeds", f"{board.main_name} with each seed", *grid, caveats=caveats(board.results))


def leaderboard_text(board: Leaderboard) -> str:
    """The main measure on each split and by speaker, and the devel difference from the reference."""
    columns = _main_columns(board, [board.main])
    columns += [("devel", "by speaker", partial(_pooled, board.main))]
    columns += [("devel", f"minus {board.reference}", _get_difference)]
    notes = [wording.outcome(board), wording.method(board)]
    notes += [wording.control(board)] if board.controls else []
    notes += [*caveats(board.results, leak=False), *board.results.notes]
    table = Exhibit("", "", *_grid(board, board.ranked, columns)).text()
    return "\n".join(
        [f"Target: {board.results.target}", "", table, "", *(textwrap.fill(note, 100) for note in notes), ""]
    )
