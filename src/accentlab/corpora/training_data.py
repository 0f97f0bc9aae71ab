"""Which clips of another corpus a model was trained on."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from accentlab.audio.clip import Clip
from accentlab.corpora.following import get_recording_keys
from accentlab.corpora.inspection import Inspection
from accentlab.corpora.sheets.cells import folded


@dataclass
class TrainingData:
    """What identifies the training clips: the inspected clips, hashes of their decoded samples, and speaker ids."""

    clips: list[Clip] = field(default_factory=list)
    sample_digests: set[str] = field(default_factory=set)
    speakers: set[str] = field(default_factory=set)

    def match_recordings(self, inspection: Inspection) -> np.ndarray:
        """Return for each clip whether any part of its recording, or its samples in any file, were trained on.

        Another channel or track of a file is another recording.
        """
        keys = get_recording_keys([*self.clips, *inspection.clips])
        trained_keys = set(keys[: len(self.clips)])
        matches = [
            bool(sample_digest) and (key in trained_keys or sample_digest in self.sample_digests)
            for key, sample_digest in zip(keys[len(self.clips) :], inspection.sample_digests, strict=True)
        ]
        return np.array(matches, bool)

    def find_speakers(self, speakers: Iterable[str]) -> list[str]:
        """Return those of `speakers` whose id was trained on, in any letter case, sorted."""
        trained = set(map(folded, self.speakers))
        return sorted(speaker for speaker in set(speakers) if folded(speaker) in trained)
