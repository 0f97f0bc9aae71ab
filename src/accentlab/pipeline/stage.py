"""The start and end that all stage scripts share. It imports nothing heavy, so an idle stage costs little."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from accentlab.errors import InputError
from accentlab.pipeline import layout, ledger, places
from accentlab.pipeline.exits import plain_errors
from accentlab.pipeline.outputs import check_outputs, clean_outputs
from accentlab.pipeline.pruning import recording_use
from accentlab.runtime import compute
from accentlab.storage.fingerprints import code_digest
from accentlab.storage.trust import trusting

Config = dict[str, Any]


def config_file(stage: str, name: str | None = None) -> Path:
    """Where `configure` writes the settings of a stage, or of one of a `foreach` stage's items."""
    return layout.CONFIG / (f"{stage}/{name}.json" if name else f"{stage}.json")


def keep(folder: Path) -> None:
    """See that a folder exists and holds something, as DVC warns about empty ones."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".keep").write_bytes(b"\n")


@contextmanager
def stage(script: str, *, parallel: bool = True) -> Iterator[Config]:
    """The settings of the stage that `script` runs, with its `output`. Where there are none, the process ends here."""
    with plain_errors():
        file = places.read_settings(path := config_file(Path(script).stem, *sys.argv[1:2]))
        if file["settings"] is not None and code_digest(Path(script), *file["modules"]) != file["code"]:
            raise InputError("The code changed while the pipeline was running. Run `dvc repro` again.")
        persistent_outputs = list(map(Path, file["persistent_outputs"]))
        if persistent_outputs:
            clean_outputs(persistent_outputs)
        with ledger.recording():
            for folder in file["folders"]:
                keep(Path(folder))
            if file["settings"] is not None:
                workers = compute(**json.loads(config_file("compute").read_bytes())) if parallel else nullcontext()
                with recording_use(path), trusting(layout.FEATURES, layout.store()), workers:
                    yield file["settings"]
        # DVC is about to take this stage's outputs as the pipeline's, and to empty those of the next stages.
        check_outputs([*persistent_outputs, *map(Path, json.loads(config_file("outputs").read_bytes()))])
        if file["settings"] is None:
            sys.exit()


def write_json(value: object, path: Path) -> None:
    """Write a small, readable file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8", newline="\n")


def nodes(value: Any) -> Iterator[Config]:
    """Every mapping within `value` that names a `_target_`."""
    if isinstance(value, dict) and "_target_" in value:
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from nodes(child)


def build(node: Config) -> Any:
    """The object that a config node's `_target_` names."""
    from hydra.errors import InstantiationException
    from hydra.utils import instantiate

    try:
        return instantiate(node, _convert_="all")
    except InstantiationException as error:
        if isinstance(error.__cause__, InputError):
            raise error.__cause__ from None
        raise InputError(str(error)) from error
