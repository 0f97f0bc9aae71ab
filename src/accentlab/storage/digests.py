"""Hashes of files, and a cache of anything worked out from a file that lasts until the file changes.

Only the standard library is imported, so that a stage with nothing to do can start quickly.
"""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from accentlab.storage.shelf import Shelf

#: A file changed this lately could change again within one tick of its file system's clock, so it isn't remembered.
SETTLE_SECONDS = 2.0


def stamp(path: str | Path) -> str:
    """What any change to a file alters, even one that restores its size and date; "" for a file that just changed."""
    status = os.stat(path)  # noqa: PTH116 (called for every clip of every run)
    if abs(time.time() - status.st_ctime) < SETTLE_SECONDS:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


class StatCache:
    """JSON values of one `kind`, by a file's path and `stamp`. Without a location it lives in memory.

    It only saves time, so where its file can't be read or written it just remembers nothing.
    """

    def __init__(self, location: Path | None, kind: str) -> None:
        self.kind = kind
        self._shelf = Shelf(location)

    def _key(self, path: str) -> bytes:
        return os.fsencode(f"{self.kind}\0{path}")

    def get(self, path: str, stamp: str) -> Any:
        """What was put for the file in this state, or None."""
        with suppress(OSError, sqlite3.OperationalError):
            if entry := self._shelf.get(self._key(path)):
                state, value = json.loads(entry)
                return value if state == stamp else None
        return None

    def put(self, entries: Iterable[tuple[str, str, Any]]) -> None:
        """Remember (path, stamp, value) triples in one transaction. Take each stamp before reading its file."""
        rows = [(self._key(path), json.dumps([stamp, value]).encode()) for path, stamp, value in entries if stamp]
        with suppress(OSError, sqlite3.OperationalError):
            self._shelf.put(rows)

    def close(self) -> None:
        """Release the file."""
        self._shelf.close()


def sha256(path: str | Path) -> str:
    """The hash of a file's content."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def get_user_cache_path() -> Path:
    """Return the location of the `StatCache` that all of this user's projects share."""
    import platformdirs

    return platformdirs.user_cache_path("accentlab") / "files.sqlite"


def hash_files(paths: Iterable[Path], cache: Path | None = None, *, hide_paths: bool = False) -> dict[Path, str]:
    """Return each file's SHA-256. A file is read again only if it has changed since `cache` last saw it.

    With `hide_paths`, the cache holds a hash of each path, for files that may be participants'.
    """
    digests, new_entries = {}, []
    with closing(StatCache(cache, "sha256")) as known:
        for path in paths:
            name, state = str(path.absolute()), stamp(path)
            if hide_paths:
                name = hashlib.sha256(os.fsencode(name)).hexdigest()
            if not (digest := known.get(name, state)):
                digest = sha256(path)
                new_entries.append((name, state, digest))
            digests[path] = digest
        known.put(new_entries)
    return digests


def file_digest(path: str | Path, cache: Path | None = None) -> str:
    """`hash_files` for one file."""
    return hash_files([Path(path)], cache)[Path(path)]


def remove_cached_files(cache: Path, should_keep: Callable[[str], bool]) -> None:
    """Remove from `cache` all values about files, with their paths, except where `should_keep` accepts the SHA-256."""
    with closing(Shelf(cache)) as rows:
        keys = rows.keys()
        kept_paths = set()
        for key in keys:
            kind, _, path = key.partition(b"\0")
            if kind == b"sha256" and (entry := rows.get(key)) and should_keep(json.loads(entry)[1]):
                kept_paths.add(path)
        paths = {key: key.partition(b"\0")[2] for key in keys}
        rows.remove(key for key, path in paths.items() if path not in kept_paths and os.path.isabs(path))  # noqa: PTH117 (bytes)
        rows.shrink()
