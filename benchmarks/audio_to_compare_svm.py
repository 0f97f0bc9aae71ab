"""ComParE functionals and a linear SVM from audio to result, and then another C on the cached features."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from projects import write_anger
from toolkit import CLIPS, ours, row, theirs


def compare(scale: float) -> Iterator[dict]:
    """We search seven values of C at first, and nkululeko is given one."""
    count, system = round(CLIPS * scale), {"features": ["compare"], "learner": "linear_svm"}
    with TemporaryDirectory() as name:
        home = Path(name)
        manifest = write_anger(home / "corpus", count)
        for work, changes, cost in (
            ("ComParE + linear SVM", {}, 0.001),
            ("Another C, features cached", {"C": 0.01}, 0.01),
        ):
            own = ours(manifest, home / "ours", system | {"set": changes})
            peer = theirs(manifest, home / "theirs", features="os", kernel="linear", cost=cost)
            yield row(f"{work}, {count:,} clips", own, peer)
