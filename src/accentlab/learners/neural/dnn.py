"""The project's one DNN: the 2016 paper's rectifier ensemble, with the 2019 paper's topology search."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from scipy.linalg import qr

from accentlab import runtime
from accentlab.checks import require_counts, require_shares, values_of
from accentlab.learners.base import Learner
from accentlab.learners.calibration import Calibration
from accentlab.learners.data import InnerFold, Rows
from accentlab.learners.kernel.kernels import products
from accentlab.learners.neural.span import span_of
from accentlab.learners.sampling import balancing_weights
from accentlab.learners.search import Search, Setting, Trial

if TYPE_CHECKING:
    from accentlab.learners.neural.networks import Layers


#: The inner folds train in step, each with its own copy of the inputs. A larger table gets one fold.
ONE_FOLD_VALUES = 2**28


def row_chances(codes: np.ndarray, balance: float) -> np.ndarray:
    """Probabilistic sampling: each row's chance when P(class) = lambda / K + (1 - lambda) * its prior.

    >>> row_chances(np.array([0, 0, 0, 0, 1]), 1.0).tolist()
    [0.125, 0.125, 0.125, 0.125, 0.5]
    """
    return (balance * balancing_weights(codes) + 1 - balance) / len(codes)


def _reduce(train: Rows, landmarks: int, seed: int) -> tuple[np.ndarray | None, np.ndarray]:
    """The networks' training inputs, and the basis that gives them if they aren't the features themselves."""
    if min(len(train), train.width) <= 2 * landmarks:
        if train.width <= len(train):
            return None, train.features()
        basis, coordinates = span_of(train.features())
        gain = (len(basis) / train.width) ** 0.5  # gives the inputs a mean variance of 1 again
        return basis * gain, coordinates * gain
    generator = np.random.default_rng(seed)
    basis, _ = span_of(train.take(np.sort(generator.choice(len(train), landmarks, replace=False))).features())
    # Adam moves every weight equally fast. Given many rows, it would learn noise along the weakest principal axes.
    rotation = qr(generator.standard_normal((len(basis), len(basis)), np.float32))[0]
    basis = (rotation * (len(basis) / train.width) ** 0.5) @ basis
    return basis, _inputs(train, basis)


def _project(features: np.ndarray, basis: np.ndarray | None) -> np.ndarray:
    return features if basis is None else products(features, basis.astype(np.float32, copy=False))


def _inputs(rows: Rows, basis: np.ndarray | None) -> np.ndarray:
    inputs = np.empty((len(rows), rows.width if basis is None else len(basis)), np.float32)
    for span, features in rows.chunks():
        inputs[span] = _project(features, basis)
    return inputs


def _stopping_loss(votes: np.ndarray, truth: np.ndarray, *, balance: float, biases: bool) -> float:
    """Squared error, or cross-entropy at the best temperature, with the classes as balanced as in training.

    On few clips, networks grow overconfident long before they stop improving: plain cross-entropy would stop at once.
    """
    if votes.shape[1] == 1:
        return float(np.mean((votes[:, 0] - truth) ** 2))
    logs = np.log(votes + 1e-12)
    right = Calibration.of(logs, truth, biases=biases).apply(logs)[np.arange(len(truth)), truth]
    return float(-row_chances(truth, balance) @ np.log(right + 1e-12))


class DNN(Learner):
    """Rectifier networks from `members` seeds, trained together, whose posteriors are averaged.

    `layers`, `width` and `lambdas` each take a value, or a list to search. The number of epochs is the one with the
    lowest loss on the inner folds. conf/learner/dnn.yaml describes every parameter.
    """

    basis_: np.ndarray | None
    weights_: list[np.ndarray]
    biases_: list[np.ndarray]

    _searched = ("layers", "width", "lambdas")
    _plotted = ("lambda", "layers", "width")

    def __init__(
        self,
        *,
        layers: int | Sequence[int] = 3,
        width: int | Sequence[int] = 100,
        lambdas: float | Sequence[float] | None = None,
        members: int = 10,
        search_members: int = 3,
        search_folds: int | None = None,
        dropout: float = 0.2,
        epochs: int = 30,
        patience: int | None = 5,
        epoch_rows: int | None = 4000,
        landmarks: int = 4000,
        batch_size: int = 64,
        learning_rate: float = 1e-3,
        class_weight: bool = True,
        sampling: str | None = None,
        seed: int = 0,
        target_kind: str = "auto",
    ) -> None:
        self.layers, self.width, self.lambdas = layers, width, lambdas
        self.members, self.search_members, self.search_folds = members, search_members, search_folds
        self.dropout, self.epochs, self.patience, self.epoch_rows = dropout, epochs, patience, epoch_rows
        self.landmarks, self.batch_size, self.learning_rate = landmarks, batch_size, learning_rate
        self.class_weight, self.sampling, self.seed, self.target_kind = class_weight, sampling, seed, target_kind

    @property
    def _gives_probabilities(self) -> bool:  # type: ignore[override]
        # Weights barely move a network that fits every row, so its biases are calibrated too, unless lambda is set.
        return not self.class_weight or self.lambdas is not None

    def check_parameters(self) -> None:
        super().check_parameters()
        require_counts(self, "layers", "width", "members", "search_members", "epochs", "landmarks", "batch_size")
        require_counts(self, "search_folds", "patience", "epoch_rows", optional=True)
        require_shares(self, "dropout", one=False)
        require_shares(self, "learning_rate", zero=False)
        if self.lambdas is not None:
            require_shares(self, "lambdas")

    def _fold_limit(self, train: Rows) -> int | None:
        self.check_parameters()
        return self.search_folds or (1 if len(train) * train.width > ONE_FOLD_VALUES else None)

    def _settings(self, train: Rows) -> list[Setting]:
        sampled = self.lambdas is not None and not train.numeric
        balances = [{"lambda": value} for value in values_of(self.lambdas)] if sampled else [{}]
        return [
            {"layers": layers, "width": width, **balance}
            for layers, width, balance in product(values_of(self.layers), values_of(self.width), balances)
        ]

    def _train(self, setting: Setting, inputs: np.ndarray, train: Rows, members: int) -> Iterator["Layers"]:
        """The ensemble after each epoch. It goes on changing in place."""
        from accentlab.learners.neural.networks import Trainer

        sizes = [inputs.shape[1], *[setting["width"]] * setting["layers"], train.class_count or 1]
        trainer = Trainer(
            sizes, members=members, dropout=self.dropout, learning_rate=self.learning_rate, seed=self.seed
        )
        sampled = "lambda" in setting
        return trainer.epochs(
            inputs,
            train.target[:, None] if train.numeric else np.eye(train.class_count)[train.target],
            importance=np.ones(len(train)) if sampled else train.weights,
            chances=row_chances(train.target, setting["lambda"]) if sampled else np.ones(len(train)),
            draws=min(len(train), self.epoch_rows or len(train)),
            batch_size=self.batch_size,
        )

    def _search(self, search: Search, train: Rows) -> None:
        from accentlab.torch_cpu import side_by_side

        inputs = []
        for fold in search.folds:
            basis, reduced = _reduce(fold.train, self.landmarks, self.seed)
            inputs.append((reduced, _inputs(fold.held, basis)))

        def trial(setting: Setting) -> Trial:
            epochs, ensembles = self._stop_early(setting, search.folds, inputs)
            votes = [ensemble.vote(held) for ensemble, (_, held) in zip(ensembles, inputs, strict=True)]
            return search.assess({**setting, "epochs": epochs}, [self._raw(scores) for scores in votes])

        settings = self._settings(train)
        search.trials += map(trial, settings) if runtime.uses_cuda() else side_by_side(trial, settings)

    def _stop_early(
        self, setting: Setting, folds: list[InnerFold], inputs: list[tuple[np.ndarray, np.ndarray]]
    ) -> tuple[int, list["Layers"]]:
        """The best epoch, and each fold's ensemble then. Folds go in step, so that none picks its own luckiest."""
        members = min(self.members, self.search_members)
        runs = [self._train(setting, rows, fold.train, members) for fold, (rows, _) in zip(folds, inputs, strict=True)]
        stride = -(-sum(len(fold.held) for fold in folds) // self.epoch_rows) if self.epoch_rows else 1
        truth = np.concatenate([fold.held.target[::stride] for fold in folds])
        balance = setting.get("lambda", float(self.class_weight or self.sampling is not None))
        best: tuple[float, int, list[Layers]] = (np.inf, 0, [])
        for epoch in range(1, self.epochs + 1):
            ensembles = [next(run) for run in runs]
            if self.patience is None:
                best = (0.0, epoch, ensembles)
                continue
            scores = np.concatenate(
                [one.vote(held[::stride]) for one, (_, held) in zip(ensembles, inputs, strict=True)]
            )
            loss = _stopping_loss(scores, truth, balance=balance, biases=not self._gives_probabilities)
            if loss < best[0] or epoch == 1:
                best = (loss, epoch, [ensemble.copy() for ensemble in ensembles])
            elif epoch - best[1] >= self.patience:
                break
        return best[1:]

    def _fit_setting(self, setting: Setting, train: Rows) -> None:
        basis, inputs = _reduce(train, self.landmarks, self.seed)
        run = self._train(setting, inputs, train, self.members)
        for _ in range(setting["epochs"]):
            ensemble = next(run)
        # The basis is by far the largest part of the model, and half precision moves a coordinate by under 0.1%.
        self.basis_ = None if basis is None else basis.astype(np.float16)
        self.weights_ = [weight.cpu().numpy() for weight in ensemble.weights]
        self.biases_ = [bias.cpu().numpy() for bias in ensemble.biases]

    def _scores(self, features: np.ndarray) -> np.ndarray:
        import torch

        from accentlab.learners.neural.networks import Layers

        device = runtime.torch_device()
        parts = [[torch.tensor(array, device=device) for array in arrays] for arrays in (self.weights_, self.biases_)]
        return self._raw(Layers(*parts).vote(_project(features, self.basis_)))

    def _raw(self, votes: np.ndarray) -> np.ndarray:
        return votes if self._gives_probabilities or votes.shape[1] == 1 else np.log(votes + 1e-12)
