"""openSMILE's standard feature sets: the baseline of the ComParE challenges, and eGeMAPS."""

from typing import ClassVar

import numpy as np

from accentlab.analysis.analyser import Arrays, Recording
from accentlab.features.acoustic import smile
from accentlab.features.extractor import ClipExtractor, vector


class ComparEFunctionals(ClipExtractor):
    """The 6,373 functionals of ComParE 2016. A clip of over five minutes gets the mean over its pieces."""

    needs_library = "opensmile"
    _level: ClassVar[str] = "func"

    def names(self) -> list[str]:
        return smile.column_names(self._level)

    def analyse(self, recording: Recording) -> Arrays:
        return vector(np.mean([smile.run(self._level, piece)[0] for piece in smile.pieces(recording.samples)], axis=0))


class EGeMAPS(ComparEFunctionals):
    """The 88 functionals of the extended Geneva Minimalistic Acoustic Parameter Set, version 2."""

    _level = "egemaps"
