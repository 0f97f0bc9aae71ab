"""Finding recordings, and reading the text files that describe them."""

import math
import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

import charset_normalizer

from accentlab.errors import InputError

AUDIO_SUFFIXES = (
    *(".wav", ".wave", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".m4a", ".aac", ".mp4", ".mov", ".webm", ".mkv"),
    *(".aif", ".aiff", ".au", ".caf", ".sph", ".amr", ".3gp", ".wma", ".w64"),
)
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
#: A Cyrillic, Greek, Arabic or East Asian word, decoded as Windows-1252.
_NON_LATIN_WORD = re.compile("[\xa1-\xff]{4,}")


def is_audio(name: str) -> bool:
    """Whether a file's name says that it is a recording."""
    return name.lower().endswith(AUDIO_SUFFIXES)


def is_visible(name: str) -> bool:
    """False for hidden files, and for what macOS, Office and file servers leave beside the real ones."""
    return not name.startswith((".", "~$", "__MACOSX", "@eaDir"))


def children(folder: Path) -> list[Path]:
    """A folder's visible entries, sorted; none if it is no folder."""
    return sorted(path for path in folder.iterdir() if is_visible(path.name)) if folder.is_dir() else []


def list_files(directory: Path, accept: Callable[[str], bool], *, _above: frozenset[Path] = frozenset()) -> list[str]:
    """Return the sorted relative paths of the files whose names `accept` takes. Links are followed, but no loop."""
    if (real := directory.resolve()) in _above:
        return []
    found = []
    try:
        with os.scandir(directory) as entries:
            for entry in (entry for entry in entries if is_visible(entry.name)):
                if entry.is_dir():
                    names = list_files(Path(entry.path), accept, _above=_above | {real})
                    found += [f"{entry.name}/{name}" for name in names]
                elif accept(entry.name):
                    found.append(entry.name)
    except OSError as error:
        raise InputError(f"{directory}: {error.strerror}") from error
    return sorted(found)


def audio_files(folder: Path) -> list[str]:
    """The recordings at any depth, as sorted paths from `folder`."""
    return list_files(folder, is_audio)


def locate(name: str, folder: Path) -> str:
    """The absolute form of a path that was written relative to the absolute `folder`, maybe on Windows."""
    name = name.replace("\\", "/")
    if name.startswith("~/"):
        return str(Path(name).expanduser())
    if not name.isascii():  # macOS stores é as two characters, and people type it as one.
        forms = (unicodedata.normalize(form, name) for form in ("NFC", "NFD"))
        name = next((form for form in (name, *forms) if os.path.lexists(folder / form)), name)
    return os.path.normpath(os.path.join(folder, name))  # noqa: PTH118 (pathlib is slow, and this runs once a clip)


def sample_names(names: list[str]) -> list[str]:
    """Return about 20 of `names`, whatever their order."""
    return sorted(names)[:: len(names) // 20 + 1]


def base_folder(names: list[str], candidates: list[Path]) -> Path:
    """The folder that `names` are relative to: the first that holds any of a sample of them, or else the first."""
    sample = [name for name in sample_names(names) if not name.startswith("/")]
    holding = (folder for folder in candidates if any(os.path.lexists(locate(name, folder)) for name in sample))
    return next(holding, candidates[0])


def read_text(path: Path, *, strict: bool = True) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252. If `strict`, words in another code page are refused."""
    try:
        readings = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=math.inf)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if not readings:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    reading = min(readings, key=lambda reading: reading.encoding == "cp1252")  # Nearly any bytes are valid in it.
    if strict and reading.encoding == "cp1252" and (garbled := _NON_LATIN_WORD.search(str(reading))):
        raise InputError(f"{path} is not UTF-8, and as Windows-1252 it holds {garbled[0]!r}. Save it as UTF-8.")
    return str(reading)
