"""What users wait for when there is next to nothing to do, beside the start-up that can't be avoided."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from projects import timed, write_anger
from speech import spread

from accentlab.scoring.scorer import Scorer


def _seconds(*command: str, folder: Path) -> float:
    """The quickest of five runs."""
    return min(timed(*command, folder=folder).seconds for _ in range(5))


def _row(work: str, ours: float, peer: str, floor: float) -> dict:
    return {"work": work, "peer": peer, "our_seconds": ours, "peer_seconds": floor, "agreement": "a floor, not a rival"}


def compare(scale: float) -> list[dict]:
    """On a project with the `best` recipe and 100 of anger's clips, given speechocean762's."""
    clips = spread("speechocean762", round(20 * scale))
    with TemporaryDirectory() as home:
        folder, manifest = Path(home, "project"), write_anger(Path(home, "corpus"), round(100 * scale))
        timed("accentlab", "init", folder, "--corpus", manifest, folder=manifest.parent)
        timed("dvc", "repro", folder=folder)
        torch = "importing torch", _seconds(sys.executable, "-c", "import torch", folder=folder)
        dvc = "dvc status", _seconds("dvc", "status", folder=folder)
        predict = "accentlab", "predict", clips[0].path, "--system", "stacked"
        score = "accentlab", "score", clips[0].path, "--text", clips[0].text
        rows = [
            _row("dvc repro with nothing to do", _seconds("dvc", "repro", folder=folder), *dvc),
            _row("accentlab predict, one clip", _seconds(*predict, folder=folder), *torch),
            _row("accentlab score, one clip", _seconds(*score, folder=folder), *torch),
        ]
    scorer = Scorer.load()
    scorer.score(clips[0].path, clips[0].text)
    start = time.perf_counter()
    for clip in clips:
        scorer.score(clip.path, clip.text)
    seconds = time.perf_counter() - start
    return [*rows, _row(f"Scorer.score, {len(clips)} clips", seconds, "their duration", sum(c.duration for c in clips))]
