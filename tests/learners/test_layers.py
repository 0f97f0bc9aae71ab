"""Weighing an encoder's layers, and the firm choice of alpha."""

from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from accentlab.features import LayersByDepth
from accentlab.learners import KernelRidge, LayerRidge
from accentlab.learners.kernel import layers


def planted(count, telling, seed=0, numbers=False):
    """Eight layers of 20 columns, of which some tell the target."""
    random = np.random.default_rng(seed)
    X, signs = random.normal(size=(count, 8, 20)), np.arange(count) % 2
    X[:, telling] += 0.35 * signs[:, None, None]
    return X.reshape(count, -1).astype(np.float32), signs + random.normal(0, 0.1, count) if numbers else signs


def weights(learner):
    return np.bincount(learner.columns_ // 20, learner.gains_**2, 8) / len(learner.columns_)


@pytest.mark.parametrize("numbers", [False, True])
@pytest.mark.parametrize("telling", [[1], [5, 6]])
def test_the_telling_layers_get_the_weight_and_beat_all_layers(telling, numbers):
    train, (X, y) = planted(200, telling, numbers=numbers), planted(3000, telling, 1, numbers)
    learner = LayerRidge(parts=8).fit(*train)
    assert weights(learner)[telling].sum() > 0.85 and learner.setting_["best_part"] - 1 in telling
    assert learner.score(X, y) > KernelRidge().fit(*train).score(X, y) + 0.01


def test_a_large_table_is_weighed_on_a_sample_and_solved_in_the_primal(monkeypatch):
    monkeypatch.setattr(layers, "TRIAL_ROWS", 300)
    learner = LayerRidge(parts=8, row_limit=500, landmarks=100).fit(*planted(1000, [3]))
    assert weights(learner)[3] > 0.9 and learner.score(*planted(2000, [3], 1)) > 0.75


def test_no_more_than_the_most_are_kept():
    learner = LayerRidge(parts=8, most=2).fit(*planted(200, list(range(8))))
    assert len(learner.columns_) <= 40


def test_a_firm_ridge_takes_a_larger_alpha_at_little_cost():
    train, test = planted(200, list(range(8))), planted(2000, list(range(8)), 1)
    plain, firm = (KernelRidge(kernels=["linear"], alpha=[0.01, 0.1, 1, 10], firm=f).fit(*train) for f in (False, True))
    assert firm.setting_["alpha"] >= plain.setting_["alpha"] and firm.score(*test) > plain.score(*test) - 0.02
    # A target that is exact in the features leaves no doubt, and so no room for a larger alpha.
    assert (
        KernelRidge(kernels=["linear"], firm=True).fit(train[0], train[0][:, 0].astype(float)).setting_["alpha"] < 0.1
    )


@pytest.mark.parametrize(("depth", "steps"), [(12, [6, 7, 8, 9, 10, 11, 12]), (6, [3, 3.5, 4, 4.5, 5, 5.5, 6])])
def test_steps_cover_the_upper_half_of_any_encoder(depth, steps):
    class OneClip(SimpleNamespace):
        __len__, take = lambda self: 1, lambda self, rows: self

    values = np.repeat(np.arange(depth + 1, dtype=np.float16), 2).reshape(-1, 2)
    table = LayersByDepth(None).transform(OneClip(stream=lambda _: iter([{"mean": values, "deviation": -values}])))
    np.testing.assert_allclose(table.values[0, ::2], [*steps, *np.negative(steps)], atol=1e-5)
    assert table.names[2] == f"layer{steps[1]}_mean.0"


@pytest.mark.parametrize("class_weight", [True, False])
def test_importance_matches_scikit_learns_sample_weights(class_weight):
    (X, y), importance = planted(91, [0]), np.random.default_rng(0).uniform(0.1, 1, 91)
    ours = KernelRidge(kernels=["linear"], alpha=[1], class_weight=class_weight).fit(X, y, importance=importance)
    weights = importance / np.bincount(y, importance)[y] if class_weight else importance
    scaled = ours.scaler_.apply(X, np.arange(91))
    theirs = Ridge(alpha=X.shape[1]).fit(scaled, np.eye(2)[y], sample_weight=weights / weights.mean())
    np.testing.assert_allclose(ours.machine_.outputs(scaled), theirs.predict(scaled), atol=1e-3)
