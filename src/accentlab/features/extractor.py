"""What every feature set has in common."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.analysis.engine import Clips
from accentlab.audio.clip import Clip
from accentlab.errors import InputError
from accentlab.estimator import Estimator
from accentlab.features.checking import guarded, require_finite


@dataclass
class Table:
    """Finite float32 `values` with named columns: a row a clip, or any number of rows a clip.

    In the second case `owners` gives each row's clip, in rising order.
    """

    values: np.ndarray
    names: list[str]
    owners: np.ndarray | None = None

    @classmethod
    def of_clips(cls, rows: Iterable[np.ndarray], names: list[str], count: int) -> Self:
        """A table of `count` rows, filled as they arrive."""
        return cls(np.fromiter(rows, np.dtype((np.float32, (len(names),))), count), names)

    @classmethod
    def of_parts(cls, blocks: Iterable[np.ndarray], names: list[str]) -> Self:
        """A table from one block of rows a clip."""
        parts = list(blocks)
        owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return cls(np.concatenate(parts, dtype=np.float32), names, owners)

    def checked(self, clips: Sequence[Clip], source: str) -> "Table":
        """This table as float32, once it is clear that it fits `clips`. A message calls its maker `source`."""
        values, names = np.ascontiguousarray(self.values, np.float32), list(map(str, self.names))
        owners = np.arange(len(clips)) if self.owners is None else np.asarray(self.owners)
        if values.shape != (len(owners), len(names)):
            raise InputError(
                f"{source} gave a table of the shape {values.shape} for {len(owners)} rows and {len(names)} names."
            )
        for row in np.flatnonzero(~np.isfinite(values.sum(axis=1, dtype=float))):
            require_finite(values[row], names, source, clips[owners[row]].id)
        return Table(values, names, None if self.owners is None else owners)


class Extractor(Estimator):
    """Turns clips into a table. `fit` sees training audio and no labels; a clip's row depends on no other clip."""

    def analysers(self) -> list[Analyser]:
        """All that `transform` streams, so that a caller can run it in one pass with other extractors' needs."""
        return []

    def set_model_file(self, model_file: Path) -> None:
        """Take note of the file that the model was loaded from, to find other files relative to it."""

    def fit(self, clips: Clips) -> Self:
        """Learn label-free state, if there is any, into attributes that end in `_`.

        clips: the background, which is all that is neither test nor a given devel split.
        """
        return self

    def transform(self, clips: Clips) -> Table:
        """A table with a row for each of `clips`, in their order.

        clips: any clips, in one call or many. `clips.stream(analyser)` gives each one's stored result in turn.
        """
        raise NotImplementedError


class ClipExtractor(Extractor, Analyser):
    """An extractor with nothing to fit. Its `analyse` returns {"values": ...}, with the columns of `names`."""

    #: Whether `values` is a matrix with a row for each part of the clip, rather than one vector.
    has_parts: ClassVar[bool] = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "analyse" in vars(cls) and not cls.__module__.startswith("accentlab."):
            cls.analyse = guarded(cls.analyse)  # type: ignore[method-assign, assignment]

    def names(self) -> list[str]:
        """The column names: one for each number of a clip's `values`."""
        raise NotImplementedError

    def analyse(self, recording: Recording) -> Arrays:
        """One clip's features, as `{"values": array}`. They are stored, and made on all cores.

        recording: its `samples` are mono float32 at 16 kHz, and its `clip` has the `id`, `path` and `text`.
        """
        raise NotImplementedError

    def analysers(self) -> list[Analyser]:
        return [self]

    def transform(self, clips: Clips) -> Table:
        names = list(self.names())

        def checked(clip: Clip, result: Arrays) -> np.ndarray:
            values = result["values"]
            if values.ndim != 1 + self.has_parts or values.shape[-1] != len(names):
                raise InputError(
                    f"{type(self).__name__} names {len(names)} columns, but its values for {clip.id} have the shape "
                    f"{values.shape}."
                )
            return values

        values = map(checked, clips, clips.stream(self))
        return Table.of_parts(values, names) if self.has_parts else Table.of_clips(values, names, len(clips))


def vector(*parts: np.ndarray | list[float]) -> Arrays:
    """A `ClipExtractor`'s result: the parts, flattened and joined."""
    return {"values": np.concatenate([np.ravel(part) for part in parts], dtype=np.float32)}
