"""Each part that can use CUDA, against the same machine's CPU cores. ACCENTLAB_ENCODER names another encoder."""

import os
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from joblib.externals.loky import get_reusable_executor
from speech import spread

from accentlab.analysis.engine import Clips
from accentlab.encoders.encoder import load_network
from accentlab.encoders.pooling import LayerStatistics
from accentlab.features.acoustic.autoencoder import Autoencoder
from accentlab.features.acoustic.mel import MelSpectrogram
from accentlab.features.ivectors.extractors import IVectors
from accentlab.features.ivectors.sdc import StaticCepstra
from accentlab.learners.kernel.ridge import KernelRidge
from accentlab.learners.neural.dnn import DNN
from accentlab.phones import defaults
from accentlab.shipped import ENCODER


def _row(work: str, run: Callable[[], np.ndarray]) -> dict:
    """Each device runs twice, and the second run counts. Agreement is on how alike the rows are to one another,
    since two trainings can reach the same model in rotated axes."""
    seconds, similarities = {}, {}
    for device in ("cpu", "cuda"):
        os.environ["ACCENTLAB_DEVICE"] = device
        get_reusable_executor().shutdown()
        load_network.cache_clear()
        run()
        start = time.perf_counter()
        rows = run()[:300].astype(float)
        seconds[device] = time.perf_counter() - start
        similarities[device] = ((rows - rows.mean(0)) @ (rows - rows.mean(0)).T)[np.triu_indices(len(rows), 1)]
    return {
        "work": work,
        "peer": f"{os.cpu_count()} CPU cores",
        "our_seconds": seconds["cuda"],
        "peer_seconds": seconds["cpu"],
        "agreement": f"results correlate by {np.corrcoef(*similarities.values())[0, 1]:.4f}",
    }


def compare(scale: float) -> list[dict]:
    """Nothing, on a machine without a GPU."""
    if not torch.cuda.is_available():
        print("Skipped: there is no CUDA GPU.")
        return []
    some, name = spread("anger", 300), os.environ.get("ACCENTLAB_ENCODER", ENCODER)
    clips = [replace(clip, digest=f"{copy}{clip.digest}") for copy in range(round(5 * scale)) for clip in some]
    stored, random = Clips(clips), np.random.default_rng(0)
    labels = random.integers(0, 8, round(6000 * scale))
    table = (random.normal(size=(len(labels), 6373)) + 0.1 * random.normal(size=(8, 6373))[labels]).astype(np.float32)

    def encode() -> np.ndarray:
        encoder = defaults.encoder(name, [-1])
        return np.array([result["mean"][-1] for result in Clips(clips).stream(LayerStatistics(encoder))])

    def extract(extractor: IVectors | Autoencoder) -> Callable[[], np.ndarray]:
        return lambda: extractor.fit(stored).transform(stored).values

    def learn(learner: DNN | KernelRidge) -> Callable[[], np.ndarray]:
        return lambda: learner.fit(table[300:], labels[300:]).predict_scores(table[:300])

    audio, shape = f"{sum(clip.duration for clip in clips) / 60:.0f} minutes", "{:,} x {:,}".format(*table.shape)
    return [
        _row(f"Encoder {name}, {audio}", encode),
        _row(
            f"I-vectors, 512 mixtures, rank 400, {audio}",
            extract(IVectors(cepstra=StaticCepstra(), mixtures=512, rank=400)),
        ),
        _row(f"Autoencoder, 100 steps, {audio}", extract(Autoencoder(spectrogram=MelSpectrogram(), steps=100))),
        _row(f"Ten DNNs of 3 x 500, {shape}", learn(DNN(width=500, epochs=5))),
        _row(f"Kernel ridge with its search, {shape}", learn(KernelRidge())),
    ]
