"""The threads that do the requests' work, and the process's use of cores and memory."""

import asyncio
import ctypes
import gc
import os
import platform
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

Result = TypeVar("Result")
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8
#: Kernels kept, each for one layer's shape at one length of clip. One clip needs about 20.
KERNELS = 128


def bound_memory() -> None:
    """Stop the caches that would grow with every new length of clip. Call it before torch first runs."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, str(KERNELS))
    if _GLIBC:  # Otherwise each thread keeps a heap as large as its longest clip needed.
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release_memory() -> None:
    """Give freed memory back to the system."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def settle() -> None:
    """After loading: drop what only that needed, and collect cycles as often as a long-lived process must."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(2000)
    release_memory()


async def _run_in_thread(executor: ThreadPoolExecutor, job: Callable[[], Result]) -> Result:
    """Run `job` on `executor`. Cancellation drops a queued job, and waits for a running one, which holds its memory."""
    future = executor.submit(job)
    try:
        return await asyncio.wrap_future(future)
    except asyncio.CancelledError:
        if not future.cancel():
            with suppress(Exception):
                await asyncio.wrap_future(future)
        raise


class Workers:
    """Runs `count` jobs at once, in the order of their arrival. At most half of them are large, or else one."""

    def __init__(self, count: int) -> None:
        import torch

        self.count, self.cores, self.jobs = count, torch.get_num_threads(), 0
        self._free = asyncio.Semaphore(count)
        self._free_for_large = asyncio.Semaphore(max(1, count // 2))
        self._threads = ThreadPoolExecutor(count, "worker")
        self._checkers = ThreadPoolExecutor(count, "checker")

    async def check(self, job: Callable[[], Result]) -> Result:
        """Run a short job beside the queue, so that bad input is refused without waiting its turn."""
        return await _run_in_thread(self._checkers, job)

    async def run(self, job: Callable[[], Result], *, large: bool) -> Result:
        """Run `job` when its turn comes, unless cancelled before that. A `large` one needs much memory."""
        if not large:
            return await self._run(job)
        async with self._free_for_large:
            try:
                return await self._run(job)
            finally:
                await self.check(release_memory)

    async def _run(self, job: Callable[[], Result]) -> Result:
        self.jobs += 1
        try:
            async with self._free:
                return await _run_in_thread(self._threads, lambda: self._on_share_of_cores(job))
        finally:
            self.jobs -= 1

    def _on_share_of_cores(self, job: Callable[[], Result]) -> Result:
        """A lone job gets all cores. Under load each keeps to its share, as torch's threads spin while they wait."""
        import torch

        if (share := max(1, self.cores // max(1, min(self.jobs, self.count)))) != torch.get_num_threads():
            torch.set_num_threads(share)  # For this thread only.
        return job()
