"""Cutting an English word's phones into syllables."""

from collections.abc import Sequence
from itertools import pairwise

from accentlab.text.ipa import bare, is_vowel

_CLUSTERS = """P R, T R, K R, B R, D R, G R, F R, TH R, SH R, P L, K L, B L, G L, F L, S L, T W, K W, D W, G W, S W,
    P Y, K Y, B Y, G Y, F Y, V Y, M Y, HH Y, HH W, S P, S T, S K, S M, S N, S F, S P R, S T R, S K R, S P L, S K W,
    S P Y, S K Y"""
#: The runs of consonants that can start a syllable.
ONSETS = {tuple(cluster.split()) for cluster in _CLUSTERS.split(",")}


def syllables(phones: Sequence[str]) -> list[range]:
    """The indices of each syllable's phones. A syllable starts with as many consonants as a word could.

    >>> syllables("EH1 K S T R AH0".split())
    [range(0, 2), range(2, 6)]
    """
    names, starts = tuple(map(bare, phones)), [0]
    for before, vowel in pairwise(index for index, phone in enumerate(names) if is_vowel(phone)):
        runs = (names[start:vowel] for start in range(before + 1, vowel + 1))
        starts.append(vowel - len(next(run for run in runs if run in ONSETS or (len(run) < 2 and run != ("NG",)))))
    return [range(start, end) for start, end in pairwise([*starts, len(names)])]
