"""Hash what a user's code depends on besides its source: the data files that it names, and its libraries' versions."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from accentlab.storage.digests import get_user_cache_path, hash_files
from accentlab.storage.fingerprints import LIBRARIES, library_version
from accentlab.storage.own_code import Code, project_file

#: The functions that write to the file in their first argument, and the methods that write to their object.
WRITE_FUNCTION = re.compile(r"save|savez|savez_compressed|savetxt|savefig|tofile|to_(csv|json|parquet)|FileHandler")
WRITE_METHOD = re.compile(r"write_text|write_bytes|touch")
WRITE_MODE = re.compile(r"[wax][bt+]*")


def _list_strings(node: ast.AST) -> list[str]:
    return [part.value for part in ast.walk(node) if isinstance(part, ast.Constant) and isinstance(part.value, str)]


def _get_name(node: ast.AST | None) -> str:
    """Return the literal, variable or attribute that `node` is, also inside `Path(...)`; "" for anything else."""
    match node:
        case ast.Constant(value=str(name)) | ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=function, args=[argument]) if _get_name(function) == "Path":
            return _get_name(argument)
    return ""


def _find_write_target(call: ast.Call) -> ast.AST | None:
    """Return the expression for the file that `call` writes, if it writes one."""
    name, receiver = _get_name(call.func), getattr(call.func, "value", None)
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    if name == "open":
        for index, argument in enumerate(arguments):
            if isinstance(argument, ast.Constant) and WRITE_MODE.fullmatch(str(argument.value)):
                return arguments[0] if index else receiver
    if WRITE_METHOD.fullmatch(name):
        return receiver
    return arguments[0] if arguments and WRITE_FUNCTION.fullmatch(name) else None


def _find_output_names(nodes: list[ast.AST]) -> set[str]:
    """Return the literals and identifiers that name a file which the code writes, such as a log.

    Hashing such a file would invalidate the cache on every run.
    """
    names = {_get_name(_find_write_target(node)) for node in nodes if isinstance(node, ast.Call)} - {""}
    assignments = [node for node in nodes if isinstance(node, ast.Assign)]
    return names | {_get_name(node.value) for node in assignments if names.intersection(map(_get_name, node.targets))}


def _iter_setting_strings(value: Any, excluded_keys: set[str]) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        for key, item in value.items():
            if key not in excluded_keys:
                yield from _iter_setting_strings(item, excluded_keys)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _iter_setting_strings(item, excluded_keys)


def _find_files(name: str, code: Code, *, include_directories: bool) -> dict[str, Path]:
    """Return the files that `name` may mean, by a label that doesn't depend on where they are."""
    files = {}
    project = project_file(".").resolve()
    expanded = os.path.expanduser(name)  # noqa: PTH111 (any string)
    for root in (project, Path(os.environ.get("DVC_ROOT", ".")), code.path.parent):
        path = root / expanded
        if os.path.isfile(path):  # noqa: PTH113 (any string)
            return {path.name: path}
        # "." or "/" is more likely a separator than a directory of data.
        if include_directories and os.path.isdir(path) and not project.is_relative_to(path.resolve()):  # noqa: PTH112
            files = {file.relative_to(path.parent).as_posix(): file for file in path.rglob("[!.]*") if file.is_file()}
            break
    return files


@cache
def _find_library_versions(module: str) -> list[str | None]:
    if version := library_version(LIBRARIES.get(module, module)):
        return [version]
    from importlib.metadata import packages_distributions

    return [library_version(name) for name in sorted(packages_distributions().get(module, []))]


def hash_code_inputs(code: Code, settings: Mapping[str, Any]) -> str:
    """Hash the libraries that `code` imports, the files that its literals name, and the paths in `settings`.

    A setting's path counts too: the code may read other files beside it.
    """
    trees = code.parse_sources()
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module and not node.level]
    libraries = {module.partition(".")[0] for module in modules} - {"accentlab", *sys.stdlib_module_names, *trees}
    parts: list[object] = [(library, _find_library_versions(library)) for library in sorted(libraries)]

    output_names = _find_output_names(nodes)
    literals = {text for tree in trees.values() for text in _list_strings(tree)} - output_names
    found = [_find_files(text, code, include_directories=False) for text in sorted(literals)]
    found += [
        _find_files(text, code, include_directories=True) for text in _iter_setting_strings(settings, output_names)
    ]
    digests = hash_files([file for files in found for file in files.values()], get_user_cache_path(), hide_paths=True)
    parts += list(_iter_setting_strings(settings, set()))
    parts += [(label, digests[file]) for files in found for label, file in sorted(files.items())]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
