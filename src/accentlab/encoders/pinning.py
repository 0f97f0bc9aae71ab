"""Pinning an encoder's name and "auto" precision to what will really run, without importing a CPU-only torch."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from accentlab.encoders.architectures import WHISPER
from accentlab.encoders.finding import find, names_folder, project_folder
from accentlab.encoders.hub import CONFIG
from accentlab.encoders.precision import PRECISIONS, select_precision, supported, warn_precision_fallback
from accentlab.errors import unknown
from accentlab.runtime import expects_cuda
from accentlab.storage.digests import sha256

if TYPE_CHECKING:
    from accentlab.analysis.analyser import Analyser

CONFIG_DIGEST_LENGTH = 20


def _precision(precision: str, device: str, model_type: str) -> str:
    gpu = expects_cuda(device)
    if precision == "auto":
        precision = supported(gpu=gpu)[0] if gpu or model_type == WHISPER else "float32"
    if precision == "int8" and model_type != WHISPER:
        warn_precision_fallback(precision, f"the {model_type} architecture")
        return "float32"
    return select_precision(precision, gpu=gpu)


def _portable(folder: str) -> str:
    """A folder's path from the project if it lies in it, or else its last part, which gives no user's name away."""
    path, project = (Path(os.path.normpath(project_folder(name))) for name in (folder, "."))
    return f"./{path.relative_to(project).as_posix() if path.is_relative_to(project) else path.name}"


def pin(
    name: str,
    *,
    frame_layers: Sequence[int] = (),
    precision: str = "auto",
    revision: str = "",
    weights: str = "",
    device: str = "auto",
) -> dict[str, Any]:
    """The arguments of an `Encoder`, less any of `frame_layers` that it lacks. Downloads the encoder if need be."""
    if precision not in ("auto", *PRECISIONS):
        raise unknown("precision", precision, ["auto", *PRECISIONS])
    source = find(name, revision, weights)
    settings: dict[str, Any] = {"precision": _precision(precision, device, source.config()["model_type"])}
    depth = source.depth()
    settings |= {"frame_layers": [layer for layer in frame_layers if -depth - 1 <= layer <= depth]}
    if names_folder(name):
        # A commit identifies the config.json of a hub model. For a directory, that file's hash does.
        revision = sha256(source.file(CONFIG))[:CONFIG_DIGEST_LENGTH]
        return settings | {"name": _portable(name), "revision": revision, "weights": source.weights, "_folder": name}
    return settings | {"name": name, "revision": source.revision, "weights": source.weights}


def check_weights(analysers: Iterable["Analyser"], file: str | Path | None = None) -> None:
    """Find the encoders of a saved model, or refuse it. An encoder folder may lie beside its `file`, or above it.

    Each encoder's precision becomes one that this machine runs, so that cache keys name the real one.
    """
    from accentlab.encoders.encoder import Encoder

    near = list(Path(file).absolute().parents) if file else []
    encoders = [step for analyser in analysers for step in analyser.lineage() if isinstance(step, Encoder)]
    sources = {key: find(*key, near) for key in {(one.name, one.revision, one.weights) for one in encoders}}
    for encoder in encoders:
        encoder.found_at(sources[encoder.name, encoder.revision, encoder.weights])
        encoder.resolve_precision()
