"""A table of results, and its forms as text, CSV and LaTeX."""

import io
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from accentlab.evaluation.comparison import Comparison
from accentlab.evaluation.intervals import Interval
from accentlab.evaluation.permutation import ERROR_RATE, beats_chance
from accentlab.evaluation.results import PhoneStatistic, Results
from accentlab.report.latex import latex_table
from accentlab.spreadsheet import write_csv

OPTIMISTIC = "†"


@dataclass(frozen=True)
class Spread:
    """The mean of several figures, and their sample standard deviation."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Sequence[float]) -> Self:
        """Of two or more `values`."""
        return cls(statistics.fmean(values), statistics.stdev(values))


@dataclass(frozen=True)
class PValue:
    """A p-value, or its upper bound where the resampling can't resolve a smaller one."""

    value: float
    is_upper_bound: bool = False

    @classmethod
    def from_shuffles(cls, value: float, shuffle_count: int) -> Self:
        """Create the p-value of a permutation test, whose smallest result is 1 / (`shuffle_count` + 1)."""
        return cls(value, math.isclose(value, 1 / (shuffle_count + 1)))

    @classmethod
    def from_comparison(cls, comparison: Comparison, *, corrected: bool) -> Self:
        """Create the corrected or the uncorrected p-value of `comparison`."""
        if corrected:
            return cls(comparison.p_corrected, comparison.p_corrected_is_upper_bound)
        return cls(comparison.p_value, comparison.p_is_upper_bound)

    def format_parts(self) -> tuple[str, str]:
        """Return a relation and a number with three decimals. Rounding never gives 0, nor crosses `ERROR_RATE`.

        >>> [" ".join(p.format_parts()) for p in (PValue(0.0312), PValue(0.0012, True), PValue(4e-4), PValue(0.0503))]
        ['= 0.031', '< 0.002', '< 0.001', '> 0.050']
        """
        if self.is_upper_bound or self.value < 0.001:
            return "<", number(math.ceil(round(1000 * self.value, 6)) / 1000)
        if beats_chance(round(self.value, 3)) and not beats_chance(self.value):
            return ">", number(ERROR_RATE)
        return "=", number(self.value)


Cell = str | int | float | Interval | Spread | PValue | PhoneStatistic | None
#: The parts of the cells that take several columns in a CSV file, and what each adds to its heading.
_PARTS = {Interval: {"value": "", "low": " low", "high": " high"}, Spread: {"mean": " mean", "deviation": " deviation"}}
#: The same for the parts that follow all other columns, so that those keep their positions.
_TRAILING_PARTS = {
    PValue: {"is_upper_bound": " is upper bound"},
    PhoneStatistic: {"count": " count", "total": " total", "speaker_count": " speakers"},
}


def caveats(results: Results, *, tuned: bool = True, leak: bool = True) -> list[str]:
    """The warnings that must travel with every figure, less those that can't touch it."""
    warnings = {
        "Synthetic speech: not evidence about real speakers.": results.synthetic,
        f"{OPTIMISTIC} Optimistic: tuned on devel.": results.optimistic and tuned,
        "The pauses alone beat chance: recording conditions may give the label away.": results.leaks and leak,
    }
    return [text for text, applies in warnings.items() if applies]


def mark(results: Results, split: str) -> str:
    """What follows a figure, or a column's heading, that was measured on `split`."""
    return OPTIMISTIC if results.optimistic and split == "devel" else ""


def heading(results: Results, split: str, what: str) -> str:
    """Of a column that shows `what` on a split or a further corpus."""
    return f"{split if split in results.test_corpora else split.capitalize()} {what}{mark(results, split)}"


def number(value: float) -> str:
    """Three decimals, and no sign on a zero."""
    return f"{value:z.3f}"


def format_corrected_p(p_value: PValue) -> str:
    """Format a corrected p-value for a sentence, such as "corrected p < 0.002"."""
    return " ".join(["corrected p", *p_value.format_parts()])


