"""audformat databases: the header `db.yaml`, and a file `db.NAME.csv` or `.parquet` for each of its tables.

audformat's own loader isn't used, as it can run code from a database: it unpickles tables, and reads the header with
PyYAML's unsafe loader.
"""

import csv
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from accentlab.corpora.corpus import Corpus
from accentlab.corpora.files import read_text
from accentlab.corpora.layouts.assembly import assemble
from accentlab.corpora.sheets import cells
from accentlab.corpora.sheets.records import Row, as_row, read_parquet
from accentlab.corpora.sheets.sheet import LIKELY_TARGETS, ROLES, Sheet
from accentlab.errors import InputError, unknown

HEADER = "db.yaml"
#: A file, and the start and end of a segment. Both are "" for the whole file.
Key = tuple[str, str, str]


@dataclass(eq=False)
class _Table:
    name: str
    #: "" unless the header gives it one.
    split: str
    columns: list[str]
    rows: dict[Key, Row]


def matches(path: Path) -> bool:
    """Whether `path` is a database's folder, its header or one of its tables."""
    return (path / HEADER).is_file() or (path.name.startswith("db.") and path.with_name(HEADER).is_file())


def _seconds(cell: str) -> str:
    """A time as pandas writes it, like `0 days 00:00:01.5`, in seconds. Anything else stays."""
    seconds = cells.seconds(cell)
    return cell if seconds is None else f"{seconds:.6f}"


def _stored(root: Path, name: str) -> list[Row]:
    if (file := root / f"db.{name}.parquet").is_file():
        return read_parquet(file)
    if (file := root / f"db.{name}.csv").is_file():
        return list(map(as_row, csv.DictReader(io.StringIO(read_text(file), newline=None))))
    raise InputError(
        f"{root} has no db.{name}.csv or db.{name}.parquet. A pickled table is never opened, as that can run code: "
        "if you trust it, save the database again with `db.save(folder, storage_format='csv')`."
    )


def _meanings(root: Path, header: dict[str, Any], column: str, scheme: dict[str, Any]) -> dict[str, Row]:
    """The further cells that each label of a column stands for: a speaker's age and sex, or a sentence's text."""
    labels = scheme.get("labels")
    if isinstance(labels, str):
        level, *_ = header["misc_tables"][labels]["levels"]
        return {row.pop(level): row for row in _stored(root, labels)}
    is_text = cells.plain(column) in ROLES["text"].split()
    return {
        str(label): as_row(meaning if isinstance(meaning, dict) else {column: meaning} if is_text else {})
        for label, meaning in (labels.items() if isinstance(labels, dict) else ())
    }


def _table(root: Path, header: dict[str, Any], name: str) -> _Table:
    described, rows = header["tables"][name], _stored(root, name)
    columns = described.get("columns") or {}
    for column, about in columns.items():
        scheme = (header.get("schemes") or {}).get(about.get("scheme_id"), {})
        meanings = _meanings(root, header, column, scheme)
        for row in rows:
            more = meanings.get(row[column], {})
            row |= {key: value for key, value in more.items() if key == column or key not in row}
            if scheme.get("dtype") == "time":
                row[column] = _seconds(row[column])
    keyed = {}
    for row in rows:
        file, start, end = row.pop("file"), _seconds(row.pop("start", "")), _seconds(row.pop("end", ""))
        keyed[file, start if end or cells.number(start) else "", end] = row
    split = (header.get("splits") or {}).get(described.get("split_id"), {}).get("type", "")
    return _Table(name, cells.SPLITS.get(split, ""), list(columns), keyed)


def _leading(tables: list[_Table], named: str | None) -> list[_Table]:
    """The tables whose rows are the clips: the named one with its other splits, or all that have a split, or all."""
    if named is None:
        return [table for table in tables if table.split] or tables
    if not (chosen := next((table for table in tables if table.name == named), None)):
        raise unknown("table", named, [table.name for table in tables])
    return [table for table in tables if table.split and table.columns == chosen.columns] if chosen.split else [chosen]


def _cells(table: _Table, key: Key) -> Row:
    """What a table says of a clip, or else of its whole file."""
    return table.rows.get(key) or table.rows.get((key[0], "", ""), {})


def _join(tables: list[_Table], leading: list[_Table], root: Path) -> dict[Key, Row]:
    """A row for each clip. A column of another table that contradicts the leading ones becomes `TABLE.COLUMN`."""
    keys = [key for table in leading for key in table.rows]
    cut = {file for file, start, _ in keys if start}
    rows: dict[Key, Row] = {key: {} for key in keys if key[1] or key[0] not in cut}
    for table in sorted(tables, key=lambda table: table not in leading):
        leads = table in leading
        found = {key: _cells(table, key) for key in rows}
        for key in found if leads and table.split else ():
            if key in table.rows or (key[0], "", "") in table.rows:
                found[key] = found[key] | {"split": table.split}
        clashes = {
            name
            for key, row in found.items()
            for name, cell in row.items()
            if cell and rows[key].get(name, cell) != cell
        }
        if leads and clashes:
            raise InputError(
                f"The tables of {root} disagree on {cells.some(sorted(clashes))}. As the corpus, name the file of the "
                f"one to use: {cells.some((f'db.{table.name}.*' for table in leading), most=20)}."
            )
        for key, row in found.items():
            rows[key] |= {
                f"{table.name}.{name}" if name in clashes else name: cell for name, cell in row.items() if cell
            }
    return rows


def _check_unread_tables(tables: list[_Table], leading: list[_Table], files: set[str], root: Path) -> None:
    """Refuse a table like `emotion.test_clean`: a sibling of the splits' tables, with other files and no split."""
    unread = [
        table.name
        for table in tables
        if any(table.columns == other.columns for other in leading)
        and table.rows
        and files.isdisjoint(key[0] for key in table.rows)
    ]
    if unread:
        raise InputError(
            f"In {root}, {cells.some(unread)} has the columns of the splits' tables, but no train, dev or test split. "
            f"Give it one in {HEADER}, or name the file of a split's table as the corpus."
        )


def read(path: Path, *, speaker: str | None) -> Corpus:
    """The corpus of a path that `matches`. Files in tables with a split are clips; where there are none, all are."""
    import yaml

    root, named = (path if path.is_dir() else path.parent).resolve(), None
    if path.is_file() and path.name != HEADER:
        named = path.stem.removeprefix("db.")
    try:
        header = yaml.safe_load(read_text(root / HEADER))
        tables = [_table(root, header, name) for name in header["tables"]]
    except (yaml.YAMLError, csv.Error, KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"{root} is not a database as audformat saves them: {error}") from error
    rows = _join(tables, leading := _leading(tables, named), root)
    if named is None:
        _check_unread_tables(tables, leading, {key[0] for key in rows}, root)
    listed = [row | dict(zip(("path", "start", "end"), key, strict=True)) for key, row in rows.items()]
    sheet = Sheet.of_rows(listed, [f"{root}, {file}" for file, _, _ in rows])
    corpus = assemble(sheet, root, layout="audformat", speaker=speaker)
    own = [name for table in leading if table.split or named for name in table.columns if name in corpus.columns]
    if own and not any(cells.plain(name) in LIKELY_TARGETS for name in own):
        corpus.default_target = own[0]
    if named is None and (unused := {key[0] for table in tables for key in table.rows} - {key[0] for key in rows}):
        corpus.left_out |= {"for being in none of the database's splits": len(unused)}
    return corpus
