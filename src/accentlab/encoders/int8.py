"""A linear layer in 8-bit integers, on oneDNN's kernels."""

import math
from functools import cache

import numpy as np
import torch

from accentlab.jit import compiled

#: GELU is max(x, 0) less a bump that depends on |x| and has gone by REACH. A polynomial gives that bump within 1e-4.
REACH = 4.5
_BUMP = np.polynomial.Chebyshev.interpolate(np.vectorize(lambda x: x * math.erfc(x / 2**0.5) / 2), 10, [0, REACH])
_POWERS = tuple(np.polynomial.chebyshev.cheb2poly(_BUMP.coef)[::-1].astype(np.float32))


@compiled(fastmath=True, nogil=True)
def _quantise(values: np.ndarray, codes: np.ndarray, steps: np.ndarray) -> None:
    magnitudes = values.view(np.int32)  # Floats of one sign sort as their bits do, and integer maxima vectorise.
    peaks = steps.view(np.int32)
    for row in range(values.shape[0]):
        peak = np.int32(1 << 23)
        for column in range(values.shape[1]):
            peak = max(peak, np.int32(magnitudes[row, column] & np.int32(0x7FFFFFFF)))
        peaks[row] = peak
        steps[row] = max(steps[row], np.float32(1e-20)) / np.float32(127)
        inverse = np.float32(1) / steps[row]
        for column in range(values.shape[1]):
            codes[row, column] = np.uint8(np.int32(values[row, column] * inverse + np.float32(128.5)))


@compiled(nogil=True, error_model="numpy")
def _quantise_pairs(values: np.ndarray, codes: np.ndarray, steps: np.ndarray) -> None:
    sizes = np.empty(values.shape[1] // 2, np.float32)
    for row in range(values.shape[0]):
        for pair in range(len(sizes)):
            first, second = values[row, 2 * pair], values[row, 2 * pair + 1]
            sizes[pair] = max(abs(first), abs(second), abs(first + second), np.float32(1e-20))
        steps.view(np.int32)[row] = sizes.view(np.int32).max()
        steps[row] = step = steps[row] / np.float32(127)
        for column in range(values.shape[1]):
            codes[row, column] = np.uint8(np.int32(values[row, column] / step + np.float32(128.5)))


@compiled(fastmath=True, nogil=True)
def _finish(product: np.ndarray, steps: np.ndarray, bias: np.ndarray, gelu: bool) -> None:
    for row in range(product.shape[0]):
        values, step = product[row], steps[row]
        for column in range(len(values)):
            values[column] = values[column] * step + bias[column]
        for column in range(len(values) if gelu else 0):
            at, bump = min(abs(values[column]) * np.float32(2 / REACH), np.float32(2)) - np.float32(1), np.float32(0)
            for power in _POWERS:
                bump = bump * at + power
            values[column] = max(values[column], np.float32(0)) - bump


def quantise(values: torch.Tensor, *, narrow: bool = False) -> tuple[torch.Tensor, torch.Tensor]:
    """Codes around 128, and a step for each row: `values` is about `(codes - 128) * steps`.

    With `narrow`, the steps are just wide enough that no two neighbouring codes add up to more than 128. Processors
    without VNNI add each pair of products in 16 bits, which holds 255 * 128. Halving the range of every weight would
    also do, with more rounding error.
    """
    codes, steps = torch.empty(values.shape, dtype=torch.uint8), torch.empty(len(values))
    (_quantise_pairs if narrow else _quantise)(values.contiguous().numpy(), codes.numpy(), steps.numpy())
    return codes, steps


class Int8Linear:
    """Weights have a scale for each output and inputs one for each frame, so no frame affects another."""

    def __init__(
        self, weight: torch.Tensor, bias: torch.Tensor | None, *, gelu: bool = False, narrow: bool | None = None
    ) -> None:
        self.gelu = gelu
        codes, self.steps = quantise(weight, narrow=overflows() if narrow is None else narrow)
        self.packed = torch.ops.onednn.qlinear_prepack(codes.bitwise_xor_(128).view(torch.int8), None)
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)
        self.bias = torch.zeros(len(weight)) if bias is None else bias.clone()

    def __call__(self, frames: torch.Tensor) -> torch.Tensor:
        codes, steps = quantise(frames)
        product = torch.ops.onednn.qlinear_pointwise(
            codes, 1.0, 128, self.packed, self.steps, self.zero_points, None, 1.0, 0, torch.float32, "none", [], ""
        )
        _finish(product.numpy(), steps.numpy(), self.bias.numpy(), self.gelu)
        return product


@cache
def overflows() -> bool:
    """Whether this machine's kernel gets the product of the largest codes wrong."""
    ones = torch.ones(64, 64)
    return not torch.allclose(Int8Linear(ones, None, narrow=False)(ones), ones @ ones, atol=0.1)


def works() -> bool:
    """Whether a small layer gives the right answer. The operators are private, so any torch may change them."""
    weight, frames = torch.arange(128.0).view(8, 16).sin(), torch.arange(64.0).view(4, 16).cos()
    try:
        return torch.allclose(Int8Linear(weight, weight[:, 0])(frames), frames @ weight.T + weight[:, 0], atol=0.1)
    except (AttributeError, RuntimeError, TypeError):
        return False
