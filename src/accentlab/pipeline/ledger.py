"""A record of the files that stages have written in this copy of the project, to tell them from the user's."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from accentlab.pipeline import layout

FILE = layout.LOCAL / "written.jsonl"
#: In place of a hash: the file is the pipeline's whatever it holds.
ANY = "any"


def md5(file: Path) -> str:
    """The hash by which DVC knows a file."""
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def entry(file: Path, digest: Callable[[Path], str] = md5) -> str:
    """What the record holds for a finished file. Those in data/ are large and nobody edits them, so aren't read."""
    return ANY if file.is_relative_to(layout.DATA) else digest(file)


def read() -> dict[Path, str]:
    """The latest entry for each file."""
    entries = {}
    for line in FILE.read_bytes().splitlines() if FILE.is_file() else ():
        with suppress(ValueError):  # A full disk can cut a line short.
            name, digest = json.loads(line)
            entries[Path(name)] = digest
    return entries


def _lines(entries: Mapping[Path, str]) -> str:
    return "".join("\n" + json.dumps([file.as_posix(), digest]) for file, digest in entries.items())


def add(entries: Mapping[Path, str]) -> None:
    """Append to the record."""
    FILE.parent.mkdir(parents=True, exist_ok=True)
    with FILE.open("a", encoding="utf-8") as record:
        record.write(_lines(entries))


def rewrite(entries: Mapping[Path, str]) -> None:
    """Replace the record, whole or not at all."""
    FILE.parent.mkdir(parents=True, exist_ok=True)
    FILE.with_suffix(".new").write_text(_lines(entries), encoding="utf-8")
    FILE.with_suffix(".new").replace(FILE)


@contextmanager
def recording() -> Iterator[None]:
    """Enter each output before Python creates it, so that what a killed stage leaves is known to be the stage's."""
    files: set[Path] = set()
    project, active = Path.cwd(), True

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            name = arguments[0]
        elif event == "os.rename":
            name = arguments[1]
        else:
            return
        if active and not isinstance(name, int) and (full := project / os.fsdecode(name)).is_relative_to(project):
            file = full.relative_to(project)
            if file not in files and any(map(file.is_relative_to, layout.OUTPUTS)):
                files.add(file)
                add({file: ANY})

    sys.addaudithook(watch)
    try:
        yield
    finally:
        active = False  # A hook can't be removed.
        add({file: entry(file) for file in files if file.is_file()})
