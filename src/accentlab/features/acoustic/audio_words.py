"""The bag of audio words, in the manner of openXBOW."""

from typing import Self

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays
from accentlab.analysis.engine import Clips
from accentlab.audio.cepstra import deltas
from accentlab.checks import require_counts
from accentlab.errors import InputError
from accentlab.features.acoustic.descriptors import ComparEDescriptors
from accentlab.features.extractor import Extractor, Table
from accentlab.features.sampling import sample_clips, sample_rows

CHUNK_FRAMES = 1024
BOOKS = ("word", "delta_word")


def _frames(result: Arrays) -> np.ndarray:
    """(frames, 2, descriptors): what each of the two codebooks sees."""
    return np.stack([result["frames"], deltas(result["frames"])], axis=1)


def count_words(frames: np.ndarray, codebook: np.ndarray, assignments: int) -> np.ndarray:
    """How often each word is among a frame's `assignments` nearest."""
    counts = np.zeros(len(codebook))
    halved_squares = np.einsum("ij,ij->i", codebook, codebook) / 2
    for start in range(0, len(frames), CHUNK_FRAMES):
        distances = halved_squares - frames[start : start + CHUNK_FRAMES] @ codebook.T
        nearest = np.argpartition(distances, assignments - 1, axis=1)[:, :assignments]
        counts += np.bincount(nearest.ravel(), minlength=len(codebook))
    return counts


class AudioWords(Extractor):
    """log10(1 + count) of each word, in one codebook for the standardised descriptors and one for their deltas.

    The words are training frames drawn at random.
    """

    mean_: np.ndarray
    scale_: np.ndarray
    codebooks_: np.ndarray

    def __init__(
        self,
        *,
        descriptors: ComparEDescriptors,
        words: int = 1000,
        assignments: int = 10,
        max_frames: int = 100_000,
        max_clips: int = 5000,
        seed: int = 0,
    ) -> None:
        self.descriptors = descriptors
        self.words = words
        self.assignments = assignments
        self.max_frames = max_frames
        self.max_clips = max_clips
        self.seed = seed

    def analysers(self) -> list[Analyser]:
        return [self.descriptors]

    def check_parameters(self) -> None:
        require_counts(self, "words", "assignments", "max_frames", "max_clips")
        if self.assignments > self.words:
            raise InputError(f"A frame can't go to {self.assignments} of {self.words} words. Lower `assignments`.")

    def fit(self, clips: Clips) -> Self:
        self.check_parameters()
        results = sample_clips(clips, self.max_clips, self.seed).stream(self.descriptors)
        frames = sample_rows(map(_frames, results), self.max_frames, self.seed).astype(np.float64)
        if len(frames) < self.words:
            raise InputError(
                f"{len(frames)} frames can't fill a codebook of {self.words} words. "
                "Add audio, lower `words` or raise `max_frames`."
            )
        self.mean_, deviation = frames.mean(axis=0), frames.std(axis=0)
        self.scale_ = np.where(deviation > 0, deviation, 1)
        self.codebooks_ = self._standardise(frames[: self.words])
        return self

    def transform(self, clips: Clips) -> Table:
        names = [f"{book}{index}" for book in BOOKS for index in range(self.words)]
        return Table.of_clips(map(self._bag, clips.stream(self.descriptors)), names, len(clips))

    def _standardise(self, frames: np.ndarray) -> np.ndarray:
        """float32 (2, frames, descriptors)."""
        standard = (frames - self.mean_.astype(frames.dtype)) / self.scale_.astype(frames.dtype)
        return np.ascontiguousarray(standard.swapaxes(0, 1), np.float32)

    def _bag(self, result: Arrays) -> np.ndarray:
        pairs = zip(self._standardise(_frames(result)), self.codebooks_, strict=True)
        return np.log10(1 + np.concatenate([count_words(*pair, self.assignments) for pair in pairs]))
