"""Remove from the store what a project no longer uses, and nothing that another project uses or that is a user's."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from accentlab.errors import InputError
from accentlab.pipeline import layout
from accentlab.storage import shelf, usage
from accentlab.storage.digests import remove_cached_files, sha256

#: The names that accentlab gives to entries. No other file in the store's directory is deleted.
ENTRY = re.compile(r"\w+-[0-9a-f]{20}\.sqlite|(fitted|checkpoints)/[0-9a-f]{20}")
#: The names of the files in an entry that is a directory: checkpoints, and the temporary files of a killed write.
CHECKPOINT_NAME = re.compile(r"[0-9a-f]{20}|\.[0-9a-f]{20}\.\d+")
#: The names of the directories in the store's `projects/` that hold a project's records.
RECORD_DIRECTORY_NAME = re.compile(r"own|[0-9a-f]{20}")

#: The entry names and clip tokens that one run of one stage used.
Run = set[str]


def _records(project: Path) -> Path:
    """Where a project's records lie. A store inside the project moves with it, so that name holds no path."""
    store, project = layout.store(project), project.resolve()
    is_own = store.resolve() == project / ".store"
    return store / "projects" / ("own" if is_own else hashlib.sha256(os.fsencode(project)).hexdigest()[:20])


def _hash_state(config_file: Path, clips_file: Path) -> str:
    """Hash the inputs that decide what a stage uses of the store: its settings and the corpus's clips."""
    digests = [sha256(file) for file in (config_file, clips_file) if file.is_file()]
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()


def recording_use(config_file: Path) -> AbstractContextManager[None]:
    """Record what the stage with these settings uses of the store."""
    record = _records(layout.workspace()) / config_file.relative_to(layout.CONFIG).with_suffix(".txt")
    return usage.recording(layout.store(), record, _hash_state(config_file, layout.CLIPS))


def _is_clip_token(line: str) -> bool:
    return line.startswith(usage.CLIP_PREFIX)


def _load_recording_tokens(project: Path) -> set[str]:
    """Return the tokens of the recordings in the project's corpus and test corpora."""
    from accentlab.storage import archive

    clips = archive.load(project / layout.CLIPS)
    for file in (project / layout.TEST_CORPORA).glob("[!.]*"):
        clips += archive.load(file)["corpus"].clips
    return {usage.make_recording_token(clip.digest) for clip in clips}


def _find_current_run(project: Path, record: Path, recordings: set[str]) -> dict[str, Run]:
    """Return the one run of `record` that still counts, by its state; nothing if the stage is idle or removed."""
    file = project / layout.CONFIG / record.relative_to(_records(project)).with_suffix(".json")
    if not file.is_file() or json.loads(file.read_bytes())["settings"] is None:
        return {}
    runs, state = usage.runs(record), _hash_state(file, project / layout.CLIPS)
    if state in runs:
        return {state: runs[state]}
    # The stage has not run on its current inputs. It will likely need what it used last, except for removed recordings.
    state, run = runs.popitem()
    return {state: {line for line in run if not _is_clip_token(line) or line.partition(":")[0] in recordings}}


def _find_other_records(own_directory: Path) -> list[Path]:
    directories = [
        path
        for path in sorted(own_directory.parent.glob("*"))
        if RECORD_DIRECTORY_NAME.fullmatch(path.name) and path != own_directory and not path.is_symlink()
    ]
    return [record for directory in directories for record in usage.find_records(directory)]


def _find_entries(store: Path) -> dict[str, list[Path]]:
    """Return each entry's files by the entry's name. Other files in a checkpoint directory are no part of it."""
    entries = {}
    for path in sorted([*store.glob("*"), *store.glob("fitted/*"), *store.glob("checkpoints/*")]):
        name = path.relative_to(store).as_posix()
        if not ENTRY.fullmatch(name) or path.is_symlink():
            continue
        if name.startswith("checkpoints/"):
            files = [file for file in path.glob("*") if CHECKPOINT_NAME.fullmatch(file.name)]
        else:
            files = shelf.list_files(path) if path.suffix == ".sqlite" else [path]
        if any(file.is_file() for file in files):
            entries[name] = [file for file in files if file.is_file()]
    return entries


def _sum_sizes(files: Iterable[Path]) -> int:
    return sum(file.stat().st_size for file in files if file.is_file())


