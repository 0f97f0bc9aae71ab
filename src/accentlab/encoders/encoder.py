"""One pass of a frozen speech encoder over a clip, which feeds every consumer."""

import platform
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.audio.decoding import HOP
from accentlab.encoders.architectures import WHISPER
from accentlab.encoders.finding import find, project_folder
from accentlab.encoders.hub import Source
from accentlab.encoders.precision import select_precision, supported, warn_precision_fallback
from accentlab.errors import InputError
from accentlab.runtime import expects_cuda, once, torch_device

if TYPE_CHECKING:
    import torch

#: Samples between two encoder frames (20 ms); frames in a window (30 s); frames of context dropped at each join (2 s).
STRIDE, WINDOW, MARGIN = 2 * HOP, 1500, 100
#: The most frames that a network may return beyond the end of its window.
MAX_PADDING_FRAMES = 2

LayerFunction = Callable[[np.ndarray], Iterable["torch.Tensor"]]


_find = once(8)(find)


def runnable(precision: str, device: "torch.device") -> str:
    """`precision`, or where the machine lacks it float32, which is the closest to all the others."""
    if precision not in supported(gpu=device.type == "cuda"):
        return "float32"
    if precision == "int8":
        from accentlab.encoders import int8

        return "int8" if int8.works() else "float32"
    return precision


def select_device(precision: str) -> "torch.device":
    """Return the configured device, or for int8 the CPU, which has the only int8 kernels."""
    import torch

    return torch.device("cpu") if precision == "int8" else torch_device()


@once(2)
def load_network(source: Source, requested_precision: str, device: "torch.device") -> LayerFunction:
    """A function from one window of samples to each layer's frames."""
    precision = runnable(requested_precision, device)
    if precision != requested_precision:
        warn_precision_fallback(requested_precision, "this machine")
    config, weights = source.config(), source.file(source.weights_file)
    if config["model_type"] != WHISPER:
        from accentlab.encoders.wav2vec2 import Wav2Vec2Encoder

        return Wav2Vec2Encoder(weights, config, "float32" if precision == "int8" else precision, device)

    from accentlab.encoders.whisper import WhisperEncoder

    try:
        return WhisperEncoder(weights, config, precision, device)
    except KeyError as error:
        raise InputError(f"{weights} is damaged, or doesn't hold a Whisper encoder: {error} is missing.") from error


def windows(count: int) -> Iterator[tuple[int, int, int, int]]:
    """Equal overlapping windows over `count` frames, as (start, first kept, end of kept, end)."""
    pieces = 1 if count <= WINDOW else -(-count // (WINDOW - 2 * MARGIN))
    for piece in range(pieces):
        first, last = count * piece // pieces, count * (piece + 1) // pieces
        yield max(first - MARGIN, 0), first, last, min(last + MARGIN, count)


class Encoder(Analyser):
    """Gives `mean` and `deviation` over time of every layer, and `frames` (time, layer, width) of `frame_layers`.

    `name` is a hub name or a folder. `revision` is a commit on the hub, or the hash of a folder's config.json.
    `weights` is the hash of its checkpoint, which tells its results from those of other weights under the same name.
    `_folder` says where a folder is on this machine, and isn't saved.
    """

    pretrained = True
    stored = False
    uses_device = True
    _folder = ""

    def __init__(
        self,
        name: str,
        *,
        precision: str,
        frame_layers: Sequence[int],
        revision: str = "",
        weights: str = "",
        _folder: str = "",
    ) -> None:
        self.name = name
        self.precision = precision
        self.frame_layers = frame_layers
        self.revision = revision
        self.weights = weights
        self._folder = _folder

    def source(self) -> Source:
        """Where its files are. The weights are downloaded if need be."""
        return _find(self._folder if self._folder and self.weights else self.name, self.revision, self.weights)

    def found_at(self, source: Source) -> None:
        """Keep to the folder that a search found, if it found one."""
        self._folder = source.place if Path(source.place).is_absolute() else ""

    def resolve_precision(self) -> bool:
        """Set `precision` to what runs on this machine's device, with a warning. Return whether it changed."""
        previous = self.precision
        if previous == "int8" and self.source().config()["model_type"] != WHISPER:
            self.precision = "float32"  # Only Whisper has an int8 implementation.
        self.precision = select_precision(self.precision, gpu=expects_cuda())
        return self.precision != previous

    def check_precision(self) -> None:
        """Raise `InputError` if this process would compute in another precision than `precision`."""
        device = select_device(self.precision)
        if runnable(self.precision, device) != self.precision:
            raise InputError(
                f"The worker on {platform.node()} can't run the encoder in {self.precision} on device {device}. Use "
                "workers that can, or add `set: {encoder: {precision: float32}}` to params.yaml."
            )

    def network(self) -> LayerFunction:
        """The loaded network, which all threads share."""
        return load_network(self.source(), self.precision, select_device(self.precision))

    def __getstate__(self) -> dict[str, Any]:
        # A scheduler's workers have another working directory.
        return vars(self) | {"_folder": self._folder and str(project_folder(self._folder))}

    def _frames(self, layers: list["torch.Tensor"]) -> "torch.Tensor":
        import torch

        if not all(-len(layers) <= index < len(layers) for index in self.frame_layers):
            raise InputError(f"{self.name} has layers 0 to {len(layers) - 1}, and not all of {self.frame_layers}.")
        chosen = [layers[index] for index in self.frame_layers]
        return torch.stack(chosen, 1) if chosen else layers[0][:, None][:, :0]

    def _crop_layer(self, layer: "torch.Tensor", start: int, first: int, last: int, end: int) -> "torch.Tensor":
        """Keep frames `first` to `last` of the window from `start` to `end`, after checking the frame count."""
        if not 0 <= len(layer) - (end - start) <= MAX_PADDING_FRAMES:
            raise InputError(f"The encoder {self.name} gave {len(layer)} frames, expected {end - start} of 20 ms.")
        return layer[first - start : last - start].float()

    def analyse(self, recording: Recording) -> Arrays:
        import torch

        network = self.network()
        count = (len(recording.samples) // HOP + 1) // 2
        moments, kept = [], []
        with torch.inference_mode():
            for start, first, last, end in windows(count):
                samples = recording.samples[start * STRIDE : end * STRIDE]
                layers = [self._crop_layer(layer, start, first, last, end) for layer in network(samples)]
                moments.append(torch.stack([torch.stack([layer.sum(0), layer.square().sum(0)]) for layer in layers]))
                kept.append(self._frames(layers).half().cpu().numpy())
            mean, square = (torch.stack(moments).double().sum(0) / count).cpu().numpy().transpose(1, 0, 2)
        deviation = np.sqrt(np.maximum(square - mean**2, 0))
        return {
            "mean": mean.astype(np.float32),
            "deviation": deviation.astype(np.float32),
            "frames": np.concatenate(kept),
        }
