"""When a saved file may have a user's code run. It only names that code; what it says can't make anything trusted."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from accentlab.errors import InputError
from accentlab.storage.own_code import Code, enclosing_project, project_file
from accentlab.storage.yaml_files import read_yaml

#: The prefixes of the stages in dvc.lock whose outputs the project trained. Any other file there may be a stranger's.
TRAINING_STAGES = ("train@", "fuse@")
_OUTPUTS: list[Path] = []


@contextmanager
def trusting(*outputs: Path) -> Iterator[None]:
    """For a stage: what it reads from these files and folders was written by its own pipeline."""
    _OUTPUTS[:] = [output.absolute() for output in outputs]
    try:
        yield
    finally:
        _OUTPUTS.clear()


def _made_here(saved: Path) -> bool:
    """Whether the project that we are in made this very file. Lying in its folder isn't enough."""
    if any(saved.absolute().is_relative_to(output) for output in _OUTPUTS):
        return True
    if not (project := enclosing_project()):
        return False
    with saved.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    stages = read_yaml(project / "dvc.lock").get("stages", {})
    return any(
        output.get("md5") == digest
        for name, stage in stages.items()
        if name.startswith(TRAINING_STAGES)
        for output in stage.get("outs", [])
    )


def trusted_code(file: str, digest: str, *, saved: Path, named: Sequence[Path]) -> Code:
    """The code that `saved` asks for: one of the files that the user `named`, or else that of its own project."""
    for path in named:
        if not path.is_file():
            raise InputError(f"{path}: no such file")
        if (code := Code.of(file, path)).digest == digest:
            return code
    needs = f"{saved} needs the code in {file} (hash {digest})"
    if _made_here(saved):
        if not project_file(file).is_file():
            raise InputError(f"{needs}, which is gone. Put it back, or name it with --code.")
        if (code := Code.of(file)).digest == digest:
            return code
        raise InputError(
            f"{needs}, but that file or one that it imports has changed since. Run `dvc repro`, or undo the change."
        )
    if named:
        raise InputError(
            f"{needs}, which isn't the code in {', '.join(map(str, named))}. It takes the file as it was in training, "
            "and beside it the files that it imports."
        )
    raise InputError(
        f"{needs}, which is only run unasked inside the project that made this file. If you trust that code, name "
        "it: `--code FILE`, or `code=FILE` in Python."
    )
