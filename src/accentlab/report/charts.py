"""The report's charts, as inline SVG whose size doesn't grow with the corpus."""

import math
from collections.abc import Sized

import numpy as np
from markupsafe import Markup

from accentlab.evaluation.intervals import Interval
from accentlab.evaluation.results import Curve
from accentlab.report.drawing import (
    CHARACTER,
    COLOURS,
    FAINT,
    GRID,
    INK,
    LEGEND_LINE,
    WIDTH,
    Canvas,
    Scale,
    pen,
    shorten,
)

_MAX_CURVE_POINTS = 200


def _legend_height(series: Sized) -> int:
    return LEGEND_LINE * math.ceil(len(series) / 2)


def interval_chart(
    title: str,
    rows: list[tuple[str, dict[str, Interval]]],
    measure: str,
    chance: float,
    caveats: list[str],
    *,
    chance_label: str,
) -> Markup:
    """A line for each named row, on which each series shows as a dot inside its interval."""
    series = list(dict.fromkeys(name for _, intervals in rows for name in intervals))
    labels = [shorten(label, 21) for label, _ in rows]
    top, pitch = 42, 12 + 8 * len(series)
    bottom = top + pitch * len(rows)
    canvas = Canvas(title, WIDTH, bottom + 44 + _legend_height(series), caveats)
    ends = [end for _, intervals in rows for found in intervals.values() for end in vars(found).values()]
    x = Scale.around([chance, *ends], max(map(len, labels)) * CHARACTER + 10, WIDTH - 16, ticks=5)
    canvas.x_axis(x, top, bottom, measure)
    canvas.line(x(chance), top, x(chance), bottom, opacity=FAINT, stroke_dasharray="4 3")
    canvas.text(min(x(chance), WIDTH - 4 * len(chance_label)), top - 10, chance_label, "middle", opacity=FAINT)
    canvas.legend(series, bottom + 48)
    for row, (label, (_, intervals)) in enumerate(zip(labels, rows, strict=True)):
        middle = top + pitch * (row + 0.5)
        canvas.text(x.start - 8, middle, label, "end")
        for name, found in intervals.items():
            index = series.index(name)
            y = middle + 9 * (index - (len(series) - 1) / 2)
            canvas.line(x(found.low), y, x(found.high), y, **pen(index), stroke_width=2)
            canvas.add("circle", cx=x(found.value), cy=y, r=4, fill=pen(index)["stroke"])
    return canvas.markup()


def calibration_chart(title: str, series: dict[str, list[tuple[int, float, float]]], caveats: list[str]) -> Markup:
    """For each series's (clips, probability, share right), a dot whose area grows with the clips."""
    canvas = Canvas(title, WIDTH, 352 + _legend_height(series), caveats)
    x, y = Scale.around([0, 1], 50, WIDTH - 12), Scale.around([0, 1], 308, 28)
    canvas.axes(x, y, "Probability of the decision", "Share right")
    canvas.line(x(0), y(0), x(1), y(1), opacity=FAINT, stroke_dasharray="4 3")
    canvas.legend(list(series), 356)
    for index, bins in enumerate(series.values()):
        total = sum(clips for clips, _, _ in bins)
        for clips, probability, right in bins:
            radius, colour = 1.5 + 10 * math.sqrt(clips / total), pen(index)["stroke"]
            canvas.add("circle", cx=x(probability), cy=y(right), r=radius, fill=colour, fill_opacity=0.75)
    return canvas.markup()


