"""How the best system holds up on crops and channel copies of the devel clips."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from accentlab import metrics
from accentlab.evaluation.figures import decide, judge
from accentlab.evaluation.intervals import Interval
from accentlab.report.leaderboard import Leaderboard, Standing
from accentlab.report.tables import Cell, Exhibit, caveats, heading

CONDITIONS = {
    "crop": "Short crops",
    "noise": "Noise, 5 to 20 dB below the speech",
    "telephone": "A telephone line",
    "room": "Echoes and another microphone",
}
#: A figure on fewer copies says nothing.
LEAST = 10


@dataclass
class Trial:
    """One system on the copies of one kind."""

    system: str
    copies: int
    seconds: float
    figure: Interval
    #: The same measure on the clips that the copies were made from.
    unaltered: float
    #: The decisions' mean probability, with every class weighted alike. None for numbers.
    confidence: float | None


def _trial(board: Leaderboard, row: Standing, kind: str) -> Trial | None:
    results, found, devel = board.results, row.system.copies, row.judged["devel"]
    if not (found and results.copies):
        return None
    chosen = results.copies.kinds[found.clips] == kind
    copies, scores = found.clips[chosen], found.scores[chosen]
    at = np.searchsorted(devel.clips, results.copies.of[copies])
    truth = devel.truth[at]
    _, index, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    if len(copies) < LEAST or len(sizes) < 2:
        return None
    return Trial(
        row.system.name,
        len(copies),
        float(np.mean([results.copy_seconds[copy] for copy in copies])),
        judge(truth, scores, results.classes, None if devel.speakers is None else devel.speakers[at]).main,
        metrics.main_measure(truth, decide(devel.scores[at], results.classes)),
        float(np.average(scores.max(axis=1), weights=1 / sizes[index])) if results.classes else None,
    )


def trials(board: Leaderboard) -> Iterator[tuple[str, Trial]]:
    """For each kind of copy, the best system on devel that can hear it: one that needs a text can't hear a crop."""
    for kind in CONDITIONS if board.results.config.get("robustness", True) else ():
        if found := next(filter(None, (_trial(board, row, kind) for row in board.ranked)), None):
            yield kind, found


def robustness_sheet(board: Leaderboard) -> Exhibit:
    """A row for each kind of copy."""
    results = board.results
    figures = [heading(results, "devel", f"{board.main_name}, {which}") for which in ("copies", "their clips")]
    header = ["Condition", "System", "Copies", "Mean seconds", *figures, *["Mean probability"] * bool(results.classes)]
    rows: list[list[Cell]] = [
        [CONDITIONS[kind], one.system, one.copies, one.seconds, one.figure, one.unaltered, one.confidence]
        for kind, one in trials(board)
    ]
    trained = bool(results.copies and results.copies.trained)
    unit = "speaker" if results.speakers else "clip"
    caption = (
        f"Each copy is judged by a fit that wasn't trained on its {unit}. A clip with over six seconds of speech is "
        "cropped for every condition, so its other copies show the cost of the crop too. "
        f"{'Such' if trained else 'No such'} copies of other {unit}s were trained on. The changes are simulated: real "
        "microphones and new sentences can cost more."
    )
    if any(row[1] != board.best.system.name for row in rows):
        caption += f" Where {board.best.system.name} can't run on the copies, the row is the next system's that can."
    rows = [row[: len(header)] for row in rows]
    title = "Altered copies of the devel clips"
    return Exhibit("robustness", title, header, rows, caption, caveats(results), key_column_count=2)
