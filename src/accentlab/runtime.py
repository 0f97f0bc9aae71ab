"""Where work runs. Nothing here changes a result beyond rounding."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import lru_cache, wraps
from typing import TYPE_CHECKING, Any, TypeVar

from accentlab.errors import InputError
from accentlab.storage.fingerprints import library_version

if TYPE_CHECKING:
    import distributed
    import joblib
    import torch

Loaded = TypeVar("Loaded")
Result = TypeVar("Result")
DEVICE_VARIABLE = "ACCENTLAB_DEVICE"
SUBPROCESS_IDLE_TIMEOUT_SECONDS = 60
#: One lock serves every loader, so that loaders which call each other can't deadlock.
_LOADING = threading.RLock()


def once(keep: int | None = None) -> Callable[[Callable[..., Loaded]], Callable[..., Loaded]]:
    """Like `lru_cache(keep)`, but threads that ask together wait for one call, where each would make its own."""

    def decorate(load: Callable[..., Loaded]) -> Callable[..., Loaded]:
        cached = lru_cache(keep)(load)

        @wraps(load)
        def locked(*arguments: Any) -> Loaded:
            with _LOADING:
                return cached(*arguments)

        vars(locked)["cache_clear"] = cached.cache_clear
        return locked

    return decorate


def torch_device() -> "torch.device":
    """The device named by ACCENTLAB_DEVICE; by default CUDA where there is one."""
    import torch

    name = os.environ.get(DEVICE_VARIABLE, "auto")
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name.startswith("cuda") and not torch.cuda.is_available():
        raise InputError(f"The device is set to {name!r}, but torch finds no CUDA GPU. Use 'auto' or 'cpu'.")
    return torch.device(name)


def torch_is_cpu_only() -> bool:
    """Whether the installed torch is a build without CUDA. It isn't imported to find out."""
    return sys.platform == "darwin" or "+cpu" in (library_version("torch") or "")


def uses_cuda() -> bool:
    """Whether `torch_device` is a GPU."""
    return not torch_is_cpu_only() and torch_device().type == "cuda"


def expects_cuda(device: str = "auto") -> bool:
    """Return whether work with this `device` setting will run on a GPU. For "auto", torch decides.

    An explicit "cuda" is not checked here, because the GPUs may be those of a cluster's workers.
    """
    if device == "auto":
        device = os.environ.get(DEVICE_VARIABLE, "auto")
    return uses_cuda() if device == "auto" else device.startswith("cuda")


def shared_work(**options: str) -> "joblib.Parallel":
    """For jobs that release the GIL: threads on this machine, or else the scheduler's workers."""
    import joblib

    # Preferring threads makes joblib forget the configured number of workers, so that is passed on.
    return joblib.Parallel(joblib.effective_n_jobs(None), prefer="threads", **options)


@contextmanager
def deaf_workers() -> Iterator[None]:
    """Processes started inside ignore Ctrl-C, for which each would print a traceback. Their parent stops them."""
    handler = threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT)
    if callable(handler):
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        if callable(handler):
            signal.signal(signal.SIGINT, handler)


@once()
def _get_executor(module: str) -> Any:
    """Return the single-process executor for the functions of `module`."""
    # Unlike multiprocessing's, loky's processes inherit no loaded library and don't import `__main__`.
    from joblib.externals.loky import ProcessPoolExecutor

    return ProcessPoolExecutor(max_workers=1, timeout=SUBPROCESS_IDLE_TIMEOUT_SECONDS)


def run_in_subprocess(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call `function` in a process that runs only functions of its module, so its libraries stay out of this one."""
    executor = _get_executor(function.__module__)
    try:
        with deaf_workers():
            future = executor.submit(function, *arguments)
        return future.result()
    except (KeyboardInterrupt, BrokenExecutor):
        executor.shutdown(kill_workers=True)
        vars(_get_executor)["cache_clear"]()
        raise


def _send_device(client: "distributed.Client", device: str) -> None:
    """Set `device` on the cluster's current and future workers. "auto" leaves each worker its own setting."""
    from distributed import WorkerPlugin

    class DevicePlugin(WorkerPlugin):
        def setup(self, worker: object) -> None:
            self.worker_device = os.environ.get(DEVICE_VARIABLE, "auto")
            if device != "auto":
                os.environ[DEVICE_VARIABLE] = device

        def teardown(self, worker: object) -> None:
            os.environ[DEVICE_VARIABLE] = self.worker_device

    # The fixed name replaces the plugin of the previous run, even one that was killed.
    client.register_plugin(DevicePlugin(), name="accentlab-device")


@contextmanager
def compute(*, workers: int | None = None, device: str | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Send every `joblib.Parallel` inside to `workers` local cores (default: all), or to a Dask scheduler."""
    import joblib

    if device and device != "auto":
        os.environ[DEVICE_VARIABLE] = device
    if not scheduler:
        with joblib.parallel_config(n_jobs=workers or -1):
            yield
        return
    try:
        from distributed import Client, KilledWorker

        client = Client(scheduler, timeout=10)
    except ImportError as error:
        raise InputError("A scheduler is set, which needs accentlab's `cluster` extra.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"Can't reach the Dask scheduler at {scheduler}: {error}") from error
    with client, joblib.parallel_config(backend="dask", n_jobs=-1):
        _send_device(client, os.environ.get(DEVICE_VARIABLE, "auto"))
        try:
            yield
        except KilledWorker as error:
            raise BrokenExecutor from error