def confusion_chart(title: str, classes: list[str], counts: np.ndarray, caveats: list[str]) -> Markup:
    """Cells shaded by their share of the true class, with their counts where there is room."""
    labels = [shorten(label, 16) for label in classes]
    longest = max(map(len, labels)) * CHARACTER
    left, top = longest + 30, 30
    cell = max(min(72, int((WIDTH - 4 - left) / len(classes))), min(24, 780 // len(classes)), 2)
    side, turn = cell * len(classes), 0 if longest < cell else -45 if cell >= 24 else -90
    bottom = top + side + 20 - longest * math.sin(math.radians(turn))
    canvas = Canvas(title, max(left + side + 4, WIDTH), bottom + 22, caveats)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    for row, column in np.argwhere(counts).tolist():
        x, y, share = left + column * cell, top + row * cell, shares[row, column]
        if cell >= 24 or share >= 0.01:
            canvas.add("rect", x=x, y=y, width=cell, height=cell, fill="#0067a5", fill_opacity=float(share))
        if cell >= 24:
            count = str(counts[row, column])
            size = max(min(12, int(1.7 * cell / len(count))), 7)
            canvas.text(
                x + cell / 2, y + cell / 2, count, "middle", font_size=size, fill="#fff" if share > 0.7 else INK
            )
    canvas.add("rect", x=left, y=top, width=side, height=side, fill="none", stroke=INK, opacity=2 * GRID)
    for index in range(0, len(classes), math.ceil(13 / cell)):
        middle = (index + 0.5) * cell
        canvas.text(left - 6, top + middle, labels[index], "end")
        canvas.text(left + middle, top + side + 10, labels[index], "end" if turn else "middle", turn=turn)
    canvas.text(8, top + side / 2, "Truth", "middle", turn=-90, opacity=FAINT)
    canvas.text(left + side / 2, bottom + 8, "Prediction", "middle", opacity=FAINT)
    return canvas.markup()


def scatter_chart(
    title: str, target: str, truth: np.ndarray, prediction: np.ndarray, caveats: list[str], *, points: int
) -> Markup:
    """Predictions against the truth, for a seeded sample of at most `points` clips."""
    random, levels = np.random.default_rng(0), np.unique(truth)
    shown = random.permutation(len(truth))[:points]
    across, x_label = truth[shown], f"True {shorten(target, 24)}"
    if 1 < len(levels) <= 25:
        across = across + random.uniform(-0.25, 0.25, len(shown)) * np.diff(levels).min()
        x_label += " (jittered)"
    if len(shown) < len(truth):
        title += f" ({len(shown):,} clips drawn)"
    canvas = Canvas(title, WIDTH, 352, caveats)
    span = [min(across.min(), prediction[shown].min()), max(across.max(), prediction[shown].max())]
    x, y = Scale.around(span, 56, WIDTH - 16), Scale.around(span, 310, 28)
    canvas.axes(x, y, x_label, "Prediction")
    canvas.line(x.start, y.start, x.end, y.end, opacity=FAINT, stroke_dasharray="4 3")
    dots = canvas.add("g", fill=COLOURS[0], fill_opacity="0.3" if len(shown) > 300 else "0.6")
    for true, predicted in zip(across.tolist(), prediction[shown].tolist(), strict=True):
        canvas.add("circle", dots, cx=x(true), cy=y(predicted), r=2.5)
    return canvas.markup()


def _curve_axis(values: list, start: float, end: float) -> tuple[list[float], Scale]:
    """Where each of `values` goes: in its turn if it is a name, by its logarithm if they grow by factors."""
    if not all(isinstance(value, int | float) and math.isfinite(value) for value in values):
        places, room = list(map(float, range(len(values)))), 42 // min(len(values), 7)
        labels = [shorten(str(value), room) for value in values]
    elif min(values) > 0 and max(values) >= 50 * min(values) and np.median(values) < max(values) / 4:
        places, labels = (
            list(map(math.log10, values)),
            [f"{value:.3g}" if value < 100 else f"{value:,.0f}" for value in values],
        )
    else:
        return values, Scale.around(values, start, end)
    scale = Scale.around(places, start, end)
    scale.ticks, free = {}, -math.inf
    for place, label in sorted(zip(places, labels, strict=True)):
        half = len(label) * CHARACTER / 2
        if scale(place) - half >= free:
            scale.ticks[place], free = label, scale(place) + half + 6
    return places, scale


def curve_chart(title: str, curve: Curve, caveats: list[str]) -> Markup:
    """A line for each series of `curve`. Points that were not measured are left out."""
    series = {name: np.array(values, float) for name, values in curve["series"].items()}
    series = {name: values for name, values in series.items() if np.isfinite(values).any()}
    canvas = Canvas(title, WIDTH, 262 + _legend_height(series), caveats)
    if not series:
        canvas.text(WIDTH / 2, 130, "Nothing was measured.", "middle", opacity=FAINT)
        return canvas.markup()
    places, x = _curve_axis(curve["x"], 46, WIDTH - 22)
    y = Scale.around([value for values in series.values() for value in values[np.isfinite(values)]], 218, 28)
    canvas.axes(x, y, curve["x_label"])
    canvas.legend(list(series), 266)
    for index, values in enumerate(series.values()):
        points = sorted((x(places[at]), y(values[at])) for at in np.flatnonzero(np.isfinite(values)))
        points = [points[at] for at in np.linspace(0, len(points) - 1, min(len(points), _MAX_CURVE_POINTS), dtype=int)]
        path = " ".join(f"{across:.1f},{down:.1f}" for across, down in points)
        canvas.add("polyline", points=path, fill="none", stroke_width=1.8, **pen(index))
        for across, down in points if len(points) <= 25 else []:
            canvas.add("circle", cx=across, cy=down, r=2.8, fill=pen(index)["stroke"])
    return canvas.markup()
