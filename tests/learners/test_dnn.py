import numpy as np
import pytest
import torch

from accentlab.errors import InputError
from accentlab.learners.neural.dnn import DNN, row_chances
from accentlab.learners.neural.networks import Layers, Trainer, draw_rows
from accentlab.learners.neural.span import span_of


@pytest.mark.parametrize(("outputs", "dropout"), [(1, 0.0), (3, 0.0), (3, 0.3)])
def test_gradients_match_autograd(outputs, dropout):
    trainer = Trainer([5, 7, 6, outputs], members=2, dropout=dropout, learning_rate=0.01, seed=0)
    device, generator = trainer.noise.device, torch.Generator().manual_seed(0)
    inputs, targets, importance = (
        torch.rand(shape, generator=generator).to(device) for shape in [(2, 9, 5), (2, 9, outputs), (2, 9)]
    )
    targets = targets.softmax(dim=2) if outputs > 1 else targets
    noise = torch.Generator(device).set_state(trainer.noise.get_state())
    copies = [parameter.clone().requires_grad_() for parameter in trainer.weights + trainer.biases]
    hidden = inputs
    for weight, bias in zip(copies[:2], copies[3:5], strict=True):
        hidden = (hidden @ weight + bias).relu()
        hidden = hidden * (torch.rand(hidden.shape, generator=noise, device=device) >= dropout) / (1 - dropout)
    result = hidden @ copies[2] + copies[5]
    losses = -targets * result.log_softmax(dim=2) if outputs > 1 else (result - targets) ** 2 / 2
    (losses.sum(dim=2) * importance).mean(dim=1).sum().backward()
    trainer.step(inputs, targets, importance)
    for ours, copy in zip(trainer.gradients, copies, strict=True):
        torch.testing.assert_close(ours, copy.grad)


def test_voting_averages_posteriors_not_labels():
    posteriors = torch.tensor([[[0.6, 0.4]], [[0.6, 0.4]], [[0.03, 0.97]]])
    votes = Layers([torch.zeros(3, 1, 2)], [posteriors.log()]).vote(np.zeros((1, 1), np.float32))
    np.testing.assert_allclose(votes, [[0.41, 0.59]], atol=1e-6)


@pytest.mark.parametrize(("balance", "share"), [(0, 0.1), (0.5, 0.3), (1, 0.5)])
def test_probabilistic_sampling_follows_the_papers_formula(balance, share):
    codes = np.repeat([0, 1], [900, 100])
    drawn = draw_rows(row_chances(codes, balance), 20000, np.random.default_rng(0))
    assert codes[drawn].mean() == pytest.approx(share, abs=0.005)


def test_equal_chances_give_each_row_once():
    assert sorted(draw_rows(np.ones(50), 50, np.random.default_rng(0))) == list(range(50))


def test_the_span_loses_nothing_and_skips_repeated_rows():
    X = np.random.default_rng(0).standard_normal((20, 300), dtype=np.float32)[np.arange(25) % 20]
    basis, coordinates = span_of(X)
    np.testing.assert_allclose(basis @ basis.T, np.eye(20), atol=1e-4)
    np.testing.assert_allclose(coordinates @ basis, X, atol=1e-4)


def test_a_wide_table_gives_a_small_model_that_generalises():
    y = np.arange(120) % 2
    X = np.random.default_rng(0).standard_normal((120, 2000), dtype=np.float32) + np.float32(0.3) * y[:, None]
    learner = DNN(members=3).fit(X[:60], y[:60])
    assert learner.weights_[0].shape == (3, 59, 100)
    assert np.mean(learner.predict(X[60:]) == y[60:]) > 0.95


def test_a_long_and_wide_table_trains_in_the_span_of_its_landmarks():
    generator, y = np.random.default_rng(0), np.arange(600) % 2
    factors = generator.standard_normal((600, 5)) + 2 * y[:, None]
    X = factors @ generator.standard_normal((5, 300)) + generator.standard_normal((600, 300))
    learner = DNN(members=3, landmarks=40).fit(X[:400], y[:400])
    assert learner.basis_.shape == (40, 300)
    assert np.mean(learner.predict(X[400:]) == y[400:]) > 0.95


@pytest.mark.parametrize("class_weight", [False, True])
def test_lambda_trades_accuracy_for_recall(class_weight):
    y = (np.arange(900) % 10 == 0).astype(int)
    X = np.random.default_rng(0).standard_normal((900, 4)) + 0.6 * y[:, None]
    learner = DNN(lambdas=[0, 1], width=20, members=2, epochs=10, class_weight=class_weight).fit(X, y)
    (curve,) = learner.curves_
    assert (curve["x"], learner.setting_["lambda"]) == ([0, 1], 1)
    assert curve["series"]["uar"][1] > curve["series"]["uar"][0] + 0.1
    assert curve["series"]["accuracy"][1] < curve["series"]["accuracy"][0] - 0.1


def test_the_search_finds_the_width_that_a_product_needs():
    X = np.random.default_rng(0).standard_normal((400, 2), dtype=np.float32)
    learner = DNN(layers=2, width=[1, 50], members=2, epochs=15).fit(X, X[:, 0] * X[:, 1])
    assert learner.setting_["width"] == 50
    assert np.corrcoef(learner.predict(X), X[:, 0] * X[:, 1])[0, 1] > 0.7


def test_training_stops_early_on_noise():
    generator = np.random.default_rng(0)
    learner = DNN(members=2, epochs=500, patience=3).fit(generator.standard_normal((90, 30)), generator.random(90))
    assert learner.setting_["epochs"] < 20


@pytest.mark.parametrize("setting", [{"lambdas": [0, 2]}, {"width": []}, {"members": 0}, {"dropout": 1}])
def test_a_setting_out_of_range_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        DNN(**setting).fit(np.eye(12, dtype=np.float32), np.arange(12) % 2)
