"""The names of the files that a command writes for its clips."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from accentlab.audio.clip import Clip
from accentlab.storage.outputs import check_outputs

#: File systems take names of 255 bytes, and a suffix and a number must fit too.
LONGEST = 200


def _names(paths: set[Path]) -> dict[Path, str]:
    """Names for recordings with the same stem: the folders in which they differ come first, and if need be, the
    extension last."""
    shared = os.path.commonpath([path.parent for path in paths])
    names = {path: path.relative_to(shared).with_suffix("") for path in paths}
    distinct = len(set(names.values())) == len(paths)
    return {path: "_".join(name.parts) + ("" if distinct else path.suffix) for path, name in names.items()}


def output_files(clips: Sequence[Clip], folder: Path, suffix: str) -> list[Path]:
    """A file in `folder` for each clip, named after its recording, track, channel and segment.

    None would replace a user's file.
    """
    paths, alike = [Path(os.path.abspath(clip.path)) for clip in clips], defaultdict(set)  # noqa: PTH100
    for path in paths:
        alike[path.stem.casefold()].add(path)
    names = {path: name for group in alike.values() for path, name in _names(group).items()}
    files: dict[str, Path] = {}
    for clip, path in zip(clips, paths, strict=True):
        plain = re.sub(r"[^\w.-]", "_", names[path]).encode()[-LONGEST:].decode(errors="ignore")
        selection = "".join(f"_{key}{index}" for key, index in clip.selection.items())
        stem = name = plain + selection + (f"_{clip.start:g}" if clip.start else "")
        number = 1
        while name.casefold() in files:
            name = f"{stem}-{(number := number + 1)}"
        files[name.casefold()] = folder / f"{name}{suffix}"
    check_outputs(files.values())
    return list(files.values())
