"""Saving estimators and arrays as one safetensors file. Loading sets attributes and runs no code from the file.

What can be saved: None, booleans, numbers, strings, numeric and text arrays, lists, tuples, dicts with string keys,
and the estimators and dataclasses with a public name that hold only these. Attributes that start with `_` are
caches, and are left out. Every array is named after its hash, so damage anywhere in a file is noticed.

Other libraries' estimators go in as `foreign` says. A user's own code is only named, and run as `trust` says.
"""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from accentlab.errors import InputError
from accentlab.storage import foreign, migration, names, own_code, trust
from accentlab.storage.own_code import Code

FORMAT = 3
#: The array that holds the JSON tree, and the one that holds its hash.
TREE, CHECKSUM = "accentlab", "sha256"
#: What our base classes remember on an object of a user's class.
CACHES = ("_keyed",)


def _array_name(array: np.ndarray) -> str:
    return f"{array.dtype}{list(array.shape)}{hashlib.sha256(array.data).hexdigest()[:24]}"


def _saved_name(kind: type) -> str:
    if not (name := names.public_name(kind)):
        raise TypeError(f"A {kind.__name__} can't be saved, as no package exports it")
    return name


def _foreign(value: Any, arrays: dict[str, np.ndarray], name_of: Callable[[type], str]) -> Any:
    data, needed = foreign.dumps(value)
    return {"skops": _flatten([np.frombuffer(data, np.uint8), needed], arrays, name_of)}


def _own(value: Any, code: Code, arrays: dict[str, np.ndarray], name_of: Callable[[type], str]) -> Any:
    """An object of a user's class. It declares no fields, so all its attributes are kept, whatever their kind."""
    state = {}
    for key, item in sorted(vars(value).items()):
        try:
            if key not in CACHES:
                state[key] = _flatten(item, arrays, name_of)
        except TypeError:
            state[key] = _foreign(item, arrays, name_of)
    return {"own": [_flatten(code, arrays, name_of), own_code.full_name(type(value)), {"dict": state}]}


def _flatten(value: Any, arrays: dict[str, np.ndarray], name_of: Callable[[type], str]) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray) and value.dtype != object:
        if value.dtype.kind == "U":
            return {"text": value.tolist()}
        value = np.require(value, requirements="C")
        arrays[name := _array_name(value)] = value  # So equal arrays are kept once.
        return {"array": name}
    if isinstance(value, list | tuple):
        items = [_flatten(item, arrays, name_of) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {"dict": {key: _flatten(item, arrays, name_of) for key, item in value.items()}}
    if isinstance(value, Code):
        return {"code": [value.file, value.digest]}
    if code := own_code.owner(kind := type(value)):
        return _own(value, code, arrays, name_of)
    if names.can_be_saved(kind):
        state = {key: item for key, item in sorted(vars(value).items()) if not key.startswith("_")}
        return {"class": name_of(kind), "state": _flatten(state, arrays, name_of)["dict"]}
    if hasattr(kind, "get_params"):  # What makes a scikit-learn estimator, short of importing that library.
        return _foreign(value, arrays, name_of)
    raise TypeError(f"A {kind.__name__} can't be saved")


def _rebuild(node: Any, arrays: dict[str, np.ndarray], version: int, find: Callable[[str, str], Code]) -> Any:
    rebuild = partial(_rebuild, arrays=arrays, version=version, find=find)
    match node:
        case list():
            return list(map(rebuild, node))
        case {"text": text}:
            return np.array(text, dtype=str)
        case {"array": name}:
            return arrays[name]
        case {"tuple": items}:
            return tuple(rebuild(items))
        case {"dict": items}:
            return {key: rebuild(item) for key, item in items.items()}
        case {"class": str(name), "state": state}:
            state = rebuild({"dict": state})
            if version < FORMAT:
                name, state = migration.migrate(name, state)
            kind = names.saved_class(name)
            names.check_fields(kind, state.keys())
            instance: object = object.__new__(kind)
            vars(instance).update(state)
            return instance
        case {"code": [str(file), str(digest)]}:
            return find(file, digest)
        case {"own": [{"code": [str(file), str(digest)]}, str(name), state]}:
            instance = own_code.blank(find(file, digest), name)
            vars(instance).update(rebuild(state))
            return instance
        case {"skops": [data, list(needed)]}:
            return foreign.loads(rebuild(data).tobytes(), [find(*item["code"]) for item in needed])
    return node


def save(value: Any, path: Path) -> None:
    """Write `value`; the file appears whole or not at all."""
    arrays: dict[str, np.ndarray] = {}
    content = json.dumps({"format": FORMAT, "value": _flatten(value, arrays, _saved_name)}).encode()
    arrays[TREE] = np.frombuffer(content, np.uint8)
    arrays[CHECKSUM] = np.frombuffer(hashlib.sha256(content).digest(), np.uint8)
    write_whole(path, safetensors.numpy.save(arrays))


def write_whole(path: Path, content: bytes) -> None:
    """Write a file, so that it appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _check_hashes(tree: bytes, arrays: dict[str, np.ndarray], version: int) -> None:
    checksum = arrays.pop(CHECKSUM, None)
    whole = version == 1 if checksum is None else checksum.tobytes() == hashlib.sha256(tree).digest()
    if not whole or any(name != _array_name(array) for name, array in arrays.items()):
        raise ValueError("its content has changed since it was saved")


def load(path: Path, *, code: Sequence[Path] = ()) -> Any:
    """Read what `save` wrote. `code`: Python files that the user allows it to have run, should it need them."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        arrays = safetensors.numpy.load_file(path)
        content = json.loads(tree := arrays.pop(TREE).tobytes())
        if content["format"] > FORMAT:
            raise InputError(f"{path} was written by a newer accentlab. Upgrade to open it.")
        _check_hashes(tree, arrays, content["format"])
        find = cache(partial(trust.trusted_code, saved=path, named=code))
        return _rebuild(content["value"], arrays, content["format"], find)
    except (safetensors.SafetensorError, RecursionError, LookupError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not an accentlab file, or is damaged: {error}") from error


def digest(value: Any) -> str:
    """A hash of everything that `save` would write. Its classes need no public name."""
    tree = _flatten(value, {}, lambda kind: kind.__name__)
    return hashlib.sha256(json.dumps(tree, sort_keys=True).encode()).hexdigest()[:20]
