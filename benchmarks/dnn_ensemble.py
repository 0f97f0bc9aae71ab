"""The DNN ensemble, trained together in the span of the data, beside plain torch loops on all the features."""

import time

import numpy as np
import torch
from torch import nn

from accentlab import runtime
from accentlab.learners.neural.dnn import DNN
from accentlab.metrics import unweighted_average_recall

FEATURES, CLASSES, WIDTH = 20000, 8, 500
MEMBERS = 10
EPOCHS, BATCH = 8, 64


def _plain_loop(X: torch.Tensor, y: torch.Tensor, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    hidden = [layer for size in (FEATURES, WIDTH, WIDTH) for layer in (nn.Linear(size, WIDTH), nn.ReLU())]
    network = nn.Sequential(*hidden, nn.Linear(WIDTH, CLASSES)).to(X.device)
    optimiser = torch.optim.Adam(network.parameters())
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(X), device=X.device).split(BATCH):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(X[batch]), y[batch]).backward()
            optimiser.step()
    return network


def compare(scale: float) -> list[dict]:
    """Scale 1 is 3,000 clips."""
    rows, generator = max(100, round(3000 * scale)), np.random.default_rng(0)
    timed = 2 if scale <= 1 else 1  # of the peer's loops
    y = np.arange(rows + 1000) % CLASSES
    # Like speech features: noisy mixtures of a few factors, of which the class is one cause.
    factors = generator.standard_normal((len(y), 200)) + 0.2 * generator.standard_normal((CLASSES, 200))[y]
    X = factors.astype(np.float32) @ generator.standard_normal((200, FEATURES), dtype=np.float32) / 20
    X += 0.7 * generator.standard_normal(X.shape, dtype=np.float32)
    torch.optim.Adam([torch.zeros(1)])  # neither side should pay for the optimiser's imports

    start = time.perf_counter()
    ours = DNN(width=WIDTH, members=MEMBERS, dropout=0, epochs=EPOCHS, patience=None, batch_size=BATCH, epoch_rows=None)
    # There is nothing to choose, so the inner fold is a token one.
    ours.set_params(class_weight=False, search_members=1)
    ours.fit(X[:rows], y[:rows], folds=[(np.arange(CLASSES), CLASSES + np.arange(CLASSES))])
    our_seconds = time.perf_counter() - start

    inputs, labels = (torch.as_tensor(array, device=runtime.torch_device()) for array in (X, y))
    start = time.perf_counter()
    networks = [_plain_loop(inputs[:rows], labels[:rows], seed) for seed in range(timed)]
    votes = torch.stack([network(inputs[rows:]).softmax(dim=1) for network in networks]).sum(dim=0).argmax(dim=1).cpu()
    peer_seconds = (time.perf_counter() - start) * MEMBERS / timed

    ours.weights_ = [weight[:timed] for weight in ours.weights_]
    ours.biases_ = [bias[:timed] for bias in ours.biases_]
    our_uar = unweighted_average_recall(y[rows:], ours.predict(X[rows:]))
    peer_uar = unweighted_average_recall(y[rows:], votes.numpy())
    assert our_uar >= peer_uar - 0.03, (our_uar, peer_uar)
    return [
        {
            "work": f"{MEMBERS} networks of 3 x {WIDTH}, {EPOCHS} epochs on {rows:,} x {FEATURES:,} "
            f"(the peer: {timed} of its loops timed, and multiplied up)",
            "peer": "plain torch loops",
            "peer_seconds": peer_seconds,
            "our_seconds": our_seconds,
            "agreement": f"held-out UAR of {timed} members {our_uar:.3f}, peer {peer_uar:.3f}",
        }
    ]
