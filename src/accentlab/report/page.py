"""report.html: gathers the tables, charts and audio of a run into one page."""

import dataclasses
import json
import re

from markupsafe import Markup

from accentlab.evaluation.figures import calibration, confusion
from accentlab.evaluation.results import Judged, Results
from accentlab.report import background, breakdowns, charts, privacy, robustness, sounds, standings, wording
from accentlab.report.embedding import render
from accentlab.report.excerpts import MAX_SECONDS, Excerpts
from accentlab.report.leaderboard import Leaderboard
from accentlab.report.tables import Cell, Exhibit, caveats, cell_text, heading, mark

#: The page shows and exports at most this much of a table. The files under tables/ are whole.
MAX_ROWS, MAX_CELLS = 250, 3000
#: Results are broken down by at most this many of the corpus's columns.
MAX_COLUMNS = 20
#: Past this many classes, only the best system's confusions are drawn.
_FEW_CLASSES = 12


def _abridge(sheet: Exhibit) -> Exhibit:
    count = min(MAX_ROWS, MAX_CELLS // len(sheet.header))
    if len(sheet.rows) <= count:
        return sheet
    caption = f"{sheet.caption} The first {count:,} of {len(sheet.rows):,} rows; tables/{sheet.name}.csv has them all."
    return dataclasses.replace(sheet, rows=sheet.rows[:count], caption=caption.strip())


def _outcome_chart(results: Results, outcome: Judged, *, points: int) -> Markup:
    title = f"{outcome.system}, {outcome.split}{mark(results, outcome.split)}"
    notes = caveats(results, tuned=outcome.split == "devel")
    if results.classes is None:
        return charts.scatter_chart(title, results.target, outcome.truth, outcome.prediction, notes, points=points)
    return charts.confusion_chart(title, *confusion(outcome.truth, outcome.prediction, results.classes), notes)


def _calibration_chart(results: Results, measured: list[Judged]) -> Markup:
    series = {
        outcome.split + mark(results, outcome.split): calibration(outcome.truth, outcome.scores, results.classes or [])
        for outcome in measured
    }
    return charts.calibration_chart(f"Calibration of {measured[0].system}", series, caveats(results))


def _leaderboard_chart(board: Leaderboard) -> Markup:
    results = board.results
    rows = [
        (
            standing.system.name + (" (control)" if standing.system.control else ""),
            {split + mark(results, split): found.main for split, found in standing.figures.items()},
        )
        for standing in board.ranked + board.controls
    ]
    title = f"{board.main_name} by system, with intervals"
    chance, label = board.splits["devel"].chance, "chance" if wording.has_common_chance(board) else "devel chance"
    return charts.interval_chart(title, rows, board.main_name, chance, caveats(results), chance_label=label)


def _headline(board: Leaderboard) -> dict[str, str]:
    """The best system's main figures, by their headings."""
    tiles = {}
    for split, found in board.best.figures.items():
        kinds: dict[str, Cell] = {
            "": found.main,
            " over seeds": board.best.spread(split, board.main),
            " by speaker": found.pooled.main if found.pooled else None,
        }
        for kind, cell in kinds.items():
            tiles[heading(board.results, split, board.main_name + kind)] = cell_text(cell, mark(board.results, split))
    return {title: figure for title, figure in tiles.items() if figure}


def _column_file(number: int, column: str) -> str:
    """A name that is safe in any file system and in LaTeX, and differs from every other column's."""
    return "-".join(["by", str(number), *re.findall("[a-z0-9]+", column.lower()[:40])])


def build_report(board: Leaderboard, excerpts: Excerpts) -> tuple[str, list[Exhibit]]:
    """The page, and its tables unabridged."""
    results, measured = board.results, list(board.best.judged.values())
    own = [outcome for outcome in measured if outcome.split not in results.test_corpora]
    worst, worst_sheet = breakdowns.worst_clips(results, board.best.judged["devel"])
    worst_clips = [results.clips[index] for index in worst]
    if not excerpts.embed:
        worst_clips = privacy.redact_transcripts(results, worst_clips)
    redacted = privacy.redact_columns(results)
    sections = {
        "leaderboard": [standings.leaderboard_sheet(board)],
        "comparison": [standings.comparison_sheet(board)],
        "more": [standings.measures_sheet(board), standings.folds_sheet(board), standings.seeds_sheet(board)],
        "control": [standings.control_sheet(board)],
        "confusions": [breakdowns.confusion_sheet(results, outcome) for outcome in measured if results.classes],
        "calibration": [breakdowns.calibration_sheet(results, measured)] if results.classes else [],
        "robustness": [robustness.robustness_sheet(board)],
        "pooled": [standings.pooled_sheet(board)],
        "speakers": [
            breakdowns.speaker_sheet(results, outcome) for outcome in measured if outcome.speakers is not None
        ],
        "columns": [
            breakdowns.column_sheet(redacted, column, own, name=_column_file(number, column))
            for number, column in enumerate(list(results.columns)[:MAX_COLUMNS], 1)
        ],
        "worst": [worst_sheet],
        "separation": [background.effect_sheet(results, kind) for kind in ("phones", "groups", "columns")],
        "curves": [background.curves_sheet(results)],
        "corpus": [
            background.corpus_sheet(results),
            background.target_sheet(results),
            background.skipped_sheet(results),
            background.no_speech_sheet(results),
        ],
        "setup": [background.systems_sheet(results), background.versions_sheet(results)],
    }
    sections = {name: [sheet for sheet in sheets if sheet.rows] for name, sheets in sections.items()}
    # No finding is a result too, so this table is written even without rows.
    sections["sounds"] = [] if results.sounds is None else [sounds.sounds_sheet(results)]
    others = board.ranked[1:] if len(results.classes or []) <= _FEW_CLASSES else []
    page = render(
        "report.html",
        results=results,
        board=board,
        wording=wording,
        caveats=caveats(results, leak=False),
        best=board.best.system.name,
        headline=_headline(board),
        max_columns=MAX_COLUMNS,
        sheets={name: list(map(_abridge, sheets)) for name, sheets in sections.items()},
        leaderboard_chart=_leaderboard_chart(board),
        best_charts=[_outcome_chart(results, outcome, points=2000) for outcome in measured],
        other_charts=[_outcome_chart(results, row.judged["devel"], points=300) for row in others],
        calibration_charts=[_calibration_chart(results, measured)] if results.classes else [],
        excerpts=list(map(excerpts.opening, worst_clips)),
        sounds=sounds.highlights(results, excerpts),
        excerpt_seconds=MAX_SECONDS,
        embedded=excerpts.embed,
        curves=[
            charts.curve_chart(title, curve, caveats(results)) for title, curve in background.named_curves(results)
        ],
        config=json.dumps(results.config, indent=2, ensure_ascii=False),
    )
    return page, [sheet for sheets in sections.values() for sheet in sheets]
