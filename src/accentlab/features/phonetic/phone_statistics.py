"""The 2016 paper's three feature sets from the phone recogniser's output."""

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.features.extractor import ClipExtractor, vector
from accentlab.phones.recogniser import PhoneTokens
from accentlab.phones.viterbi import STATES


class PhoneCounts(ClipExtractor):
    """How often each phone was recognised, and for how many seconds in all."""

    def __init__(self, tokens: PhoneTokens) -> None:
        self.tokens = tokens

    def names(self) -> list[str]:
        return [
            f"{kind}.{self.tokens.name}.{phone}" for kind in ("count", "duration") for phone in self.tokens.inventory
        ]

    def analyse(self, recording: Recording) -> Arrays:
        found, size = recording[self.tokens], len(self.tokens.inventory)
        seconds = (found["ends"] - found["starts"]) / 100
        return vector(np.bincount(found["phones"], minlength=size), np.bincount(found["phones"], seconds, size))


class PosteriorStatistics(ClipExtractor):
    """Mean and deviation of every state's posterior: over the clip, or `by_phone` over each phone's frames.

    Posteriors are first raised to `power`; the paper's is 1. A lower one lets a phone's runners-up count, and they
    carry the accent. 0 takes their logarithms less each frame's mean, which are the network's outputs before the
    softmax. A phone that doesn't occur gets zeros.
    """

    def __init__(self, tokens: PhoneTokens, *, by_phone: bool = False, power: float = 1.0) -> None:
        self.tokens = tokens
        self.by_phone = by_phone
        self.power = power

    def inputs(self) -> list[Analyser]:
        return [self.tokens, self.tokens.posteriors]

    def names(self) -> list[str]:
        inventory = self.tokens.inventory
        return [
            f"{group}.{statistic}.{phone}{state + 1}"
            for statistic in ("mean", "deviation")
            for group in ([f"in_{phone}" for phone in inventory] if self.by_phone else ["posterior"])
            for phone in inventory
            for state in range(STATES)
        ]

    def analyse(self, recording: Recording) -> Arrays:
        logs = recording[self.tokens.posteriors]["log_posteriors"].astype(np.float32)
        posteriors = np.exp(self.power * logs) if self.power else logs - logs.mean(axis=1, keepdims=True)
        phones = recording[self.tokens]["outputs"] // STATES
        groups = (
            [posteriors[phones == phone] for phone in range(len(self.tokens.inventory))]
            if self.by_phone
            else [posteriors]
        )
        groups = [group if len(group) else np.zeros_like(posteriors[:1]) for group in groups]
        return vector(*(group.mean(axis=0) for group in groups), *(group.std(axis=0) for group in groups))
