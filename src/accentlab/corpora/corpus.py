"""A corpus as the rest of the library sees it, whatever its layout on disk."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from accentlab.audio.clip import Clip
from accentlab.corpora.sheets.cells import plain, some
from accentlab.errors import InputError, unknown


@dataclass
class Corpus:
    """Clips and what is known about them. Every list but those of `feature_files` has an entry a clip."""

    clips: list[Clip]
    speakers: list[str] | None = None
    #: "train", "devel" or "test", where the corpus comes divided.
    splits: list[str] | None = None
    #: Labels and metadata as text; "" where a value is missing.
    columns: dict[str, list[str]] = field(default_factory=dict)
    #: The layout that it was read in, such as "manifest" or "kaldi".
    layout: str = "manifest"
    default_target: str = "label"
    synthetic: bool = False
    #: A score for each of a clip's canonical phones.
    phone_scores: list[list[float] | None] | None = None
    #: The files of each feature set that came with the corpus.
    feature_files: dict[str, list[str]] = field(default_factory=dict)
    #: Which clips come from a further corpus. They are trained on, and never held out.
    training_only: list[bool] | None = None
    #: A score for each word of a clip's text.
    word_scores: list[list[float] | None] | None = None
    #: For a training-only clip, the id of an own clip whose recording it is a version of; "" where none is known.
    sources: list[str] | None = None
    #: How many clips the settings left out, by the reason.
    left_out: dict[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.clips)

    def column_name(self, name: str) -> str:
        """The key in `columns` that `name` means, whatever its case, spaces or underscores."""
        if name in self.columns:
            return name
        wanted = plain(str(name))
        alike = [column for column in self.columns if plain(column) == wanted]
        if len(alike) > 1:
            raise InputError(f"The column {name!r} could be any of {some(map(repr, alike))}. Write its name exactly.")
        if not alike:
            raise unknown("column", name, self.columns)
        return alike[0]

    def in_split(self, split: str) -> np.ndarray:
        """Which clips the corpus itself puts in `split`. Without given splits, all are in "train"."""
        return np.array(self.splits or ["train"] * len(self), dtype=str) == split

    def take(self, indices: Sequence[int] | np.ndarray) -> Self:
        """The corpus of only these clips, in this order."""

        def pick(values: list | None) -> Any:
            return None if values is None else [values[index] for index in indices]

        return replace(
            self,
            clips=pick(self.clips),
            speakers=pick(self.speakers),
            splits=pick(self.splits),
            columns={name: pick(values) for name, values in self.columns.items()},
            phone_scores=pick(self.phone_scores),
            word_scores=pick(self.word_scores),
            training_only=pick(self.training_only),
            sources=pick(self.sources),
        )
