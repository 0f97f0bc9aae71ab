"""What the phone recogniser hears in a sample of a corpus, as one table with a row for each phone that was said."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.analysis.engine import Clips
from accentlab.errors import InputError
from accentlab.phones.alignment import Alignment
from accentlab.phones.rivals import rival_scores
from accentlab.phones.viterbi import SILENCE

#: A larger corpus is sampled down to about this much audio.
MAX_HOURS = 6
#: With a smaller share of its phones heard, a text is in another language, or isn't what was said.
_FOLLOWED = 0.35
#: Neighbouring frames repeat each other's evidence, so the sum of their log likelihoods is divided by this.
_TEMPERATURE = 4.0


class HeardPhones(Analyser):
    """The text's `phones`, with their `words`, `starts` and `ends`; nothing for a clip that can't be aligned.

    `shares` (phones, inventory + 1) is how likely each phone of the inventory was said in its place, or none.
    """

    def __init__(self, alignment: Alignment) -> None:
        self.alignment = alignment

    def inputs(self) -> list[Analyser]:
        return [self.alignment, self.alignment.tokens.posteriors]

    def analyse(self, recording: Recording) -> Arrays:
        try:
            aligned = recording[self.alignment]
        except InputError:  # No system needs this text, so a bad one mustn't stop the run.
            return {"phones": np.zeros(0, np.int16)}
        if not (spoken := aligned["phones"] != SILENCE).any():
            return {"phones": np.zeros(0, np.int16)}
        scores = self.alignment.tokens.likelihoods(recording)
        rivals = rival_scores(scores, aligned["phones"], aligned["starts"], aligned["ends"])[spoken]
        shares = special.softmax(rivals / _TEMPERATURE, axis=1)
        shares[:, -1] += shares[:, SILENCE]
        shares[:, SILENCE] = 0
        kept = {name: aligned[name][spoken] for name in ("phones", "words", "starts", "ends")}
        return kept | {"shares": shares.astype(np.float16)}


@dataclass
class Tokens:
    """Every phone of some clips, in order. Times are in 10 ms frames."""

    #: Which of the clips each is in.
    clips: np.ndarray
    phones: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    #: Its duration over the mean of its clip's phones, so that the rate of speech doesn't count.
    lengths: np.ndarray
    #: As `HeardPhones` gives them; None without a text.
    words: np.ndarray | None = None
    shares: np.ndarray | None = None

    @classmethod
    def of(cls, results: Iterable[Arrays]) -> Self | None:
        """From each clip's `HeardPhones` or `PhoneTokens`. None if no clip has a phone."""
        parts = []
        for clip, found in enumerate(results):
            if (spoken := found["phones"] != SILENCE).any():
                names = ["phones", "starts", "ends", *(["words", "shares"] if "shares" in found else [])]
                part = {name: found[name][spoken] for name in names}
                frames = part["ends"] - part["starts"]
                parts.append(part | {"clips": np.full(len(frames), clip), "lengths": frames / frames.mean()})
        if not parts:
            return None
        return cls(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})

    def as_written(self) -> np.ndarray:
        """How likely each was said as the text has it; 1 without a text."""
        if self.shares is None:
            return np.ones(len(self.phones))
        return self.shares[np.arange(len(self.phones)), self.phones].astype(float)

    def decide_phones(self) -> np.ndarray:
        """Return each token's most probable phone as an inventory index; the inventory's size means a deletion."""
        return self.phones if self.shares is None else self.shares.argmax(axis=1)


def hear(clips: Clips, alignment: Alignment) -> Tokens | None:
    """The phones of the clips' texts. Where most clips have none or don't follow it, those of the phone loop."""
    if 2 * sum(bool(clip.text) for clip in clips) > len(clips):
        tokens = Tokens.of(clips.stream(HeardPhones(alignment)))
        if tokens and 2 * len(np.unique(tokens.clips)) > len(clips) and tokens.as_written().mean() >= _FOLLOWED:
            return tokens
    return Tokens.of(clips.stream(alignment.tokens))
