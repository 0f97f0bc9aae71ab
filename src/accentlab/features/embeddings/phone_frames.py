"""How a speaker's version of each phone differs from the usual one, in the encoder's space.

Pooling over a whole clip mixes what was said with how it was said. Taking each phone's training mean away first leaves
the how, which matters most on short clips.
"""

from typing import Self

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays
from accentlab.analysis.engine import Clips
from accentlab.features.extractor import Extractor, Table
from accentlab.phones.pooling import PhoneMeans

#: Most training clips that the means and the projection are estimated from.
MAX_CLIPS = 3000


class PhoneOffset(Extractor):
    """The mean, over all spoken frames, of a frame less its phone's training mean."""

    means_: np.ndarray

    def __init__(self, source: PhoneMeans) -> None:
        self.source = source

    def analysers(self) -> list[Analyser]:
        return [self.source]

    def fit(self, clips: Clips) -> Self:
        self._learn(list(clips.take(range(0, len(clips), 1 + len(clips) // MAX_CLIPS)).stream(self.source)))
        return self

    def _learn(self, sample: list[Arrays]) -> None:
        counts = np.sum([found["counts"] for found in sample], axis=0)
        self.means_ = sum(found["counts"][:, None] * found["means"] for found in sample) / (counts[:, None] + 1e-6)

    def transform(self, clips: Clips) -> Table:
        rows = (
            found["counts"] @ (found["means"] - self.means_) / (found["counts"].sum() + 1)
            for found in clips.stream(self.source)
        )
        return Table.of_clips(rows, [f"offset.{unit}" for unit in range(self.means_.shape[1])], len(clips))


class PhoneSupervector(PhoneOffset):
    """Each phone's offset from its training mean, on the first `components` principal axes of such offsets.

    An offset shrinks by count / (count + `relevance`), so that a phone that was hardly heard stays near zero.
    """

    projection_: np.ndarray

    def __init__(self, source: PhoneMeans, *, components: int = 128, relevance: float = 4.0) -> None:
        self.source = source
        self.components = components
        self.relevance = relevance

    def _offsets(self, found: Arrays) -> np.ndarray:
        return (found["means"] - self.means_) * (found["counts"] / (found["counts"] + self.relevance))[:, None]

    def _learn(self, sample: list[Arrays]) -> None:
        super()._learn(sample)
        heard = np.concatenate([self._offsets(found)[found["counts"] > 1] for found in sample])
        scatter = (heard.T @ heard).astype(float)
        scale = np.sqrt(np.diag(scatter) / max(len(heard), 1)) + 1e-6
        axes = np.linalg.eigh(scatter / np.outer(scale, scale)).eigenvectors[:, ::-1][:, : self.components]
        self.projection_ = (axes / scale[:, None]).astype(np.float32)

    def transform(self, clips: Clips) -> Table:
        phones = self.source.posteriors.head.inventory[1:]
        names = [f"frames_of_{phone}.{axis}" for phone in phones for axis in range(self.projection_.shape[1])]
        rows = ((self._offsets(found) @ self.projection_).ravel() for found in clips.stream(self.source))
        return Table.of_clips(rows, names, len(clips))
