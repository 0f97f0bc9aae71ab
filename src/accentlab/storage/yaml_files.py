"""Read YAML files."""

from pathlib import Path
from typing import Any

from accentlab.errors import InputError


def read_yaml(file: Path) -> dict[str, Any]:
    """Read dvc.yaml or dvc.lock with the fastest parser. Return an empty dict if `file` is missing."""
    import yaml

    if not file.is_file():
        return {}
    try:
        return yaml.load(file.read_bytes(), yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{file} can't be read: {error}") from error


def parse_yaml_12(content: bytes, file: Path) -> Any:
    """Parse `content` as YAML 1.2, in which DVC reads and rewrites params.yaml. Errors name `file`.

    `no` is a string, `1e-5` is a number, and a repeated key is an error. A date stays a string.
    """
    from ruamel.yaml import YAML, YAMLError
    from ruamel.yaml.constructor import SafeConstructor

    class Constructor(SafeConstructor):
        pass

    Constructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)
    parser = YAML(typ="safe", pure=True)
    parser.Constructor = Constructor
    try:
        return parser.load(content)
    except YAMLError as error:
        raise InputError(f"{file} can't be read: {error}") from error
