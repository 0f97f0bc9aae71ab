"""Where the user's files lie on this machine.

No output that DVC tracks holds such a path, so a co-author with the corpus in another place has nothing to redo.
`configure` notes the paths in files of this machine's own, and the stages put them back.
"""

import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from accentlab.audio.clip import Clip
from accentlab.errors import InputError
from accentlab.pipeline import layout

#: $NAME, ${NAME}, and Hydra's ${oc.env:NAME} and ${oc.env:NAME,default}.
VARIABLE = re.compile(r"\$([A-Za-z_]\w*)|\$\{(?:oc\.env:)?(\w+)(?:,\s*([^}]*))?\}")


def expand(written: str, folder: Path) -> Path:
    """The path that a user wrote, which may start with `~`, hold environment variables or be relative to `folder`."""

    def value(match: re.Match[str]) -> str:
        if not (found := os.environ.get(name := match[1] or match[2]) or match[3]):
            raise InputError(f"The path {written} needs the environment variable {name}, which isn't set.")
        return found

    if (literal := folder / written).exists():  # A `$` may be part of a folder's name.
        return literal
    return folder / Path(VARIABLE.sub(value, written)).expanduser()


def with_paths(params: dict[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    """`params` with `change` applied to the path of each corpus."""

    def changed(entry: dict[str, Any]) -> dict[str, Any]:
        return entry | {"path": change(entry["path"])}

    return params | {
        "corpus": change(params["corpus"]),
        "extra_corpora": list(map(changed, params["extra_corpora"])),
        "test_corpora": {name: changed(entry) for name, entry in params["test_corpora"].items()},
    }


def with_full_paths(params: dict[str, Any], folder: Path) -> dict[str, Any]:
    """`params` with the path of each corpus expanded."""
    return with_paths(params, lambda written: written if written == "demo" else str(expand(written, folder)))


def hide(value: Any, found: list[str]) -> Any:
    """Settings with each absolute path replaced by its index in `found`, to which it is added."""
    if isinstance(value, dict):
        return {key: hide(item, found) for key, item in value.items()}
    if isinstance(value, list):
        return [hide(item, found) for item in value]
    if isinstance(value, str) and os.path.isabs(value) and os.path.exists(value):  # noqa: PTH110, PTH117 (any text)
        found.append(value)
        return {"_place_": len(found) - 1}
    return value


def note(name: str, paths: object) -> None:
    """Keep paths for `noted`."""
    layout.LOCAL.mkdir(parents=True, exist_ok=True)
    (layout.LOCAL / f"{name}.json").write_text(json.dumps(paths), encoding="utf-8")


def noted(name: str) -> Any:
    """The paths that `configure` found: "settings" by each stage's file, or "clips" by id."""
    if not (file := layout.LOCAL / f"{name}.json").is_file():
        raise InputError("The `configure` stage hasn't run in this copy of the project. Run `dvc repro`.")
    return json.loads(file.read_bytes())


def read_settings(file: Path) -> Any:
    """A stage's file, with the paths that `hide` took out."""
    return json.loads(
        file.read_bytes(),
        object_hook=lambda item: noted("settings")[file.as_posix()][item["_place_"]] if "_place_" in item else item,
    )


def unplaced(clips: Sequence[Clip]) -> list[Clip]:
    """The clips with only their files' names, to be saved."""
    return [replace(clip, path=clip.path.rpartition(os.sep)[2]) for clip in clips]


def _get_paths_name(test_corpus: str) -> str:
    return f"clips-{test_corpus}" if test_corpus else "clips"


def save_clip_paths(clips: Sequence[Clip], *, test_corpus: str = "") -> None:
    """Keep the paths of the main corpus's clips, or of a `test_corpus`'s, for `placed`."""
    note(_get_paths_name(test_corpus), {clip.id: clip.path for clip in clips})


def delete_test_clip_paths() -> None:
    """Delete the saved paths of all test corpora, so that those of a removed one don't stay."""
    for file in layout.LOCAL.glob(f"{_get_paths_name('*')}.json"):
        file.unlink()


def placed(clips: Sequence[Clip], *, test_corpus: str = "") -> list[Clip]:
    """Saved clips of the main corpus, or of a `test_corpus`, with their full paths."""
    paths = noted(_get_paths_name(test_corpus))
    return [replace(clip, path=paths.get(clip.id, clip.path)) for clip in clips]
