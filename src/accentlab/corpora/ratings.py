"""Combine the values that several rows give for one clip: the mean of scores, or the majority class.

A cell keeps all its values, as in `(ratings: 3 | 4 | 4)`, where the result depends on the settings: for whole numbers
that may be scores or class codes, and for classes that tie. `resolve_ratings` reduces it once the kind is known.
"""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from accentlab.corpora.sheets import cells

_PREFIX, _SEPARATOR, _SUFFIX = "(ratings: ", " | ", ")"
_SCORE_NAME = re.compile(
    r"score|rating|total|accuracy|fluency|prosod|nativeness|accentedness|comprehensibility|intelligibility|degree"
    r"|^(age|mos)$"
)


def is_score_name(column: str) -> bool:
    """Return whether a column's name says that its numbers are scores."""
    return bool(_SCORE_NAME.search(cells.plain(column)))


def split_ratings(cell: str) -> list[str]:
    """Return the values in a cell: several for an unresolved one, otherwise the cell itself."""
    if not cell.startswith(_PREFIX):
        return [cell]
    return cell.removeprefix(_PREFIX).removesuffix(_SUFFIX).split(_SEPARATOR)


def join_ratings(values: Sequence[str]) -> str:
    """Return one cell that holds all `values`, whatever their order."""
    distinct = set(values)
    if len(distinct) < 2:
        return "".join(distinct)
    return f"{_PREFIX}{_SEPARATOR.join(sorted(values))}{_SUFFIX}"


def resolve_ratings(cell: str, *, numeric: bool) -> str:
    """Return the mean of a cell's values if `numeric`, else the majority. A tie or a non-number stays unresolved.

    >>> cell = join_ratings(["4", "1", "4"])
    >>> resolve_ratings(cell, numeric=True), resolve_ratings(cell, numeric=False)
    ('3', '4')
    """
    values = split_ratings(cell)
    if len(values) == 1:
        return cell
    if numeric:
        numbers = [number for number in map(cells.number, values) if number is not None]
        return f"{fmean(numbers):.12g}" if len(numbers) == len(values) else cell
    counts = Counter(cells.one_spelling([cells.strip_zero_decimals(value) for value in values])).most_common(2)
    return cell if len(counts) == 2 and counts[0][1] == counts[1][1] else counts[0][0]


def is_tie(cell: str) -> bool:
    """Return whether a cell holds several classes, of which none has more votes than all others."""
    return len(split_ratings(resolve_ratings(cell, numeric=False))) > 1


def combine_column(name: str, values: Sequence[str], groups: Sequence[Sequence[int]]) -> list[str]:
    """Return a cell for each of `groups`, which index the rows of one clip. Missing values don't count."""
    numbers = {value: cells.number(value) for value in set(values) if not cells.is_missing(value)}
    is_numeric = any(number is not None for number in numbers.values())
    # Among words, `NA` may be a class.
    usable = numbers.keys() if is_numeric else set(values) - {"", "?"}
    joined = [
        join_ratings([values[row] for row in rows if values[row] in usable]) or values[rows[0]] for rows in groups
    ]
    if is_numeric:
        cells.refuse_thousands(name, numbers)
        if not is_score_name(name) and all(number.is_integer() for number in numbers.values() if number is not None):
            return joined
    return [resolve_ratings(cell, numeric=is_numeric) for cell in joined]
