"""Where things lie in a project folder. Stages run with that folder as their working directory."""

import os
from pathlib import Path

from accentlab.models.finding import MODELS as MODELS
from accentlab.models.finding import RESULTS as RESULTS

DATA = Path("data")
CONFIG = DATA / "config"
#: The label-free table of clips and then copies, the clips that label-free models may learn from, the labels less the
#: test split's, and everything else about the corpus.
CLIPS, BACKGROUND, TASK, CORPUS = (DATA / "corpus" / name for name in ("clips", "background", "task", "corpus"))
STEPS, FEATURES, LINKS = DATA / "steps", DATA / "features", DATA / "links"
SELECTIONS, SYSTEMS, FUSIONS = DATA / "selections", DATA / "systems", DATA / "fusions"
CONTROL, SOUNDS, TESTS = DATA / "control", DATA / "sounds", DATA / "tests"
#: The clips and labels of each test corpus. `TESTS` holds the systems' scores for them.
TEST_CORPORA = DATA / "test_corpora"
#: These hold a file for each entry of a list in params.yaml.
BY_ENTRY = (SELECTIONS, SYSTEMS, FUSIONS, TEST_CORPORA, TESTS)
#: The task and the splits of each seed after the first.
REPEATS = DATA / "corpus" / "repeats"
#: The duration, speech boundaries and sample hash of each clip.
INSPECTION = DATA / "corpus" / "inspection"
SCORER = Path("scorer")
#: Every output lies in one of these.
OUTPUTS = (DATA, MODELS, RESULTS, SCORER)
STORE = Path(".store")
#: What is true only of this copy of the project. Neither git nor DVC tracks it.
LOCAL = Path(".dvc/tmp/accentlab")


def workspace() -> Path:
    """The user's own project folder, also from inside a queued experiment's temporary copy."""
    return Path(os.environ.get("DVC_ROOT", ".")).absolute()


def store(project: Path | None = None) -> Path:
    """The lasting store. Projects share one through ACCENTLAB_STORE, or through a link, which may dangle at first."""
    return Path(os.environ.get("ACCENTLAB_STORE") or (project or workspace()) / STORE).expanduser().resolve()


def stat_cache(project: Path | None = None) -> Path:
    """What is remembered about files until they change."""
    return store(project) / "files.sqlite"


def model(name: str) -> Path:
    """A system's or a fusion's model file."""
    return MODELS / f"{name}.model"
