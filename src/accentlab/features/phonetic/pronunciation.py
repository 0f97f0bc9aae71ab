"""How well and how evenly a clip's canonical phones were spoken, as one row."""

from collections.abc import Callable

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays
from accentlab.analysis.engine import Clips
from accentlab.features.extractor import Extractor, Table
from accentlab.phones.measures import MEASURES, PhoneMeasures

STATISTICS: dict[str, Callable[..., np.ndarray]] = {
    "mean": np.mean,
    "deviation": np.std,
    "maximum": np.max,
    "minimum": np.min,
}


class PronunciationSummary(Extractor):
    """Statistics over the phones of their fit, timing, energy and pauses. A clip too short for its text gets zeros."""

    def __init__(self, source: PhoneMeasures) -> None:
        self.source = source

    def analysers(self) -> list[Analyser]:
        return [self.source]

    def transform(self, clips: Clips) -> Table:
        names = [
            *(f"{name}.{statistic}" for statistic in STATISTICS for name in MEASURES),
            "phones.count",
            "phones.pace",
        ]

        def row(found: Arrays) -> np.ndarray:
            if not (count := len(found["phones"])):
                return np.zeros(len(names))
            statistics = [function(found["measures"][:, : len(MEASURES)], axis=0) for function in STATISTICS.values()]
            return np.concatenate([*statistics, np.log([count, (found["ends"][-1] - found["starts"][0]) / count])])

        return Table.of_clips(map(row, clips.stream(self.source)), names, len(clips))
