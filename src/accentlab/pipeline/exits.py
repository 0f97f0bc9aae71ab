"""How commands and stages end when something is wrong with their input or their machine."""

import atexit
import gc
import io
import os
import signal
import sqlite3
import sys
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager

from accentlab.errors import InputError
from accentlab.storage.own_code import mistakes

#: What shells report for a program that Ctrl-C ended.
INTERRUPTED = 130


def _message(error: BaseException) -> str | None:
    """What to tell the user about `error`; None if it is a fault of the program, whose traceback is then of use."""
    match error:
        case InputError() | OSError():
            return str(error)
        case sqlite3.DatabaseError():
            return f"can't use the store: {error}. Free some disk space, or delete the store's folder."
        case MemoryError():
            return "out of memory. Cut long recordings into segments, or use fewer workers."
        case BrokenExecutor():
            return "a worker process was killed, most likely for lack of memory. Run again, with fewer workers."
        case UnicodeEncodeError(encoding="ascii"):
            return "this system's locale allows only ASCII. Set PYTHONUTF8=1, or use a UTF-8 locale."
    return None


@contextmanager
def _noticing_interrupts() -> Iterator[None]:
    """Raise KeyboardInterrupt after a Ctrl-C, also where a library that was loading made another error of it."""
    pressed = []

    def interrupt(*_: object) -> None:
        pressed.append(True)
        raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    if ours := is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if pressed:
            raise KeyboardInterrupt


@contextmanager
def _flushed_output() -> Iterator[None]:
    """Print as UTF-8, and finish printing here: at exit, Python reports a closed pipe or a full disk in its own way."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file name that isn't valid text comes out as the bytes that it was.
            stream.reconfigure(encoding="utf-8", errors="surrogateescape" if stream is sys.stdout else stream.errors)
    try:
        yield
    finally:
        try:
            if sys.stdout:
                sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


@contextmanager
def plain_errors() -> Iterator[None]:
    """Exit with a message instead of a traceback."""
    # Imports make many objects that never die. Looking for cycles among them takes a fifth of importing torch.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # joblib replaces a worker whose memory has grown, as it does after a long clip. No work is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    # It also warns of the work that is dropped when a run is cut short.
    warnings.filterwarnings("ignore", r"\d+ tasks ", module="joblib")
    warnings.formatwarning = lambda message, *_, **__: f"accentlab: {message}\n"
    try:
        with _noticing_interrupts(), _flushed_output(), mistakes():
            yield
    except (BrokenPipeError, KeyboardInterrupt) as error:
        sys.exit(INTERRUPTED if isinstance(error, KeyboardInterrupt) else 1)
    except Exception as error:
        if (message := _message(error)) is None:
            raise
        sys.exit(f"accentlab: {message}")
