"""CSV files that are safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

_FORMULA = re.compile(r"\s*[=+\-@]")
#: A signed number, or a label made only of signs, such as "-" or "++": a spreadsheet computes nothing from these.
_HARMLESS = re.compile(r"\s*([+-](\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?|[+-]+)\s*")


def _as_text(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # With "\n" between rows, the csv module would leave a lone "\r" unquoted, and readers would break the row there.
    cell = re.sub("\r\n?", "\n", cell)
    return f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell


def write_csv(file: TextIO | Path, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    """Write to an open text file, or to a path in UTF-8. Text that would run as a formula gets a leading apostrophe.

    >>> import sys
    >>> write_csv(sys.stdout, ["label", "score"], [["=1+1", -0.5]])
    label,score
    '=1+1,-0.5
    """
    if isinstance(file, Path):
        with file.open("w", encoding="utf-8", errors="backslashreplace", newline="") as opened:
            write_csv(opened, header, rows)
        return
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_as_text, header))
    writer.writerows(map(_as_text, row) for row in rows)
