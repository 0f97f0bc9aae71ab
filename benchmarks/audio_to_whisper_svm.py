"""From audio to a result with whisper-small: our recipe `best`, and nkululeko's pooled last layer with an SVM.

The peer pads every clip to 30 s, and would take over half an hour for all of anger. So it gets a third of the clips.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from projects import write_anger
from toolkit import CLIPS, ours, row, theirs

from accentlab.encoders.hub import model_file
from accentlab.shipped import ENCODER


def compare(scale: float) -> Iterator[dict]:
    """Both on that third. Then ours on all clips, beside three times the peer's time less two of its start-ups."""
    count, settings = round(CLIPS * scale / 3), {"features": "whisper-small", "kernel": "rbf", "cost": 1}
    model_file(ENCODER, "model.safetensors")  # Neither side pays for the download.
    with TemporaryDirectory() as name:
        home = Path(name)
        manifest = write_anger(home / "third", count)
        own, peer = ours(manifest, home / "ours", None), theirs(manifest, home / "theirs", **settings)
        yield row(f"`best`, {count:,} clips", own, peer)
        start_up = theirs(manifest, home / "theirs", **settings)[0].seconds  # Its features are cached now.
        own = ours(write_anger(home / "whole", 3 * count), home / "all", None)
        yield row(f"`best`, {3 * count:,} clips (the peer multiplied up)", own, peer) | {
            "peer_seconds": 3 * peer[0].seconds - 2 * start_up,
            "agreement": f"UAR {own[1]:.3f}",
        }
