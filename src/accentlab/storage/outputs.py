"""Writing where a user says, without ever replacing a file of theirs.

A text file gets a seal: its own hash, spelt in spaces and tabs at the end of its last line, where no program that reads
it minds. Any edit breaks the seal. A trained model took long to make, and is replaced only on request.
"""

import hashlib
import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from accentlab.errors import InputError
from accentlab.storage import archive

SEAL_BITS = 64
#: At most this many files are named in a message.
MOST_NAMED = 10


def _seal(content: bytes) -> bytes:
    bits = f"{int.from_bytes(hashlib.sha256(content).digest()[: SEAL_BITS // 8]):0{SEAL_BITS}b}"
    return bits.replace("0", " ").replace("1", "\t").encode() + b"\n"


def _is_ours(path: Path, kind: type | None) -> bool:
    if kind:
        try:
            return isinstance(archive.load(path), kind)
        except InputError:
            return False
    with path.open("rb") as file:  # The end alone rules out a recording, however large it is.
        file.seek(max(path.stat().st_size - SEAL_BITS - 1, 0))
        seal = file.read()
    return not seal.strip() and seal == _seal(path.read_bytes()[: -len(seal)])


def check_outputs(paths: Iterable[Path], kind: type | None = None) -> None:
    """Refuse `paths` unless each can be written, and is new, empty, or accentlab's own and unedited.

    Its own are those that `write_text` wrote or, where a `kind` is given, saved objects of that class.
    """
    taken = []
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file to write.")
        if path.is_file() and path.stat().st_size and not _is_ours(path, kind):
            taken.append(str(path))
        elif path.is_file() or not path.exists():
            folder = next(parent for parent in path.resolve().parents if parent.exists())
            if not folder.is_dir() or not os.access(folder, os.W_OK):
                raise InputError(f"Can't write {path}, as {folder} is no folder that may be written to.")
    if taken:
        more = f" and {len(taken) - MOST_NAMED:,} more" * (len(taken) > MOST_NAMED)
        raise InputError(
            f"Won't replace {', '.join(taken[:MOST_NAMED])}{more}: only an unedited file that this command wrote is "
            "replaced. Choose another name, or move the file away."
        )


def write_text(path: Path, text: str) -> None:
    """Write `text` with a seal, unless a user's file is there. The file appears whole or not at all."""
    check_outputs([path])
    content = text.rstrip("\n").encode(errors="replace")
    if path.exists() and not path.is_file():  # A pipe or a device, such as /dev/stdout.
        path.write_bytes(content + b"\n")
    else:
        archive.write_whole(path.resolve(), content + _seal(content))


def check_model_output(path: Path, kind: type, *, overwrite: bool) -> None:
    """Refuse `path` unless it is writable and new, or holds a model of `kind` and `overwrite` is set."""
    check_outputs([path], kind)
    if path.is_file() and path.stat().st_size and not overwrite:
        raise InputError(f"{path} already holds a trained model. Choose another --output, or pass --overwrite.")


def save_model(model: object, path: Path, *, overwrite: bool) -> Path:
    """Save a trained `model`, and return its file: `path`, or a numbered name if `path` was taken during training."""
    try:
        check_model_output(path, type(model), overwrite=overwrite)
    except InputError:
        candidates = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
        path = next(candidate for candidate in candidates if not candidate.exists())
    archive.save(model, path)
    return path
