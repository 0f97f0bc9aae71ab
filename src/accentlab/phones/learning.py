"""Fitting a head's weights to frames whose states are known."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import torch
from tqdm import tqdm

from accentlab.encoders.precision import supported
from accentlab.phones.head import Head
from accentlab.runtime import torch_device

#: The label of a frame that isn't learnt from.
IGNORED = -100
#: Frames in a row that are trained on together, and such runs in a batch.
CHUNK, BATCH = 40, 20
#: Training frames are held in a byte a value, in steps of this many standard deviations.
STEP = 0.1
INPUT_DROPOUT, DROPOUT, DECAY = 0.15, 0.1, 0.1


def packed(frames: np.ndarray, head: Head) -> np.ndarray:
    """A head's input frames, standardised and rounded to int8."""
    steps = (torch.from_numpy(frames).flatten(1) - torch.tensor(head.mean)).div_(torch.tensor(head.scale * STEP))
    return steps.round_().clamp_(-127, 127).to(torch.int8).numpy()


def unpacked(frames: np.ndarray, head: Head) -> np.ndarray:
    """The inverse of `packed`."""
    return frames * (head.scale * np.float32(STEP)) + head.mean


def learn(
    head: Head, frames: Sequence[np.ndarray], labels: Sequence[np.ndarray], *, epochs: float, rate: float
) -> Head:
    """Continue training on each clip's `packed` frames, and its `labels`: a state every 10 ms, or `IGNORED`."""
    device, reach, states = torch_device(), sum(head.contexts), len(head.log_priors)
    weights, biases = (
        [torch.tensor(array, dtype=torch.float32, device=device, requires_grad=True) for array in part]
        for part in (head.weights, head.biases)
    )
    by_frame = [clip.astype(np.int64).reshape(len(part), -1) for part, clip in zip(frames, labels, strict=True)]
    lengths = np.array([max(len(part), CHUNK) for part in frames])
    steps = max(100, int(epochs * lengths.sum() / (CHUNK * BATCH)))
    mixed = "bfloat16" in supported(gpu=device.type == "cuda")
    optimiser = torch.optim.AdamW([*weights, *biases], rate, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    random = np.random.default_rng(steps)
    batches = random.choice(len(frames), (steps, BATCH), p=lengths / lengths.sum())
    for batch in tqdm(batches, desc="Training", unit="step", mininterval=5):
        inputs, truth = _chunks([frames[i] for i in batch], [by_frame[i] for i in batch], reach, random)
        kept = (torch.rand(BATCH, 1, inputs.shape[2]) > INPUT_DROPOUT) * (STEP / (1 - INPUT_DROPOUT))
        inputs = inputs.to(device, torch.bfloat16 if mixed else torch.float32)
        with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
            logits = head.forward(inputs.mul_(kept.to(inputs)), weights, biases, DROPOUT).float().view(-1, states)
        loss = torch.nn.functional.cross_entropy(logits, truth.to(device), reduction="sum", label_smoothing=0.02)
        optimiser.zero_grad()
        (loss / len(truth)).backward()
        optimiser.step()
        schedule.step()
    known = np.concatenate(labels)
    counts = np.bincount(known[known >= 0], minlength=states) + 1
    return dataclasses.replace(
        head,
        weights=[weight.detach().cpu().half().numpy() for weight in weights],
        biases=[bias.detach().cpu().numpy() for bias in biases],
        log_priors=np.log(counts / counts.sum()).astype(np.float32),
    )


def _chunks(
    frames: list[np.ndarray], labels: list[np.ndarray], reach: int, random: np.random.Generator
) -> tuple[torch.Tensor, torch.Tensor]:
    """A random run of each clip's frames, with `reach` more on each side, and its labels.

    A clip's first and last frames are repeated past its ends, as they are in use.
    """
    inputs, truth = [], []
    for part, known in zip(frames, labels, strict=True):
        last = len(part) - 1
        start = max(0, min(int(random.integers(len(part))) - CHUNK // 2, len(part) - CHUNK))
        inputs.append(part[np.arange(start - reach, start + CHUNK + reach).clip(0, last)])
        index = np.arange(start, start + CHUNK)
        truth.append(np.where(index[:, None] <= last, known[index.clip(0, last)], IGNORED))
    return torch.from_numpy(np.stack(inputs)), torch.from_numpy(np.stack(truth)).flatten()
