"""Which of a project's model files answers."""

import json
from pathlib import Path

from accentlab.errors import InputError, unknown
from accentlab.storage.own_code import enclosing_project

#: A project's folders of models and of results.
MODELS, RESULTS = Path("models"), Path("results")


def _last_run(summary: Path) -> tuple[str, list[str]]:
    """The best system's name, and those of all."""
    try:
        content = json.loads(summary.read_bytes())
        return str(content["best"]), list(map(str, content["intervals"]))
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{summary} is empty or damaged. Run `dvc repro` to make it again.") from error


def find_model(given: str | Path | None, system: str | None = None) -> Path:
    """`given` is a model file, a project folder, or None for the project that the working directory lies in.

    In a project, `system` is one of those of the last finished run: by default, the best on devel.
    """
    project = Path(given).expanduser() if given else enclosing_project()
    if project and not project.is_dir():
        if system:
            raise InputError(f"A system is chosen within a project folder, but {given} names a file. Give only one.")
        return project
    if not (project and (project / "dvc.yaml").is_file()):
        raise InputError(
            f"{given or 'This'} is no project folder. Run the command in one, or name a model with --model."
        )
    if (summary := project / RESULTS / "summary.json").is_file():
        best, names = _last_run(summary)
    else:  # Only some stages have run.
        best, names = "", [file.stem for file in (project / MODELS).glob("*.model")]
    if not (names and (name := system or best)):
        raise InputError(f"{project} has no finished run yet. Run `dvc repro` there first.")
    if name not in names:
        raise unknown("system", name, names)
    if not (file := project / MODELS / f"{name}.model").is_file():
        raise InputError(f"{file} is missing. Run `dvc repro` or `dvc pull` in its project.")
    return file
