"""A record of the store entries and the clips that each stage used, so that pruning needs none of the stage's code.

A record is a text file. Each run adds a line "# STATE", and then a line for each entry or clip before it uses it, so a
killed run's work is on record too.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

#: The first line of a record. Its state is a SHA-256.
RECORD_HEADER = re.compile(rb"# [0-9a-f]{64}\r?\n")
#: Starts a line that stands for a clip. No entry's name starts with it.
CLIP_PREFIX = "@"
HASH_LENGTH = 12
#: A run with the first of these lines and without the second is in progress, or was interrupted.
RUN_START, RUN_END = "!start", "!end"


@dataclass
class _ActiveRun:
    store: Path
    record: Path
    audio_keys: set[str] = field(default_factory=set)


#: The run of the stage that this process executes, if any.
_active_runs: list[_ActiveRun] = []


def _append_lines(record: Path, lines: Iterable[str]) -> None:
    with record.open("a", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)


@contextmanager
def recording(store: Path, record: Path, state: str) -> Iterator[None]:
    """Add a run to `record`, with each entry and clip of `store` that is used inside. `state` names its inputs."""
    record.parent.mkdir(parents=True, exist_ok=True)
    _append_lines(record, [f"# {state}", RUN_START])
    _active_runs.append(_ActiveRun(store, record))
    try:
        yield
        _append_lines(record, [RUN_END])
    finally:
        _active_runs.pop()


def used(entry: Path) -> Path:
    """Put a file or folder of the store on record, and give it back."""
    for run in _active_runs:
        if entry.is_relative_to(run.store):
            _append_lines(run.record, [entry.relative_to(run.store).as_posix()])
    return entry


def make_recording_token(digest: str) -> str:
    """Return the prefix that the tokens of all clips share whose file has the SHA-256 `digest`."""
    return CLIP_PREFIX + digest[:HASH_LENGTH]


def make_clip_token(audio_key: str) -> str:
    """Return the line that stands for a clip in a record. `audio_key` starts with the digest of the clip's file."""
    return f"{make_recording_token(audio_key)}:{hashlib.sha256(audio_key.encode()).hexdigest()[:HASH_LENGTH]}"


def record_clips(store: Path | None, audio_keys: Iterable[str]) -> None:
    """Record that the running stage uses these clips' results in `store`."""
    for run in _active_runs:
        if store == run.store:
            new_keys = set(audio_keys) - run.audio_keys
            _append_lines(run.record, sorted(map(make_clip_token, new_keys)))
            run.audio_keys |= new_keys


def find_records(directory: Path) -> list[Path]:
    """Return the records under `directory`. A file counts only if it starts as a record does."""
    records = []
    for path in sorted(directory.rglob("*.txt")):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                if RECORD_HEADER.match(file.readline(100)):
                    records.append(path)
    return records


def runs(record: Path) -> dict[str, set[str]]:
    """The entries and clip tokens that the last run in each state used. The latest run comes last.

    An unfinished run also counts as using all that the run before it used.
    """
    found: dict[str, set[str]] = {}
    previous: set[str] = set()
    for run in record.read_text(encoding="utf-8", errors="replace").split("# ")[1:]:
        state, *entries = run.split() or [""]
        found.pop(state, None)
        is_unfinished = RUN_START in entries and RUN_END not in entries
        previous = set(entries) - {RUN_START, RUN_END} | (previous if is_unfinished else set())
        found[state] = previous
    return found


def ever_used(record: Path) -> set[str]:
    """The entries and clip tokens of all runs."""
    return set(record.read_text(encoding="utf-8", errors="replace").split())


def rewrite(record: Path, kept: dict[str, set[str]]) -> None:
    """Leave only these runs on record."""
    lines = [line for state, entries in kept.items() for line in (f"# {state}", *sorted(entries))]
    record.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
