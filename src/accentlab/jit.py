"""The one decorator for loops that numba compiles."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit(**options)`, which keeps the machine code for later runs wherever numba has a folder to write to."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # The installation and the home folder are both read-only, as in a container.
            return numba.njit(**options)(function)

    return decorate
