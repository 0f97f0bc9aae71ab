"""Users' code, tables and scikit-learn estimators as config nodes, and trying them before any long work starts."""

import json
from contextlib import closing
from urllib.parse import quote

from accentlab.errors import InputError
from accentlab.pipeline import layout
from accentlab.pipeline.stage import Config, build, nodes
from accentlab.storage.code_inputs import hash_code_inputs
from accentlab.storage.digests import StatCache
from accentlab.storage.fingerprints import code_digest
from accentlab.storage.own_code import REFERENCE, Code, project_file

IMPORTED, TABLE = "imported:", "table:"
EXTRACTOR, LEARNER = "accentlab.features.own_extractor", "accentlab.learners.own_learner"
#: The stage of a feature set with one of these classes, whatever conf/ says: only that stage keeps labels out of files.
STAGES = {
    EXTRACTOR: "run_own_code",
    "accentlab.features.ImportedFeatures": "import_features",
    "accentlab.features.TableFeatures": "import_features",
}


def is_spelt_out(name: object, group: str) -> bool:
    """Whether a feature set's or learner's name says itself what it is, and so has no file in conf/."""
    if group == "learner":
        return isinstance(name, str) and "." in name
    return (
        group == "feature"
        and isinstance(name, str)
        and bool(name.startswith((IMPORTED, TABLE)) or REFERENCE.match(name))
    )


def folder_name(name: str) -> str:
    """A feature set's name in a form that any file system takes.

    >>> folder_name("code/mine.py:bands")
    'code%2Fmine.py%3Abands'
    """
    return name.removeprefix(IMPORTED) if name.startswith(IMPORTED) else quote(name, safe="")


def _own(node: Config, maker: str) -> Config:
    """`node` for `maker` to build. The hash of a user's code is part of it, so that an edit reruns its stage."""
    name, settings = node["_target_"], {key: value for key, value in node.items() if key != "_target_"}
    module, _, last = name.rpartition(".")
    if ":" not in name and project_file(file := f"{module.replace('.', '/')}.py").is_file():
        name = f"{file}:{last}"  # Hydra's way to name it.
    if name.endswith(".py") or (maker == EXTRACTOR and not REFERENCE.match(name)):
        raise InputError(f"{name!r} must name a Python file of the project and something in it, like `mine.py:name`.")
    digest = {"digest": Code.of(found[1]).digest} if (found := REFERENCE.fullmatch(name)) else {}
    return {"_target_": maker, "name": name, "settings": settings} | digest


def hash_node_inputs(node: Config) -> str:
    """Hash the data files and library versions that a node's user code depends on. Return "" for any other node."""
    if "digest" not in node or node["_target_"] not in (EXTRACTOR, LEARNER):
        return ""
    return hash_code_inputs(Code.of(node["name"].rpartition(":")[0]), node["settings"])


def feature_node(name: str, config: Config) -> Config:
    """The extractor of any feature set but an imported one."""
    if name.startswith(TABLE):
        if not (file := project_file(table := name.removeprefix(TABLE).strip())).is_file():
            raise InputError(f"The feature table {table!r} isn't in {file.parent}.")
        return {"_target_": "accentlab.features.TableFeatures", "table": table}
    node = config["feature"].get(name, {"_target_": name})
    return node if node["_target_"].startswith("accentlab.") else _own(node, EXTRACTOR)


def is_own_learner(name: str, config: Config) -> bool:
    """Whether a system's learner is none of accentlab's."""
    return is_spelt_out(name, "learner") or not config["learner"][name]["_target_"].startswith("accentlab.")


def learner_node(entry: Config, config: Config) -> Config:
    """The learner of such a system. Its `set` may hold whatever the learner takes, which `check` finds out."""
    node = config.get("learner", {}).get(entry["learner"], {"_target_": entry["learner"]})
    if not isinstance(entry["set"], dict):
        raise InputError(f"The `set` of {entry['learner']} must hold `key: value` pairs, but is {entry['set']!r}.")
    return _own(node | entry["set"], LEARNER) | {"seed": 0}


def _try(node: Config, numeric: bool | None) -> None:
    from accentlab.storage import archive

    made = build(node)
    if numeric is not None:
        made.check_target(numeric=numeric)
    made.check_parameters()
    archive.digest(made)  # Refuses what a model file couldn't hold.


def check(node: Config, *, numeric: bool | None = None) -> None:
    """Build any node, or a learner for a target that is `numeric` or not. One that passed isn't imported again."""
    key = json.dumps([node, numeric], sort_keys=True)
    with closing(StatCache(layout.stat_cache(), "tried")) as passed:
        if not passed.get(key, code := code_digest(*(part["_target_"] for part in nodes(node)))):
            _try(node, numeric)
            passed.put([(key, code, True)])
