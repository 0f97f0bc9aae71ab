"""LightGBM never shares a process with torch: on macOS, their two OpenMP runtimes crash."""

import os
import subprocess
import sys
from concurrent.futures import BrokenExecutor

import lightgbm
import numpy as np
import pytest

from accentlab.learners import ScikitLearner, own_learner
from accentlab.runtime import run_in_subprocess

SCRIPT = """
import sys
from pathlib import Path

import numpy as np
import torch

from accentlab.errors import InputError
from accentlab.learners import own_learner
from accentlab.learners.trees import lightgbm_process
from accentlab.phones.measures import MEASURES
from accentlab.runtime import run_in_subprocess
from accentlab.scoring.trees import PhoneTrees
from accentlab.storage import archive

X = np.random.default_rng(0).normal(size=(60, len(MEASURES) + 3))
clip = {"measures": X, "phone_ratings": X[:, 0]} | dict.fromkeys(["phones", "parts", "stress"], np.zeros(60, int))
PhoneTrees(rounds=2).fit([clip], 1).predict(clip)
learner = own_learner("lightgbm.LGBMRegressor", {"n_estimators": 2, "verbose": -1})
learner.check_parameters()
archive.save(learner.fit(X, X[:, 0]), Path("saved"))
archive.load(Path("saved")).predict(X)
try:
    own_learner("lightgbm.LGBMRegressor", {"num_leaves": 0, "verbose": -1}).fit(X, X[:, 0])
except InputError as error:
    print("num_leaves" in str(error), end=" ")

def list_libraries():
    return [name for name in ("lightgbm", "torch") if name in sys.modules]

print(list_libraries(), end=" ")
list_libraries.__module__ = lightgbm_process.__name__  # Selects that module's subprocess.
print(run_in_subprocess(list_libraries))
"""


def test_training_and_prediction_keep_lightgbm_and_torch_in_separate_processes(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    output = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert output.splitlines()[-1] == "True ['torch'] ['lightgbm']"


@pytest.mark.parametrize("class_count", [0, 2, 3])
def test_the_proxy_predicts_exactly_as_lightgbm_in_process(class_count):
    X = np.random.default_rng(0).normal(size=(90, 4))
    y = np.digitize(X[:, 0], [-0.7, 0.4][: class_count - 1]) if class_count else X[:, 0]
    name, method = ("LGBMClassifier", "predict_proba") if class_count else ("LGBMRegressor", "predict")
    grid = {"n_estimators": [2, 6], "min_child_samples": 5, "colsample_bytree": 0.5, "verbose": -1}
    proxy = own_learner(f"lightgbm.{name}", grid, seed=3).fit(X, y)
    expected = ScikitLearner(getattr(lightgbm, name)(verbose=-1), grid, seed=3).fit(X, y)
    np.testing.assert_array_equal(getattr(proxy, method)(X), getattr(expected, method)(X))
    np.testing.assert_array_equal(proxy.model_.predict(X), expected.model_.predict(X))


def test_a_crashed_subprocess_is_replaced():
    first_pid = run_in_subprocess(os.getpid)
    with pytest.raises(BrokenExecutor):
        run_in_subprocess(os._exit, 1)
    assert run_in_subprocess(os.getpid) not in (first_pid, os.getpid())
