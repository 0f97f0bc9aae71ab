"""A project's own conf/, laid over the installed one. A file there holds only what it adds or changes."""

import difflib
import shutil
from pathlib import Path
from typing import Any

from accentlab.checks import parse_switch
from accentlab.errors import InputError, unknown
from accentlab.pipeline.stage import Config
from accentlab.pipeline.template import TEMPLATE
from accentlab.storage.yaml_files import parse_yaml_12

INSTALLED = TEMPLATE / "conf"


def parse_params(content: bytes, file: Path) -> Config:
    """YAML 1.2 as plain values. An empty file has no keys."""
    params = parse_yaml_12(content, file)
    if params is None:
        return {}
    if not isinstance(params, dict):
        raise InputError(f"{file} must hold `key: value` lines.")
    return params


def read_params(file: Path) -> Config:
    """A YAML file as plain values."""
    return parse_params(file.read_bytes(), file)


def yaml_files(conf: Path) -> list[Path]:
    """The files of one conf/ folder."""
    return sorted({*conf.rglob("*.yaml"), *conf.glob("*/*.yaml")})  # The second follows linked folders.


def choices(conf: Path, group: str) -> list[str]:
    """The names in one of conf/'s folders, the project's and the installed one together."""
    return sorted({file.stem for folder in (conf, INSTALLED) for file in (folder / group).glob("*.yaml")})


def merged(installed: Any, own: Any) -> Any:
    """`own` where it has a value, and else `installed`. A node that names another class inherits nothing.

    >>> merged({"_target_": "A", "C": [1, 2], "seed": 0}, {"C": [3]})
    {'_target_': 'A', 'C': [3], 'seed': 0}
    >>> merged({"_target_": "A", "seed": 0}, {"_target_": "B"})
    {'_target_': 'B'}
    """
    if not isinstance(installed, dict) or not isinstance(own, dict):
        return parse_switch(own, installed)
    if "_target_" in own and own["_target_"] != installed.get("_target_"):
        return own
    return installed | {key: merged(installed.get(key), value) for key, value in own.items()}


def read_conf(conf: Path, name: str | Path) -> Config:
    """One file of conf/ with the project's changes."""
    installed, own = (read_params(folder / name) if (folder / name).is_file() else {} for folder in (INSTALLED, conf))
    # A new key at the top is a value for others to refer to, unless it is nearly one that exists.
    for key in own.keys() - installed.keys() if str(name) in ("config.yaml", "defaults.yaml") else ():
        if str(name) == "defaults.yaml" or difflib.get_close_matches(str(key), installed, cutoff=0.85):
            users = [*yaml_files(conf), *conf.parent.glob("params.yaml")]
            if not any(f"${{{key}".encode() in file.read_bytes() for file in users):
                raise unknown(f"key in {conf / name}:", key, installed)
    return merged(installed, own)


def for_hydra(conf: Path, empty: Path) -> Path:
    """A folder with both conf/ folders as one. Hydra alone would take the first file of a name, and drop the other."""
    import yaml

    if not yaml_files(conf) or conf.samefile(INSTALLED):
        return INSTALLED
    for file in yaml_files(INSTALLED):
        (copy := empty / file.relative_to(INSTALLED)).parent.mkdir(exist_ok=True)
        shutil.copyfile(file, copy)
    for file in yaml_files(conf):
        (copy := empty / (name := file.relative_to(conf))).parent.mkdir(parents=True, exist_ok=True)
        if copy.exists():
            copy.write_text(yaml.safe_dump(read_conf(conf, name), sort_keys=False), encoding="utf-8")
        else:
            shutil.copyfile(file, copy)
    return empty
