"""A user's own function, or subclass, as a feature set."""

import json
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.analysis.engine import Clips
from accentlab.audio.clip import Clip
from accentlab.audio.decoding import RATE
from accentlab.corpora.sheets.cells import some
from accentlab.errors import InputError
from accentlab.features.checking import real_numbers, require_finite
from accentlab.features.extractor import ClipExtractor, Extractor, Table
from accentlab.features.supervised import SupervisedExtractor
from accentlab.storage import own_code
from accentlab.storage.code_inputs import hash_code_inputs
from accentlab.storage.own_classes import call, check_call, check_methods, parse_switches
from accentlab.storage.own_code import Code


class FunctionCall(Analyser):
    """Calls `function(samples, rate, **settings)` of `code`. The result holds `values` and, as JSON, their `names`."""

    def __init__(self, code: Code, function: str, settings: dict[str, Any]) -> None:
        self.code, self.function, self.settings = code, function, settings

    @property
    def source(self) -> str:
        """What messages call it."""
        return f"{self.code.file}:{self.function}"

    def _hash_user_inputs(self) -> str:
        return hash_code_inputs(self.code, self.settings)

    def found(self) -> Callable[..., Any]:
        """The function. A saved model can't point this at one that the file merely imports."""
        if not callable(function := self.code.get(self.function)) or not own_code.owner(function):
            raise InputError(f"{self.source} is no function of your own. Write `def {self.function}(samples, rate):`.")
        return function

    def analyse(self, recording: Recording) -> Arrays:
        function, samples, clip = self.found(), recording.samples.copy(), recording.clip  # It may change its samples.
        with own_code.running(f"on {clip.id}"):
            result = function(samples, RATE, **self.settings)
        names, parts = [], [np.zeros(0, np.float32)]
        for key, value in result.items() if hasattr(result, "items") else [(self.function, result)]:
            parts.append((numbers := real_numbers(value, self.source, clip)).ravel())
            names += [f"{key}_{index}" for index in range(numbers.size)] if numbers.ndim else [str(key)]
        if not names or len(set(names)) < len(names):
            raise InputError(
                f"{self.source} gave {'two columns of one name' if names else 'no numbers'} for {clip.id}."
            )
        require_finite(values := np.concatenate(parts), names, self.source, clip.id)
        return {"values": values, "names": np.frombuffer(json.dumps(names).encode(), np.uint8)}


class FunctionFeatures(Extractor):
    """The numbers that a user's function gives for each clip, which must be the same columns for all."""

    names_: list[str]

    def __init__(self, call: FunctionCall) -> None:
        self.call = call

    def analysers(self) -> list[Analyser]:
        return [self.call]

    def fit(self, clips: Clips) -> Self:
        self.names_ = json.loads(next(clips.take([0]).stream(self.call))["names"].tobytes())
        return self

    def transform(self, clips: Clips) -> Table:
        usual = json.dumps(self.names_).encode()

        def row(clip: Clip, result: Arrays) -> np.ndarray:
            if (written := result["names"].tobytes()) == usual:
                return result["values"]
            found = dict(zip(json.loads(written), result["values"], strict=True))
            if different := found.keys() ^ set(self.names_):
                raise InputError(
                    f"{self.call.source} gave {len(found)} numbers for {clip.id} and {len(self.names_)} for another "
                    f"clip; only one has {some(sorted(different), most=3)}. Every clip needs the same columns, "
                    "whatever its length: take the mean or deviation over frames."
                )
            return np.array([found[name] for name in self.names_])

        return Table.of_clips(map(row, clips, clips.stream(self.call)), self.names_, len(clips))


def own_extractor(name: str, settings: dict[str, Any], *, digest: str | None = None) -> Extractor:
    """The feature set for `mine.py:bands`: a function or a subclass of `Extractor` in a file with the hash `digest`."""
    found = own_code.resolve(name, digest)
    if not isinstance(found, type):
        file, _, function = name.rpartition(":")
        caller = FunctionCall(Code.of(file), function, settings)
        check_call(caller.found(), name, ["samples", "rate"], settings)
        caller.settings = parse_switches(caller.found(), settings)
        return FunctionFeatures(caller)
    if not issubclass(found, Extractor):
        raise InputError(f"{name} is a class, so it must inherit from accentlab.features.ClipExtractor or Extractor.")
    if issubclass(found, ClipExtractor):
        check_methods(found, ClipExtractor, name, ["names", "analyse"])
    else:
        check_methods(found, Extractor, name, ["transform"])
    if issubclass(found, SupervisedExtractor):
        check_methods(found, SupervisedExtractor, name, ["learn"])
    return call(found, name, settings)
