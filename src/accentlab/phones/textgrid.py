"""Praat TextGrids, in the long text format."""

from collections.abc import Iterable, Mapping

import numpy as np

from accentlab.audio.clip import Clip

Interval = tuple[float, float, str]
Point = tuple[float, str]


def _filled(intervals: Iterable[Interval], duration: float) -> list[Interval]:
    """In order, without overlaps, and with empty intervals in the gaps, as Praat requires."""
    filled, time = [], 0.0
    for start, end, label in sorted(intervals):
        start, end = max(start, time), min(end, duration)
        if start < end:
            filled += [(time, start, "")] * (start > time) + [(start, end, label)]
            time = end
    return [*filled, (time, duration, "")] if time < duration else filled


def _quoted(label: str) -> str:
    return '"' + label.replace('"', '""') + '"'


def textgrid(
    tiers: Mapping[str, Iterable[Interval]],
    duration: float,
    *,
    offset: float = 0.0,
    points: Mapping[str, Iterable[Point]] | None = None,
) -> str:
    """Tiers of intervals, and then of `points`, in a clip that starts `offset` seconds into its recording.

    Times are given from the clip's start, and written from the recording's, so that Praat shows both together.
    """

    def time(name: str, seconds: float) -> str:
        return f"{name} = {round(offset + seconds, 7)}"

    def tier(kind: str, name: str, items: str, bodies: list[list[str]]) -> list[str]:
        lines = [f'class = "{kind}"', f"name = {_quoted(name)}", *span, f"{items}: size = {len(bodies)}"]
        for index, body in enumerate(bodies, 1):
            lines += [f"{items} [{index}]:", *(f"    {line}" for line in body)]
        return lines

    span, made = [time("xmin", 0), time("xmax", duration)], []
    for name, intervals in tiers.items():
        filled = _filled(intervals, duration)
        bodies = [[time("xmin", start), time("xmax", end), f"text = {_quoted(label)}"] for start, end, label in filled]
        made.append(tier("IntervalTier", name, "intervals", bodies))
    for name, marks in (points or {}).items():
        bodies = [[time("number", min(at, duration)), f"mark = {_quoted(label)}"] for at, label in sorted(marks)]
        made.append(tier("TextTier", name, "points", bodies))
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *span, "tiers? <exists>"]
    lines += [f"size = {len(made)}", "item []:"]
    for number, own in enumerate(made, 1):
        lines += [f"    item [{number}]:", *(" " * 8 + line for line in own)]
    return "\n".join(lines) + "\n"


def alignment_tiers(
    clip: Clip, aligned: Mapping[str, np.ndarray], words: list[str], inventory: list[str]
) -> dict[str, list[Interval]]:
    """The word and phone tiers of a clip's alignment."""
    spans: dict[int, Interval] = {}
    phones = []
    for phone, word, *frames in zip(
        *(aligned[name].tolist() for name in ("phones", "words", "starts", "ends")), strict=True
    ):
        if word >= 0:
            start, end = (clip.time(frame / 100) for frame in frames)
            spans[word] = spans[word][0] if word in spans else start, end, words[word]
            phones.append((start, end, inventory[phone]))
    return {"words": list(spans.values()), "phones": phones}
