"""Refusing values of the wrong type among the keys of params.yaml that describe corpora."""

import re
from collections.abc import Callable
from typing import Any

from accentlab.checks import parse_switch
from accentlab.corpora.choice import new_names
from accentlab.corpora.sheets.cells import number
from accentlab.errors import InputError, unknown
from accentlab.pipeline.stage import Config

#: What the results already call their columns.
TAKEN = ("train", "devel", "test", "repeats")
#: The keys of an entry in `extra_corpora` or `test_corpora`, and their defaults.
FURTHER = {"path": None, "target": None, "scale": None, "speaker": None, "unrelated_ids": False}
#: The keys that say which copies of the clips are made.
COPY_KEYS = ("augment", "robustness", "max_copies")


def _is_name(value: Any) -> bool:
    """YAML reads a name like 2019 as a number."""
    return isinstance(value, str | int) and not isinstance(value, bool) and bool(str(value).strip())


def _is_scale(value: Any) -> bool:
    ends = [number(str(end)) for end in value] if isinstance(value, list) else []
    return len(ends) == len(set(ends) - {None}) == 2


_PATH = _is_name, "the path of one manifest or folder; `extra_corpora` takes further ones"
_SCALE = lambda value: value is None or _is_scale(value), "two different numbers, like [0, 10]"
_SWITCH = lambda value: isinstance(value, bool), "true or false"
_KINDS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "corpus": _PATH,
    "path": _PATH,
    "target": (
        lambda value: value is None or _is_name(value),
        "one column's name. For another target, see `accentlab init --share-store`",
    ),
    "speaker": (
        lambda value: value is None or _is_name(value),
        "one column, `clip`, or a file-name pattern in quotation marks",
    ),
    "scale": _SCALE,
    "devel_scale": _SCALE,
    "skip_unreadable": _SWITCH,
    "skip_unlabelled": _SWITCH,
    "unrelated_ids": _SWITCH,
    "augment": _SWITCH,
    "robustness": (lambda value: value == "auto" or isinstance(value, bool), "auto, true or false"),
    "max_copies": (lambda value: type(value) is int and value >= 0, "a whole number, 0 or more"),
}


def _typed(settings: Config, place: str) -> Config:
    typed = dict(settings)
    for key, (valid, wanted) in _KINDS.items():
        if key in settings:
            value = parse_switch(settings[key], FURTHER.get(key))
            if not valid(value):
                raise InputError(f"`{key}` in {place} is {value!r}, but should be {wanted}.")
            typed[key] = str(value) if _is_name(value) and key not in COPY_KEYS else value
    return typed


def _further(entry: Any, place: str = "extra_corpora") -> Config:
    entry = entry if isinstance(entry, dict) else {"path": entry}
    for key in entry:
        if key not in FURTHER:
            raise unknown(f"key in {place}:", key, FURTHER)
    return _typed(FURTHER | entry, f"`{place}`")


def _tests(entries: Any) -> Config:
    if not isinstance(entries, dict):
        raise InputError("`test_corpora` must name each corpus, as in `test_corpora: {other: ../other.csv}`.")
    for name in entries:
        if not re.fullmatch(r"[A-Za-z]\w*", str(name), re.ASCII) or str(name).lower() in TAKEN:
            raise InputError(
                f"The name {name!r} in `test_corpora` must be a letter followed by letters, digits or `_`, and none "
                f"of {', '.join(TAKEN)}."
            )
    return {name: _further(entry, "test_corpora") for name, entry in entries.items()}


def checked(params: Config) -> Config:
    """`params` with names as text, and every key in the entry of each further corpus. An entry may be a bare path."""
    if params["classes"]:
        new_names(params["classes"])
        if params["scale"] or params["target_kind"] == "numbers":
            raise InputError("`classes` is set, but so is `scale` or `target_kind: numbers`. Scores have no classes.")
    entries = params["extra_corpora"] or []
    further = list(map(_further, entries if isinstance(entries, list) else [entries]))
    return _typed(params, "params.yaml") | {
        "extra_corpora": further,
        "test_corpora": _tests(params.get("test_corpora") or {}),
    }
