"""I-vectors and Gaussian supervectors: how a clip's shifted delta cepstra depart from a background model."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from sklearn.preprocessing import normalize

from accentlab.analysis.analyser import Analyser
from accentlab.analysis.engine import Clips
from accentlab.checks import require_counts
from accentlab.errors import InputError
from accentlab.features.extractor import Extractor, Table
from accentlab.features.ivectors.mixture import Mixture
from accentlab.features.ivectors.sdc import StaticCepstra, speech_frames
from accentlab.features.ivectors.total_variability import CHUNK_CLIPS, TotalVariability
from accentlab.features.sampling import batched, sample_clips, sample_rows

#: The most audio whose frames are held at once.
CHUNK_SECONDS = 10_000


class BackgroundExtractor(Extractor):
    """What the two share: a background model, fitted on at most `max_frames` frames of at most `max_clips` clips."""

    background_: Mixture

    cepstra: StaticCepstra
    mixtures: int
    background_iterations: int
    max_frames: int
    max_clips: int
    seed: int

    def analysers(self) -> list[Analyser]:
        return [self.cepstra]

    def check_parameters(self) -> None:
        require_counts(self, "mixtures", "background_iterations", "max_frames", "max_clips")

    def fit(self, clips: Clips) -> Self:
        self.check_parameters()
        results = sample_clips(clips, self.max_clips, self.seed).stream(self.cepstra)
        frames = sample_rows(map(speech_frames, results), self.max_frames, self.seed)
        if len(frames) < self.mixtures:
            raise InputError(
                f"{len(frames)} frames of speech can't train {self.mixtures} mixtures. "
                "Add audio, lower `mixtures` or raise `max_frames`."
            )
        self.background_ = Mixture.train(frames, self.mixtures, iterations=self.background_iterations, seed=self.seed)
        return self

    def _statistics(self, clips: Clips) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """`Mixture.statistics` of a chunk of clips at a time."""
        frames = map(speech_frames, clips.stream(self.cepstra))
        longest = max((clip.duration for clip in clips), default=0.0)
        return map(
            self.background_.statistics, batched(frames, int(np.clip(CHUNK_SECONDS / (longest + 1), 1, CHUNK_CLIPS)))
        )

    def _each(self, clips: Clips) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return (pair for chunk in self._statistics(clips) for pair in zip(*chunk, strict=True))


class IVectors(BackgroundExtractor):
    """I-vectors of unit length; zeros for a clip with no sound. The covariances stay those of the background."""

    variability_: TotalVariability

    def __init__(
        self,
        *,
        cepstra: StaticCepstra,
        mixtures: int = 256,
        rank: int = 100,
        iterations: int = 10,
        divergence_iterations: int = 3,
        background_iterations: int = 20,
        max_frames: int = 300_000,
        max_clips: int = 5000,
        seed: int = 0,
    ) -> None:
        self.cepstra = cepstra
        self.mixtures = mixtures
        self.rank = rank
        self.iterations = iterations
        self.divergence_iterations = divergence_iterations
        self.background_iterations = background_iterations
        self.max_frames = max_frames
        self.max_clips = max_clips
        self.seed = seed

    def check_parameters(self) -> None:
        super().check_parameters()
        require_counts(self, "rank", "iterations")

    def fit(self, clips: Clips) -> Self:
        super().fit(clips)
        clips = sample_clips(clips, self.max_clips, self.seed)
        shape = self.background_.means.shape
        counts, offsets = np.empty((len(clips), shape[0]), np.float32), np.empty((len(clips), *shape), np.float32)
        for index, statistics in enumerate(self._each(clips)):
            counts[index], offsets[index] = statistics
        model = TotalVariability.random(shape[0], shape[1], self.rank, seed=self.seed)
        for left in range(self.iterations, 0, -1):
            model = model.improved(counts, offsets, minimum_divergence=left <= self.divergence_iterations)
        self.variability_ = model
        return self

    def transform(self, clips: Clips) -> Table:
        rows = (row for chunk in self._statistics(clips) for row in normalize(self.variability_.extract(*chunk)))
        return Table.of_clips(rows, [f"ivector{index}" for index in range(self.rank)], len(clips))


class Supervectors(BackgroundExtractor):
    """The MAP-adapted means less the background's, times sqrt(weight) / deviation as in the linear divergence kernel.

    `relevance` is the number of frames at which a mean moves halfway to the clip's own.
    """

    def __init__(
        self,
        *,
        cepstra: StaticCepstra,
        mixtures: int = 64,
        relevance: float = 16.0,
        background_iterations: int = 20,
        max_frames: int = 300_000,
        max_clips: int = 5000,
        seed: int = 0,
    ) -> None:
        self.cepstra = cepstra
        self.mixtures = mixtures
        self.relevance = relevance
        self.background_iterations = background_iterations
        self.max_frames = max_frames
        self.max_clips = max_clips
        self.seed = seed

    def check_parameters(self) -> None:
        super().check_parameters()
        if self.relevance <= 0:
            raise InputError(f"Supervectors: `relevance` must be above 0, not {self.relevance}.")

    def transform(self, clips: Clips) -> Table:
        scale = np.sqrt(self.background_.weights)
        rows = (
            (offsets * (scale / (counts + self.relevance))[:, None]).ravel() for counts, offsets in self._each(clips)
        )
        names = [f"gaussian{gaussian}_sdc{index}" for gaussian, index in np.ndindex(self.background_.means.shape)]
        return Table.of_clips(rows, names, len(clips))
