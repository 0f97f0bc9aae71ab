"""Reading tensors from safetensors and PyTorch checkpoints, whole or sharded, without running code from them."""

import pickle
import zipfile
from collections.abc import Collection
from pathlib import Path

import safetensors.torch
import torch

from accentlab.encoders.hub import list_shards
from accentlab.errors import InputError

StateDict = dict[str, torch.Tensor]


def _load_shard(path: Path) -> StateDict:
    try:
        if path.suffix == ".safetensors":
            return safetensors.torch.load_file(path)
        state = torch.load(path, map_location="cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    except pickle.UnpicklingError as error:  # torch's message recommends `weights_only=False`, so it is not shown.
        raise InputError(
            f"{path} is damaged, or holds Python objects other than tensors. Those are not loaded, because they "
            "could run code."
        ) from error
    except Exception as error:  # A truncated file raises any of several types, depending on where it ends.
        raise InputError(f"{path} is damaged: {str(error) or type(error).__name__}") from error
    if not isinstance(state, dict):
        raise InputError(f"{path} must hold a state dict, got a {type(state).__name__}.")
    return {key: value for key, value in state.items() if isinstance(key, str) and isinstance(value, torch.Tensor)}


def load_state_dict(weights_file: Path, module: str, anchor_key: str, standard_prefix: str) -> StateDict:
    """Load the tensors of one module, with keys relative to that module.

    Args:
        weights_file: A checkpoint, or the index of a sharded one.
        module: The module's key prefix in the bare model, such as "encoder.", or "" for the whole model.
        anchor_key: A key that the module always has. It locates the model under any wrapper's prefix.
        standard_prefix: The prefix that transformers gives the model under a task head. It is preferred to others.
    """
    state: StateDict = {}
    for name in list_shards(weights_file):
        state |= _load_shard(weights_file.with_name(name))
    prefix = _find_prefix(weights_file, state, module + anchor_key, standard_prefix) + module
    return {key.removeprefix(prefix): tensor for key, tensor in state.items() if key.startswith(prefix)}


def _find_prefix(weights_file: Path, keys: Collection[str], anchor_key: str, standard_prefix: str) -> str:
    prefixes = sorted(key.removesuffix(anchor_key) for key in keys if key.endswith(anchor_key))
    if not prefixes:
        raise InputError(f"{weights_file} does not match its config.json: no key ends in {anchor_key!r}.")
    candidates = [prefix for prefix in prefixes if prefix in ("", standard_prefix)] or prefixes
    if len(candidates) > 1:
        raise InputError(f"{weights_file} holds several models, under the key prefixes {prefixes}. Save only one.")
    return candidates[0]
