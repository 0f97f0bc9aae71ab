"""The lasting store of per-clip results: one SQLite file an analyser. Deleting or damaging it only costs time."""

from collections.abc import Iterable
from pathlib import Path

import safetensors.numpy

from accentlab.analysis.analyser import Arrays
from accentlab.storage.shelf import Shelf
from accentlab.storage.usage import record_clips, used


class Store:
    """Results by analyser key and clip key. Without a folder it lives in memory.

    A clip key is the clip's `audio_key`, a colon, and a hash of the other fields that the result depends on.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._shelves: dict[str, Shelf] = {}

    def _shelf(self, analyser: str) -> Shelf:
        if analyser not in self._shelves:
            self._shelves.setdefault(analyser, Shelf(self.folder and used(self.folder / f"{analyser}.sqlite")))
        return self._shelves[analyser]

    def has(self, analyser: str, clips: Iterable[str]) -> list[bool]:
        """Whether each clip has a result. `get` may yet find one damaged."""
        clips = list(clips)
        record_clips(self.folder, (clip.rpartition(":")[0] for clip in clips))
        return self._shelf(analyser).has(map(str.encode, clips))

    def get(self, analyser: str, clip: str) -> Arrays | None:
        """One stored result; None if it is missing or damaged."""
        packed = self._shelf(analyser).get(clip.encode())
        return None if packed is None else safetensors.numpy.load(packed)

    def put(self, analyser: str, results: Iterable[tuple[str, Arrays]]) -> None:
        """Add results in one transaction."""
        self._shelf(analyser).put(
            (clip.encode(), safetensors.numpy.save({name: array.copy(order="C") for name, array in arrays.items()}))
            for clip, arrays in results
        )
