"""Whisper's encoder, run on a clip's real length instead of 30 s of padding."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from accentlab.audio.decoding import HOP, RATE
from accentlab.encoders.precision import processor_flags, supported
from accentlab.encoders.weights import Weights

FFT = 400
#: The attention scores that stay in the processor's cache.
CACHED_SCORES = 2**18
#: oneDNN compiles kernels for each number of frames, which takes a tenth of a short clip's time. So few numbers occur.
FRAME_MULTIPLE = 8
#: Of the silence that fills a clip up to 30 s, so many frames are kept whole. After those, a frame stands for so many.
CLOSE_SILENCE, SILENCE_STEP = 10, 7


def _mel_filters(bands: int) -> torch.Tensor:
    """Slaney's triangles of unit area: evenly spaced below 1 kHz and logarithmically above."""
    growth = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / growth, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(growth * (mels - 15)))
    bins = np.fft.rfftfreq(FFT, 1 / RATE)
    triangles = [np.interp(bins, edges[i : i + 3], [0, 2 / (edges[i + 2] - edges[i]), 0]) for i in range(bands)]
    return torch.tensor(np.array(triangles), dtype=torch.float32)


def _has_bfloat16() -> bool:
    """The processor's flags aren't enough: oneDNN may be held to older instructions, and then has no VNNI either."""
    from accentlab.encoders.int8 import overflows

    return "bfloat16" in supported(gpu=False) and not overflows()


class WhisperEncoder:
    """Maps up to 30 s of samples to the frames of each layer: the embedding, then each block's output."""

    def __init__(self, weights: Path, config: dict[str, Any], precision: str, device: torch.device) -> None:
        self.device = device
        self.heads = config["encoder_attention_heads"]
        held = Weights(weights, "encoder.", precision, device)
        self.dtype = held.dtype
        #: That of the products which are never in int8: the convolutions and attention.
        self.product_dtype = torch.bfloat16 if precision == "int8" and _has_bfloat16() else held.dtype
        # In bfloat16, a few heads at a time are up to twice as fast as the fused kernel. With AMX they are slower.
        self.by_heads = device.type == "cpu" and self.product_dtype == torch.bfloat16
        self.by_heads &= "amx_bf16" not in processor_flags()
        self.filters = _mel_filters(config["num_mel_bins"]).to(device)
        self.window = torch.hann_window(FFT, device=device)
        self.convolutions = [
            [held.kept(f"{name}.{part}", self.product_dtype) for part in ("weight", "bias")]
            for name in ("conv1", "conv2")
        ]
        self.positions = held.kept("embed_positions.weight")
        self.blocks = [held.block(f"layers.{index}") for index in range(config["encoder_layers"])]
        self.final_gain, self.final_offset = held.kept("layer_norm.weight"), held.kept("layer_norm.bias")

    def _log_mel(self, samples: np.ndarray) -> torch.Tensor:
        spectrum = torch.stft(
            torch.tensor(samples, device=self.device), FFT, HOP, window=self.window, return_complex=True
        )
        power = spectrum.real.square() + spectrum.imag.square()
        mel = (self.filters @ power[:, :-1]).clamp(min=1e-10).log10()
        return (mel.clamp(min=mel.max() - 8) + 4) / 4

    def _attend(self, projected: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        parts = projected.view(len(projected), 3, self.heads, -1).permute(1, 2, 0, 3)
        queries, keys, values = parts.to(self.product_dtype, memory_format=torch.contiguous_format)
        if self.by_heads and len(projected) > 64:
            size = max(1, CACHED_SCORES // len(projected) ** 2)
            queries = queries * queries.shape[-1] ** -0.5
            heads = zip(queries.split(size), keys.split(size), values.split(size), strict=True)
            attended = torch.cat([bias.baddbmm(query, key.mT).softmax(-1) @ value for query, key, value in heads])
        else:
            attended = functional.scaled_dot_product_attention(queries[None], keys[None], values[None], bias)[0]
        return attended.transpose(0, 1).to(self.dtype, memory_format=torch.contiguous_format).flatten(1)

    def _embed(self, samples: np.ndarray) -> torch.Tensor:
        frames = self._log_mel(samples)
        # As matrix products these would round differently for each number of threads, which int8 then amplifies.
        for stride, (weight, bias) in enumerate(self.convolutions, 1):
            length = frames.shape[1]
            filled = functional.pad(frames.to(weight.dtype), (0, -length % (8 * FRAME_MULTIPLE)))
            frames = functional.conv1d(filled, weight, bias, stride, 1)[:, : -(-length // stride)]
            frames = functional.gelu(frames.to(self.dtype))
        return frames.T.contiguous()

    def _layers(self, frames: torch.Tensor, bias: torch.Tensor) -> Iterator[torch.Tensor]:
        count, filling = len(frames), -len(frames) % FRAME_MULTIPLE
        frames = functional.pad(frames, (0, 0, 0, filling))
        bias = functional.pad(bias, (0, filling), value=-np.inf).to(self.product_dtype)
        for block in self.blocks:
            yield frames[:count]
            frames = block["mix"](self._attend(block["project"](frames), bias)).add_(frames)
            frames = block["feed"](frames).add_(frames)
        yield functional.layer_norm(frames[:count], frames.shape[1:], self.final_gain, self.final_offset)

    def __call__(self, samples: np.ndarray) -> Iterator[torch.Tensor]:
        frames = self._embed(samples)
        return self._layers(frames + self.positions[: len(frames)], frames.new_zeros(1, len(frames)))

    def padded(self, samples: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        """The last layer for the samples filled up to 30 s with silence, and what attention adds to each frame's score.

        Without that silence the decoder mishears more words. But neighbouring frames of it are nearly the same, so only
        one in SILENCE_STEP is computed, and attention counts that one so many times.
        """
        total = len(self.positions)
        close = min(len(samples) // (2 * HOP) + CLOSE_SILENCE, total)
        frames = self._embed(np.pad(samples, (0, min(close + 2, total) * 2 * HOP - len(samples))))
        places = torch.arange(total, device=self.device)
        places = torch.cat([places[:close], places[close + SILENCE_STEP // 2 :: SILENCE_STEP]])
        bias = torch.where(places < close, 1, SILENCE_STEP).log()[None]
        frames = frames[places.clamp(max=close)] + self.positions[places]
        *_, last = self._layers(frames, bias)
        return last, bias.to(self.dtype)
