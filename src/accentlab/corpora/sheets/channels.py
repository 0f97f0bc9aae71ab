"""Parse the `channel` and `track` columns, which select a part of a file unless they plainly mean something else."""

import re
from collections.abc import Sequence

from accentlab.corpora.sheets import cells
from accentlab.corpora.sheets.sheet import Sheet
from accentlab.errors import InputError

CHANNEL_INDICES = {"a": 0, "b": 1, "left": 0, "right": 1, "l": 0, "r": 1}
#: A larger number is an id, such as that of a television channel.
MAX_INDEX = 63
#: These select what a blank cell does: all channels mixed, or the default track.
_DEFAULT_VALUES = ("mono", "stereo", "both", "all", "mix", "mixed", "default")
#: These name a channel or track, but not in a form that says where the count starts.
_UNCLEAR_INDEX = re.compile(r"(ch|chan|channel|track|stream)\W?\d+|[\[(]?-?\d([,; +]+\d)*[\])]?")
_SINGLE_TRACK_SUFFIXES = (".wav", ".wave", ".flac", ".mp3", ".aif", ".aiff", ".au", ".sph", ".w64", ".opus")


def parse_index(value: str, role: str) -> int | None:
    """Return the index that a lower-case `value` gives for `role` ("channel" or "track"), if it gives one."""
    if role == "channel" and value in CHANNEL_INDICES:
        return CHANNEL_INDICES[value]
    digits = cells.strip_zero_decimals(value)
    return int(digits) if digits.isdecimal() and int(digits) <= MAX_INDEX else None


def _is_album_track(indices: Sequence[int | None], paths: Sequence[str]) -> bool:
    """Return whether the numbers count files, as on a CD: each file has one number and can hold only one track."""
    return (
        any(index is not None and index > 1 for index in indices)
        and all(path.lower().endswith(_SINGLE_TRACK_SUFFIXES) for path in paths)
        and len(set(zip(paths, indices, strict=True))) == len(set(paths))
    )


def pop_stream_indices(sheet: Sheet, role: str, paths: Sequence[str]) -> Sequence[int | None]:
    """Remove the column for `role` ("channel" or "track") and return its indices, with None for the default.

    A column that holds no indices, such as `telephone` and `studio`, stays in the sheet as metadata.
    """
    defaults = [None] * len(paths)
    if not (name := sheet.name_of(role)):
        return defaults
    values = sheet.columns[name]
    folded = {cell: cells.folded(cell) for cell in set(values) if not cells.is_missing(cell)}
    parsed = {cell: parse_index(value, role) for cell, value in folded.items() if value not in _DEFAULT_VALUES}
    invalid = sorted(cell for cell, index in parsed.items() if index is None)
    indices = [parsed.get(cell) for cell in values]
    if not any(_UNCLEAR_INDEX.fullmatch(folded[cell]) for cell in invalid):
        has_ids = invalid and all(cell.isdecimal() for cell in invalid)
        has_indices = len(invalid) < len(parsed)
        if has_ids or (folded and not has_indices) or (role == "track" and _is_album_track(indices, paths)):
            return defaults
    if invalid:
        forms = "a number counted from 0" + (", or A, B, left or right" if role == "channel" else "")
        raise InputError(
            f"{sheet.places[values.index(invalid[0])]}: {name} is {invalid[0]!r}, but must be {forms}. "
            f"Rename the column if it doesn't select a {role} of the file."
        )
    del sheet.columns[name]
    return indices
