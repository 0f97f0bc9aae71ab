"""Encoder layers pooled over a clip."""

from collections.abc import Sequence

import numpy as np

from accentlab.analysis.analyser import Analyser
from accentlab.analysis.engine import Clips
from accentlab.checks import require_counts
from accentlab.encoders.pooling import LayerStatistics
from accentlab.errors import InputError, unknown
from accentlab.features.extractor import Extractor, Table


class PooledLayers(Extractor):
    """The `statistics` ("mean", "deviation") over time of `layers`. Layer 0 is the embedding, and -1 the last."""

    def __init__(
        self, source: LayerStatistics, *, layers: Sequence[int] = (-1,), statistics: Sequence[str] = ("mean",)
    ) -> None:
        self.source = source
        self.layers = layers
        self.statistics = statistics

    def analysers(self) -> list[Analyser]:
        return [self.source]

    def transform(self, clips: Clips) -> Table:
        results = clips.stream(self.source)
        first = next(clips.take([0]).stream(self.source))
        depth, width = first["mean"].shape
        if wrong := set(self.statistics) - set(first):
            raise unknown("statistic", wrong.pop(), first)
        if not all(-depth <= layer < depth for layer in self.layers):
            raise InputError(f"The encoder has layers 0 to {depth - 1}, so it can't pool {list(self.layers)}.")
        pairs = [(statistic, layer % depth) for statistic in self.statistics for layer in self.layers]
        names = [f"layer{layer}_{statistic}.{unit}" for statistic, layer in pairs for unit in range(width)]
        rows = (np.concatenate([result[statistic][layer] for statistic, layer in pairs]) for result in results)
        return Table.of_clips(rows, names, len(clips))


class LayersByDepth(Extractor):
    """The mean and deviation over time at `count` even steps from the share `lowest` of any encoder's depth to its top.

    A step that falls between two layers is interpolated. Each statistic of each step is one run of columns.
    """

    def __init__(self, source: LayerStatistics, *, lowest: float = 0.5, count: int = 7) -> None:
        self.source = source
        self.lowest = lowest
        self.count = count

    def check_parameters(self) -> None:
        require_counts(self, "count")
        if not (isinstance(self.lowest, int | float) and 0 <= self.lowest <= 1):
            raise InputError(f"`lowest` is {self.lowest!r}, but should be a share of the encoder's depth, like 0.5.")

    def analysers(self) -> list[Analyser]:
        return [self.source]

    def transform(self, clips: Clips) -> Table:
        results, statistics = clips.stream(self.source), ("mean", "deviation")
        depth, width = next(clips.take([0]).stream(self.source))["mean"].shape
        steps = np.linspace(self.lowest, 1, self.count) * (depth - 1)
        mixing = np.maximum(1 - np.abs(steps[:, None] - np.arange(depth)), 0).astype(np.float32)
        names = [f"layer{step:.3g}_{name}.{unit}" for name in statistics for step in steps for unit in range(width)]
        rows = (np.ravel([mixing @ result[name] for name in statistics]) for result in results)
        return Table.of_clips(rows, names, len(clips))