def serialize_p_values(comparison: Comparison) -> dict[str, float | bool]:
    """Return the p-values of `comparison` as JSON fields."""
    return {
        "p": rounded(comparison.p_value),
        "p_corrected": rounded(comparison.p_corrected),
        "p_is_upper_bound": comparison.p_is_upper_bound,
        "p_corrected_is_upper_bound": comparison.p_corrected_is_upper_bound,
    }


def rounded(value: float) -> float:
    """A figure as files hold it: finer than any interval, yet short enough for a readable diff."""
    return round(float(value), 4) + 0.0


def plain(figure: Interval | Spread) -> dict[str, float]:
    """Its parts, as JSON holds them."""
    return {name: rounded(value) for name, value in vars(figure).items()}


def cell_text(cell: Cell, suffix: str = "") -> str:
    """A cell as people read it, with `suffix` after a measured figure."""
    match cell:
        case Interval(value, low, high):
            return f"{number(value)}{suffix} [{number(low)}, {number(high)}]"
        case Spread(mean, deviation):
            return f"{number(mean)}{suffix} ± {number(deviation)}"
        case PValue():
            return "".join(cell.format_parts()).removeprefix("=") + suffix
        case PhoneStatistic(value, count, None):
            return f"{number(value)} (n={count:,})"
        case PhoneStatistic(value, count, total):
            return f"{number(value)} ({count:,}/{total:,})"
        case float():
            return number(cell) + suffix
        case int():
            return f"{cell:,}"
    return cell or ""


@dataclass
class Exhibit:
    """A table whose files are called `name`. A heading that ends in the optimistic mark marks its column's figures."""

    name: str
    title: str
    header: list[str]
    rows: list[list[Cell]]
    caption: str = ""
    caveats: list[str] = field(default_factory=list)
    #: The number of leading columns that identify a row. LaTeX repeats them where a table is split by columns.
    key_column_count: int = 1
    #: Each heading's CSV column name, in the CSV file's order. By default the file follows `header`.
    csv_names: dict[str, str] = field(default_factory=dict)

    def numeric(self) -> list[bool]:
        """Which columns hold figures, and so are aligned to the right."""
        return [any(not isinstance(row[at], str | None) for row in self.rows) for at in range(len(self.header))]

    def text_rows(self) -> list[list[str]]:
        """The rows as people read them."""
        suffixes = [OPTIMISTIC if title.endswith(OPTIMISTIC) else "" for title in self.header]
        return [[cell_text(cell, suffix) for cell, suffix in zip(row, suffixes, strict=True)] for row in self.rows]

    def text(self) -> str:
        """Aligned columns for a terminal."""
        rows = [self.header, *self.text_rows()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        sides = (">" if numeric else "<" for numeric in self.numeric())
        line = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
        return "\n".join(line.format(*row).rstrip() for row in rows)

    def csv(self) -> str:
        """Plain numbers, several columns for an interval or a spread, and any caveats in a last column."""
        header, columns = [], []
        for parts_by_type, default_parts in ((_PARTS, {"value": ""}), (_TRAILING_PARTS, {})):
            for index in list(map(self.header.index, self.csv_names)) or range(len(self.header)):
                title, cells = self.header[index], [row[index] for row in self.rows]
                parts = next(
                    (parts_by_type[type(cell)] for cell in cells if type(cell) in parts_by_type), default_parts
                )
                for part, suffix in parts.items():
                    header.append(self.csv_names.get(title, title).removesuffix(OPTIMISTIC) + suffix)
                    columns.append([getattr(cell, part, None if suffix else cell) for cell in cells])
        if self.caveats:
            header.append("Caveat")
            columns.append([" ".join(self.caveats).replace(f"{OPTIMISTIC} ", "")] * len(self.rows))
        rows = (
            [rounded(cell) if isinstance(cell, float) else cell for cell in row] for row in zip(*columns, strict=True)
        )
        write_csv(file := io.StringIO(), header, rows)
        return file.getvalue()

    def latex(self) -> str:
        """Floating tables in booktabs style."""
        note = " ".join([self.caption, *self.caveats])
        rows = [self.header, *self.text_rows()]
        return latex_table(self.name, self.title, note, rows, self.numeric(), self.key_column_count)
