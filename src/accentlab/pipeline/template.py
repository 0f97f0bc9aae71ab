"""The installed dvc.yaml, conf/ and stages/, and the form in which a user's project refers to them."""

import hashlib
import io
import json
from pathlib import Path
from typing import Any

from accentlab import __version__
from accentlab.errors import InputError
from accentlab.pipeline.launcher import LAUNCHER_FILES, replace_commands, use_launcher
from accentlab.storage.names import PACKAGE
from accentlab.storage.yaml_files import read_yaml

#: The wheel holds the repository's own pipeline files; a checkout has them at its top.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent.parent

#: The `vars` file of dvc.yaml.
SECTION_DEFAULTS = ".dvc/write-{}-for-an-empty-section.yaml"
#: The files that a project's dvc.yaml needs, by their paths in the project.
SUPPORT_FILES = LAUNCHER_FILES | {SECTION_DEFAULTS: (TEMPLATE / SECTION_DEFAULTS).read_text(encoding="utf-8")}


def script(stage: str) -> Path:
    """The script of a stage: the project's own if it has one, or else the installed one."""
    own = Path("stages", f"{stage}.py")
    return own if own.is_file() else TEMPLATE / own


def get_output_options(stage: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Return the options of each output of a stage of dvc.yaml, by the output's path."""
    definition = stage.get("do", stage)
    options: dict[str, dict[str, Any]] = {}
    for item in [*definition.get("outs", []), *definition.get("metrics", [])]:
        options |= {item: {}} if isinstance(item, str) else item
    return options


def stages_writing(pipeline: dict[str, Any], folder: Path) -> list[str]:
    """The stages of a dvc.yaml whose output is the sub-folder of `folder` with their own name."""
    stages = pipeline.get("stages", {})
    return [name for name, stage in stages.items() if (folder / name).as_posix() in get_output_options(stage)]


def parse_editable_yaml(text: str) -> Any:
    """Parse `text` so that `format_editable_yaml` keeps its comments and layout."""
    from ruamel.yaml import YAMLError

    try:
        return _make_round_trip_yaml().load(text)
    except YAMLError as error:
        raise InputError(f"dvc.yaml or dvc.lock can't be read: {error}") from error


def format_editable_yaml(content: Any) -> str:
    """Return the text for the result of `parse_editable_yaml`."""
    text = io.StringIO()
    _make_round_trip_yaml().dump(content, text)
    return text.getvalue()


def _make_round_trip_yaml() -> Any:
    from ruamel.yaml import YAML

    yaml = YAML()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width, yaml.preserve_quotes = 1000, True
    return yaml


def _stages_digest(pipeline: dict[str, Any]) -> str:
    stages = {name: stage | {"meta": None} for name, stage in pipeline["stages"].items()}
    return hashlib.sha256(json.dumps(stages, sort_keys=True, default=str).encode()).hexdigest()[:12]


def _hash_installed_stages() -> str:
    pipeline = read_yaml(TEMPLATE / "dvc.yaml")
    replace_commands(pipeline, use_launcher)
    return _stages_digest(pipeline)


def project_pipeline() -> str:
    """The text of a project's dvc.yaml: the installed one, through the launcher, with its version and stages' hash."""
    pipeline = parse_editable_yaml((TEMPLATE / "dvc.yaml").read_text(encoding="utf-8"))
    replace_commands(pipeline, use_launcher)
    pipeline["stages"]["configure"].insert(0, "meta", {"accentlab": __version__, "stages": _hash_installed_stages()})
    return format_editable_yaml(pipeline)


def made_by(pipeline: dict[str, Any]) -> dict[str, str]:
    """What a project's dvc.yaml records of the accentlab that wrote it. One from a newer version is refused."""
    from packaging.version import Version

    recorded = pipeline.get("stages", {}).get("configure", {}).get("meta", {})
    if Version(str(recorded.get("accentlab", 0))) > Version(__version__):
        raise InputError(
            f"This project is from accentlab {recorded['accentlab']}, but {__version__} is installed. "
            "Install that version or a later one."
        )
    return recorded


def is_current(pipeline: dict[str, Any]) -> bool:
    """Whether a project's dvc.yaml was made from the installed stages, whatever the user has done to it since."""
    return made_by(pipeline).get("stages") == _hash_installed_stages()


def is_unedited(pipeline: dict[str, Any]) -> bool:
    """Whether the stages of a project's dvc.yaml are as accentlab wrote them."""
    return made_by(pipeline).get("stages") == _stages_digest(pipeline)


def check_current(pipeline: dict[str, Any]) -> None:
    """Refuse a project whose stages aren't those of the installed version. The repository records none."""
    if (recorded := made_by(pipeline)) and not is_current(pipeline):
        raise InputError(
            f"This project's dvc.yaml is from accentlab {recorded.get('accentlab')}, and the installed pipeline has "
            "other stages. Run `accentlab upgrade` in its folder, which keeps your settings, edits and models."
        )
