"""What every learner in conf/learner promises."""

import functools
import json
from pathlib import Path

import numpy as np
import pytest
from hydra import compose, initialize_config_dir
from hydra.utils import instantiate
from sklearn.base import clone

from accentlab.errors import InputError
from accentlab.metrics import main_measure
from accentlab.storage import archive

FOLDER = Path(__file__).parents[2] / "conf" / "learner"
CLIPS = 150
NAMES = sorted(path.stem for path in FOLDER.glob("*.yaml"))
CLASSES_ONLY = ["adaboost"]
SMALLER = {"dnn": {"members": 3}, "dnn_search": {"layers": [2, 3], "width": [50, 100]}}
every_learner = pytest.mark.parametrize("name", NAMES)
both_kinds = pytest.mark.parametrize(
    ("name", "kind"),
    [(name, "classes") for name in NAMES] + [(name, "numbers") for name in NAMES if name not in CLASSES_ONLY],
)


@functools.cache
def config(name):
    with initialize_config_dir(str(FOLDER), version_base=None):
        return compose(name)


def build(name):
    return instantiate(config(name), _convert_="all", **SMALLER.get(name, {}))


def corpus(kind, seed=0):
    """Imbalanced classes or a score, in columns of very different scales, of which the last is constant."""
    generator = np.random.default_rng(seed)
    codes = generator.permutation(np.arange(CLIPS) % 5 % 3)
    X = generator.normal(size=(CLIPS, 6))
    X[:, :3] += 4 * np.eye(3)[codes]
    y = np.array(["east", "north", "urban"])[codes] if kind == "classes" else 50 + 3 * (X[:, 0] - X[:, 1])
    X = (X * [1, 1e3, 1e-3, 1, 1, 0] + [0, 1e4, 0, 0, 0, 7]).astype(np.float32)
    X.flags.writeable = False
    return X, y


@functools.cache
def fitted(name, kind):
    return build(name).fit(*corpus(kind), groups=np.arange(CLIPS) // 5, blocks=[4, 2])


@every_learner
def test_config_spells_out_every_parameter(name):
    assert set(config(name)) == {"_target_", *build(name).get_params()} - {"target_kind"}  # The corpus decides that.


@both_kinds
def test_learns_and_reports(name, kind):
    learner, (X, y) = fitted(name, kind), corpus(kind, seed=1)
    assert main_measure(y, learner.predict(X)) > 0.8
    scores = learner.predict_scores(X)
    if kind == "classes":
        assert learner.classes_.tolist() == ["east", "north", "urban"]
        assert scores.min() >= 0
        np.testing.assert_allclose(scores.sum(axis=1), 1, atol=1e-5)
    else:
        assert learner.classes_ is None
        assert np.abs(scores[:, 0] - y).mean() < 0.6 * y.std()
    assert learner.validation_.shape == scores.shape
    assert np.isfinite(learner.validation_).all(axis=1).mean() > 0.25
    json.dumps([learner.setting_, learner.curves_], allow_nan=False)
    assert all(len(values) == len(curve["x"]) for curve in learner.curves_ for values in curve["series"].values())


@both_kinds
def test_survives_the_archive(name, kind, tmp_path):
    learner, (X, _) = fitted(name, kind), corpus(kind, seed=1)
    archive.save(learner, tmp_path / "model")
    np.testing.assert_allclose(archive.load(tmp_path / "model").predict_scores(X), learner.predict_scores(X), atol=1e-5)


@both_kinds
def test_a_clip_does_not_depend_on_its_batch(name, kind):
    learner, (X, _) = fitted(name, kind), corpus(kind, seed=1)
    together = learner.predict_scores(X)
    np.testing.assert_allclose(learner.predict_scores(X[7:8]), together[7:8], atol=1e-3, rtol=1e-4)
    np.testing.assert_allclose(learner.predict_scores(X[::-1]), together[::-1], atol=1e-3, rtol=1e-4)
    assert learner.predict_scores(X[:0]).shape == (0, together.shape[1])


@both_kinds
def test_wild_values_give_tame_predictions(name, kind):
    learner, (X, y) = fitted(name, kind), corpus(kind)
    moved = X + np.float32([0, 0, 0, 0, 0, 1e9])
    np.testing.assert_allclose(learner.predict_scores(moved), learner.predict_scores(X), atol=1e-5)
    scores = learner.predict_scores(np.float32([[3e38] * 6, [-3e38] * 6]))
    assert np.isfinite(scores).all()
    assert kind == "classes" or np.abs(scores - y.mean()).max() < 10 * y.std()
    with pytest.raises(InputError, match="NaN"):
        learner.predict(X * np.nan)
    with pytest.raises(InputError, match="takes 6 features"):
        learner.predict(X[:, :3])


@both_kinds
def test_rows_vote_and_tuning_clips_are_not_trained_on(name, kind):
    X, y = corpus(kind)
    train, devel = np.arange(100), np.arange(100, CLIPS)
    owners = np.repeat(np.arange(CLIPS), np.arange(CLIPS) % 10 // 4 + (np.arange(CLIPS) % 10 > 0))
    rows = X[owners] * np.random.default_rng(0).normal(1, 0.01, (len(owners), 6)).astype(np.float32)
    learner = build(name).fit(rows, y, owners=owners, folds=[(train, devel)], train=train)
    assert np.isnan(learner.validation_[train]).all() and np.isfinite(learner.validation_[devel]).all()
    np.testing.assert_allclose(learner.scaler_.mean, rows[owners < 100].mean(axis=0), rtol=1e-4)
    prediction = learner.predict(rows, owners=owners, clips=CLIPS + 1)
    voiced = np.intersect1d(devel, owners)
    assert main_measure(y[voiced], prediction[voiced]) > 0.75
    values, counts = np.unique(y[train], return_counts=True)
    fallback = values[counts.argmax()] if kind == "classes" else pytest.approx(y[train].mean())
    assert prediction[0] == fallback and prediction[-1] == fallback


@every_learner
def test_the_seed_fixes_the_model(name):
    first = fitted(name, "classes")
    second = clone(first).fit(*corpus("classes"), groups=np.arange(CLIPS) // 5, blocks=[4, 2])
    np.testing.assert_array_equal(
        second.predict_scores(corpus("classes")[0]), first.predict_scores(corpus("classes")[0])
    )


@pytest.mark.parametrize("name", CLASSES_ONLY)
def test_a_classifier_refuses_numbers(name):
    with pytest.raises(InputError, match="numeric"):
        build(name).fit(*corpus("numbers"))
