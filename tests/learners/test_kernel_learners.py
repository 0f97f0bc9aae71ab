import tracemalloc

import joblib
import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, SVR

from accentlab.errors import InputError
from accentlab.learners.kernel import kernels
from accentlab.learners.kernel.kernels import Kernel, gram
from accentlab.learners.kernel.ridge import KernelRidge
from accentlab.learners.kernel.spaces import submatrix
from accentlab.learners.kernel.svm import SupportVectorMachine
from accentlab.learners.sampling import balancing_weights
from accentlab.learners.search import Search
from accentlab.metrics import main_measure
from accentlab.storage import archive


def corpus(rows=300, width=10):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(rows, width)).astype(np.float32)
    numbers = X[:, 0] + np.abs(X[:, 1]) + 0.3 * generator.normal(size=rows)
    return X, np.digitize(numbers, [1, 2]), numbers


def standardised(learner, X):
    return learner.scaler_.apply(X, np.arange(len(X)))


def test_kernels_match_scikit_learn():
    X = corpus(rows=900)[0]
    np.testing.assert_allclose(gram(X), X @ X.T, atol=1e-4)
    np.testing.assert_allclose(Kernel("rbf", 0.1).of_gram(gram(X)), rbf_kernel(X, gamma=0.1), atol=1e-5)
    np.testing.assert_allclose(Kernel("rbf", 0.1).between(X[:9], X), rbf_kernel(X[:9], X, gamma=0.1), atol=1e-5)


def test_the_torch_path_gives_the_same_products(monkeypatch):
    X = corpus()[0]
    monkeypatch.setattr(kernels, "_suits_cuda", lambda left, right: True)
    np.testing.assert_allclose(gram(X.T), X.T @ X, atol=1e-3)
    np.testing.assert_allclose(kernels.products(X[:5], X), X[:5] @ X.T, atol=1e-4)


@pytest.mark.parametrize("index", [np.r_[300:500, 0:150], np.r_[0:500:3, 7, 7]])
def test_submatrix(index):
    matrix = np.arange(500 * 500, dtype=np.float32).reshape(500, 500)
    np.testing.assert_array_equal(submatrix(matrix, index), matrix[np.ix_(index, index)])


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("cost", [0.1, 10])
def test_svm_matches_libsvm_after_warm_starts(kernel, cost, monkeypatch):
    X, classes, numbers = corpus()
    ours = SupportVectorMachine(kernels=[kernel], C=[0.001, 0.03, cost], gamma=[0.1], epsilon=[0.2], scaled=False)
    monkeypatch.setattr(Search, "best", lambda search: search.trials[-1])
    options = {"kernel": kernel, "C": cost, "gamma": 0.1, "tol": 1e-5}
    features = standardised(ours.fit(X, classes), X)
    peer = SVC(**options, class_weight="balanced", decision_function_shape="ovo").fit(features, classes)
    difference = ours.machine_.outputs(features) - peer.decision_function(features)
    if (kernel, cost) == ("rbf", 0.1):  # all coefficients are at bounds: a range of intercepts is optimal
        difference -= difference.mean(axis=0)
    assert np.abs(difference).max() < 0.03
    peer = SVR(**options, epsilon=0.2).fit(features, (numbers - numbers.mean()) / numbers.std())
    expected = peer.predict(features) * numbers.std() + numbers.mean()
    np.testing.assert_allclose(ours.fit(X, numbers).predict(X), expected, atol=0.02)
    assert (ours.machine_.basis is None) == (kernel == "linear")


def test_a_tiny_c_leaves_the_intercept_between_the_classes():
    X, classes, _ = corpus()
    for rows in range(280, 300):
        learner = SupportVectorMachine(kernels=["linear"], C=[1e-4]).fit(X[:rows], classes[:rows])
        assert np.abs(learner.machine_.intercepts).max() < 0.01


@pytest.mark.parametrize("row_limit", [8000, 50])
def test_linear_ridge_matches_scikit_learn(row_limit):
    X, classes, _ = corpus()
    ours = KernelRidge(kernels=["linear"], alpha=[3], row_limit=row_limit, landmarks=4).fit(X, classes)
    features = standardised(ours, X)
    peer = Ridge(alpha=3 * X.shape[1]).fit(features, np.eye(3)[classes], balancing_weights(classes))
    np.testing.assert_allclose(ours.machine_.outputs(features), peer.predict(features), atol=1e-4)


