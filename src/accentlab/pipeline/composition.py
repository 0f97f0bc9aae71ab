"""params.yaml laid over the Hydra configuration in conf/."""

import copy
import hashlib
import re
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from accentlab.checks import parse_switch
from accentlab.errors import InputError, unknown
from accentlab.pipeline.overlays import INSTALLED, choices, for_hydra, read_conf, read_params, yaml_files
from accentlab.pipeline.own_work import is_spelt_out
from accentlab.pipeline.stage import Config
from accentlab.storage.digests import StatCache
from accentlab.storage.fingerprints import code_digest

GROUPS = ("feature", "learner", "selector", "rule")
#: For each kind of entry in params.yaml: its list of inputs, and the group that its method comes from.
ENTRIES = {"selections": ("features", "selector"), "systems": ("features", "learner"), "fusions": ("systems", "rule")}
#: Numbers in whose place a word may stand. What reads them checks them.
_NUMBER_OR_WORD = ("params.yaml.folds",)


def overlay(base: Config, changes: Any, place: str) -> Config:
    """`base` with `changes`, which may only set keys that it has. Keys may be dotted."""
    if not isinstance(changes, dict):
        raise InputError(f"`{place}` must hold `key: value` pairs, but is {changes!r}. Its keys: {', '.join(base)}.")
    merged = copy.deepcopy(base)
    for dotted, value in changes.items():
        key, _, rest = str(dotted).partition(".")
        if key not in base:
            raise unknown(f"key in {place}:", key, set(base) - {"_target_"})
        old, value, where = merged[key], {rest: value} if rest else value, f"{place}.{key}"
        if isinstance(old, dict) and value is None:  # A key with nothing under it.
            value = old
        elif isinstance(old, dict) and old:
            value = overlay(old, value, where)
        elif isinstance(old, list) and old and not isinstance(value, list | None):
            value = [value]
        value = parse_switch(value, old)
        if not _same_kind(old, value) and where not in _NUMBER_OR_WORD:
            raise InputError(f"`{where}` is {value!r}, but should be a value like {old!r}.")
        merged[key] = value
    return merged


def _same_kind(old: Any, new: Any) -> bool:
    if isinstance(old, list) and isinstance(new, list) and old:
        return all(any(_same_kind(example, item) for example in old) for item in new)
    if isinstance(old, bool):
        return isinstance(new, bool)
    return not isinstance(old, int | float) or isinstance(new, int | float | list | None)


def _check_entries(params: Config, conf: Path) -> None:
    seen = set()
    for kind, (inputs, method) in ENTRIES.items():
        if params.get(kind) is None:
            params[kind] = {}
        if not isinstance(params[kind], dict):
            raise InputError(f"params.yaml needs `{kind}:` with named entries under it, or `{kind}: {{}}` for none.")
        for name, entry in params[kind].items():
            if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
                raise InputError(f"The name {name!r} in `{kind}` must be a letter followed by letters, digits or `_`.")
            if name.lower() in seen or (kind == "selections" and name in choices(conf, "feature")):
                raise InputError(f"The name {name!r} in `{kind}` is already in use.")
            seen.add(name.lower())
            entry = params[kind][name] = overlay({inputs: ["name"], method: None, "set": {}}, entry, f"{kind}.{name}")
            if entry[inputs] in (["name"], [], None) or len(set(map(str, entry[inputs]))) < len(entry[inputs]):
                raise InputError(f"`{kind}.{name}` needs `{inputs}`: a list without repeats.")
            if entry[method] not in choices(conf, method) and not is_spelt_out(entry[method], method):
                raise unknown(method, entry[method], choices(conf, method))
            known = list(params["systems"]) if kind == "fusions" else choices(conf, "feature")
            known += params["selections"] if kind == "systems" else []
            for item in entry[inputs]:
                if item not in known and not (inputs == "features" and is_spelt_out(item, "feature")):
                    if str(item).endswith(".py") or (":" in str(item) and inputs == "features"):
                        raise InputError(f"Unknown feature set {item!r}. Write `mine.py:function` or `table:mine.csv`.")
                    raise unknown("system" if kind == "fusions" else "feature set", item, known)


