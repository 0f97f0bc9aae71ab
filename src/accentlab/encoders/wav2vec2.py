"""Encoders of the wav2vec2 family, run by transformers."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from accentlab.audio.decoding import RATE
from accentlab.encoders.architectures import W2V_BERT, compute_frame_geometry
from accentlab.encoders.checkpoints import load_state_dict
from accentlab.errors import InputError

#: The modules that compute the hidden states. Task heads, the adapter and the mask embedding are never used.
USED_MODULES = ("feature_extractor.", "feature_projection.", "encoder.")


def _check_loaded_keys(weights_file: Path, loading_info: dict[str, Any], layer_count: int) -> None:
    """Raise `InputError` if a used parameter kept its random initialisation, or one of its tensors was ignored."""

    def is_used(key: str) -> bool:
        if key.startswith("encoder.layers."):  # A config may keep only the lower layers.
            return int(key.split(".")[2]) < layer_count
        return key.startswith(USED_MODULES)

    keys_by_problem = {
        "are missing": loading_info["missing_keys"],
        "have the wrong shape": [key for key, *_ in loading_info["mismatched_keys"]],
        "are not part of the model": loading_info["unexpected_keys"],
    }
    for problem, keys in keys_by_problem.items():
        used_keys = sorted(filter(is_used, keys))
        if used_keys:
            raise InputError(
                f"{weights_file} does not match its config.json: {len(used_keys)} tensors {problem}, such as "
                f"{used_keys[0]!r}."
            )


def _load_model(weights_file: Path, config: dict[str, Any], dtype: torch.dtype) -> torch.nn.Module:
    model_config = transformers.AutoConfig.for_model(**config)
    model_class: Any = transformers.MODEL_MAPPING[type(model_config)]
    state = load_state_dict(
        weights_file, "", "feature_projection.projection.weight", f"{model_class.base_model_prefix}."
    )
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # Its load report also lists the keys that are never used.
    try:
        # Given a directory, transformers would choose the files itself, and might not load the hashed ones.
        model, loading_info = model_class.from_pretrained(
            None,
            config=model_config,
            state_dict=state,
            dtype=dtype,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    finally:
        transformers.logging.set_verbosity(verbosity)
    _check_loaded_keys(weights_file, loading_info, model_config.num_hidden_layers)
    return model


class Wav2Vec2Encoder:
    """Maps samples to the frames of each layer: the embedding, then each block's output."""

    def __init__(self, weights_file: Path, config: dict[str, Any], precision: str, device: torch.device) -> None:
        self.device, self.dtype = device, getattr(torch, precision)
        self.model = _load_model(weights_file, config, self.dtype).to(device).eval()
        self.filterbank = transformers.SeamlessM4TFeatureExtractor() if config["model_type"] == W2V_BERT else None
        # The padding centres each frame on its 20 ms, and gives the last partial frame a full receptive field.
        geometry = compute_frame_geometry(config)
        overhang = max(geometry.length - geometry.shift + 1, 0) // 2
        self.padding = (overhang, overhang + geometry.shift)

    def _compute_inputs(self, samples: np.ndarray) -> np.ndarray:
        if self.filterbank is None:
            return np.pad((samples - samples.mean()) / (samples.std() + 1e-7), self.padding)[None]
        # Zeros would be outliers in the log mel bands, which are standardised over the clip.
        padded = np.pad(samples, self.padding, mode="reflect")
        return self.filterbank(padded, sampling_rate=RATE, pad_to_multiple_of=None, return_tensors="np").input_features

    def __call__(self, samples: np.ndarray) -> list[torch.Tensor]:
        inputs = torch.tensor(self._compute_inputs(samples), device=self.device, dtype=self.dtype)
        return [layer[0] for layer in self.model(inputs, output_hidden_states=True).hidden_states]
