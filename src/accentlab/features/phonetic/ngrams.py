"""Phone n-grams as features."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from accentlab.analysis.analyser import Analyser
from accentlab.analysis.engine import Clips
from accentlab.errors import InputError
from accentlab.features.extractor import Extractor, Table
from accentlab.phones.recogniser import PhoneTokens

#: An n-gram is one number, with a digit of this base for each phone: 1 + twice its index, plus 1 if it is long.
BASE = 1024


class PhoneNgrams(Extractor):
    """Counts, or with `binary` the presence, of the n-grams up to `order` seen `min_count` times in training.

    An n-gram with a phone of `long_seconds` or more also counts as a variant that marks those phones: n.ay and n.ay+.
    """

    vocabularies_: list[np.ndarray]

    def __init__(
        self,
        tokenisers: Sequence[PhoneTokens],
        *,
        order: int = 3,
        min_count: int = 25,
        binary: bool = False,
        long_seconds: float = 0.2,
    ) -> None:
        self.tokenisers = tokenisers
        self.order = order
        self.min_count = min_count
        self.binary = binary
        self.long_seconds = long_seconds

    def analysers(self) -> list[Analyser]:
        return list(self.tokenisers)

    def _codes(self, clips: Clips, tokens: PhoneTokens) -> Iterator[np.ndarray]:
        for found in clips.stream(tokens):
            digits = 1 + 2 * found["phones"].astype(np.int64)
            both = np.stack([digits, digits + (found["ends"] - found["starts"] >= round(self.long_seconds * 100))])
            grams, codes = both, []
            for length in range(1, self.order + 1):
                codes += [grams[0], grams[1][grams[1] != grams[0]]]
                grams = grams[:, :-1] * BASE + both[:, length:]
            yield np.concatenate(codes)

    def fit(self, clips: Clips) -> Self:
        counted = [np.unique(np.concatenate(list(self._codes(clips, t))), return_counts=True) for t in self.tokenisers]
        self.vocabularies_ = [codes[counts >= self.min_count] for codes, counts in counted]
        if not any(map(len, self.vocabularies_)):
            raise InputError(f"No phone n-gram occurs {self.min_count} times in training. Lower `min_count`.")
        return self

    def transform(self, clips: Clips) -> Table:
        pairs = list(zip(self.tokenisers, self.vocabularies_, strict=True))
        names = [_name(int(code), tokens) for tokens, vocabulary in pairs for code in vocabulary]

        def counts(tokens: PhoneTokens, vocabulary: np.ndarray) -> Iterator[np.ndarray]:
            for codes in self._codes(clips, tokens):
                codes.sort()
                found = np.searchsorted(codes, vocabulary, "right") - np.searchsorted(codes, vocabulary)
                yield found > 0 if self.binary else found

        return Table.of_clips(
            map(np.concatenate, zip(*(counts(*pair) for pair in pairs), strict=True)), names, len(clips)
        )


def _name(code: int, tokens: PhoneTokens) -> str:
    phones: list[str] = []
    while code:
        code, digit = divmod(code, BASE)
        index, long = divmod(digit - 1, 2)
        phones.insert(0, tokens.inventory[index] + "+" * long)
    return ".".join([f"{len(phones)}gram_{tokens.name}", *phones])
