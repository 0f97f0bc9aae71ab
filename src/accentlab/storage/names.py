"""Public names, such as `accentlab.learners.KernelRidge`: the only ones that configuration and saved files use.

A package lists what it exports in its `__init__.pyi`, and imports each on first use. So a class can move within its
package at the cost of one line there.
"""

import dataclasses
import importlib
import inspect
import re
from collections.abc import Set
from functools import cache
from pathlib import Path

from accentlab.estimator import Estimator

PACKAGE = Path(__file__).parent.parent


@cache
def _exports(package: str) -> dict[str, str]:
    stub = PACKAGE.joinpath(*package.split(".")[1:], "__init__.pyi")
    text = stub.read_text(encoding="utf-8") if stub.is_file() else ""
    return {name: f"{package}{module}" for module, name in re.findall(r"^from (\.[\w.]+) import (\w+)", text, re.M)}


def module_of(name: str) -> str | None:
    """The module that a public name is imported from, without importing it. None if it is no public name.

    >>> module_of("accentlab.learners.KernelRidge")
    'accentlab.learners.kernel.ridge'
    """
    package, _, last = name.rpartition(".")
    return _exports(package).get(last) if re.fullmatch(r"accentlab(\.\w+)?", package) else None


def can_be_saved(kind: object) -> bool:
    """Whether `kind` is a class that keeps its state in declared fields."""
    return isinstance(kind, type) and (dataclasses.is_dataclass(kind) or issubclass(kind, Estimator))


@cache
def public_name(kind: type) -> str | None:
    """The name under which a package exports `kind`, if one does."""
    name = ".".join([*kind.__module__.split(".")[:2], kind.__name__])
    return name if module_of(name) == kind.__module__ else None


@cache
def saved_class(name: str) -> type:
    """The class of a public name in a saved file."""
    module = module_of(name)
    if not module or not can_be_saved(kind := getattr(importlib.import_module(module), name.rpartition(".")[2])):
        raise ValueError(f"it names {name}, which is no part of a model")
    return kind


@cache
def _declared(kind: type) -> tuple[set[str], set[str]]:
    """The arguments of `__init__`, and the annotated attributes that end in `_`, which fitting sets."""
    annotated = {name for parent in kind.__mro__ for name in inspect.get_annotations(parent)}
    arguments = {name for name in inspect.signature(kind).parameters if not name.startswith("_")}  # Those aren't saved.
    return arguments, {name for name in annotated if re.fullmatch(r"[^_]\w*_", name)}


def check_fields(kind: type, fields: Set[str]) -> None:
    """Refuse `fields` unless they are those of an unfitted `kind`, or of a fitted one.

    A fitted attribute may be missing where the class gives it a default.
    """
    arguments, fitted = _declared(kind)
    needed = arguments | {name for name in fitted if fitted & fields and name not in dir(kind)}
    for problem, names in (("lacks", needed - fields), ("has the unknown field", fields - arguments - fitted)):
        if names:
            raise ValueError(f"its {kind.__name__} {problem} {', '.join(sorted(names))}")
