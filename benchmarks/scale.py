"""Every command and stage on a corpus of any size, with its time and the peak memory of all its processes together.

The clips are anger's, repeated with noise, so the systems' figures mean nothing past 1,080 clips.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from projects import Run, edit_params, timed, write_anger

from accentlab.pipeline.composition import read_params

#: Clips that join the corpus after the first run. Stages quicker than `SHOWN` seconds are printed as one.
ADDED, SHOWN = 10, 0.5
TEXT = "Kids are talking by the door"


def show(work: str, run: Run) -> None:
    """Print a command, and its stages."""
    print(f"{work:32}{run.seconds:8.1f} s {run.gigabytes:5.1f} GB", flush=True)
    quick = [stage.seconds for stage in run.stages.values() if stage.seconds < SHOWN]
    for name, stage in run.stages.items():
        if stage.seconds >= SHOWN:
            show(f"  {name}", stage)
    if quick:
        print(f"{f'  {len(quick)} quicker stages':32}{sum(quick):8.1f} s", flush=True)


def main(home: Path, clips: int, seconds: float | None, params: Path | None, only: int | None) -> None:
    """Make the corpus and the project in `home`, and go through the commands."""
    manifest, project = write_anger(home / "corpus", clips + ADDED, seconds=seconds), home / "project"
    lines = manifest.read_text().splitlines(keepends=True)
    manifest.write_text("".join(lines[:-ADDED]))
    (listed := home / "listed.csv").write_text("".join(lines[: 1 + (only or clips)]))
    show("--help", timed("accentlab", "--help", folder=home))
    show("init", timed("accentlab", "init", project, "--corpus", manifest, folder=home))
    edit_params(project, **read_params(params) if params else {})
    show("dvc repro, fresh", timed("dvc", "repro", folder=project))
    show("dvc repro, nothing to do", timed("dvc", "repro", folder=project))
    for command in (
        ["predict"],
        ["evaluate"],
        ["score", "--text", TEXT],
        ["align", "--text", TEXT, "--output", "grids"],
    ):
        show(f"{command[0]}, {only or clips:,} clips", timed("accentlab", *command, listed, folder=project))
    show(f"score without a text, {only or clips:,}", timed("accentlab", "score", listed, folder=project))
    for command in (["compare", "encoder", "stacked"], ["defaults"], ["upgrade"], ["prune"]):
        show(command[0], timed("accentlab", *command, folder=project))
    manifest.write_text("".join(lines))
    show(f"dvc repro, {ADDED} clips added", timed("dvc", "repro", folder=project))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=int)
    parser.add_argument("--seconds", type=float, help="cut each clip to this length")
    parser.add_argument("--params", type=Path, help="a YAML file of keys to set in params.yaml (default: `best`)")
    parser.add_argument("--only", type=int, help="the clips to predict, evaluate, score and align (default: all)")
    with TemporaryDirectory() as folder:
        main(Path(folder), **vars(parser.parse_args()))
