"""Trigram models of phone strings, and sets of them for several languages and tokenisers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from accentlab.analysis.analyser import Analyser, Arrays, Recording
from accentlab.analysis.engine import Clips
from accentlab.audio import augmentation
from accentlab.errors import InputError
from accentlab.phones.copies import random_for
from accentlab.phones.recogniser import PhoneTokens
from accentlab.phones.trigrams import trigram_codes
from accentlab.shipped import locate
from accentlab.storage import archive


@dataclass
class LanguageSet:
    """For each tokeniser: its inventory, and a (2, n) array of trigram codes and their counts for each language."""

    languages: list[str]
    inventories: dict[str, list[str]]
    counts: dict[str, list[np.ndarray]]


def load_language_set(file: str) -> LanguageSet:
    """The set saved in `file`."""
    found = archive.load(locate(file))
    if not isinstance(found, LanguageSet):
        raise InputError(f"{file} is not a set of language models. `accentlab train-languages` makes one.")
    return found


class Trigrams(Analyser):
    """Each tokeniser's trigram codes, by its name; with `telephone`, of a changed voice over a telephone line."""

    uses_device = True

    def __init__(self, tokenisers: Sequence[PhoneTokens], *, telephone: bool) -> None:
        self.tokenisers = tokenisers
        self.telephone = telephone

    def analyse(self, recording: Recording) -> Arrays:
        if self.telephone:
            random = random_for(recording, 0)
            samples = augmentation.change_voice(recording.samples, random)
            recording = Recording(recording.clip, samples=augmentation.change_channel(samples, random, telephone=1))
        return {
            tokens.name: trigram_codes(recording[tokens]["phones"], len(tokens.inventory)) for tokens in self.tokenisers
        }


def train_language_set(
    speech: Mapping[str, Clips], tokenisers: Sequence[PhoneTokens], *, telephone: bool = False
) -> LanguageSet:
    """Count every tokeniser's trigrams in each language's clips."""
    counts: dict[str, list[np.ndarray]] = {tokens.name: [] for tokens in tokenisers}
    for clips in speech.values():
        results = list(clips.stream(Trigrams(tokenisers, telephone=telephone)))
        for name, arrays in counts.items():
            codes = np.concatenate([result[name] for result in results])
            arrays.append(np.array(np.unique(codes, return_counts=True), np.int32))
    return LanguageSet(list(speech), {tokens.name: tokens.inventory for tokens in tokenisers}, counts)
