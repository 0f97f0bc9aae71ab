"""Features in the manner of auDeep: the codes of recurrent autoencoders of mel spectrograms."""

from collections.abc import Sequence
from typing import Self

import joblib
import numpy as np
import torch

from accentlab.analysis.analyser import Analyser, Arrays
from accentlab.analysis.engine import Clips
from accentlab.checks import require_counts
from accentlab.errors import InputError
from accentlab.features.acoustic.mel import MelSpectrogram
from accentlab.features.extractor import Extractor, Table
from accentlab.features.sampling import batched, sample_clips, sample_rows
from accentlab.runtime import torch_device
from accentlab.torch_cpu import one_thread

CHUNK_WINDOWS = 256


def cut_windows(decibels: np.ndarray, length: int) -> np.ndarray:
    """The fewest evenly spaced windows that cover a spectrogram. A short one is padded with silence."""
    padded = np.pad(decibels, ((0, max(0, length - len(decibels))), (0, 0)), constant_values=-np.inf)
    starts = np.linspace(0, len(padded) - length, -(-len(padded) // length)).round().astype(int)
    return padded[starts[:, None] + np.arange(length)]


def clip_below(decibels: np.ndarray, level: float) -> torch.Tensor:
    """Map `level` dB and all under it to -1, and the peak to 1."""
    return 1 - 2 * torch.tensor(decibels, device=torch_device()).float().clamp(min=level) / level


class SequenceAutoencoder(torch.nn.Module):
    """Bidirectional GRUs. The code is the decoder's first state, and all that it knows of the input."""

    def __init__(self, bands: int, units: int, layers: int) -> None:
        super().__init__()
        self.encoder = torch.nn.GRU(bands, units, layers, batch_first=True, bidirectional=True)
        self.bridge = torch.nn.Linear(2 * layers * units, 2 * layers * units)
        self.decoder = torch.nn.GRU(1, units, layers, batch_first=True, bidirectional=True)
        self.output = torch.nn.Linear(2 * units, bands)

    def encode(self, windows: torch.Tensor) -> torch.Tensor:
        """(windows, 2 * layers * units) codes."""
        return self.bridge(self.encoder(windows)[1].transpose(0, 1).flatten(1)).tanh()

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        count, length, _ = windows.shape
        state = self.encode(windows).view(count, -1, self.decoder.hidden_size).transpose(0, 1).contiguous()
        clock = torch.linspace(-1, 1, length, device=windows.device).expand(count, length)[:, :, None]
        return self.output(self.decoder(clock, state)[0])


class Autoencoder(Extractor):
    """One autoencoder for each clipping level. A clip's features are its windows' mean codes, joined.

    Training takes `steps` batches whatever the corpus. `errors_` has the root mean square error of each level's steps.
    """

    weights_: list[dict[str, np.ndarray]]
    errors_: np.ndarray

    def __init__(
        self,
        *,
        spectrogram: MelSpectrogram,
        levels: Sequence[float] = (-40, -50, -60, -70),
        units: int = 64,
        layers: int = 2,
        window: int = 25,
        steps: int = 800,
        batch_size: int = 32,
        learning_rate: float = 0.003,
        max_windows: int = 20_000,
        max_clips: int = 10_000,
        seed: int = 0,
    ) -> None:
        self.spectrogram = spectrogram
        self.levels = levels
        self.units = units
        self.layers = layers
        self.window = window
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.max_windows = max_windows
        self.max_clips = max_clips
        self.seed = seed

    def analysers(self) -> list[Analyser]:
        return [self.spectrogram]

    def check_parameters(self) -> None:
        require_counts(self, "units", "layers", "window", "steps", "batch_size", "max_windows", "max_clips")
        if not self.levels or max(self.levels) >= 0 or len(set(self.levels)) < len(self.levels):
            raise InputError(f"Autoencoder: `levels` must be different dB values below 0, not {list(self.levels)}.")

    def fit(self, clips: Clips) -> Self:
        self.check_parameters()
        results = sample_clips(clips, self.max_clips, self.seed).stream(self.spectrogram)
        windows = sample_rows(map(self._windows, results), self.max_windows, self.seed)
        trained = joblib.Parallel()(joblib.delayed(self._train)(windows, level) for level in self.levels)
        self.weights_ = [weights for weights, _ in trained]
        self.errors_ = np.array([errors for _, errors in trained])
        return self

    @torch.inference_mode()
    def transform(self, clips: Clips) -> Table:
        networks = [self._network() for _ in self.levels]
        for network, weights in zip(networks, self.weights_, strict=True):
            network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()}, strict=False)
        names = [f"code{index}_{level:g}dB" for level in self.levels for index in range(2 * self.layers * self.units)]
        values = np.zeros((len(clips), len(names)), np.float32)
        cut = map(self._windows, clips.stream(self.spectrogram))
        parts = ((owner, 1 / len(windows), window) for owner, windows in enumerate(cut) for window in windows)
        # cuDNN's default TF32 arithmetic would make a code depend on its batch in the third decimal.
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            for chunk in batched(parts, CHUNK_WINDOWS):
                owners, shares, windows = map(np.array, zip(*chunk, strict=True))
                pairs = zip(networks, self.levels, strict=True)
                codes = torch.cat([network.encode(clip_below(windows, level)) for network, level in pairs], dim=1)
                np.add.at(values, owners, codes.cpu().numpy() * shares[:, None].astype(np.float32))
        return Table(values, names)

    def _windows(self, result: Arrays) -> np.ndarray:
        return cut_windows(result["decibels"], self.window)

    def _network(self) -> SequenceAutoencoder:
        """Seeded from its own generator, as torch's global one is shared by a worker's threads."""
        network = SequenceAutoencoder(self.spectrogram.bands, self.units, self.layers)
        generator = torch.Generator().manual_seed(self.seed)
        for parameter in network.parameters():
            torch.nn.init.uniform_(parameter, -(self.units**-0.5), self.units**-0.5, generator=generator)
        return network.to(torch_device())

    def _train(self, windows: np.ndarray, level: float) -> tuple[dict[str, np.ndarray], list[float]]:
        """The weights that `SequenceAutoencoder.encode` needs, and each step's error."""
        network, errors = self._network(), []
        optimiser = torch.optim.Adam(network.parameters(), self.learning_rate, fused=True)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, self.steps)
        # Training magnifies rounding, so it gets one thread whatever the worker count. The levels run side by side.
        with one_thread():
            for batch in np.random.default_rng(self.seed).integers(len(windows), size=(self.steps, self.batch_size)):
                target = clip_below(windows[batch], level)
                error = torch.nn.functional.mse_loss(network(target), target).sqrt()
                optimiser.zero_grad()
                error.backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
                optimiser.step()
                schedule.step()
                errors.append(error.item())
        state = network.state_dict()
        return {name: state[name].cpu().numpy() for name in state if name.startswith(("encoder", "bridge"))}, errors
