"""An SQLite file of values by key, for what can always be worked out again. What is damaged counts as missing.

Only the standard library is imported, so that a stage with nothing to do can start quickly.
"""

import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")
#: What SQLite reports for a damaged file. Our statements are fixed, so a plain error means a damaged table definition.
DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT}


def _checksum(key: bytes, value: bytes) -> int:
    """The key is part of it, so that a damaged index can't give one key another's value."""
    return zlib.crc32(value, zlib.crc32(key))


class Shelf:
    """Threads and processes can share one. Without a location it lives in memory.

    It keeps SQLite's rollback journal: a write-ahead log needs shared memory, which network file systems lack.
    """

    def __init__(self, location: Path | None) -> None:
        self.location = location
        self._lock = threading.Lock()
        self._file: sqlite3.Connection | None = None

    def _open(self) -> sqlite3.Connection:
        if not self._file:
            if self.location:
                self.location.parent.mkdir(parents=True, exist_ok=True)
            file = sqlite3.connect(self.location or ":memory:", timeout=600, check_same_thread=False)
            file.executescript(
                "PRAGMA page_size=16384; PRAGMA synchronous=NORMAL;"
                "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, checksum INTEGER, value BLOB)"
            )
            self._file = file
        return self._file

    def _transact(self, mode: str, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """Do `work` in one transaction. If the file is damaged or has been deleted, do it on a new one."""

        def attempt() -> Result:
            with self._open() as file:
                file.execute(f"BEGIN {mode}")
                return work(file)

        with self._lock:
            try:
                return attempt()
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                # An error without a code is Python's own, about text in the file that it can't decode.
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
                if code & 0xFF not in DAMAGED and code != sqlite3.SQLITE_READONLY_DBMOVED:
                    raise
            self.close()
            if self.location and code != sqlite3.SQLITE_READONLY_DBMOVED:
                for path in list_files(self.location):
                    path.unlink(missing_ok=True)
            return attempt()

    def has(self, keys: Iterable[bytes]) -> list[bool]:
        """Whether each key has a value. No value is read, so `get` may yet find one damaged."""
        query, listed = "SELECT 1 FROM entries WHERE key = ?", list(keys)
        return self._transact("", lambda file: [bool(file.execute(query, (key,)).fetchall()) for key in listed])

    def keys(self) -> list[bytes]:
        """Every key that has a value."""
        return self._transact("", lambda file: [key for (key,) in file.execute("SELECT key FROM entries")])

    def get(self, key: bytes) -> bytes | None:
        """The value as it was put, or None. A damaged one is removed."""
        query = "SELECT checksum, value FROM entries WHERE key = ?"
        for checksum, value in self._transact("", lambda file: file.execute(query, (key,)).fetchall()):
            if isinstance(value, bytes) and checksum == _checksum(key, value):
                return value
            self.remove([key])
        return None

    def put(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        """Add or replace (key, value) pairs, all or none."""
        if rows := [(key, _checksum(key, value), value) for key, value in entries]:
            self._transact("IMMEDIATE", lambda file: file.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows))

    def remove(self, keys: Iterable[bytes]) -> None:
        """Forget these keys. Later values take their room."""
        rows = [(key,) for key in keys]
        self._transact("IMMEDIATE", lambda file: file.executemany("DELETE FROM entries WHERE key = ?", rows))

    def shrink(self) -> None:
        """Give the room of removed values back to the disk."""
        with self._lock:
            self._open().execute("VACUUM")

    def close(self) -> None:
        """Release the file. The next use opens it again."""
        if self._file:
            self._file.close()
        self._file = None


def list_files(location: Path) -> list[Path]:
    """Return the paths of an SQLite file's journals, and last its own, whether or not they exist."""
    return [Path(f"{location}{suffix}") for suffix in ("-journal", "-wal", "-shm", "")]
