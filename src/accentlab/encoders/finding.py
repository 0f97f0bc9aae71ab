"""Finding the encoder that a model was trained on, by the hash of its weights.

A saved model names a hub repository and a commit, or else a folder as "./name". It never holds an absolute path.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from accentlab import shipped
from accentlab.encoders.hub import (
    CONFIG,
    INDEX_SUFFIX,
    WEIGHTS_FILES,
    Source,
    cached_commit,
    cached_file,
    fetch_checkpoints,
    list_cached_checkpoints,
    list_shards,
    model_file,
)
from accentlab.errors import InputError
from accentlab.runtime import once
from accentlab.storage.digests import StatCache, file_digest, get_user_cache_path, stamp

#: Names a folder that is used in place of any encoder with the same weights.
VARIABLE = "ACCENTLAB_ENCODER"


@once(16)
def _settled_digest(file: Path, state: str) -> str:
    return file_digest(file, get_user_cache_path())


def weights_digest(file: Path) -> str:
    """The SHA-256 of a weights file. It is read once for each user, or once a run where no cache can be written."""
    return _settled_digest(file.resolve(), state) if (state := stamp(file)) else file_digest(file)


def compute_checkpoint_digest(weights_file: Path) -> str:
    """Hash a checkpoint. A single file's digest is its SHA-256, and an index's is the SHA-256 of its shards'."""
    if not weights_file.name.endswith(INDEX_SUFFIX):
        return weights_digest(weights_file)
    shards = [model_file(str(weights_file.parent), name) for name in list_shards(weights_file)]
    return hashlib.sha256(" ".join(map(weights_digest, shards)).encode()).hexdigest()


def project_folder(name: str) -> Path:
    """`name` as a path from the user's project folder, also from inside a queued experiment's temporary copy."""
    return Path(os.environ.get("DVC_ROOT", "."), os.path.expanduser(os.path.expandvars(name))).absolute()  # noqa: PTH111


def names_folder(name: str) -> bool:
    """Whether `name` is a path. A hub name can't start as these do."""
    return name.startswith((".", "~", "$")) or Path(name).is_absolute() or project_folder(name).is_dir()


def _folders(name: str, weights: str, near: Sequence[Path]) -> Iterator[Path]:
    """Where a folder with these weights may be, the likeliest first."""
    if not (names_folder(name) or weights):
        return
    if weights and os.environ.get(VARIABLE):
        yield Path(os.environ[VARIABLE]).expanduser()
    if names_folder(name):
        yield project_folder(name)
        yield from (root / path for root in near for path in (name, Path(name).name) if weights)
        with closing(StatCache(get_user_cache_path(), "encoder folder")) as seen:
            yield from map(Path, seen.get(weights, "last seen") or [])


def _in_folder(name: str, weights: str, near: Sequence[Path]) -> Source | None:
    files = (folder / file_name for folder in _folders(name, weights, near) for file_name in WEIGHTS_FILES)
    for file in filter(Path.is_file, files):
        try:
            digest = compute_checkpoint_digest(file)
        except InputError:
            if weights:  # An incomplete checkpoint is not the pinned one, which a later directory may hold.
                continue
            raise
        if weights in ("", digest):
            place = str(file.parent.resolve())
            with closing(StatCache(get_user_cache_path(), "encoder folder")) as seen:
                if seen.get(digest, "last seen") != [place]:
                    seen.put([(digest, "last seen", [place])])
            return Source(place, "", digest, file.name)
    return None


def _match_checkpoint(name: str, revision: str, weights: str, files: Iterable[Path]) -> Source | None:
    """Return the first of a hub repository's checkpoint `files` with the digest `weights`, or any if that is ""."""
    for file in files:
        digest = compute_checkpoint_digest(file)
        if weights in ("", digest):
            return Source(name, cached_commit(name, file.name, revision) or revision, digest, file.name)
    return None


def _on_hub(name: str, revision: str, weights: str) -> Source:
    # A copy of the main branch does as well as the named commit if its weights are the same, and needs no connection.
    for held in dict.fromkeys([revision, ""] if weights else []):
        source = _match_checkpoint(name, held, weights, list_cached_checkpoints(name, held))
        if source and cached_file(name, CONFIG, held):
            return source
    Source(name, revision).config()  # The small file first, so that a wrong name or architecture fails at once.
    try:
        source = _match_checkpoint(name, revision, weights, fetch_checkpoints(name, revision))
    except InputError:
        # Without a connection, a cached checkpoint serves even if the hub may have a preferred format.
        cached_files = list_cached_checkpoints(name, revision)
        if not cached_files:
            raise
        source = _match_checkpoint(name, revision, weights, cached_files)
    if source:
        return source
    cached_files = list_cached_checkpoints(name, revision)
    if not cached_files:
        raise InputError(f"The model {name!r} has none of these weights files: {', '.join(WEIGHTS_FILES)}.")
    shards = [str(cached_files[0].with_name(shard).resolve()) for shard in list_shards(cached_files[0])]
    raise InputError(
        f"The encoder {name!r} no longer has the weights that this model was trained on. If the download is "
        f"damaged, delete {', '.join(shards)} and try again. If you have a folder with them, set {VARIABLE} to it."
    )


def find(name: str, revision: str = "", weights: str = "", near: Sequence[Path] = ()) -> Source:
    """The encoder `name`, downloaded if need be. If `weights` is given, only weights with that hash will do.

    A folder is also looked for in each of `near`, and where this user last used it.
    """
    if name == shipped.ENCODER and not revision and weights in ("", shipped.ENCODER_WEIGHTS) and not names_folder(name):
        revision, weights = shipped.ENCODER_REVISION, shipped.ENCODER_WEIGHTS
    if source := _in_folder(name, weights, near):
        return source
    if not names_folder(name):
        return _on_hub(name, revision, weights)
    if not weights:
        raise InputError(f"There is no encoder folder {name} with any of {', '.join(WEIGHTS_FILES)} in it.")
    raise InputError(
        f"The encoder folder {name} is missing, or no longer has the weights that this model was trained on. Put "
        f"that folder beside the model, or set {VARIABLE} to where it is."
    )
