"""Generate project.tar.xz and project.json: a project that a user has edited, run and committed.

Run it only on the code of version 0.2.0 (commit e6211dc), in the directory that tests/released/conftest.py replaces:
`PYTHONPATH=CHECKOUT/src python make_project.py /tmp/accentlab-released`.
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
  custom: {features: ["user_code.py:compute_band_levels"], learner: sklearn.linear_model.LogisticRegression}
  tabular: {features: ["table:lengths.csv"], learner: ridge}
fusions:
  both: {systems: [wide, plain], rule: posterior_mean}
"""
USER_STAGE = """\
stages:
  # For the appendix.
  count:
    cmd: wc -l results/leaderboard.txt > count.txt
    deps: [results/leaderboard.txt]
    outs: [count.txt]
"""
FILES = {
    "conf/feature/mfcc_wide.yaml": "defaults: [mfcc, _self_]\nextractor: {coefficients: 20}\n",
    "conf/learner/ridge.yaml": "kernels: [rbf]\n",
    "conf/defaults.yaml": "inner_folds: 2\n",
}


def run_command(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def replace_text(file, old, new):
    text = Path(file).read_text(encoding="utf-8")
    assert text.count(old) == 1
    Path(file).write_text(text.replace(old, new), encoding="utf-8")


os.chdir(sys.argv[1])
corpus = Path("corpus").absolute()
if not corpus.exists():
    run_command(sys.executable, HERE.parent / "speech.py", corpus)
options = ["--corpus", corpus / "manifest.csv", "--recipe", "baseline", "--folds", "2"]
run_command(sys.executable, "-m", "accentlab", "init", "project", *options)
os.chdir("project")

for name, text in FILES.items():
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
shutil.copy(HERE / "user_code.py", ".")
rows = [f"audio/{file.name},{file.stat().st_size}\n" for file in sorted(corpus.glob("audio/*"))]
Path("lengths.csv").write_text("path,byte_count\n" + "".join(rows), encoding="utf-8")
replace_text("dvc.yaml", "\nstages:\n", f"\n{USER_STAGE}")
replace_text("params.yaml", "systems:\n  baseline: {features: [compare], learner: linear_svm}\nfusions: {}\n", ENTRIES)
replace_text("params.yaml", "augment: false", "augment: true\nmax_copies: 12")
replace_text("params.yaml", "\nset: {}", f"\nset: {{}}\nseed: 7\ntest_corpora: {{new: {corpus / 'new.csv'}}}")
run_command("dvc", "repro")
run_command("git", "add", ".")
run_command("git", "commit", "--no-gpg-sign", "-m", "Try wider MFCCs")
run_command("git", "gc", "--quiet")

recorded = {"metrics": json.loads(Path("results/metrics.json").read_bytes()), "models": {}}
for name in recorded["metrics"]:
    output = run_command(sys.executable, "-m", "accentlab", "predict", corpus / "new.csv", "--system", name)
    rows = csv.DictReader(output.splitlines())
    recorded["models"][name] = [[float(row[key]) for key in row if key.startswith("p_")] for row in rows]
(HERE / "project.json").write_text(json.dumps(recorded, indent=1) + "\n", encoding="utf-8")

# The audio excerpts are left out, also from DVC's cache.
excerpts = {file.read_bytes() for file in Path("results/clips").glob("*.mp3")}
for file in [file for file in Path().rglob("*") if file.is_file() and file.read_bytes() in excerpts]:
    file.unlink()
for directory in (".git/hooks", "__pycache__"):
    shutil.rmtree(directory, ignore_errors=True)
with tarfile.open(HERE / "project.tar.xz", "w:xz") as packed:
    packed.add(".")
