"""Class folders: ROOT/CLASS/*.wav or ROOT/CLASS/SPEAKER/*.wav, optionally below a folder a split."""

import re
from pathlib import Path

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.files import audio_files
from accentlab.corpora.layouts.assembly import assemble
from accentlab.corpora.layouts.parts import make_unknown_split_error, splits_in
from accentlab.corpora.sheets.cells import SPLITS, plain, some
from accentlab.corpora.sheets.sheet import Sheet
from accentlab.errors import InputError


def _get_level_splits(names: set[str], level: int) -> dict[str, str]:
    """Return the split of each directory name at one depth, or "" for an unknown one; nothing if they are no splits.

    A class may be `pre_test` or `tr`, and a speaker `val` or `train_001`, so the names must clearly include train.
    """
    if all(plain(name) in SPLITS for name in names):
        return {name: SPLITS[plain(name)] for name in names}
    leading = {split for name in names for split in splits_in(re.split(r"[\W_]", name)[0], short=False)}
    has_train = any(plain(name) in ("train", "training") for name in names)
    if not has_train and not (level == 0 and len(leading) > 1):
        return {}
    return {name: "".join(splits_in(name, short=False)[-1:]) for name in names}


def split_directories(paths: list[str], root: Path) -> list[tuple[str, list[str]]]:
    """Return each relative path's split ("" without split directories), and the names of its other directories."""
    directories = [path.split("/")[:-1] for path in paths]
    # An unpacked archive often wraps everything in one more folder.
    while all(
        len(parts) > 1 and parts[0] == directories[0][0] and plain(parts[0]) not in SPLITS for parts in directories
    ):
        directories = [parts[1:] for parts in directories]
    for level in (0, 1):
        if all(len(parts) > level for parts in directories):
            splits = _get_level_splits({parts[level] for parts in directories}, level)
            if unknown := sorted(name for name, split in splits.items() if not split):
                raise make_unknown_split_error([f"{name} in {root}" for name in unknown])
            if splits:
                return [(splits[parts.pop(level)], parts) for parts in directories]
    return [("", parts) for parts in directories]


def get_class_columns(directories: list[list[str]]) -> dict[str, list[str]]:
    """Return the column `label`, and `speaker` if there are any, from the directory names of each recording."""
    columns = {"label": [parts[0] if parts else "" for parts in directories]}
    speakers = [parts[1] if len(parts) > 1 else "" for parts in directories]
    return columns | {"speaker": speakers} if len(set(speakers)) > 1 else columns  # CLASS/wav/*.wav names no speaker.


def read(root: Path, *, speaker: str | None) -> Corpus:
    """A sub-folder's name is the speaker in whichever class it appears, so one person can have several classes."""
    paths = audio_files(root)
    if not paths:
        raise InputError(f"{root} holds no recordings, and no manifest with a column `path`. See docs/corpora.md.")
    rows = split_directories(paths, root)
    if loose := [path for path, (split, parts) in zip(paths, rows, strict=True) if not parts and split != "test"]:
        raise InputError(
            f"These recordings in {root} are in no class folder: {some(loose)}. "
            "Move each into a folder named after its class, or write a manifest with `path`, `speaker` and `label`."
        )
    columns = {"path": paths, "split": [split for split, _ in rows]} | get_class_columns([parts for _, parts in rows])
    return assemble(Sheet(columns, [str(root / path) for path in paths]), root, layout="folders", speaker=speaker)
