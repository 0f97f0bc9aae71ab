"""Getting the most from torch on a CPU. On a GPU each of these does the plain thing."""

import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import numpy as np
import torch

Result = TypeVar("Result")
#: The most numbers in a block of a product or a batch of matrices: few enough to stay in the processor's cache.
CACHED_NUMBERS = 1 << 20


def zeros(*shape: int, device: torch.device) -> torch.Tensor:
    """float32 zeros. NumPy asks for huge pages, which makes the first touch of a large array quicker."""
    if device.type == "cpu":
        return torch.from_numpy(np.empty(shape, np.float32)).zero_()
    return torch.zeros(shape, device=device)


def _onednn_product(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """MKL, which `@` calls, runs at half of oneDNN's speed on AMD's processors."""
    return torch.ops.mkldnn._linear_pointwise(left, right.contiguous().T, None, "none", [], "")


@cache
def has_onednn() -> bool:
    """Whether oneDNN's product gives the right answer. The operator is private, so any torch may change it."""
    rows, x86 = torch.arange(6.0).view(2, 3), platform.machine().lower() in ("x86_64", "amd64")
    try:
        return x86 and _onednn_product(rows, rows.T).equal(rows @ rows.T)
    except (AttributeError, RuntimeError, TypeError):
        return False


def add_product(total: torch.Tensor, left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """`total += left @ right` in float32."""
    if total.device.type != "cpu" or not has_onednn():
        return total.addmm_(left, right)
    axis = int(total.shape[1] > total.shape[0])
    size = max(1, CACHED_NUMBERS // total.shape[1 - axis])
    for part, piece in zip(total.split(size, axis), (left, right)[axis].split(size, axis), strict=True):
        first, second = (left, piece) if axis else (piece, right)
        part += _onednn_product(first, second)
    return total


@contextmanager
def one_thread() -> Iterator[int]:
    """Hold torch to one thread, and give the number that it had."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield threads
    finally:
        torch.set_num_threads(threads)


def side_by_side(work: Callable[..., Result], *items: Sequence) -> list[Result]:
    """`map` for work whose products are too small to share: each of torch's threads takes whole items."""
    if len(items[0]) == 1:
        return list(map(work, *items))
    with one_thread() as threads, ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        return list(pool.map(work, *items))


def for_batches(work: Callable[..., object], *tensors: torch.Tensor, rank: int) -> None:
    """Call `work` on matching batches of the tensors' rows, each row of which stands for a `rank` x `rank` matrix.

    torch factorises the matrices of a batch in turn, and each is too small to share, so a thread takes a whole batch.
    """
    size = max(1, CACHED_NUMBERS // rank**2)
    if tensors[0].is_cpu:
        side_by_side(work, *(tensor.split(size) for tensor in tensors))
    else:
        work(*tensors)
