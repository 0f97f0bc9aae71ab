"""Tables as people save them: CSV, TSV or xlsx, with any delimiter, a title above the header, and blank rows."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Self

from accentlab.corpora.files import AUDIO_SUFFIXES, is_audio, read_text
from accentlab.corpora.sheets.cells import plain, some
from accentlab.errors import InputError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOK_SUFFIXES)
#: The names that each column with a fixed meaning may go by, in `plain` form and best first.
ROLES = {
    "path": "path filepath audiopath wavpath audiofilepath filename file audiofile audiofilename wavfile wavfilename "
    "soundfile audio wav recording",
    "id": "id clipid uttid utteranceid",
    "speaker": "speaker speakerid spk spkid speakername talker participant participantid subject subjectid clientid",
    "split": "split partition subset set",
    "text": "text transcript transcription sentence prompt",
    "start": "start starts startsec startseconds starttime starttimes begin begintime begintimes onset tmin startms",
    "end": "end ends endsec endseconds endtime endtimes stop stoptime tmax endms",
    "channel": "channel channelindex channelidx channelid channelnumber channelno audiochannel channelselector chan ch",
    "track": "track trackindex audiotrack audiostream",
    "phones": "phones",
    "phone_scores": "phonescores",
    "word_scores": "wordscores",
}
#: Columns that are taken as the target where none is named, best first.
LIKELY_TARGETS = ("label", "labels", "target", "class", "l1", "score", "rating", "nativeness")
_KNOWN = {name for names in ROLES.values() for name in names.split()} | {"label"}
#: The header lies within so many rows and characters.
_HEADER_WITHIN, _HEADER_CHARACTERS = 50, 2_000_000
_SWALLOWED_ROW = re.compile(rf"\n.*({'|'.join(map(re.escape, AUDIO_SUFFIXES))})\b", re.IGNORECASE)
_INVISIBLE = "\ufeff\u200b\u200e\u200f\x1a"

Rows = Iterator[tuple[int, list[str]]]


@dataclass
class Sheet:
    """Named columns of text with a row a clip. Every layout is first put into this form, that of a manifest."""

    columns: dict[str, list[str]]
    #: Where each row came from, for messages.
    places: list[str]

    @classmethod
    def of_rows(cls, rows: list[dict[str, str]], places: list[str]) -> Self:
        """A sheet with every column that any row has."""
        names = dict.fromkeys(name for row in rows for name in row)
        return cls({name: [row.get(name, "") for row in rows] for name in names}, places)

    def name_of(self, role: str) -> str | None:
        """The column that plays one of the `ROLES`."""
        names = {plain(name): name for name in self.columns}
        return next((names[alias] for alias in ROLES[role].split() if alias in names), None)

    def pop(self, role: str) -> list[str] | None:
        """Take out the column that plays one of the `ROLES`. An empty one counts as none."""
        name = self.name_of(role)
        cells = self.columns.pop(name) if name else []
        return cells if any(cells) else None


def _has_literal_quotes(text: str, delimiter: str) -> bool:
    """Return whether a quotation mark at the start of a cell is text, as in files that scripts write without quoting.

    It is if it never closes at the end of a cell, or closes only after both a line break and a delimiter.
    """
    if delimiter not in "\t|" or '"' not in text:
        return False
    mark = re.escape(delimiter)
    quoted_cell = rf'(?:(?:[^"{mark}]++|"")*+|(?:[^"\r\n]++|"")*+)" *(?={mark}|\r|$)'
    openings = re.finditer(rf'(?:^|[\r{mark}]) *"({quoted_cell})?', text, re.MULTILINE)
    return any(opening[1] is None for opening in openings)


def _text_rows(text: str, delimiter: str, path: Path, whole: bool) -> Rows:
    text = text if whole else text[:_HEADER_CHARACTERS]
    quoting: Any = csv.QUOTE_NONE if _has_literal_quotes(text, delimiter) else csv.QUOTE_MINIMAL
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, quoting=quoting, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if whole:  # Otherwise the delimiter may be wrong, which makes a wide row one overlong cell.
            raise InputError(f"{path}, line {line}: {error}. Is a quotation mark left open?") from error


def _shown(cell: Any) -> str:
    """A workbook's cell as text, with the leading zeros that its format shows."""
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else str(value)


def _open_workbook(path: Path) -> Any:
    import openpyxl

    try:
        return openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except (OSError, zipfile.BadZipFile, KeyError) as error:
        raise InputError(f"{path} can't be opened as a workbook ({error}). Save it again, or as CSV.") from error


def _read_worksheet(worksheet: Any, _whole: bool) -> Rows:
    worksheet.reset_dimensions()
    return enumerate(([_shown(cell) for cell in row] for row in worksheet.iter_rows()), start=1)


def _readings(path: Path, *, strict: bool) -> list[Callable[[bool], Rows]]:
    """The ways in which the file might be a table: one a worksheet or delimiter. Each takes `whole`."""
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        text = read_text(path, strict=strict)
        return [partial(_text_rows, text, delimiter, path) for delimiter in ",;\t|"]
    worksheets = sorted(_open_workbook(path).worksheets, key=lambda worksheet: worksheet.sheet_state != "visible")
    return [partial(_read_worksheet, worksheet) for worksheet in worksheets]