def _delete_files(files: Iterable[Path], root: Path) -> None:
    """Delete `files`, and the directories below `root` that this leaves empty."""
    for file in files:
        file.unlink(missing_ok=True)
        with suppress(OSError):
            for parent in file.relative_to(root).parents[:-1]:
                (root / parent).rmdir()


def _remove_results(entry: Path, is_unused: Callable[[str], bool], *, dry_run: bool) -> tuple[int, int]:
    """Remove the results whose clip token `is_unused`. Return their count and the bytes freed."""
    size = _sum_sizes([entry])
    with closing(shelf.Shelf(entry)) as results:
        keys = results.keys()
        stale = [key for key in keys if is_unused(usage.make_clip_token(key.decode().rpartition(":")[0]))]
        if dry_run or not stale:
            return len(stale), size * len(stale) // max(len(keys), 1)
        results.remove(stale)
        results.shrink()
    return len(stale), size - _sum_sizes([entry])


@dataclass
class Pruned:
    """What `prune` removed, or would remove, and what it kept. Sizes are in bytes."""

    #: The names of the entries that are removed whole.
    entries: list[str] = field(default_factory=list)
    #: The number of single clips' results that are removed, by the name of their entry.
    results: dict[str, int] = field(default_factory=dict)
    #: Other projects' records that are removed, relative to the store.
    records: list[str] = field(default_factory=list)
    freed: int = 0
    kept: int = 0
    #: The part of `kept` that isn't known to be this project's.
    kept_for_others: int = 0
    #: The number of clips that this project no longer uses and another project does.
    clips_kept_for_others: int = 0


def prune(project: Path, *, everything: bool = False, dry_run: bool = False) -> Pruned:
    """Keep what the project's last `dvc repro` used. Unless `everything` is set, keep what may be others' too."""
    if not (project / layout.CLIPS).is_file() or not (project / layout.CONFIG).is_dir():
        raise InputError(f"Run `dvc repro` in {project} first: only a run shows what the project uses.")
    store, own_directory = layout.store(project), _records(project)
    entries, recordings = _find_entries(store), _load_recording_tokens(project)
    current = {record: _find_current_run(project, record, recordings) for record in usage.find_records(own_directory)}
    own_runs = [run for runs in current.values() for run in runs.values()]
    own_current, own_history = set().union(*own_runs), set().union(*map(usage.ever_used, current))

    other_records = _find_other_records(own_directory)
    other_runs: list[Run] = []
    other_history: set[str] = set()
    if not everything and (other_records or own_directory.name != "own"):
        other_runs = [usage.runs(record).popitem()[1] for record in other_records]
        # In a shared store, an entry on no record may be a training command's.
        other_history = (entries.keys() - own_history).union(*map(usage.ever_used, other_records))
    in_use = own_current.union(*other_runs)
    # The records of version 0.2.0 list no clips, so any result in their entries may be in use.
    with_unknown_clips = set().union(*(run for run in [*own_runs, *other_runs] if not any(map(_is_clip_token, run))))

    pruned = Pruned(clips_kept_for_others=sum(map(_is_clip_token, own_history & in_use - own_current)))
    for name, files in entries.items():
        size, freed = _sum_sizes(files), 0
        if name not in own_current and name not in other_history:
            pruned.entries.append(name)
            freed = size
            if not dry_run:
                _delete_files(files, store)
        elif name.endswith(".sqlite") and name not in with_unknown_clips:

            def is_unused(token: str, name: str = name) -> bool:
                return token not in in_use and (name in own_history or token in own_history)

            result_count, freed = _remove_results(store / name, is_unused, dry_run=dry_run)
            if result_count:
                pruned.results[name] = result_count
        pruned.freed += freed
        pruned.kept += size - freed
        pruned.kept_for_others += 0 if name in own_current else size - freed

    removed_records = other_records if everything else []
    pruned.records = [record.relative_to(store).as_posix() for record in removed_records]
    if not dry_run:
        recordings |= {line.partition(":")[0] for line in in_use if _is_clip_token(line)}
        remove_cached_files(layout.stat_cache(project), lambda digest: usage.make_recording_token(digest) in recordings)
        # Once the project's past is off the record, others can prune what it shared with them.
        for record, runs in current.items():
            if runs:
                usage.rewrite(record, runs)
            else:
                removed_records.append(record)
        _delete_files(removed_records, store)
    return pruned
