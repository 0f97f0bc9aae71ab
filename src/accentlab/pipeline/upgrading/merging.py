"""Carrying a user's edits over from the files that they edited to today's."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from accentlab.checks import SWITCH_WORDS
from accentlab.errors import InputError
from accentlab.storage.migration import current_name

ABSENT = object()


def renamed(text: str) -> str:
    """YAML or Python with today's names for the classes that it names or imports.

    >>> renamed("_target_: accentlab.learners.ridge.KernelRidge")
    '_target_: accentlab.learners.KernelRidge'
    >>> renamed("from accentlab.learners.dnn import DNN")
    'from accentlab.learners import DNN'
    """

    def imports(line: re.Match[str]) -> str:
        old = [f"{line[2]}.{name}" for name in line[3].split(", ")]
        if (new := list(map(current_name, old))) == old:
            return line[0]
        return "\n".join("{}from {} import {}".format(line[1], *name.rsplit(".", 1)) for name in new)

    text = re.sub(r"^( *)from (accentlab[\w.]*) import (\w+(?:, \w+)*)$", imports, text, flags=re.MULTILINE)
    text = text.replace("accentlab.pipeline.reporting", "accentlab.pipeline.exits")
    return re.sub(r"\baccentlab(\.\w+)+", lambda name: current_name(name[0]), text)


def _iter_setting_scalars(node: yaml.Node | None, *, is_setting: bool = False) -> Iterator[yaml.ScalarNode]:
    """Yield the scalar values that lie under a key `set`, at any depth."""
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _iter_setting_scalars(value, is_setting=is_setting or key.value == "set")
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _iter_setting_scalars(item, is_setting=is_setting)
    elif isinstance(node, yaml.ScalarNode) and is_setting:
        yield node


def convert_switch_words(text: str) -> str:
    """Return params.yaml with true or false for each yes, no, on or off under `set`, which YAML 1.1 read as such.

    >>> convert_switch_words("{classes: [no], set: {a: No, b: ['no', on]}}")
    "{classes: [no], set: {a: false, b: ['no', true]}}"
    """
    try:
        nodes = set(_iter_setting_scalars(yaml.compose(text, yaml.SafeLoader)))
    except yaml.YAMLError as error:
        raise InputError(f"params.yaml can't be read: {error}") from error
    for node in sorted(nodes, key=lambda node: node.end_mark.index, reverse=True):
        if node.tag == "tag:yaml.org,2002:bool" and node.value.lower() in SWITCH_WORDS:
            end = node.end_mark.index
            text = text[: end - len(node.value)] + str(SWITCH_WORDS[node.value.lower()]).lower() + text[end:]
    return text


def difference(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """The keys in which `own` differs from `base`, at any depth. A node that names another class is kept whole.

    >>> difference({"a": {"C": [1], "seed": 0}, "b": 1}, {"a": {"C": [2], "seed": 0}, "b": 1})
    {'a': {'C': [2]}}
    """
    if "_target_" in own and own["_target_"] != base.get("_target_"):
        return own
    found = {}
    for key, value in own.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            if inner := difference(base[key], value):
                found[key] = inner
        elif value != base.get(key, ABSENT):
            found[key] = value
    return found


def removed(base: Any, own: Any) -> Iterator[str]:
    """The dotted keys that the user took out."""
    if isinstance(base, dict) and isinstance(own, dict) and own.get("_target_") == base.get("_target_"):
        for key, value in base.items():
            yield from (f"{key}.{rest}" for rest in removed(value, own[key])) if key in own else [key]


def _carried(base: Any, own: Any, new: Any) -> Any:
    """`own`, changed as `base` changed into `new`. Where both changed one value, the user's stays."""
    if own == base:
        return new
    if isinstance(own, dict) and isinstance(new, dict):
        base = base if isinstance(base, dict) else {}
        for key in [*own, *(key for key in new if key not in own)]:
            value = _carried(*(side.get(key, ABSENT) for side in (base, own, new)))
            if value is ABSENT:
                own.pop(key, None)
            else:
                own[key] = value
    elif isinstance(own, list) and isinstance(new, list):
        _merge_items(base if isinstance(base, list) else [], own, new)
    return own


def _split_item(item: Any) -> tuple[str, Any]:
    """Return the path and the options of an item of a list such as `outs`."""
    return next(iter(item.items())) if isinstance(item, dict) and item else (str(item), {})


def _merge_items(base: list[Any], own: list[Any], new: list[Any]) -> None:
    """Change `own` in place as `base` changed into `new`. Items with the same path are one item."""
    base_options, own_options, new_options = (dict(map(_split_item, items)) for items in (base, own, new))
    for index, item in reversed(list(enumerate(own))):
        path, options = _split_item(item)
        if path in new_options and new_options[path] != base_options.get(path, {}):
            options = _carried(base_options.get(path, {}), options, new_options[path])
            own[index] = {path: options} if options else path
        elif item in base and path not in new_options:
            del own[index]
    own.extend(item for item in new if _split_item(item)[0] not in {*base_options, *own_options})


def merge_pipeline(base: dict[str, Any], own: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """Return the user's dvc.yaml, `own`, with all that the installed one, `new`, has changed since `base`."""
    meta = new["stages"]["configure"]["meta"]
    pipeline = _carried(base, own, new)
    pipeline["stages"]["configure"]["meta"] = meta
    return pipeline


def merged_script(base: str, own: str, new: str) -> str | None:
    """Today's script with the user's edits; None where they are to lines that have changed since."""
    with TemporaryDirectory() as folder:
        for name, text in (("own", own), ("base", base), ("new", new)):
            Path(folder, name).write_text(text, encoding="utf-8", errors="surrogateescape")
        done = subprocess.run(["git", "merge-file", "-p", "own", "base", "new"], cwd=folder, capture_output=True)
    return None if done.returncode else done.stdout.decode(errors="surrogateescape")