def _find_header(path: Path, keys: Sequence[str] = ("path",), *, strict: bool = True) -> tuple[list[str], Rows] | None:
    """The early row that looks most like a header, and the rows below it."""
    best, most, wanted = None, (0, 0), {name for role in keys for name in ROLES[role].split()}
    for reading in _readings(path, strict=strict):
        for index, (_, row) in enumerate(islice(reading(False), _HEADER_WITHIN)):
            names = set(map(plain, row)) - {""}
            if names & wanted and (fit := (len(names & _KNOWN), len(names))) > most:
                best, most = islice(reading(True), index, None), fit
    return (next(best)[1], best) if best else None  # Read again: the first look may have cut a long header short.


def _check_worksheets(path: Path, sheet: Sheet) -> None:
    """Refuse a workbook in which a visible worksheet lists recordings that `sheet`, the one that was read, lacks."""
    listed = {cell for values in sheet.columns.values() for cell in values}
    for worksheet in _open_workbook(path).worksheets:
        rows = [[_tidy(cell) for cell in row] for _, row in _read_worksheet(worksheet, True)]
        has_paths = any(plain(cell) in ROLES["path"].split() for row in rows[:_HEADER_WITHIN] for cell in row)
        unread = [cell for row in rows for cell in row if is_audio(cell) and cell not in listed]
        if has_paths and unread and worksheet.sheet_state == "visible":
            raise InputError(
                f"{path} lists recordings in several worksheets, and only one is read: {worksheet.title!r} has "
                f"{some(unread, most=3)}. Put all rows into one worksheet with a column `split`, or hide the others."
            )


def has_header(path: Path) -> bool:
    """Whether a file is a table with a column of paths."""
    if path.suffix.lower() not in TABLE_SUFFIXES or not path.is_file():
        return False
    if not (found := _find_header(path, strict=False)):  # A README may be in any code page.
        return False
    # A README may well have a line that says "Audio".
    first_rows = islice(found[1], 2)
    return path.suffix.lower() != ".txt" or any(is_audio(_tidy(cell)) for _, row in first_rows for cell in row)


def _tidy(cell: str) -> str:
    return cell.strip().strip(_INVISIBLE).strip()


def _is_remark(row: list[str]) -> bool:
    """A comment, the fence of a pasted code block, or the rule under a Markdown table's header."""
    comment = row[0].startswith(("#", "```")) and not any(row[1:]) and not is_audio(row[0])
    return comment or ("---" in "".join(row[:2]) and not "".join(row).strip("-:"))


def stream_sheet(path: Path, keys: Sequence[str] = ("path",)) -> tuple[list[str], Iterator[tuple[str, list[str]]]]:
    """A table's named columns, of which one must play a role in `keys`; and each row's place and cells in turn."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: this kind of spreadsheet can't be read. Save it as xlsx or CSV.")
    if not (found := _find_header(path, keys)):
        names = " or ".join(f"`{key}`" for key in keys)
        raise InputError(f"{path} has no header that names the column of recordings. Call that column {names}.")
    header = [_tidy(cell) for cell in found[0]]
    return [name for name in header if name], _body(path, header, found[1])


def _body(path: Path, header: list[str], rows: Rows) -> Iterator[tuple[str, list[str]]]:
    named = [index for index, name in enumerate(header) if name]
    for line, cells in rows:
        row = [_tidy(cell) for cell in cells] + [""] * (len(header) - len(cells))
        if not any(row) or row == header or _is_remark(row):
            continue
        if any("\n" in cell and _SWALLOWED_ROW.search(cell) for cell in row):
            raise InputError(f"{path}, line {line}: a quotation mark is left open, and takes in the rows below.")
        if any(row[named[-1] + 1 :]) and path.suffix.lower() not in WORKBOOK_SUFFIXES:
            raise InputError(
                f"{path}, line {line} has {len(row)} cells, but the header names only {named[-1] + 1}. "
                "Put quotation marks round text or numbers that hold the delimiter, or name the further column."
            )
        yield f"{path}, line {line}", [row[index] for index in named]


def read_sheet(path: Path) -> Sheet:
    """The table in a file, which must have a column of paths."""
    header, body = stream_sheet(path)
    # Features' names may differ only in punctuation or case, like `band1-10` and `band11-0`.
    meanings = [plain(name) if plain(name) in _KNOWN else name for name in header]
    counts = Counter(meanings)
    if twice := dict.fromkeys(name for name, key in zip(header, meanings, strict=True) if counts[key] > 1):
        raise InputError(f"{path} has more than one column called {some(map(repr, twice))}. Rename one.")
    rows = list(body)
    sheet = Sheet({name: [row[at] for _, row in rows] for at, name in enumerate(header)}, [place for place, _ in rows])
    if path.suffix.lower() in WORKBOOK_SUFFIXES and len(_open_workbook(path).worksheets) > 1:
        _check_worksheets(path, sheet)
    return sheet
