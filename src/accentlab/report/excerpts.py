"""The recordings that a report plays. People mail reports, so by default they lie in a folder beside the page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from accentlab.audio import decoding
from accentlab.audio.clip import Clip
from accentlab.errors import InputError
from accentlab.report.embedding import data_address, mp3

FOLDER = "clips"
MAX_SECONDS = 10
_PAUSE_SAMPLES = 6000


@dataclass
class Excerpt:
    """A player's address, or else the problem that left it without one, and the text to show beside it."""

    address: str
    text: str
    problem: str = ""


def _samples(clip: Clip, start: float, end: float) -> np.ndarray:
    offset = clip.start or 0.0
    return decoding.load_interval(clip, offset + max(start, 0), min(offset + end, clip.end or float("inf")))


class Excerpts:
    """Cuts excerpts from clips. Unless they are embedded, `files` collects them by their paths from the page."""

    def __init__(self, *, embed: bool) -> None:
        self.embed = embed
        self.files: dict[str, bytes] = {}

    def opening(self, clip: Clip) -> Excerpt:
        """From where the speech begins."""
        return self.cut([(clip, clip.time(0), clip.time(0) + MAX_SECONDS)], clip.text or "")

    def cut(self, parts: Sequence[tuple[Clip, float, float]], text: str) -> Excerpt:
        """One player for several (clip, start, end), in seconds from each clip's own start."""
        try:
            audio = mp3(np.concatenate([np.pad(_samples(*part), (0, _PAUSE_SAMPLES)) for part in parts]))
        except InputError as error:
            # Cached results outlive the audio, and a corpus of imported features never had any.
            return Excerpt("", text, str(error))
        if self.embed:
            return Excerpt(data_address(audio, "audio/mpeg"), text)
        path = f"{FOLDER}/{len(self.files) + 1:03}.mp3"
        self.files[path] = audio
        return Excerpt(path, text)
