"""How project.tar.xz and project.json were made: a project folder that a user has edited, committed and run.

Run it only on the code of version 0.1.0 (commit da9a7a4): `PYTHONPATH=CHECKOUT/src python make_project.py FOLDER`.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

HERE = Path(__file__).absolute().parent
ENTRIES = """\
systems:
  # My own feature file.
  wide: {features: [mfcc_wide], learner: ridge}
  plain: {features: [mfcc], learner: svm, set: {kernels: [linear]}}
fusions:
  both: {systems: [wide, plain], rule: posterior_mean}
"""
FEATURE = """\
# Twenty coefficients, for the second study.
stage: extract_mfcc
extractor:
  _target_: accentlab.features.mfcc.MfccStatistics
  coefficients: 20
"""


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def edit(file, old, new):
    text = Path(file).read_text(encoding="utf-8")
    assert text.count(old) == 1
    Path(file).write_text(text.replace(old, new), encoding="utf-8")


os.chdir(sys.argv[1])
if not Path("corpus").exists():
    run(sys.executable, HERE.parent / "speech.py", "corpus")
options = ["--corpus", "corpus/manifest.csv", "--recipe", "baseline", "--folds", "2"]
run(sys.executable, "-m", "accentlab", "init", "project", *options)
os.chdir("project")

edit("conf/defaults.yaml", "inner_folds: 3", "inner_folds: 2")
edit("conf/learner/ridge.yaml", "kernels: [linear, rbf]", "kernels: [rbf]")
edit("conf/config.yaml", "precision: auto", "precision: float32")
edit("conf/config.yaml", "row_limit: 2000, landmarks: 512", "row_limit: 1500, landmarks: 256")
Path("conf/feature/mfcc_wide.yaml").write_text(FEATURE, encoding="utf-8")
edit("params.yaml", "systems:\n  baseline: {features: [compare], learner: linear_svm}\nfusions: {}\n", ENTRIES)
edit("params.yaml", "\nset: {}", "\nset: {feature: {mfcc: {coefficients: 10}}}\nseed: 7  # as in the paper")
run("dvc", "repro")
run("git", "add", ".")
run("git", "commit", "--no-gpg-sign", "-m", "Try wider MFCCs")
run("git", "gc", "--quiet")

recorded = {"metrics": json.loads(Path("results/metrics.json").read_bytes()), "models": {}}
for name in ("wide", "plain", "both"):
    _, *rows = csv.reader(
        run(sys.executable, "-m", "accentlab", "predict", "../corpus/new.csv", "--system", name).splitlines()
    )
    recorded["models"][name] = [list(map(float, row[2:])) for row in rows]
(HERE / "project.json").write_text(json.dumps(recorded, indent=1) + "\n", encoding="utf-8")

# What can be computed again is left out, and so is the report, which holds recordings.
for folder in (".store", ".dvc/tmp", ".git/hooks"):
    shutil.rmtree(folder, ignore_errors=True)
for file in [file for file in Path().rglob("*") if file.is_file() and b"data:audio" in file.read_bytes()]:
    file.unlink()
with tarfile.open(HERE / "project.tar.xz", "w:xz") as packed:
    packed.add(".")
