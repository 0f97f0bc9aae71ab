"""Run `dvc repro`, and fail where a devel UAR or Spearman has left its recorded tolerance: `make regression`.

The demo always runs. Fixed subsets of the real corpora run where ACCENTLAB_CORPORA names their folder.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from accentlab.corpora.reading import read_corpus
from accentlab.pipeline.overlays import read_params
from accentlab.spreadsheet import write_csv

ROOT = Path(__file__).parent.parent
RECORDED = Path(__file__).with_suffix(".json")
#: With the instructions that the figures were recorded with, and with others. Those round differently, which moves a
#: few clips of these small sets, and sends a network or a genetic search down another path.
TOLERANCE, ELSEWHERE = 0.06, 0.15
#: Sums depend on the number of threads. Clips are still shared among all cores.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS", "NUMBA")}
#: For each corpus, the speakers to take from each class; for a numeric target, in all.
SUBSETS = {"speechocean762": 25, "accents": 8, "dialects/snippets.csv": 12, "anger": 6}
#: Of a speaker's clips, every second one is taken, and of each paragraph in `accents` this many seconds.
SECONDS = 10
#: Enough crops and channel copies to show a fault in them, and too few to take long.
COPIES = 40


def devel_figures(project: Path) -> dict[str, float]:
    """Each system's main measure after `dvc repro`."""
    subprocess.run(["dvc", "repro", "--quiet"], cwd=project, env=os.environ | ONE_THREAD, check=True)
    metrics = json.loads((project / "results/metrics.json").read_bytes())
    return {system: splits["devel"].get("uar", splits["devel"].get("spearman")) for system, splits in metrics.items()}


def subset_project(source: Path, count: int, folder: Path) -> Path:
    """A project with the `best` recipe and the baseline, on the first training speakers by name."""
    corpus, classes = read_corpus(source), defaultdict(lambda: defaultdict(list))
    columns = corpus.clips, corpus.speakers or [], corpus.columns[corpus.default_target], corpus.in_split("train")
    for clip, speaker, label, train in zip(*columns, strict=True):
        if train:
            cut = [0, SECONDS, None] if source.name == "accents" else [clip.start, clip.end, clip.text]
            classes["" if label.isdigit() else label][speaker].append([clip.path, *cut, speaker, label])
    cells = [row for speakers in classes.values() for name in sorted(speakers)[:count] for row in speakers[name][::2]]
    write_csv(folder / "subset.csv", ["path", "start", "end", "text", "speaker", corpus.default_target], cells)
    project = folder / "project"
    arguments = [project, "--corpus", folder / "subset.csv", "--target", corpus.default_target]
    subprocess.run(["accentlab", "init", *map(str, arguments)], check=True)
    params = read_params(project / "params.yaml")
    params["systems"] |= read_params(ROOT / "conf/recipe/baseline.yaml")["systems"]
    params["max_copies"] = COPIES
    (project / "params.yaml").write_text(json.dumps(params))
    return project


def figures_of(name: str) -> dict[str, float]:
    """The devel figures of the demo, or of a corpus's subset."""
    if name == "demo":
        return devel_figures(ROOT)
    with TemporaryDirectory() as folder:
        return devel_figures(subset_project(Path(os.environ["ACCENTLAB_CORPORA"], name), SUBSETS[name], Path(folder)))


def main() -> None:
    """Measure, then record or compare."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SUBSETS, default=list(SUBSETS), help="of the real corpora")
    parser.add_argument("--record", action="store_true", help="write the figures to regression.json instead")
    options = parser.parse_args()
    names = ["demo", *(options.only if os.environ.get("ACCENTLAB_CORPORA") else ())]
    with ThreadPoolExecutor(2) as pool:  # On so few clips, most stages use one core.
        measured = dict(zip(names, pool.map(figures_of, names), strict=True))
    recorded, instructions = json.loads(RECORDED.read_bytes()), torch.backends.cpu.get_cpu_capability()
    if options.record:
        RECORDED.write_text(json.dumps(recorded | measured | {"instructions": instructions}, indent=2) + "\n")
        return
    failures, tolerance = 0, TOLERANCE if instructions == recorded["instructions"] else ELSEWHERE
    for corpus, figures in measured.items():
        for system in recorded[corpus] | figures:
            now, then = figures.get(system), recorded[corpus].get(system)
            good = now is not None and then is not None and abs(now - then) <= tolerance
            print(f"{'ok' if good else 'FAILED':7}{corpus:24}{system:20}{now} (recorded {then})")
            failures += not good
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
