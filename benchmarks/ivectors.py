"""T-matrix training and i-vector extraction (512 mixtures, rank 400) beside Kaldi's, with as many threads.

Both sides go from the same frames and models to their results. Kaldi has its diagnostics and variance updates off, and
its time includes reading and writing its files. Its frame posteriors come from a program with one thread, whose time
is divided by the thread count.
"""

import os
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from peers import kaldi

from accentlab.features.ivectors.mixture import POSTERIOR_FLOOR, Mixture
from accentlab.features.ivectors.total_variability import TotalVariability

CLIPS, FRAMES, MIXTURES, DIMENSIONS, RANK, STEPS = 1000, 300, 512, 56, 400, 10
#: Kaldi keeps the background means in an extra first column of T, whose factor has this prior mean.
PRIOR_OFFSET = 1e4


def _integer(value: int) -> bytes:
    return struct.pack("<bi", 4, value)


def _array(token: str, values: np.ndarray) -> bytes:
    return f"{token} ".encode() + b"".join(map(_integer, values.shape)) + values.tobytes()


def _write_model(path: Path, background: Mixture, model: TotalVariability) -> None:
    variances = background.variances.astype(np.float64)
    matrices = np.dstack([background.means / PRIOR_OFFSET, model.matrix * np.sqrt(variances)[:, :, None]])
    triangle = np.tril_indices(DIMENSIONS)
    with path.open("wb") as file:
        file.write(b"\0B<IvectorExtractor> <w> " + _array("DM", np.zeros((0, 0))))
        file.write(b"<w_vec> " + _array("DV", background.weights.astype(np.float64)) + b"<M> " + _integer(MIXTURES))
        file.writelines(_array("DM", matrix) for matrix in matrices)
        file.write(b"<SigmaInv> ")
        file.writelines(b"DP " + _integer(DIMENSIONS) + np.diag(1 / row)[triangle].tobytes() for row in variances)
        file.write(b"<IvectorOffset> " + struct.pack("<bd", 8, PRIOR_OFFSET) + b"</IvectorExtractor> ")


def _write_background(path: Path, model: Mixture) -> None:
    weights = b"\0B<DiagGMM> <WEIGHTS> " + _array("FV", model.weights)
    means = b"<MEANS_INVVARS> " + _array("FM", model.means / model.variances)
    path.write_bytes(weights + means + b"<INV_VARS> " + _array("FM", 1 / model.variances) + b"</DiagGMM> ")


def _write_clips(path: Path, clips: list[np.ndarray]) -> None:
    with path.open("wb") as file:
        file.writelines(f"clip{index:07} \0B".encode() + _array("FM", frames) for index, frames in enumerate(clips))


def _draw(count: int) -> tuple[Mixture, list[np.ndarray]]:
    """A background model, and clips that each shift its Gaussians in their own way."""
    generator = np.random.default_rng(0)
    means = 0.7 * generator.standard_normal((MIXTURES, DIMENSIONS), np.float32)
    variances = generator.uniform(0.7, 1.4, means.shape).astype(np.float32)
    directions = 0.07 * generator.standard_normal((*means.shape, 20), np.float32)
    clips = []
    for _ in range(count):
        gaussians = generator.integers(MIXTURES, size=FRAMES)
        noise = generator.standard_normal((FRAMES, DIMENSIONS), np.float32) * np.sqrt(variances[gaussians])
        clips.append(means[gaussians] + directions[gaussians] @ generator.standard_normal(20, np.float32) + noise)
    return Mixture(np.full(MIXTURES, 1 / MIXTURES, np.float32), means, variances), clips


def _time_kaldi(programs: Path, folder: Path, command: str) -> float:
    name, *arguments = command.split()
    # Kaldi's threads each take a clip, so its BLAS must not start more.
    environment = os.environ | dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    start = time.perf_counter()
    subprocess.run([programs / name, *arguments], cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def compare(scale: float) -> list[dict]:
    """Ten EM steps, of which Kaldi runs one, then extraction with the model that ours gave."""
    if not (programs := kaldi()):
        print("I-vectors: skipped, as Kaldi is missing. Install micromamba, or set KALDI_BIN to its programs' folder.")
        return []
    background, clips = _draw(max(2, round(CLIPS * scale)))
    first = TotalVariability.random(MIXTURES, DIMENSIONS, RANK, seed=0)

    start = time.perf_counter()
    counts, offsets = background.statistics(clips)
    counted = time.perf_counter()
    model = first
    for step in range(STEPS):
        model = model.improved(counts, offsets, minimum_divergence=step >= STEPS - 3)
    trained = time.perf_counter()
    ours = model.extract(counts, offsets)
    our_extraction = time.perf_counter() - trained + counted - start
    our_training = trained - start

    threads = torch.get_num_threads()
    shared, inputs = f"--num-threads={threads}", "ark:frames ark:posteriors"
    commands = (
        f"gmm-global-get-post --min-post={POSTERIOR_FLOOR} background {inputs}",
        f"ivector-extractor-acc-stats {shared} --compute-auxf=false --update-variances=false first {inputs} sums",
        f"ivector-extractor-est {shared} --diagonalize=false --gaussian-min-count=0 first sums second",
        f"ivector-extract {shared} --compute-objf-change=false model {inputs} ark,t:ivectors",
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write_clips(folder / "frames", clips)
        _write_background(folder / "background", background)
        _write_model(folder / "first", background, first)
        _write_model(folder / "model", background, model)
        posteriors, accumulation, update, extraction = (_time_kaldi(programs, folder, line) for line in commands)
        theirs = np.loadtxt(folder / "ivectors", usecols=range(3, 3 + RANK))

    error = (np.linalg.norm(ours - theirs, axis=1) / np.linalg.norm(theirs, axis=1)).max()
    assert error < 1e-3, f"The i-vectors differ from Kaldi's by {error:.1e} of their length"
    size = f"{len(clips):,} clips, {MIXTURES} mixtures, rank {RANK}"
    agreement = f"given one model, i-vectors within {error:.0e} of their length"
    training = posteriors / threads + STEPS * (accumulation + update)
    return [
        {"work": work, "peer": "Kaldi", "peer_seconds": peer, "our_seconds": own, "agreement": agreement}
        for work, peer, own in (
            (f"T matrix, {STEPS} EM steps ({size}; Kaldi's one step x {STEPS})", training, our_training),
            (f"I-vector extraction ({size})", posteriors / threads + extraction, our_extraction),
        )
    ]
