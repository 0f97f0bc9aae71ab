"""`accentlab score`."""

import argparse
from collections.abc import Sequence
from json import dumps
from pathlib import Path

from accentlab.audio.clip import Clip
from accentlab.audio.decoding import load_clip
from accentlab.cli import pronunciations
from accentlab.cli.inputs import AUDIO, named_clips
from accentlab.cli.outputs import output_files
from accentlab.report.assessment import assessment_page
from accentlab.report.terminal import format_assessment
from accentlab.report.tiers import assessment_textgrid
from accentlab.runtime import compute
from accentlab.scoring.scorer import Scorer
from accentlab.scoring.verdict import STRICTNESS
from accentlab.storage.outputs import check_outputs, write_text


def arguments(parser: argparse.ArgumentParser) -> None:
    """Declare what `run` takes."""
    parser.add_argument("audio", nargs="+", metavar="AUDIO", help=AUDIO)
    parser.add_argument("--text", help="what was read (default: a manifest's `text`, or else Whisper's transcript)")
    pronunciations.add_option(parser)
    parser.add_argument(
        "--strictness",
        type=float,
        default=STRICTNESS,
        metavar="S",
        help="from 0 to 1: the higher, the more phones are marked as weak (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object a clip, each on a line")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a page with playback")
    parser.add_argument("--textgrid", type=Path, metavar="DIR", help="also write a Praat TextGrid a clip")
    parser.add_argument("--model", type=Path, metavar="PATH", help="a scorer of your own")


def _name(clip: Clip) -> str:
    """With its track, channel and times where it has them, as the clips of one recording can share its name."""
    name, start = clip.id + clip.format_selection(), clip.start or 0
    whole = clip.start is None and clip.end is None
    return name if whole else f"{name} ({start:.1f} to {start + clip.duration:.1f} s)"


def run(
    audio: Sequence[str],
    text: str | None,
    pronounce: list[str],
    strictness: float,
    json: bool,
    html: Path | None,
    textgrid: Path | None,
    model: Path | None,
) -> None:
    """Print each clip's scores as they come, and write the files that were asked for."""
    given = pronunciations.read_option(pronounce)
    check_outputs([html] if html else [])
    clips = named_clips(audio, text).clips
    grids = output_files(clips, textgrid, ".TextGrid") if textgrid else []
    scorer, assessments = Scorer.load(model) if model else Scorer.load(), []
    with compute():
        results = scorer.score_clips(clips, pronunciations=given, strictness=strictness)
        for index, (clip, found) in enumerate(zip(clips, results, strict=True)):
            segment = {} if clip.start is None and clip.end is None else {"start": clip.start, "end": clip.end}
            record = {"path": clip.id, **segment, **clip.selection, **found}
            print(dumps(record) if json else format_assessment(_name(clip), found))
            if grids:
                write_text(grids[index], assessment_textgrid(clip, found))
            assessments += [found] if html else []
    if html:
        items = ((_name(c), load_clip(c.whole()), found) for c, found in zip(clips, assessments, strict=True))
        write_text(html, assessment_page(items))
