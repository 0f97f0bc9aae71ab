"""The supported encoder architectures and their frame geometry, from `config.json` alone."""

from dataclasses import dataclass
from typing import Any

from accentlab.errors import InputError

WHISPER, W2V_BERT = "whisper", "wav2vec2-bert"
#: The values of `model_type` for models that apply strided convolutions to the waveform.
WAVEFORM_MODEL_TYPES = (
    "data2vec-audio",
    "hubert",
    "unispeech",
    "unispeech-sat",
    "wav2vec2",
    "wav2vec2-conformer",
    "wavlm",
)
MODEL_TYPES = (WHISPER, W2V_BERT, *WAVEFORM_MODEL_TYPES)
SAMPLES_PER_MS = 16
FRAME_SHIFT_MS = 20
#: w2v-BERT's input frame is two stacked frames of 80 mel bands.
W2V_BERT_INPUT_DIM = 160


@dataclass(frozen=True)
class FrameGeometry:
    """The distance between two hidden states, and the receptive field of the front end, both in samples."""

    shift: int
    length: int


def compute_frame_geometry(config: dict[str, Any]) -> FrameGeometry:
    """Compute the geometry of any supported model but Whisper. Absent keys have transformers' defaults."""
    if config["model_type"] == W2V_BERT:
        kernels, strides = [400, 2], [160, 2]
    else:
        kernels = config.get("conv_kernel", [10, 3, 3, 3, 3, 2, 2])
        strides = config.get("conv_stride", [5, 2, 2, 2, 2, 2, 2])
    shift = length = 1
    for kernel, stride in zip(kernels, strides, strict=False):
        length += (kernel - 1) * shift
        shift *= stride
    return FrameGeometry(shift, length)


def check_architecture(name: str, config: dict[str, Any]) -> None:
    """Raise `InputError` unless `config` describes a supported model with a frame shift of FRAME_SHIFT_MS."""
    model_type = config["model_type"]
    if model_type not in MODEL_TYPES:
        raise InputError(
            f"The encoder {name} has `model_type` {model_type!r}, which is not supported. "
            f"Supported: {', '.join(MODEL_TYPES)}."
        )
    if model_type == WHISPER:
        return
    input_dim = config.get("feature_projection_input_dim", W2V_BERT_INPUT_DIM)
    if model_type == W2V_BERT and input_dim != W2V_BERT_INPUT_DIM:
        raise InputError(
            f"The encoder {name} must have `feature_projection_input_dim` {W2V_BERT_INPUT_DIM}, got {input_dim}."
        )
    shift_ms = compute_frame_geometry(config).shift / SAMPLES_PER_MS
    if shift_ms != FRAME_SHIFT_MS:
        raise InputError(
            f"The encoder {name} has a frame shift of {shift_ms:g} ms, but only {FRAME_SHIFT_MS} ms is supported. "
            "Choose another encoder."
        )
