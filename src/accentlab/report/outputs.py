"""The files of the results folder. Equal results give equal bytes, so that DVC sees no change where there is none."""

import json
from collections.abc import Callable
from pathlib import Path

from accentlab.evaluation.figures import Figures, decide
from accentlab.evaluation.intervals import CONFIDENCE
from accentlab.evaluation.results import Predictions, Results
from accentlab.report.excerpts import FOLDER, Excerpts
from accentlab.report.leaderboard import Leaderboard, Standing
from accentlab.report.page import build_report
from accentlab.report.standings import leaderboard_text
from accentlab.report.tables import plain, rounded, serialize_p_values
from accentlab.spreadsheet import write_csv


def _write_text(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


def _write_json(path: Path, value: object) -> None:
    _write_text(path, json.dumps(value, indent=2, allow_nan=False) + "\n")


def _intervals(figures: Figures | None) -> dict:
    return {name: plain(interval) for name, interval in figures.intervals.items()} if figures else {}


def _repeats(board: Leaderboard, row: Standing, split: str) -> dict:
    return {name: plain(spread) for name in board.measures if (spread := row.spread(split, name))}


def _by_split(rows: list[Standing], entry: Callable[[Standing, str], object]) -> dict:
    """{system: {split: entry}}, without what is empty."""
    found = {row.system.name: {split: entry(row, split) for split in row.figures} for row in rows}
    kept = {
        name: {split: value for split, value in own.items() if value not in (None, {})} for name, own in found.items()
    }
    return {name: own for name, own in kept.items() if own}


def _metrics(board: Leaderboard) -> dict:
    """Only the challenge's two measures, as DVC shows each figure in a column of its own."""
    rows = [row for row in board.standings if not row.system.control]
    metrics = _by_split(rows, lambda row, split: {key: rounded(value) for key, value in row.seeds[split][0].items()})
    for name, repeats in _by_split(rows, lambda row, split: _repeats(board, row, split)).items():
        metrics[name]["repeats"] = {
            split: {f"{board.main}_{part}": value for part, value in found[board.main].items()}
            for split, found in repeats.items()
        }
    return metrics


def _summary(board: Leaderboard) -> dict:
    def comparison(row: Standing, split: str) -> dict:
        if not (found := row.comparisons.get(split)):
            return {}
        return plain(found.difference) | serialize_p_values(found)

    results, ranked = board.results, board.ranked
    return {
        "target": results.target,
        "best": board.best.system.name,
        "tied_with_best": [row.system.name for row in board.leaders[1:]],
        "optimistic": results.optimistic,
        "synthetic": results.synthetic,
        "pauses_beat_chance": results.leaks,
        "measure": board.main,
        "confidence": CONFIDENCE,
        "resampled": {split: found.unit for split, found in board.splits.items()},
        "intervals": _by_split(ranked, lambda row, split: _intervals(row.figures[split])),
        "auc": _by_split(ranked, lambda row, split: (area := row.figures[split].auc) and rounded(area)),
        "by_speaker": _by_split(ranked, lambda row, split: _intervals(row.figures[split].pooled)),
        "seeds": [run.seed for run in (results, *results.repeats)],
        "repeats": _by_split(ranked, lambda row, split: _repeats(board, row, split)),
        "controls": _by_split(board.controls, lambda row, split: _intervals(row.figures[split])),
        "reference": board.reference,
        "comparisons": _by_split(ranked, comparison),
    }


def _decisions(results: Results, predictions: Predictions) -> list:
    decided = decide(predictions.scores, results.classes).tolist()
    return decided if results.classes else [f"{value:.7g}" for value in decided]


def _write_predictions(path: Path, results: Results, predictions: Predictions) -> None:
    clips = predictions.clips.tolist()
    truths = results.truth[predictions.clips].tolist()
    columns = [
        [results.clips[clip].id for clip in clips],
        _decisions(results, predictions),
        [truth if results.known[clip] else "" for clip, truth in zip(clips, truths, strict=True)],
        *(predictions.scores.astype(float).round(4).T.tolist() if results.classes else []),
        *([column[clip] if column else "" for clip in clips] for column in (results.speakers, results.folds)),
    ]
    header = ["id", "prediction", "truth", *(f"p_{name}" for name in results.classes or []), "speaker", "fold"]
    write_csv(path, header, zip(*columns, strict=True))


def _write_submission(path: Path, results: Results, predictions: Predictions) -> None:
    names = [Path(results.clips[clip].path).name for clip in predictions.clips]
    write_csv(path, ["file_name", "prediction"], zip(names, _decisions(results, predictions), strict=True))


def _write_plots(folder: Path, board: Leaderboard) -> None:
    """The data of `dvc plots show`: every system's main measure, and the best one's decisions, on devel."""
    ranking = [(row.system.name, rounded(row.figures["devel"].main.value)) for row in board.ranked]
    write_csv(folder / "leaderboard.csv", ["system", "devel"], ranking)
    devel = board.best.judged["devel"]
    decisions = _decisions(board.results, Predictions(devel.clips, devel.scores))
    write_csv(folder / "best.csv", ["truth", "prediction"], zip(devel.truth.tolist(), decisions, strict=True))


def write_results(results: Results, folder: Path, *, embed_clips: bool = False) -> None:
    """Write the result files into `folder`. Nothing is deleted: the pipeline removes an earlier run's outputs."""
    board, excerpts = Leaderboard(results), Excerpts(embed=embed_clips)
    page, sheets = build_report(board, excerpts)
    submitting = results.layout == "compare"
    for name in ["predictions", "tables", "plots", FOLDER, *(["submissions"] if submitting else [])]:
        (folder / name).mkdir(parents=True, exist_ok=True)

    for system in results.contenders():
        for split, corpus, predictions in results.predictions(system.name):
            _write_predictions(folder / "predictions" / f"{system.name}.{split}.csv", corpus, predictions)
        if submitting and "test" in system.splits:
            _write_submission(folder / "submissions" / f"{system.name}.csv", results, system.splits["test"])
    for sheet in sheets:
        _write_text(folder / "tables" / f"{sheet.name}.csv", sheet.csv())
        _write_text(folder / "tables" / f"{sheet.name}.tex", sheet.latex())
    for path, audio in excerpts.files.items():
        (folder / path).write_bytes(audio)
    _write_plots(folder / "plots", board)
    _write_text(folder / "report.html", page)
    _write_text(folder / "leaderboard.txt", leaderboard_text(board))
    _write_json(folder / "summary.json", _summary(board))
    _write_json(folder / "metrics.json", _metrics(board))
