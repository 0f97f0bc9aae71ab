"""Convert a manifest's time columns, under the names and units of other tools, to `start` and `end` in seconds."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

from accentlab.corpora.sheets import cells
from accentlab.corpora.sheets.sheet import Sheet
from accentlab.errors import InputError

logger = logging.getLogger(__name__)

Times = list[float | None]

_ROLE_PATTERNS = {
    "start": "start|beginning|begin|beg|onset|[tx]min",
    "end": "end|ending|stop|finish|[tx]max",
    "offset": "offset",
    "duration": "duration|dur|length|len",
}
_UNIT_PATTERNS = {
    "s": "s|secs?|seconds?|ssmsec|ssms|hhmmssms|hhmmss|mmss|hms",
    "ms": "ms|msecs?|millis|milliseconds?",
    "us": "us|μs|microseconds?",
    "ns": "ns|nanoseconds?",
    "min": "mins?|minutes?",
    "samples": "samples?",
    "frames": "frames?|idx|index",
    "pal": "pal",
    "pal50": "pal50|pal50fps",
    "ntsc": "ntsc",
}
#: Matches the `plain` form of a time column's name. A prefix must mean the clip itself: `vowel_start` doesn't.
_TIME_NAME = re.compile(
    "(?P<prefix>segment|seg|clip|utterance|utt|sentence|speech|audio|turn|chunk|interval|annotation|cut)?"
    f"(?:timestamp|time|t)?(?P<role>{'|'.join(_ROLE_PATTERNS.values())})(?:timestamp|time|offset|position|pos)?"
    f"(?:in)?(?P<unit>{'|'.join(_UNIT_PATTERNS.values())})?"
)
#: Names that mean a start and an end only together.
_NAME_PAIRS = (("from", "to"), ("t0", "t1"), ("t1", "t2"), ("timefrom", "timeto"), ("fromtime", "totime"))
_SAMPLE_RATE_NAMES = ("samplerate", "samplingrate", "sr", "fs")
_UNITS_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60}
_FRAME_RATES = {"pal": 25, "pal50": 50, "ntsc": 30}
_TIMECODE = re.compile(r"(\d+):(\d\d):(\d\d)[:;](\d\d)")
#: A calendar date, with or without a time of day, or a Unix timestamp in seconds.
_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?\b.*|\d\d?[-/.]\d\d?[-/.]\d{2,4}\b.*|1\d{9}(\.\d+)?")
_RANGE = re.compile(r"[\[(]?(\d[\d:.]*)\s*(?:-+>?|\N{EN DASH}|,|to)\s*(\d[\d:.]*)[\])]?")
_START_WORDS = {"start", "begin", "beg", "onset", "tmin", "xmin"}
_END_WORDS = {"end", "stop", "offset", "tmax", "xmax"}
_TIME_WORDS = _START_WORDS | _END_WORDS | {"time", "times", "timestamp", "timecode", "span", "interval"}
#: These say that a time is no position in a recording: `age_of_onset`, `reaction_time`.
_OTHER_TIME_WORDS = {"age", "year", "date", "day", "reaction", "response", "work", "recording", "recorded", "created"}
#: Two columns that give one time agree within this many seconds. A video frame lasts 0.04 s.
TOLERANCE_SECONDS = 0.05
TIME_COLUMN_HINT = "To cut segments, name the time columns `start` and `end`, in seconds (or `start_ms` and `end_ms`)."


@dataclass
class _TimeColumn:
    """A column whose name is that of a time. `role` is a key of `_ROLE_PATTERNS`, and `unit` of `_UNIT_PATTERNS`."""

    name: str
    role: str
    unit: str
    #: False if the name has other common meanings, such as a syllable's `onset` or a sentence's `length`.
    is_explicit: bool


def _match_key(patterns: dict[str, str], text: str) -> str:
    return next(key for key, pattern in patterns.items() if re.fullmatch(pattern, text))


def _sample_values(values: Sequence[str]) -> list[str]:
    """Return up to about 200 of a column's cells that are not missing."""
    present = [value for value in values if not cells.is_missing(value)]
    return present[:: len(present) // 200 + 1]


def _find_time_columns(sheet: Sheet) -> list[_TimeColumn]:
    """Return the columns that give a clip's times, with the most precise and most explicit first."""
    names = {cells.plain(name): name for name in sheet.columns}
    columns = []
    for name in sheet.columns:
        if match := _TIME_NAME.fullmatch(cells.plain(name)):
            role, unit = _match_key(_ROLE_PATTERNS, match["role"]), _match_key(_UNIT_PATTERNS, match["unit"] or "s")
            if role == "duration" and match["prefix"] in ("audio", "speech"):  # The whole file's, or without pauses.
                continue
            is_explicit = not match["prefix"] and match[0] not in ("onset", "offset", "stop", "ending", "length", "len")
            columns.append(_TimeColumn(name, role, unit, is_explicit))
    for start_name, end_name in _NAME_PAIRS:
        has_start = any(column.role == "start" for column in columns)
        if not has_start and start_name in names and end_name in names:
            columns.append(_TimeColumn(names[start_name], "start", "s", is_explicit=False))
            columns.append(_TimeColumn(names[end_name], "end", "s", is_explicit=False))

    def holds_times(column: _TimeColumn) -> bool:
        values = _sample_values(sheet.columns[column.name])
        if column.unit == "s" and values and all(map(_DATE.fullmatch, values)):
            return False
        return column.is_explicit or any(cells.seconds(value) is not None for value in values)

    def get_rank(column: _TimeColumn) -> tuple[bool, bool, bool]:
        return column.unit not in _UNITS_PER_SECOND, cells.plain(column.name) != column.role, not column.is_explicit

    return sorted(filter(holds_times, columns), key=get_rank)


def _parse_timecode(cell: str, unit: str) -> float | None:
    """Convert ELAN's `hh:mm:ss:ff` to seconds."""
    if not (match := _TIMECODE.fullmatch(cell)):
        return None
    hours, minutes, seconds, frames = map(int, match.groups())
    minutes += 60 * hours
    frames += (60 * minutes + seconds) * _FRAME_RATES[unit]
    if unit == "ntsc":  # Drop-frame timecode skips two frame numbers a minute, except in every tenth minute.
        return (frames - 2 * (minutes - minutes // 10)) * 1001 / 30_000
    return frames / _FRAME_RATES[unit]


def _get_units_per_second(sheet: Sheet, name: str, unit: str) -> list[float]:
    """Return, for each row, the divisor that converts a bare number in the column `name` to seconds."""
    if unit not in ("samples", "frames"):
        return [_UNITS_PER_SECOND.get(unit, 1)] * len(sheet.places)
    rate_name = next((column for column in sheet.columns if cells.plain(column) in _SAMPLE_RATE_NAMES), None)
    if unit == "samples" and rate_name:
        rates = [cells.number(cell) or 0 for cell in sheet.columns[rate_name]]
        if min(rates) > 0:
            return rates
    raise InputError(
        f"{sheet.places[0]}: column {name!r} counts {unit}, whose rate is unknown. {TIME_COLUMN_HINT} "
        "Samples are read if every row has a `sample_rate`. Rename the column if it is no time."
    )


def parse_time_column(sheet: Sheet, name: str, role: str, unit: str = "s") -> Times:
    """Return the column `name` in seconds, with None for a missing value. `unit` applies to bare numbers only."""
    values = sheet.columns[name]
    cells.refuse_thousands(name, values, expect_integers=unit in ("ms", "us", "ns", "samples"))
    times: Times = []
    for cell, divisor, location in zip(values, _get_units_per_second(sheet, name, unit), sheet.places, strict=True):
        if cells.is_missing(cell) or (role == "end" and cell in ("-1", "-1.0", "inf")):
            times.append(None)
            continue
        if unit in _FRAME_RATES:
            time = _parse_timecode(cell, unit)
        else:
            count = cells.number(cell)
            time = cells.seconds(cell) if count is None else count / divisor
        if time is None or time < 0:
            raise InputError(f"{location}: {name} is {cell!r}. Write seconds into the recording, like 83.5 or 1:23.5.")
        times.append(time)
    return times


def _find_mismatch(first: Times, second: Times) -> int | None:
    """Return the first row in which both have a time and the two differ."""
    for row, (left, right) in enumerate(zip(first, second, strict=True)):
        if left is not None and right is not None and abs(left - right) > TOLERANCE_SECONDS:
            return row
    return None


def _pop_times(sheet: Sheet, columns: list[_TimeColumn], role: str) -> Times:
    """Remove the `columns` that give the time `role`, as ELAN exports several formats of it, and return that time."""
    if not columns:
        return [None] * len(sheet.places)
    best, *alternatives = columns
    times = parse_time_column(sheet, best.name, role, best.unit)
    for column in alternatives:
        if column.unit in ("samples", "frames"):
            continue
        other_times = parse_time_column(sheet, column.name, role, column.unit)
        row = _find_mismatch(times, other_times)
        if row is None:
            times = [other if time is None else time for time, other in zip(times, other_times, strict=True)]
            del sheet.columns[column.name]
        elif cells.plain(best.name) != role and best.is_explicit == column.is_explicit:
            raise InputError(
                f"{sheet.places[row]}: columns {best.name!r} and {column.name!r} give different times for the "
                f"segment's {role}. Name the one to use `{role}`, or remove the other."
            )
    del sheet.columns[best.name]
    return times


def _add_durations(starts: Times, durations: Times) -> Times:
    pairs = zip(starts, durations, strict=True)
    return [None if duration is None else round((start or 0) + duration, 6) for start, duration in pairs]


def _subtract_durations(sheet: Sheet, ends: Times, durations: Times) -> Times:
    starts: Times = []
    for end, duration, location in zip(ends, durations, sheet.places, strict=True):
        start = 0 if end is None or duration is None else round(end - duration, 6)
        if start < -TOLERANCE_SECONDS:
            raise InputError(f"{location}: the duration ({duration:g} s) exceeds the end ({end:g} s). Add a `start`.")
        starts.append(start if start > 0 else None)
    return starts


def normalize_time_columns(sheet: Sheet) -> None:
    """Replace the sheet's time columns by `start` and `end` in seconds. A lone `duration` describes whole files."""
    if not sheet.places:
        return
    columns = _find_time_columns(sheet)
    by_role = {role: [column for column in columns if column.role == role] for role in _ROLE_PATTERNS}
    start_columns, end_columns, offset_columns, duration_columns = by_role.values()
    # `offset` is a start beside `duration` (NeMo) and an end beside `onset`.
    is_offset_end = bool(offset_columns and start_columns and not end_columns)
    if is_offset_end:
        end_columns = offset_columns
    elif offset_columns and not start_columns:
        start_columns = offset_columns
        if not end_columns and not duration_columns:
            raise InputError(
                f"{sheet.places[0]}: column {offset_columns[0].name!r} could be a segment's start or its end. "
                "Name it `start` or `end`, or rename it if it is neither."
            )
    if not start_columns and not end_columns:
        return
    starts, ends = _pop_times(sheet, start_columns, "start"), _pop_times(sheet, end_columns, "end")
    if duration_columns and not end_columns:
        ends = _add_durations(starts, _pop_times(sheet, duration_columns, "duration"))
    elif duration_columns and not start_columns:
        starts = _subtract_durations(sheet, ends, _pop_times(sheet, duration_columns, "duration"))
    elif duration_columns and duration_columns[0].unit in _UNITS_PER_SECOND and (is_offset_end or None in ends):
        duration = duration_columns[0]
        implied_ends = _add_durations(starts, parse_time_column(sheet, duration.name, "duration", duration.unit))
        row = _find_mismatch(ends, implied_ends)
        if row is None:
            ends = [implied if end is None else end for end, implied in zip(ends, implied_ends, strict=True)]
        elif is_offset_end and "onset" not in cells.plain(start_columns[0].name):
            raise InputError(
                f"{sheet.places[row]}: columns {end_columns[0].name!r} and {duration.name!r} give different ends. "
                "Add a column `end`, or remove the one that doesn't describe the segment."
            )
    for role, times in (("start", starts), ("end", ends)):
        if role in sheet.columns:  # It holds dates.
            sheet.columns[f"{role} (date)"] = sheet.columns.pop(role)
        if by_role[role] or any(time is not None for time in times):
            sheet.columns[role] = ["" if time is None else repr(time) for time in times]


def _get_words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def is_time_range(cell: str) -> bool:
    """Return whether a cell holds a start and a later end, like `1.5-4` or `[1.5, 4.0]`."""
    match = _RANGE.fullmatch(cell)
    start, end = map(cells.seconds, match.groups()) if match else (None, None)
    return start is not None and end is not None and start < end


def find_unused_time_columns(sheet: Sheet) -> list[str]:
    """Return the columns other than `start` and `end` whose names and values suggest positions in the recordings."""
    names = []
    for name, values in sheet.columns.items():
        words = _get_words(name)
        if name in ("start", "end") or _TIME_WORDS.isdisjoint(words) or not _OTHER_TIME_WORDS.isdisjoint(words):
            continue
        sample = [value for value in _sample_values(values) if not _DATE.fullmatch(value)]
        if sample and all(cells.seconds(v) is not None or is_time_range(v) or _TIMECODE.fullmatch(v) for v in sample):
            names.append(name)
    return names


def check_unused_time_columns(sheet: Sheet) -> None:
    """Refuse unused columns that seem to bound the clips, and log those that may describe a part of each clip."""
    names = find_unused_time_columns(sheet)
    if not names:
        return
    first_words = {_get_words(name)[0] for name in names}
    has_start, has_end = (any(sheet.columns.get(role, ())) for role in ("start", "end"))
    lacks_end = has_start and not has_end and any(_END_WORDS.intersection(_get_words(name)) for name in names)
    lacks_start = has_end and not has_start and any(_START_WORDS.intersection(_get_words(name)) for name in names)
    lacks_both = not (has_start or has_end) and first_words & _START_WORDS and first_words & _END_WORDS
    message = f"These columns look like times, but are not used to cut the audio: {cells.some(map(repr, names))}."
    if lacks_start or lacks_end or lacks_both:
        raise InputError(f"{sheet.places[0]}: {message} {TIME_COLUMN_HINT} Rename them if they mean something else.")
    logger.warning("%s %s", message, TIME_COLUMN_HINT)
