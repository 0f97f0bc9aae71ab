"""An analyser computes arrays from one clip, and from what other analysers found in that clip."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from accentlab.audio import decoding
from accentlab.audio.clip import Clip
from accentlab.estimator import Estimator
from accentlab.storage import archive, own_code
from accentlab.storage.code_inputs import hash_code_inputs
from accentlab.storage.fingerprints import code_digest

Arrays = dict[str, np.ndarray]


def _settings(value: Any) -> Iterator[Any]:
    """Everything that `value` is set to, through nested estimators and containers, as one flat run."""
    yield type(value)
    if hasattr(type(value), "get_params"):  # One of our estimators, or one of scikit-learn's.
        value = {name: item for name, item in vars(value).items() if not name.startswith("_")}
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        yield len(value)
        for item in value:
            yield from _settings(item)
    else:
        yield value


def _same(old: Any, new: Any) -> bool:
    """Arrays and trained heads count as the same only if they are one object, which is quick to tell."""
    return old is new or (isinstance(old, str | int | float) and type(old) is type(new) and old == new)


def is_user_defined(estimator: object) -> bool:
    """Whether the class of `estimator` is from outside accentlab, and so may read any field of a clip."""
    return not type(estimator).__module__.startswith("accentlab.")


class Analyser(Estimator):
    """Subclasses define `analyse`. It sees one clip, so no result can depend on a batch or on a worker count.

    Parameters that are analysers, or lists of them, are this one's inputs.
    """

    #: Whether results go to the store. Off for those that are quicker to compute than to read.
    stored: ClassVar[bool] = True
    #: Whether results depend on the transcript as well as on the audio. It need only be set where the text is read.
    reads_text: ClassVar[bool] = False
    #: Whether `analyse` runs on the GPU where there is one.
    uses_device: ClassVar[bool] = False
    #: The stage of dvc.yaml that stores its results ahead of the feature sets; "" leaves that to each set's own stage.
    stage: ClassVar[str] = ""
    #: An optional library that it can't run without.
    needs_library: ClassVar[str] = ""
    #: Whether it is a pretrained encoder, whose revision, weights and precision `configure` pins.
    pretrained: ClassVar[bool] = False
    #: Whether it holds a model that fits only the encoder that it was trained on.
    tied_to_encoder: ClassVar[bool] = False
    #: The settings that `key` last saw, and the key that they gave.
    _keyed: tuple[list[Any], str] = ([], "")

    def analyse(self, recording: "Recording") -> Arrays:
        """The result for one clip, from `recording.samples` and `recording[other_analyser]`."""
        raise NotImplementedError

    def inputs(self) -> list["Analyser"]:
        """The analysers whose results `analyse` reads."""
        values = [value for name, value in vars(self).items() if not name.startswith("_")]
        items = [item for value in values for item in (value if isinstance(value, list | tuple) else [value])]
        return [item for item in items if isinstance(item, Analyser)]

    def lineage(self) -> list["Analyser"]:
        """This analyser and all that it draws on, at any depth."""
        return [self, *(ancestor for parent in self.inputs() for ancestor in parent.lineage())]

    def _hash_user_inputs(self) -> str:
        """Hash the data files and libraries of the user's code that this analyser runs. Return "" if it runs none."""
        code = own_code.owner(type(self))
        return hash_code_inputs(code, vars(self) | {"_keyed": None}) if code else ""

    @property
    def key(self) -> str:
        """Names this computation by its settings, weights, code and library versions."""
        (seen, key), settings = self._keyed, list(_settings(self))
        if len(seen) != len(settings) or not all(map(_same, seen, settings)):  # Hashing the weights takes far longer.
            # This module imports the decoder, which a user's own subclass would otherwise leave out of the hash.
            code = code_digest(__name__, *(type(analyser).__module__ for analyser in self.lineage()))
            inputs = [step._hash_user_inputs() for step in self.lineage()]
            key = f"{type(self).__name__}-{archive.digest([self, code, *filter(None, inputs)])}"
            self._keyed = settings, key
        return key


class Recording:
    """One clip under analysis. The audio is decoded at most once, and each analyser runs at most once."""

    def __init__(self, clip: Clip, known: dict[str, Arrays] | None = None, samples: np.ndarray | None = None) -> None:
        self.clip = clip
        self.results = dict(known or {})
        if samples is not None:
            self.samples = samples

    @cached_property
    def samples(self) -> np.ndarray:
        """The speech: mono, 16 kHz, at normalised volume, at least 100 ms. `clip.time` puts a time back in the clip."""
        return decoding.load_clip(self.clip)

    @cached_property
    def whole(self) -> np.ndarray:
        """The same with all the silence around the speech and inside it."""
        return decoding.load_clip(self.clip.whole()) if self.clip.speech else self.samples

    def __getitem__(self, analyser: Analyser) -> Arrays:
        if (key := analyser.key) not in self.results:
            self.results[key] = analyser.analyse(self)
        return self.results[key]
