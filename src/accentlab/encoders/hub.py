"""Getting a pretrained model's files. This is the only place where accentlab uses the network."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

from accentlab.encoders.architectures import check_architecture
from accentlab.errors import InputError

CONFIG, WEIGHTS = "config.json", "model.safetensors"
INDEX_SUFFIX = ".index.json"
#: The checkpoint formats, in order of preference. An index lists the shards of a checkpoint.
WEIGHTS_FILES = (WEIGHTS, WEIGHTS + INDEX_SUFFIX, "pytorch_model.bin", "pytorch_model.bin" + INDEX_SUFFIX)
#: Seconds. People set the hub's timeout to years to mean no limit, but one of over 24 days overflows on connecting.
LONGEST_WAIT = 86_400


class MissingFileError(InputError):
    """The directory or hub repository exists, but does not contain the requested file."""


def _query_cache(name: str, file: str, revision: str) -> object:
    """Return the cached file's path as a string, None if unknown, or a sentinel if the hub has reported it absent."""
    import huggingface_hub

    try:
        return huggingface_hub.try_to_load_from_cache(name, file, revision=revision or None)
    except (OSError, ValueError):
        return None


def cached_file(name: str, file: str, revision: str = "") -> Path | None:
    """A file of the hub repository `name`, if this machine has it. `revision` is a commit, by default the main one."""
    found = _query_cache(name, file, revision)
    return Path(found) if isinstance(found, str) else None


def cached_commit(name: str, weights_file: str, revision: str = "") -> str:
    """The commit that a branch or tag stood for when the weights were downloaded; "" if the cache doesn't say."""
    file = cached_file(name, weights_file, revision)
    # The hub's manual says that a revision's folder is named after its commit. Asking for that commit checks it.
    commit = file.parent.name if file else ""
    return commit if re.fullmatch("[0-9a-f]{40}", commit) and cached_file(name, weights_file, commit) == file else ""


def _translate_download_error(error: BaseException, name: str, file: str, revision: str) -> InputError:
    """Build a one-line error that names the cause of a failed download and its remedy."""
    from huggingface_hub import errors

    # The client reports most HTTP errors as a cache miss, and chains the response to it.
    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
    login = "log in with `hf auth login` or set HF_TOKEN"
    if isinstance(error, errors.GatedRepoError):
        remedy = f"The model is gated: request access on its page on huggingface.co, then {login}."
    elif isinstance(error, errors.RepositoryNotFoundError):
        remedy = f"There is no such directory, and no such public model on huggingface.co. For a private one, {login}."
    elif isinstance(error, errors.RevisionNotFoundError):
        remedy = f"The model has no `revision` {revision or 'main'!r}."
    elif status == HTTPStatus.NOT_FOUND:
        return MissingFileError(f"The model {name!r} has no {file}.")
    elif status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        remedy = f"Access was denied. If the model is gated or private, {login}, with a token that may read it."
    else:
        remedy = (
            "It must be a directory, or a model on huggingface.co. `accentlab download` fetches one while there is "
            "a connection."
        )
    reason = str(error).strip().partition("\n")[0] or type(error).__name__
    return InputError(f"Can't get {file} of {name!r}. {remedy} ({reason})")


def _download(name: str, file: str, revision: str) -> Path:
    import huggingface_hub
    from huggingface_hub import constants
    from huggingface_hub.utils import logging

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # It would warn of each new try on a bad connection.
    try:
        return Path(huggingface_hub.hf_hub_download(name, file, revision=revision or None))
    except Exception as error:  # Its HTTP and transfer libraries raise errors of their own, with no common base.
        raise _translate_download_error(error, name, file, revision) from error
    finally:
        logging.set_verbosity(verbosity)


def model_file(name: str, file: str, revision: str = "") -> Path:
    """A file of the model in the folder or hub repository `name`. It is downloaded only if it isn't cached."""
    if Path(name).is_dir():
        if not (path := Path(name, file)).is_file():
            raise MissingFileError(f"The encoder folder {name} has no {file}.")
        return path
    cached = _query_cache(name, file, revision)
    if cached is None:
        return _download(name, file, revision)
    if not isinstance(cached, str):
        raise MissingFileError(f"The model {name!r} has no {file}.")
    return Path(cached)


def list_shards(weights_file: Path) -> list[str]:
    """List the names of the files that hold a checkpoint's tensors: those in an index, or else the file's own."""
    if not weights_file.name.endswith(INDEX_SUFFIX):
        return [weights_file.name]
    try:
        names = sorted(set(json.loads(weights_file.read_bytes())["weight_map"].values()))
        is_valid = bool(names) and all(Path(name).name == name for name in names)
    except (ValueError, LookupError, TypeError, AttributeError):
        is_valid = False
    if not is_valid:
        raise InputError(f"{weights_file} is damaged: its `weight_map` must name files in the same directory.")
    return names


def list_cached_checkpoints(name: str, revision: str) -> list[Path]:
    """List the cached WEIGHTS_FILES of a hub repository whose shards are all cached too."""
    files = filter(None, (cached_file(name, file, revision) for file in WEIGHTS_FILES))
    return [file for file in files if all(file.with_name(shard).is_file() for shard in list_shards(file))]


def fetch_checkpoints(name: str, revision: str) -> Iterator[Path]:
    """Yield each of a hub repository's WEIGHTS_FILES, after downloading it and its shards if they aren't cached."""
    for file_name in WEIGHTS_FILES:
        try:
            file = model_file(name, file_name, revision)
        except MissingFileError:
            continue
        commit = cached_commit(name, file_name, revision) or revision  # The branch may move between two downloads.
        for shard in list_shards(file):
            model_file(name, shard, commit)
        yield file


@dataclass(frozen=True)
class Source:
    """Where an encoder is on this machine: a `place` (folder or hub name) at a `revision`, and its weights' hash."""

    place: str
    revision: str = ""
    weights: str = ""
    #: The one of WEIGHTS_FILES that has this hash.
    weights_file: str = WEIGHTS

    def file(self, name: str) -> Path:
        """One of its files."""
        return model_file(self.place, name, self.revision)

    def config(self) -> dict[str, Any]:
        """Its architecture's settings. Raises `InputError` for an unsupported architecture."""
        try:
            config = json.loads((file := self.file(CONFIG)).read_bytes())
        except ValueError:
            config = None
        if not isinstance(config, dict) or "model_type" not in config:
            raise InputError(f"{file} is damaged, or doesn't describe a model of the transformers library.")
        check_architecture(self.place, config)
        return config

    def depth(self) -> int:
        """The number of its last layer. Layer 0 is the embedding."""
        config = self.config()
        if not (depth := config.get("encoder_layers") or config.get("num_hidden_layers")):
            raise InputError(f"{self.place} is no speech encoder that accentlab can run: it names no layers.")
        return depth