@pytest.mark.parametrize("row_limit", [8000, 50])
def test_rbf_ridge_solves_the_bordered_system(row_limit):
    X, _, y = corpus()
    ours = KernelRidge(kernels=["rbf"], alpha=[0.3], gamma=[1], row_limit=row_limit).fit(X, y)
    matrix, ones = rbf_kernel(standardised(ours, X).astype(float)), np.ones((len(y), 1))
    solved = np.linalg.solve(np.block([[matrix + 0.3 * np.eye(len(y)), ones], [ones.T, 0]]), np.append(y, 0))
    np.testing.assert_allclose(ours.predict(X), matrix @ solved[:-1] + solved[-1], atol=2e-3)


def test_ridge_survives_duplicates_and_a_vanishing_alpha():
    X, classes, _ = corpus()
    learner = KernelRidge(kernels=["linear"], alpha=["1e-12"], sampling="up").fit(X, classes)
    assert main_measure(classes, learner.predict(X)) > 0.5


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_primal_svm_is_close_to_the_exact_one(kernel):
    X, classes, numbers = corpus(rows=600, width=4)
    for y in classes, numbers:
        options = {"kernels": [kernel], "C": [0.5], "gamma": [1], "epsilon": [0.1]}
        exact = SupportVectorMachine(**options).fit(X, y)
        primal = SupportVectorMachine(**options, row_limit=100, landmarks=150).fit(X, y)
        first, second = (learner.machine_.outputs(standardised(exact, X)) for learner in (exact, primal))
        assert np.abs(first - second).mean() < 0.1 * first.std()


def test_a_small_c_on_many_features_does_not_shrink_the_primal_intercept():
    generator, y = np.random.default_rng(0), np.arange(600) % 8 == 0
    X = generator.standard_normal((600, 1000)) + 0.3 * y[:, None]
    options = {"kernels": ["linear"], "C": [1e-4], "scaled": False}
    exact, primal = (SupportVectorMachine(**options, row_limit=rows).fit(X, y).machine_ for rows in (8000, 100))
    np.testing.assert_allclose(primal.intercepts, exact.intercepts, rtol=0.05)
    assert np.corrcoef(primal.coefficients[:, 0], exact.coefficients[:, 0])[0, 1] > 0.99


@pytest.mark.parametrize("learner", [KernelRidge, SupportVectorMachine])
def test_the_search_finds_the_curved_model_on_any_number_of_workers(learner):
    X, _, y = corpus(width=3)
    alone = learner().fit(X, y)
    with joblib.parallel_config(n_jobs=3):
        assert archive.digest(learner().fit(X, y)) == archive.digest(alone)
    assert alone.setting_["kernel"] == "rbf" and main_measure(y, alone.validation_[:, 0]) > 0.9


def test_a_large_memory_mapped_table_is_never_copied(tmp_path):
    X, classes, _ = corpus(rows=10000, width=600)
    np.save(tmp_path / "X.npy", X)
    learner = SupportVectorMachine(kernels=["linear"], C=[0.1], landmarks=100, row_limit=100).fit(
        X[:300], classes[:300]
    )
    tracemalloc.start()
    learner.fit(np.load(tmp_path / "X.npy", mmap_mode="r"), classes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2 and main_measure(classes, learner.predict(X)) > 0.55


@pytest.mark.parametrize(
    "options", [{"kernels": ["rfb"]}, {"kernels": []}, {"C": []}, {"C": [0]}, {"gamma": ["wide"]}, {"landmarks": 0}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        SupportVectorMachine(**options).fit(*corpus()[:2])


def test_a_cost_at_which_the_solver_gave_up_is_never_chosen_for_classes():
    X = np.random.default_rng(0).standard_normal((600, 20), np.float32)
    learner = SupportVectorMachine(kernels=["linear"], C=[0.001, 0.01, 1e6], row_limit=100).fit(X, np.arange(600) % 3)
    assert learner.curves_[0]["x"] == [0.001, 0.01]
