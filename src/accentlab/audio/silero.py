"""Silero's speech detector, whose network comes in the silero-vad package."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from accentlab.runtime import once

#: Samples in one of the network's steps (32 ms), and those before the step that it also sees.
STEP, CONTEXT = 512, 64
_BLOCK = 512 * STEP


@once()
def _network() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Or else ONNX Runtime reports its use to its makers.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    # The package isn't imported, as that would load torch and set its number of threads.
    package = find_spec("silero_vad")
    assert package and package.origin
    weights = Path(package.origin).parent / "data" / "silero_vad_16k_sequence.onnx"
    return onnxruntime.InferenceSession(weights.read_bytes(), options, providers=["CPUExecutionProvider"])


def speech_probabilities(samples: np.ndarray, gain: float = 1.0) -> np.ndarray:
    """The probability of speech in each `STEP` of 16 kHz float32 samples, heard `gain` times as loud."""
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    parts = []
    for first in range(0, len(samples), _BLOCK):
        block = samples[max(first - CONTEXT, 0) : first + _BLOCK]
        block = np.pad(block, (0 if first else CONTEXT, -min(len(samples) - first, _BLOCK) % STEP))
        steps = np.ascontiguousarray(sliding_window_view(block * gain, CONTEXT + STEP)[::STEP])
        part, hidden, cell = _network().run(["speech_probs", "hn", "cn"], {"input": steps, "h": hidden, "c": cell})
        parts.append(part)
    return np.concatenate(parts)
