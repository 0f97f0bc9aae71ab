"""What a cell of text means: a name however it is spelt, a number, a time, a split."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from accentlab.errors import InputError

SPLITS = {
    **dict.fromkeys(["train", "training", "trn", "tr"], "train"),
    **dict.fromkeys(["devel", "dev", "development", "val", "valid", "validation"], "devel"),
    **dict.fromkeys(["test", "testing", "tst", "eval", "evaluation"], "test"),
}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
#: 1,200.5 or 1.200,5 or 1 200: thousands that can't be mistaken for decimals.
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:(?:(,)\d{3})+\.\d+|(?:(\.)\d{3})+,\d+|(?:( )\d{3})+(?:[.,]\d+)?)")
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
#: A clock time, optionally after the days of a pandas or Python timedelta.
_CLOCK = re.compile(r"(?:(\d+) days?,? \+?)?(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_DAYS = re.compile(r"(\d+) days?")
_ISO_DURATION = re.compile(r"P(?:(\d+)D)?T(?=\d)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:[.,]\d+)?)S)?")
_WITH_UNIT = re.compile(r"(.*?)\s*(?:(ms|msecs?)|s|secs?|seconds?)")
_ASCII_DECIMAL = re.compile(r"[0-9]{1,18}(\.[0-9]+)?")
#: What spreadsheets, pandas and R write for a missing number or time, and what stands for a withheld label.
_MISSING_VALUES = frozenset(("", "?", "-", "na", "n/a", "#n/a", "<na>", "nan", "nat", "none", "null"))


def plain(name: str) -> str:
    """A column's or folder's name without its case, spaces and punctuation: `File Name` is `filename`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def folded(value: str) -> str:
    """A value without the differences of case and spacing that make no other speaker or class."""
    return " ".join(unicodedata.normalize("NFKC", value).casefold().split())


def is_missing(cell: str) -> bool:
    """Return whether a cell in a column of numbers or times holds no value."""
    return cell.lower() in _MISSING_VALUES


def strip_zero_decimals(cell: str) -> str:
    """Return `1` for the `1.0` that spreadsheets and pandas write, and any other cell unchanged."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell)


def one_spelling(values: Sequence[str], *, deciding: Iterable[str] | None = None) -> list[str]:
    """Give values that differ only in case or spacing one spelling: their commonest among `deciding` (default: all).

    >>> one_spelling(["Spanish", "spanish ", "Spanish"])
    ['Spanish', 'Spanish', 'Spanish']
    """
    chosen: dict[str, str] = {}
    for counts in (Counter(deciding or ()), Counter(values)):
        for value in sorted(counts, key=lambda value: (-counts[value], value)):
            chosen.setdefault(folded(value), " ".join(unicodedata.normalize("NFC", value).split()))
    spelling = {value: chosen[folded(value)] for value in set(values)}
    return [spelling[value] for value in values]


def normalize_group_values(values: list[str], *, column: str = "", deciding: list[str] | None = None) -> list[str]:
    """Give one spelling to the values that name one group: `F` and `f`, `25.0` and `25`, or a sex's `F` and `female`.

    Of those that differ in case or spacing, it is the commonest among `deciding` (default: all).
    """
    distinct = set(values)
    by_folded = {folded(value): value for value in sorted(distinct)}
    full_words = {"f": "female", "m": "male"} if plain(column) in ("sex", "gender") else {}
    aliases = {}
    for key in by_folded:
        synonym = full_words.get(key) or strip_zero_decimals(key)
        if synonym != key and synonym in by_folded:
            aliases[key] = by_folded[synonym]
    if not aliases and len(by_folded) == len(distinct):
        return values
    renamed = {value: aliases.get(folded(value), value) for value in distinct}
    return one_spelling([renamed[value] for value in values], deciding=deciding)


def number(cell: str) -> float | None:
    """A finite number written with a decimal point or comma; None for any other text."""
    if _ASCII_DECIMAL.fullmatch(cell):
        return float(cell)
    cell = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
    if grouped := _GROUPED.fullmatch(cell):
        cell = cell.replace(grouped[1] or grouped[2] or grouped[3], "")
    if not _NUMBER.fullmatch(cell):
        return None
    value = float(cell.replace(",", "."))
    return value if math.isfinite(value) else None


def refuse_thousands(column: str, cells: Iterable[str], *, expect_integers: bool = False) -> None:
    """Refuse a column in which the mark in `1,234` or `1.234` may separate thousands.

    That is so beside numbers with the other mark, beside a whole number like `950`, and if `expect_integers`.
    """
    distinct = set(cells)
    if not expect_integers and not any("," in cell for cell in distinct):
        return
    numbers = {cell: value for cell in distinct if (value := number(cell)) is not None}
    with_comma, with_point = ({cell for cell in numbers if mark in cell} for mark in ",.")
    marked = with_comma | with_point
    ambiguous = sorted(filter(_MAY_BE_THOUSANDS.fullmatch, marked))
    if not ambiguous:
        return
    if with_comma and with_point:
        raise InputError(
            f"Column {column!r} has both commas and points in its numbers, so {ambiguous[0]!r} is ambiguous. "
            "Use one decimal mark, and no thousands separator."
        )
    largest = max(numbers, key=lambda cell: abs(numbers[cell]))
    has_large_integer = largest not in marked and abs(numbers[largest]) >= 100
    if len(ambiguous) == len(marked) and (has_large_integer or (expect_integers and with_comma)):
        raise InputError(
            f"In column {column!r}, {ambiguous[0]!r} is ambiguous: its mark may separate decimals or thousands. "
            "Write numbers without a thousands separator, and decimals with fewer or more than three digits."
        )


def seconds(cell: str) -> float | None:
    """Parse `83.5`, `83.5 s`, `83500 ms`, `1:23.5`, `0 days 00:01:23.5` or `PT1M23.5S`; None for any other text."""
    if (value := number(cell)) is not None:
        return value
    if match := _CLOCK.fullmatch(cell) or _ISO_DURATION.fullmatch(cell) or _DAYS.fullmatch(cell):
        parts = zip(match.groups("0"), (86_400, 3600, 60, 1), strict=False)
        return round(sum(float(part.replace(",", ".")) * factor for part, factor in parts), 6)
    if (match := _WITH_UNIT.fullmatch(cell)) and (value := number(match[1])) is not None:
        return value / 1000 if match[2] else value
    return None


def some(items: Iterable[object], *, most: int = 8) -> str:
    """The first few items for a message, and how many more there are."""
    names = list(map(str, items))
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
