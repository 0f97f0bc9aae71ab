"""Which number format the encoder runs in."""

import platform
import sys
import warnings
from contextlib import closing
from pathlib import Path

from accentlab.runtime import run_in_subprocess
from accentlab.storage.digests import StatCache, get_user_cache_path
from accentlab.storage.fingerprints import code_digest

PRECISIONS = ("int8", "bfloat16", "float16", "float32")


def processor_flags() -> list[str]:
    """The names of the processor's instruction sets, where the system lists them."""
    return Path("/proc/cpuinfo").read_text().split() if platform.system() == "Linux" else []


def supported(*, gpu: bool) -> list[str]:
    """The precisions that this machine runs quickly, the quickest first."""
    if gpu:
        return ["float16", "bfloat16", "float32"]
    quick = {"int8": platform.machine().lower() in ("x86_64", "amd64"), "bfloat16": "avx512_bf16" in processor_flags()}
    return [*(name for name, is_quick in quick.items() if is_quick), "float32"]


def _probe_int8() -> bool:
    from accentlab.encoders import int8

    return int8.works()


def has_int8_kernels() -> bool:
    """Return whether torch's int8 operators work here, without importing torch into this process.

    The answer is cached for each host, until the int8 code or the version of one of its libraries changes.
    """
    if "torch" in sys.modules:
        return _probe_int8()
    host, version = platform.node(), code_digest("accentlab.encoders.int8")
    with closing(StatCache(get_user_cache_path(), "int8 kernels")) as cache:
        works = cache.get(host, version)
        if works is None:
            works = run_in_subprocess(_probe_int8)
            cache.put([(host, version, works)])
    return works


def warn_precision_fallback(precision: str, subject: str) -> None:
    """Warn that float32 replaces `precision`, which `subject` does not support."""
    warnings.warn(f"The encoder runs in float32, because {subject} does not support {precision}.", stacklevel=1)


def select_precision(precision: str, *, gpu: bool) -> str:
    """Return `precision` if the device supports it, or else float32 with a warning."""
    if precision not in supported(gpu=gpu):
        warn_precision_fallback(precision, "the GPU" if gpu else "this CPU")
        return "float32"
    if precision == "int8" and not has_int8_kernels():
        warn_precision_fallback(precision, "the installed torch")
        return "float32"
    return precision
