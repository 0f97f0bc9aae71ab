"""`accentlab predict`."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from accentlab.cli.inputs import AUDIO, model_arguments
from accentlab.corpora.inputs import read_audio, with_speakers
from accentlab.errors import InputError
from accentlab.models.model import Model
from accentlab.models.prediction import Answer, Prediction
from accentlab.runtime import compute
from accentlab.spreadsheet import write_csv


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare what `run` takes."""
    parser.add_argument("audio", nargs="+", metavar="AUDIO", help=AUDIO)
    model_arguments(parser)
    parser.add_argument("--text", help="what was read, for systems that need a transcript")
    parser.add_argument("--by", choices=["clip", "speaker"], default="clip", help="what gets a row (default: clip)")
    parser.add_argument(
        "--speaker", help="for --by speaker: a column, a pattern that finds the speaker in a file's name, or `folder`"
    )


def _cells(found: Prediction, columns: list[str], *more: object) -> list[object]:
    row = found.row()
    mark = "" if found.unfamiliar is None else str(found.unfamiliar).lower()
    return [found.id, *(row.get(column, "") for column in columns), *more, mark]


def _by_speaker(
    trained: Model, audio: Sequence[str], text: str | None, speaker: str | None
) -> list[tuple[Prediction, int]]:
    """Each speaker's prediction in the order of their first clips, with the number of clips that had speech."""
    from accentlab.evaluation.figures import pool

    clips, speakers = with_speakers(audio, speaker)
    answers = zip(speakers, trained.answers(read_audio(clips, text)), strict=True)
    heard = [(name, np.append(*answer)) for name, answer in answers if answer]
    pooled = {}
    if heard:
        owners, rows = map(np.array, zip(*heard, strict=True))
        pooled = {name: Answer(row[:-1], row[-1]) for name, row in zip(*pool(rows, owners), strict=True)}
    counts = Counter(name for name, _ in heard)
    return [(Prediction.of(name, pooled.get(name), trained.classes), counts[name]) for name in dict.fromkeys(speakers)]


def run(
    audio: Sequence[str],
    system: str | None,
    model: Path | None,
    code: list[Path],
    text: str | None,
    by: str,
    speaker: str | None,
) -> None:
    """Print a row for each clip, or for each speaker."""
    if speaker and by != "speaker":
        raise InputError("--speaker says who speaks, which only matters with --by speaker.")
    trained = Model.load(model, system=system, code=code)
    classes = trained.classes or []
    columns = ["prediction", *(f"p_{name}" for name in classes)]
    with compute():
        if by == "speaker":
            pooled = [_cells(one, columns, count) for one, count in _by_speaker(trained, audio, text, speaker)]
            write_csv(sys.stdout, ["speaker", *columns, "clips", "unfamiliar"], pooled)
            return
        clips = read_audio(list(audio), text)
        found = trained.predict(clips)
    fields = ["start", "end"] if any(clip.start is not None or clip.end is not None for clip in clips) else []
    fields += [name for name in ("track", "channel") if any(name in clip.selection for clip in clips)]
    rows = (
        _cells(one, columns, *(getattr(clip, name) for name in fields)) for clip, one in zip(clips, found, strict=True)
    )
    write_csv(sys.stdout, ["path", *columns, *fields, "unfamiliar"], rows)
