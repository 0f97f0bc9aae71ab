"""A user's own table of features: CSV, a workbook or Parquet, for any corpus."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from accentlab.audio.clip import Clip
from accentlab.corpora.files import is_audio, locate
from accentlab.corpora.sheets.cells import plain, seconds, some
from accentlab.corpora.sheets.channels import parse_index
from accentlab.corpora.sheets.sheet import Sheet, stream_sheet
from accentlab.errors import InputError
from accentlab.features.files.base import NOT_FEATURES, FileFeatures, Row
from accentlab.storage.own_code import enclosing_project, project_file

#: Seconds by which a table's start or end may differ from a segment's, as it may have been rounded.
TOLERANCE = 0.006

#: The roles of the columns that select a part of a file.
SELECTORS = ("track", "channel")

Cells = Iterator[Sequence[Any]]


def _parquet(path: Path) -> tuple[list[str], Cells]:
    """A column of lists, such as an embedding, counts as that many columns."""
    import pyarrow.parquet

    def rows() -> Iterator[dict[str, Any]]:
        try:
            with pyarrow.parquet.ParquetFile(path) as file:
                for batch in file.iter_batches(1024):
                    yield from batch.to_pylist()
        except pyarrow.ArrowException as error:
            raise InputError(f"{path} can't be read as Parquet: {error}") from error

    def spread(row: dict[str, Any]) -> dict[str, Any]:
        lists = {name: row.pop(name) for name, cell in list(row.items()) if isinstance(cell, list)}
        return row | {f"{name}_{index}": cell for name, cells in lists.items() for index, cell in enumerate(cells)}

    header = list(spread(next(rows(), {})))
    return header, (list(map(row.get, header)) for row in map(spread, rows()))


def _open(path: Path) -> tuple[list[str], dict[str, int], Cells]:
    """The header, where the columns that aren't features lie in it, and the rows."""
    if path.suffix.lower() in (".parquet", ".pq"):
        header, rows = _parquet(path)
    else:
        header, placed = stream_sheet(path, keys=("path", "id"))
        rows = (cells for _, cells in placed)
    sheet = Sheet({name: [] for name in header}, [])
    found = {role: sheet.name_of(role) for role in ("id", "path", "start", "end", "speaker", "split", *SELECTORS)}
    roles = {role: header.index(name) for role, name in found.items() if name}
    if not roles.keys() & {"id", "path"}:
        raise InputError(f"{path} needs a column `id` or `path` that says which clip each row belongs to.")
    return header, roles, rows


def _parts(path: str) -> tuple[str, ...]:
    """A path's folders and name, less an audio extension: the recordings may have been re-coded since."""
    path = unicodedata.normalize("NFC", path.strip("'").replace("\\", "/"))
    path = path.rpartition(".")[0] if is_audio(path) else path
    return tuple(part for part in path.split("/") if part not in ("", ".", ".."))


@dataclass
class Key:
    """What a row says about its clip."""

    id: str
    path: str
    start: float | None
    end: float | None
    #: The `track` and `channel` that the row gives, as in `Clip.selection`.
    selection: dict[str, int]

    def format_name(self) -> str:
        """Return what names the row's recording, in a form that saving the table again doesn't change."""
        return "/".join(_parts(self.path or self.id)) + "".join(f":{item}" for item in self.selection.items())

    def covers(self, clip: Clip) -> bool:
        """Whether the times and channel are the clip's. A row may give the length of a whole recording as its end."""
        if any(self.selection.get(role, index) != index for role, index in clip.selection.items()):
            return False
        if abs((self.start or 0) - (clip.start or 0)) > TOLERANCE:
            return False
        if clip.end is None:
            return self.end is None or not clip.duration or abs(self.end - (self.start or 0) - clip.duration) < 0.1
        return (self.start is not None) if self.end is None else abs(self.end - clip.end) <= TOLERANCE


def _keys(header: list[str], roles: dict[str, int], rows: Cells) -> Iterator[Key]:
    def cell(row: Sequence[Any], role: str) -> str:
        return "" if role not in roles or row[roles[role]] is None else str(row[roles[role]]).strip()

    def time(row: Sequence[Any], role: str) -> float | None:
        found = seconds(cell(row, role).removeprefix("0 days "))  # As pandas and openSMILE write one.
        return found / 1000 if found and plain(header[roles[role]]).endswith("ms") else found

    def parse_selection(row: Sequence[Any]) -> dict[str, int]:
        indices = {role: parse_index(cell(row, role).lower(), role) for role in SELECTORS if role in roles}
        return {role: index for role, index in indices.items() if index is not None}

    return (
        Key(cell(row, "id"), cell(row, "path"), time(row, "start"), time(row, "end"), parse_selection(row))
        for row in rows
    )


