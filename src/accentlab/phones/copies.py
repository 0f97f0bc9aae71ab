"""Training inputs for a head: a clip's frames, clean or after augmentation, and single words cut from it."""

from dataclasses import replace

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.audio import augmentation
from accentlab.audio.clip import Clip
from accentlab.audio.decoding import RATE
from accentlab.encoders.encoder import Encoder
from accentlab.phones.cepstral import cepstral_frames

#: A word that lasts this many 10 ms frames is said clearly enough to stand alone.
CLEAR_WORD = 30


def random_for(recording: Recording, seed: int) -> np.random.Generator:
    """A generator that depends on the clip's audio and on `seed` alone."""
    clip = recording.clip
    return np.random.default_rng([seed, int(clip.signal_digest[:12], 16), round((clip.start or 0) * 100)])


class AugmentedCopy(Analyser):
    """Gives `frames`, and the `speech` span in samples that the original takes up. Seed 0 is the clean clip."""

    uses_device = True

    def __init__(self, encoder: Encoder | None, seed: int) -> None:
        self.encoder = encoder
        self.seed = seed

    def inputs(self) -> list[Analyser]:
        return []

    def analyse(self, recording: Recording) -> Arrays:
        samples = recording.samples
        speech = [0, len(samples)]
        if self.seed:
            random = random_for(recording, self.seed)
            voiced = augmentation.change_voice(samples, random)
            before, after = random.integers(0, RATE // 2, 2)
            samples = augmentation.change_channel(np.pad(voiced, (before, after)), random)
            speech = [before, before + len(voiced)]
        if self.encoder is None:
            frames = cepstral_frames(samples)
        else:
            frames = Recording(recording.clip, samples=samples)[self.encoder]["frames"]
        return {"frames": frames.reshape(len(frames), -1), "speech": np.array(speech)}


def excerpt(clip: Clip, aligned: Arrays, inventory: list[str], random: np.random.Generator) -> tuple[Clip, int] | None:
    """One word of an aligned clip as a clip of its own, and its index. None without several words, and a clear one."""
    spans = [np.flatnonzero(aligned["words"] == word) for word in np.unique(aligned["words"]) if word >= 0]
    clear = [rows for rows in spans if aligned["ends"][rows[-1]] - aligned["starts"][rows[0]] >= CLEAR_WORD]
    if len(spans) < 3 or not clear:
        return None
    rows = clear[random.integers(len(clear))]
    frames = aligned["starts"][rows[0]], aligned["ends"][rows[-1]]
    start, end = ((clip.start or 0) + clip.time(int(frame) / 100) for frame in frames)
    phones = (" ".join(inventory[phone] for phone in aligned["phones"][rows]),)
    word = replace(clip, start=start, end=end, duration=end - start, speech=None, text="", phones=phones)
    return word, int(aligned["words"][rows[0]])