def used_features(params: Config) -> list[str]:
    """The feature sets that some system or selection reads."""
    entries = [*params["selections"].values(), *params["systems"].values()]
    return sorted({name for entry in entries for name in entry["features"]} - set(params["selections"]))


def _wanted(params: Config, conf: Path) -> dict[str, set[str]]:
    """Only the files that are used or changed get composed, as each costs time on every run."""
    wanted = {method: {entry[method] for entry in params[kind].values()} for kind, (_, method) in ENTRIES.items()}
    wanted["feature"] = {*used_features(params), "pauses"}
    wanted = {group: {name for name in names if not is_spelt_out(name, group)} for group, names in wanted.items()}
    for dotted, value in params["set"].items() if isinstance(params["set"], dict) else ():
        group, *rest = str(dotted).split(".")
        for key in rest[:1] or (value if isinstance(value, dict) else ()) if group in GROUPS else ():
            if (name := str(key).partition(".")[0]) not in choices(conf, group):
                raise unknown(group, name, choices(conf, group))
            wanted[group].add(name)
    return wanted


def _check_feature_file(name: str, file: Config) -> None:
    if strays := file.keys() - {"stage", "extractor"}:
        raise InputError(f"conf/feature/{name}.yaml has the key {strays.pop()!r}. Settings go under `extractor:`.")
    if len(file) < 2:
        raise InputError(f"conf/feature/{name}.yaml needs both `stage` and `extractor`, or `defaults: [NAME, _self_]`.")


def compose_config(params: Config, conf: Path) -> tuple[Config, Config]:
    """The complete params, and conf/ with `set` applied and references resolved. `conf` is the project's folder.

    In the second, `feature.NAME` is the extractor itself, and `stage_of.NAME` the stage that runs it.
    """
    import yaml
    from hydra import compose, initialize_config_dir
    from hydra.errors import HydraException
    from omegaconf import OmegaConf
    from omegaconf.errors import OmegaConfBaseException

    params = copy.deepcopy(params)
    _check_entries(params, conf)
    defaults = read_conf(conf, "defaults.yaml")
    params = overlay(defaults, params, "params.yaml")
    overrides = [
        f"+{group}@{group}.{name}={name}" for group, names in _wanted(params, conf).items() for name in sorted(names)
    ]
    try:
        with TemporaryDirectory() as empty, initialize_config_dir(str(for_hydra(conf, Path(empty))), version_base=None):
            composed: Any = OmegaConf.to_container(compose("config", overrides))
        for name, file in composed["feature"].items():
            _check_feature_file(name, file)
        stage_of = {name: file["stage"] for name, file in composed["feature"].items()}
        composed["feature"] = {name: file["extractor"] for name, file in composed["feature"].items()}
        resolved: Any = OmegaConf.to_container(OmegaConf.create(overlay(composed, params["set"], "set")), resolve=True)
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        raise InputError(f"The configuration in {conf} can't be composed: {error}") from error
    return params, resolved | {"stage_of": stage_of}


def compose_files(params: Path, conf: Path, cache: Path) -> tuple[Config, Config]:
    """The same for a params.yaml, without Hydra's start-up where no file has changed since `cache` saw them.

    Files that call a resolver, such as `${oc.env:HOME}`, or that add to Hydra's search path are always composed anew.
    """
    files = [params, *yaml_files(conf), *yaml_files(INSTALLED)]
    content = repr([code_digest(__name__), *((str(file), file.read_bytes()) for file in files)])
    state = "" if re.search(r"\$\{[^}]*:|searchpath", content) else hashlib.sha256(content.encode()).hexdigest()
    with closing(StatCache(cache, "composed")) as known:
        if not (composed := known.get(str(params), state)):
            composed = compose_config(read_params(params), conf)
            known.put([(str(params), state, composed)])
    return composed[0], composed[1]
