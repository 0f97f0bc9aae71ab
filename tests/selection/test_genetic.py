from pathlib import Path

import joblib
import numpy as np
import pytest
from hydra import compose, initialize_config_dir
from hydra.utils import instantiate
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC, SVR

from accentlab.errors import InputError
from accentlab.learners.data import prepare
from accentlab.metrics import main_measure
from accentlab.selection.fitness import Sample
from accentlab.selection.genetic import GeneticSelector, cross, mutate
from accentlab.storage import archive

USEFUL = [3, 17, 40]


def corpus(kind, clips=180):
    X = np.random.default_rng(0).normal(size=(clips, 48)).astype(np.float32)
    numbers = X[:, USEFUL].sum(axis=1, dtype=float)
    return X, numbers if kind == "numbers" else np.digitize(numbers, [0, 1.5])


def selector(**options):
    return GeneticSelector(**{"ratio": 7, "population": 16, "generations": 6, "mutation": 0.1} | options)


@pytest.mark.parametrize("name", ["genetic", "genetic_rows"])
def test_config_spells_out_every_parameter(name):
    with initialize_config_dir(str(Path(__file__).parents[2] / "conf" / "selector"), version_base=None):
        config = compose(name)
    assert set(config) == {"_target_", *instantiate(config).get_params()}


def test_mutation_keeps_the_size_and_crossover_cuts_once():
    generator, bits = np.random.default_rng(0), np.arange(12470) < 400
    mutants = np.array([mutate(bits, 0.01, generator) for _ in range(200)])
    assert set(mutants.sum(axis=1)) == {400} and 3.5 < (mutants & ~bits).sum(axis=1).mean() < 4.5
    child = cross(np.ones(1000, bool), np.zeros(1000, bool), generator)
    assert child[0] and np.count_nonzero(np.diff(child)) == 1


@pytest.mark.parametrize("kind", ["classes", "numbers"])
def test_fitness_matches_libsvm(kind):
    X, y = corpus(kind)
    task = prepare(X, y, groups=None, owners=None, blocks=None, folds=None, train=None, seed=0)
    folds = [(fold.train.index, fold.held.index) for fold in task.folds]
    candidates = np.random.default_rng(1).random((5, 48)) < 0.4
    peer = SVR(gamma="auto") if kind == "numbers" else SVC(gamma="auto", class_weight="balanced")
    predictions = [cross_val_predict(peer, task.rows.features()[:, bits], task.truth, cv=folds) for bits in candidates]
    expected = [main_measure(task.truth, prediction) for prediction in predictions]
    np.testing.assert_allclose(Sample(task, np.arange(len(y))).score(candidates), expected, atol=0.005)


@pytest.mark.parametrize("kind", ["classes", "numbers"])
def test_finds_the_useful_features(kind):
    fitted = selector(population=30, generations=15).fit(*corpus(kind))
    best = fitted.curves_[0]["series"]["best"]
    assert set(USEFUL) <= set(fitted.support_) and len(fitted.support_) <= 12
    assert best == sorted(best) and best[-1] > best[0]


def test_selects_on_samples_of_rows():
    X, y = corpus("classes", clips=300)
    owners = np.repeat(np.arange(1, 300), 2)
    fitted = selector(population=30, generations=12, subsample=0.5, row_limit=250).fit(X[owners], y, owners=owners)
    assert set(USEFUL) <= set(fitted.support_)


@pytest.mark.parametrize("subsample", [1, 0.5])
def test_an_interrupted_run_resumes_to_the_same_result(subsample, tmp_path, monkeypatch):
    X, y = corpus("classes")
    whole, record, calls = selector(subsample=subsample).fit(X, y), GeneticSelector._record, []

    def dying(self, *arguments):
        calls.append(1)
        if len(calls) == 4:
            raise KeyboardInterrupt
        record(self, *arguments)

    monkeypatch.setattr(GeneticSelector, "_record", dying)
    with pytest.raises(KeyboardInterrupt):
        selector(subsample=subsample).fit(X, y, checkpoint=tmp_path / "state")
    resumed = selector(subsample=subsample).fit(X, y, checkpoint=tmp_path / "state")
    assert archive.digest(resumed) == archive.digest(whole) and len(calls) == 7
    (tmp_path / "state").write_bytes((tmp_path / "state").read_bytes()[:-40] + bytes(40))
    anew = selector(subsample=subsample).fit(X, y, checkpoint=tmp_path / "state")
    assert archive.digest(anew) == archive.digest(whole)
    other = selector(subsample=subsample).fit(X[::-1], y, checkpoint=tmp_path / "state")
    assert archive.digest(other) == archive.digest(selector(subsample=subsample).fit(X[::-1], y))


def test_workers_and_clips_outside_training_change_nothing():
    X, y = corpus("classes")
    alone = selector().fit(X[:120], y[:120])
    with joblib.parallel_config(n_jobs=3):
        assert archive.digest(selector().fit(X, y, train=np.arange(120))) == archive.digest(alone)


def test_dask_workers_give_the_same_result():
    distributed = pytest.importorskip("distributed")
    X, y = corpus("classes")
    cluster = distributed.Client(host="127.0.0.1", protocol="tcp", processes=False, n_workers=2, dashboard_address=None)
    with cluster, joblib.parallel_config(backend="dask", n_jobs=-1), distributed.get_task_stream() as stream:
        remote = selector(generations=2).fit(X, y)
    assert stream.data and archive.digest(remote) == archive.digest(selector(generations=2).fit(X, y))


def test_stops_on_convergence():
    assert selector(ratio=0, generations=50, patience=3).fit(*corpus("classes")).curves_[0]["x"] == [1, 2, 3, 4]


@pytest.mark.parametrize("options", [{"population": 1}, {"subsample": 0}, {"mutation": 2}, {"row_limit": 1}])
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        selector(**options).fit(*corpus("classes"))
