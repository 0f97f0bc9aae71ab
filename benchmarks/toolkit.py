"""From audio to a result beside nkululeko, on anger as WAV with one given split. Each side runs its own commands.

Ours is `accentlab init` and `dvc repro`: the audio checks, the search on inner folds, the refit, the pause control and
the report. nkululeko fits one SVM with balanced classes.
"""

import json
import re
from importlib import metadata
from pathlib import Path

from peers import python_environment
from projects import Run, edit_params, timed

CLIPS = 1080
EXPERIMENT = """
[EXP]
root = {folder}
name = experiment
[DATA]
databases = ['anger']
anger = {manifest}
anger.type = csv
anger.split_strategy = column
anger.split_column = part
anger.train_vals = ['train']
anger.test_vals = ['devel']
anger.columns = ['part']
target = label
labels = ['angry', 'other']
[FEATS]
type = ['{features}']
set = ComParE_2016
scale = standard
[MODEL]
type = svm
kernel = {kernel}
C_val = {cost}
class_weight = True
"""


def theirs(manifest: Path, folder: Path, **settings: object) -> tuple[Run, float]:
    """The run and its UAR. A second run in the same folder reuses the features."""
    torch = f"torch=={metadata.version('torch').partition('+')[0]}"
    python = python_environment("nkululeko", "nkululeko==1.14.1", torch) / "bin/python"
    folder.mkdir(exist_ok=True)
    _, rows = manifest.read_text().split("\n", 1)
    (folder / "anger.csv").write_text(f"file,speaker,label,part\n{rows}")
    (folder / "exp.ini").write_text(EXPERIMENT.format(folder=folder, manifest=folder / "anger.csv", **settings))
    run = timed(python, "-m", "nkululeko.nkululeko", "exp.ini", folder=folder)
    return run, float(re.findall(r"UAR: ([\d.]+)", run.output)[-1])


def ours(manifest: Path, folder: Path, system: dict | None) -> tuple[Run, float]:
    """The same for accentlab with one system, or with the recipe `best`, whose UAR is then that of `stacked`."""
    init, recipe = Run(), "baseline" if system else "best"
    if not folder.exists():
        init = timed("accentlab", "init", folder, "--corpus", manifest, "--recipe", recipe, folder=folder.parent)
    if system:
        edit_params(folder, systems={"system": system})
    run = timed("dvc", "repro", folder=folder)
    run.seconds += init.seconds
    metrics = json.loads((folder / "results/metrics.json").read_bytes())
    return run, metrics["system" if system else "stacked"]["devel"]["uar"]


def row(work: str, own: tuple[Run, float], peer: tuple[Run, float]) -> dict:
    """A row for run.py."""
    return {
        "work": work,
        "peer": "nkululeko",
        "our_seconds": own[0].seconds,
        "peer_seconds": peer[0].seconds,
        "peaks": (own[0].gigabytes, peer[0].gigabytes),
        "agreement": f"UAR {own[1]:.3f} against {peer[1]:.3f}",
    }
