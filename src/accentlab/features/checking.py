"""Checks on what a user's own code gives for a clip, with messages that name the clip."""

from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Any

import numpy as np

from accentlab.analysis.analyser import Arrays, Recording
from accentlab.audio.clip import Clip
from accentlab.corpora.sheets.cells import some
from accentlab.errors import InputError
from accentlab.storage.own_code import running


def real_numbers(value: Any, source: str, clip: Clip) -> np.ndarray:
    """What `source` gave, as float32."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError):
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{source} gave {repr(value)[:60]} for {clip.id}. It must give real numbers.")
    with np.errstate(over="ignore"):
        return array.astype(np.float32)


def require_finite(row: np.ndarray, names: list[str], source: str, clip: str) -> None:
    """Refuse NaN and infinity."""
    if len(wrong := np.flatnonzero(~np.isfinite(row))):
        raise InputError(
            f"{source} gave NaN or infinity for {clip}, in {some(names[column] for column in wrong)}. Give a finite "
            "number for every clip, also a silent or very short one: `np.log(x + 1e-10)` and `np.nan_to_num` help."
        )


def guarded(analyse: Callable[[Any, Recording], Any]) -> Callable[[Any, Recording], Arrays]:
    """A user's `ClipExtractor.analyse`, with its result checked. Other analysers don't hear what it does to samples."""

    @wraps(analyse)
    def checked(self: object, recording: Recording) -> Arrays:
        source, own = f"{type(self).__name__}.analyse", copy(recording)
        vars(own).update({key: audio.copy() for key, audio in vars(own).items() if isinstance(audio, np.ndarray)})
        with running(f"on {recording.clip.id}"):
            result = analyse(self, own)
        if not isinstance(result, dict) or "values" not in result:
            raise InputError(f'{source} must return {{"values": array}}, but gave a {type(result).__name__}.')
        return {"values": real_numbers(result["values"], source, recording.clip)}

    return checked
