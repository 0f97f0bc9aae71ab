"""Feature sets that come with a corpus as files, such as the ComParE challenges' own."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from accentlab.audio.clip import Clip
from accentlab.corpora.files import is_audio
from accentlab.corpora.sheets.cells import number, plain, some
from accentlab.errors import InputError
from accentlab.features.files.base import NOT_FEATURES, FileFeatures, Row

_ATTRIBUTE = re.compile(r"@attribute\s+('[^']*'|\"[^\"]*\"|\S+)\s+(\S+)", re.IGNORECASE)

Rows = Iterator[list[str]]


def _key(name: str) -> str:
    """A recording's name without its folder, quotes and audio extension."""
    name = name.strip(" '\"").replace("\\", "/").rpartition("/")[2]
    return name.rpartition(".")[0] if is_audio(name) else name


def _arff(lines: Iterator[str]) -> tuple[list[str | None], Rows]:
    """Each column's feature name (None for any other column), and the rows. The last attribute is the label."""
    columns: list[str | None] = []
    for line in lines:
        if line.lower().startswith("@data"):
            break
        if match := _ATTRIBUTE.match(line):
            columns.append(match[1].strip("'\"") if match[2].lower() in ("numeric", "real", "integer") else None)
    return [*columns[:-1], None], csv.reader((line for line in lines if not line.startswith("%")), quotechar="'")


def _delimited(lines: Iterator[str]) -> tuple[list[str | None], Rows]:
    """The same for a CSV file, with or without a header."""
    first = next(lines, "")
    rows = csv.reader(chain([first], lines), delimiter=";" if ";" in first else "\t" if "\t" in first else ",")
    head = [cell.strip(" '") for cell in next(rows)]
    if not head:
        return [], iter([])
    worded = any(number(cell) is None for cell in head[1:-1] or head[1:]) and not is_audio(head[0])
    if worded or plain(head[0]) in ("", "name", "file", "filename", "path", "id"):
        return list(head), rows
    return [f"feature_{index}" for index in range(len(head))], chain([head], rows)


def _read(path: str) -> Iterator[tuple[list[str], str, list[str]]]:
    """The feature names, the clip's key and its values, for each row. Files run to gigabytes, so this streams."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            lines = filter(None, map(str.strip, file))
            columns, rows = _arff(lines) if path.lower().endswith(".arff") else _delimited(lines)
            used = [index for index, name in enumerate(columns) if index and name and plain(name) not in NOT_FEATURES]
            names = [str(columns[index]) for index in used]
            for row in rows:
                if len(row) != len(columns) or not used:
                    raise InputError(
                        f"{path}: the row of {row[0]!r} has {len(row)} cells, but should have a name and features "
                        f"in {len(columns)}. Is the file cut off?"
                    )
                yield names, _key(row[0]), [row[index] for index in used]
    except (OSError, UnicodeError, csv.Error) as error:
        raise InputError(f"{path} can't be read as a feature file: {error}") from error


class ImportedFeatures(FileFeatures):
    """Rows of ARFF or CSV `files`, joined to clips by file name. The first column of each file is that name."""

    def __init__(self, files: list[str]) -> None:
        self.files = files

    @property
    def source(self) -> str:
        return some(self.files)

    def _iter_row_keys(self, clips: Sequence[Clip]) -> Iterator[tuple[str, Clip]]:
        return ((_key(clip.path), clip) for clip in clips)

    def _rows(self, clips: Sequence[Clip]) -> Iterator[Row]:
        owners: dict[str, list[int]] = {}
        for index, clip in enumerate(clips):
            owners.setdefault(key := _key(clip.path), []).append(index)
            if clip.path != clips[owners[key][0]].path or clip.start or clip.end or clip.selection:
                raise InputError(
                    f"Imported features are joined by file name, which doesn't single out the clip {clip.id}."
                )
            if self._is_other_audio(key, clip):
                raise InputError(
                    f"The row for {key} in {self.source} belongs to a recording of the corpus, and {clip.id} has other "
                    "audio. For new recordings, use a system whose features are extracted from audio."
                )
        found = set()
        for names, key, cells in chain.from_iterable(map(_read, self.files)):
            if key in owners:
                found.add(key)
                yield owners[key], names, cells
        if missing := [Path(clips[same[0]].path).name for key, same in owners.items() if key not in found]:
            raise InputError(
                f"No row for {some(missing)} in {self.source}. An imported feature set covers only the clips in "
                "its files: for other recordings, use a system whose features are extracted from audio."
            )
