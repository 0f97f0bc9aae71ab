"""The little SVG that the charts need. Styles are attributes, so a chart looks the same once saved from the page."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self
from xml.etree import ElementTree

from markupsafe import Markup

#: Lines and text take the page's colour, so that they show in any theme, and are black once saved.
INK = "currentColor"
FAINT, GRID = 0.7, 0.15
#: Charts are drawn as wide as a phone's screen, and are never shrunk much, so that their text stays legible.
WIDTH = 356
#: After Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#1f86c9", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK)
#: A generous mean width of a character, in pixels.
CHARACTER = 6.8
LEGEND_LINE = 16


def pen(series: int) -> dict[str, str]:
    """How the line of a series is drawn. When the colours run out, they return dashed."""
    return {"stroke": COLOURS[series % len(COLOURS)], "stroke_dasharray": "5 3" if series >= len(COLOURS) else "none"}


def shorten(text: str, length: int) -> str:
    """At most `length` characters. The middle goes, since names that are alike often differ only at the end."""
    return text if len(text) <= length else f"{text[: length // 2]}…{text[-((length - 1) // 2) :]}"


@dataclass
class Scale:
    """Maps the values from `low` to `high` onto the pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float
    ticks: dict[float, str]

    @classmethod
    def around(cls, values: Sequence[float], start: float, end: float, *, ticks: int = 6) -> Self:
        """A scale that holds `values` with a small margin, and has up to about that many round `ticks`."""
        low, high = min(values), max(values)
        margin = 0.04 * (high - low) or 0.05 * max(abs(low), 1)
        low, high = low - margin, high + margin
        power = 10.0 ** math.floor(math.log10((high - low) / ticks))
        step = next(factor * power for factor in (1, 2, 5, 10) if (high - low) / (factor * power) <= ticks + 0.01)
        decimals = max(0, -math.floor(math.log10(step)))
        places = (count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1))
        return cls(low, high, start, end, {tick: f"{tick:,.{decimals}f}" for tick in places})

    def __call__(self, value: float) -> float:
        return float(self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start))


class Canvas:
    """A titled drawing, with its caveats written at its foot so that they can't be cropped off by accident."""

    def __init__(self, title: str, width: float, height: float, caveats: Sequence[str] = ()) -> None:
        foot = [line for caveat in caveats for line in textwrap.wrap(caveat, int(width / 6))]
        self.width, full_height = round(width), round(height) + 14 * len(foot)
        self.root = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
        self.root.attrib |= {
            "viewBox": f"0 0 {self.width} {full_height}",
            "width": str(self.width),
            "style": f"min-width: {round(0.92 * self.width)}px",
            "aria-label": title,
            "font-family": "Helvetica, Arial, sans-serif",
            "font-size": "12",
            "fill": INK,
        }
        self.text(0, 10, shorten(title, int(width / (1.08 * CHARACTER))), font_weight="bold")
        for line, caveat in enumerate(foot):
            self.text(0, height + 14 * line + 6, caveat, font_size=11, font_style="italic")

    def add(self, tag: str, parent: ElementTree.Element | None = None, /, **attributes: object) -> ElementTree.Element:
        """A new element. Underscores in the attributes' names stand for hyphens."""
        named = {
            name.replace("_", "-"): f"{round(value, 2):g}" if isinstance(value, float) else str(value)
            for name, value in attributes.items()
        }
        return ElementTree.SubElement(self.root if parent is None else parent, tag, named)

    def text(self, x: float, y: float, text: str, anchor: str = "start", *, turn: int = 0, **style: object) -> None:
        """Text whose height is centred on `y`, turned by `turn` degrees about that point."""
        turned = {"transform": f"rotate({turn} {x:.1f} {y:.1f})"} if turn else {}
        self.add("text", None, x=x, y=y, dy=".35em", text_anchor=anchor, **turned, **style).text = text

    def line(self, x1: float, y1: float, x2: float, y2: float, stroke: str = INK, **style: object) -> None:
        """A straight line."""
        self.add("line", None, x1=x1, y1=y1, x2=x2, y2=y2, stroke=stroke, **style)

    def x_axis(self, x: Scale, top: float, bottom: float, label: str) -> None:
        """Upright grid lines, with their values and `label` below."""
        for tick, text in x.ticks.items():
            self.line(x(tick), top, x(tick), bottom, opacity=GRID)
            self.text(x(tick), bottom + 12, text, "middle", opacity=FAINT)
        self.line(x.start, bottom, x.end, bottom, opacity=FAINT)
        self.text((x.start + x.end) / 2, bottom + 30, shorten(label, 44), "middle")

    def axes(self, x: Scale, y: Scale, x_label: str, y_label: str = "") -> None:
        """Both axes and their grid."""
        for tick, text in y.ticks.items():
            self.line(x.start, y(tick), x.end, y(tick), opacity=GRID)
            self.text(x.start - 6, y(tick), text, "end", opacity=FAINT)
        self.x_axis(x, y.end, y.start, x_label)
        if y_label:
            self.text(8, (y.start + y.end) / 2, shorten(y_label, 40), "middle", turn=-90)

    def legend(self, names: Sequence[str], top: float) -> None:
        """The series' colours, two to a line of `LEGEND_LINE` pixels."""
        for index, name in enumerate(names):
            left, height = 8 + WIDTH // 2 * (index % 2), top + LEGEND_LINE * (index // 2)
            self.line(left, height, left + 16, height, **pen(index), stroke_width=3)
            self.text(left + 22, height, shorten(name, 22))

    def markup(self) -> Markup:
        """The SVG, in which the serialiser has escaped all text."""
        return Markup(ElementTree.tostring(self.root, encoding="unicode"))
