"""Rows that programs write, in JSON or Parquet, as text like that of any other sheet."""

import gzip
import json
import zlib
from pathlib import Path
from typing import IO, Any

from accentlab.errors import InputError

Row = dict[str, str]
JSON_SUFFIXES = (".jsonl", ".json", ".jsonl.gz", ".json.gz")
_JSON_ERRORS = (OSError, EOFError, ValueError, RecursionError, zlib.error)


def as_row(record: dict[Any, Any]) -> Row:
    """The values that fit into a cell, as text. A missing one is "", and lists and mappings are left out."""
    return {
        str(key): "" if value is None or value != value else str(value).strip()  # NaN isn't equal to itself.
        for key, value in record.items()
        if not isinstance(value, list | dict | bytes)
    }


def _open_text(path: Path) -> IO[str]:
    return (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig")


def read_first_keys(path: Path) -> list[str]:
    """Return the keys of the first object in a JSON list or in JSON Lines; none for any other file."""
    try:
        with _open_text(path) as file:
            text = file.read(1_000_000).lstrip()
        record, _ = json.JSONDecoder().raw_decode(text.removeprefix("[").lstrip())
    except _JSON_ERRORS:
        return []
    is_listed = text.startswith("[") or _is_json_line(text.partition("\n")[0])
    return list(record) if is_listed and isinstance(record, dict) else []


def _is_json_line(line: str) -> bool:
    return line.lstrip().startswith("{") and line.rstrip().endswith("}")


def read_json(path: Path) -> list[dict[str, Any]]:
    """The objects of a JSON list, or of JSON Lines, which NeMo also saves as `.json`. Either may be gzipped."""
    place = str(path)
    try:
        with _open_text(path) as file:
            is_json_lines = ".jsonl" in path.suffixes or _is_json_line(file.readline())
            file.seek(0)
            if not is_json_lines:
                records = json.load(file)
            else:
                records = []
                for number, line in enumerate(file, start=1):
                    place = f"{path}, line {number}"
                    records += [json.loads(line)] if line.strip() else []
    except _JSON_ERRORS as error:
        raise InputError(f"{place} can't be read as JSON: {error}") from error
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise InputError(f"{path} should hold a JSON object for each clip.")
    return records


def read_parquet(path: Path) -> list[Row]:
    """A Parquet file's rows, with durations in seconds."""
    import pyarrow
    import pyarrow.parquet

    try:
        table, columns = pyarrow.parquet.ParquetFile(path).read(), {}
        for name, column in zip(table.column_names, table.columns, strict=True):
            if pyarrow.types.is_duration(column.type):
                counts = column.cast(pyarrow.duration("ns")).cast(pyarrow.int64()).to_pylist()
                columns[name] = [count and count / 1e9 for count in counts]
            else:
                columns[name] = column.to_pylist()
    except (OSError, pyarrow.ArrowException) as error:
        raise InputError(f"{path} can't be read as Parquet: {error}") from error
    return [as_row(dict(zip(columns, values, strict=True))) for values in zip(*columns.values(), strict=True)]
