"""Teaching the recogniser the voices of a rated corpus, such as children's, from the phones that were said well."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.analysis.engine import Clips, in_chunks
from accentlab.phones.alignment import Alignment
from accentlab.phones.head import Head
from accentlab.phones.learning import IGNORED, learn, packed
from accentlab.scoring.evidence import copies_of, through_channel
from accentlab.scoring.labels import Rated

#: The least rating of a phone that is learnt from.
WELL_SAID = 1.7
RATE = 6e-4
#: A clip's packed frames, and its states.
Lesson = tuple[np.ndarray, np.ndarray]


class _Frames(Analyser):
    """The head's packed `frames` of the clip and of its `copies`, one after the other, and the clip's alignment."""

    def __init__(self, alignment: Alignment, copies: float) -> None:
        self.alignment = alignment
        self.copies = copies

    def analyse(self, recording: Recording) -> Arrays:
        posteriors = self.alignment.tokens.posteriors
        seeds = range(copies_of(recording.clip, self.copies) + 1)
        versions = [posteriors.frames(through_channel(recording, seed)) for seed in seeds]
        shortest = min(map(len, versions))
        frames = np.stack([packed(version[:shortest], posteriors.head) for version in versions])
        return recording[self.alignment] | {"frames": frames}


def lessons(rated: Sequence[Rated], alignment: Alignment, copies: float) -> list[list[Lesson]]:
    """For each clip, itself and its copies, with all frames ignored but those of pauses and of well-rated phones."""
    chunks = in_chunks([one.clip for one in rated])  # The frames are too large to keep in the store.
    results, made = (found for chunk in chunks for found in Clips(chunk).stream(_Frames(alignment, copies))), []
    per_frame = 2 if alignment.tokens.posteriors.head.encoder else 1
    for one, found in zip(rated, results, strict=True):
        spoken, states = found["words"] >= 0, np.full(per_frame * found["frames"].shape[1], IGNORED)
        ratings = [score for word in np.unique(found["words"][spoken]) for score in (one.phones or [])[word]]
        if len(ratings) == spoken.sum() > 0:
            good = ~spoken & (found["gop"] < 1)
            good[spoken] = np.array(ratings) >= WELL_SAID
            outputs = np.where(np.repeat(good, found["ends"] - found["starts"]), found["outputs"], IGNORED)
            for start, end, _ in found.get("insertions", ()):
                outputs[start:end] = IGNORED
            states[: len(outputs)] = outputs[: len(states)]
        made.append([(frames, states) for frames in found["frames"]])
    return made


def adapt(head: Head, chosen: Sequence[Lesson], epochs: float) -> Head:
    """The head after these lessons."""
    torch.manual_seed(0)
    frames, states = zip(*chosen, strict=True)
    return replace(learn(head, frames, states, epochs=epochs, rate=RATE), log_priors=head.log_priors)
