import subprocess
import sys

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from accentlab.encoders.encoder import Encoder
from accentlab.encoders.pooling import LayerStatistics
from accentlab.features.embeddings.pooled import PooledLayers
from accentlab.learners.kernel.ridge import KernelRidge


def test_nested_parameters_are_cloned_set_and_shown():
    pooled = PooledLayers(LayerStatistics(Encoder("a", precision="int8", frame_layers=[1])))
    changed = clone(pooled).set_params(source__encoder__name="b")
    assert [one.get_params()["source__encoder__name"] for one in (pooled, changed)] == ["a", "b"]
    assert repr(KernelRidge(seed=3)) == "KernelRidge(seed=3)"


def test_a_learner_works_in_scikit_learn_s_search():
    X = np.random.default_rng(0).standard_normal((90, 2))
    search = GridSearchCV(KernelRidge(), {"kernels": [["linear"], ["rbf"]]}, scoring="r2", cv=3).fit(X, X[:, 0] ** 2)
    assert search.best_params_ == {"kernels": ["rbf"]}


def test_the_modules_of_a_trained_model_import_neither_scikit_learn_nor_torch():
    modules = ["cli.predict", "models.fusion", "features.embeddings.phone_frames", "learners.kernel.ridge"]
    code = f"import sys, accentlab.{', accentlab.'.join(modules)}; print({{'sklearn', 'torch'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