def _by_id(keys: list[Key], clips: Sequence[Clip]) -> list[list[int]]:
    """Each clip's rows. A clip that its corpus lists twice has `#2` after its id the second time."""
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key.id].append(row)
    return [rows.get(clip.id) or rows.get(re.sub(r"#\d+$", "", clip.id), []) for clip in clips]


def _by_path(keys: list[Key], paths: list[str], clips: Sequence[Clip], table: Path) -> list[list[int]]:
    """Each clip's rows: those whose path, from the table's folder or as written, is the longest ending of its own."""
    rows = defaultdict(list)
    files: dict[tuple[str, ...], str] = {}
    for row, path in enumerate(paths):
        for ending in {_parts(path), _parts(locate(path, table.parent))} if path else ():
            rows[ending].append(row)
    found = []
    selections: dict[int, dict[str, int]] = {}
    for clip in clips:
        parts = _parts(clip.path)
        ending = next((parts[cut:] for cut in range(len(parts)) if parts[cut:] in rows), ())
        if ending and (other := files.setdefault(ending, clip.path)) != clip.path:
            raise InputError(
                f"{table.name}: {'/'.join(ending)} could be {other} or {clip.path}. Write each path with its folders."
            )
        found.append([row for row in rows.get(ending, []) if keys[row].covers(clip)])
        if any(selections.setdefault(row, clip.selection) != clip.selection for row in found[-1]):
            raise InputError(
                f"{table.name}: the row of {'/'.join(ending)} could be for several of its channels or tracks. Add a "
                "column `channel` or `track`."
            )
    return found


class TableFeatures(FileFeatures):
    """The numeric columns of `table`, a file of the project, whose `id` or `path` column names each row's clip."""

    _model_file: Path | None = None

    def __init__(self, table: str) -> None:
        self.table = table

    @property
    def source(self) -> str:
        return self.table

    def set_model_file(self, model_file: Path) -> None:
        self._model_file = model_file

    def file(self) -> Path:
        """Return the table's path: in the project that holds the model, beside the model, or in the current project."""
        path = project_file(self.table)
        if self._model_file:
            project = enclosing_project(self._model_file.parent)
            near_model = (project or self._model_file.parent) / Path(self.table).expanduser()
            if near_model.is_file() or (project and project != enclosing_project()):
                path = near_model
        if not path.is_file():
            raise InputError(f"The feature table {self.table} isn't in {path.parent}.")
        return path

    def _match_rows(self, keys: list[Key], clips: Sequence[Clip]) -> list[list[int]]:
        """Return the indices of each clip's rows, by whichever column finds a row for them all."""
        best: list[list[int]] = [[] for _ in clips]
        ids_with_other_audio = set()
        # Outside a corpus a clip is known by its path alone, and many an id is its file's name.
        for paths in (None, [key.path for key in keys], [key.id for key in keys if not key.path]):
            use_paths = paths and len(paths) == len(keys)
            found = _by_path(keys, paths, clips, self.file()) if paths and use_paths else _by_id(keys, clips)
            for index, clip in enumerate(clips):
                if any(self._is_other_audio(keys[row].format_name(), clip) for row in found[index]):
                    ids_with_other_audio.add(clip.id)
                    found[index] = []
            if all(found):
                return found
            best = max(best, found, key=lambda rows: sum(map(bool, rows)))
        missing = [clip.id for clip, rows in zip(clips, best, strict=True) if not rows]
        message = (
            f"{self.table} has no row for {some(missing)}. Add a row for each, with its `path`, and a segment's "
            "`start` and `end`. A table's features can't be computed from audio, so new recordings need rows too."
        )
        if ids_with_other_audio.intersection(missing):
            message += (
                " The row with the same name belongs to a recording of the corpus, whose audio differs: write the new "
                "row's path with its directory."
            )
        raise InputError(message)

    def join(self, clips: Sequence[Clip]) -> list[list[int]]:
        """The numbers of each clip's rows."""
        return self._match_rows(list(_keys(*_open(self.file()))), clips)

    def _iter_row_keys(self, clips: Sequence[Clip]) -> Iterator[tuple[str, Clip]]:
        keys = list(_keys(*_open(self.file())))
        for clip, rows in zip(clips, self._match_rows(keys, clips), strict=True):
            yield from ((keys[row].format_name(), clip) for row in rows)

    def _rows(self, clips: Sequence[Clip]) -> Iterator[Row]:
        owners = defaultdict(list)
        for clip, rows in enumerate(self.join(clips)):
            for row in rows:
                owners[row].append(clip)
        header, roles, table = _open(self.file())
        used = [at for at, name in enumerate(header) if at not in roles.values() and plain(name) not in NOT_FEATURES]
        names = [header[index] for index in used]
        return ((owners[row], names, [cells[at] for at in used]) for row, cells in enumerate(table) if row in owners)
