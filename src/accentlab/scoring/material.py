"""All that a scorer's networks learn from, gathered once for every fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import ceil

import numpy as np

from accentlab.analysis.analyser import Arrays
from accentlab.analysis.engine import Clips
from accentlab.scoring.ensemble import Example
from accentlab.scoring.evidence import PhoneEvidence, copies_of
from accentlab.scoring.labels import Rated
from accentlab.scoring.variety import passage, single_word
from accentlab.scoring.versions import Versions, separate, with_ratings

#: Versions with planted errors, for each channel: of a rated clip, and of a native's.
PLANTINGS, NATIVE_PLANTINGS = 1, 4
#: The share of rated sentences that a word is cut from, and the sentences in each speaker's passage.
WORD_SHARE, PASSAGE = 0.4, 6
#: The words cut from a native's sentence. One may be drawn twice.
NATIVE_WORDS = 3
#: The least total of a sentence whose words are taken to be stressed rightly.
WELL_STRESSED = 7


@dataclass
class Item:
    """A clip's rated versions, for each channel. It is trained on with the corpus's clip `owner`, or always for -1."""

    owner: int
    #: "sentence", "word" or "passage".
    kind: str
    channels: list[list[Arrays]] = field(default_factory=list)

    def versions(self, number: int) -> list[Arrays]:
        """The version with this number, on each channel that has it."""
        return [versions[number] for versions in self.channels if len(versions) > number]


def gather(
    rated: Sequence[tuple[int, Rated]], groups: np.ndarray, evidence: PhoneEvidence, like: Clips, copies: float
) -> list[Item]:
    """Items for the `rated` clips, each with its owner, and for words and passages made from them.

    `groups` has each owner's speaker. The clips go through the store of `like`.
    """
    random, alignment = np.random.default_rng(len(rated)), evidence.measures.alignment
    # Only natives show the detector what each wrong phone sounds like on a bad line, so all of them get copies.
    plantings, copies = (NATIVE_PLANTINGS, ceil(copies)) if rated[0][1].phones is None else (PLANTINGS, copies)
    channels = range(ceil(copies) + 1)

    def clips_of(chosen: Sequence[tuple[int, Rated]]) -> Clips:
        return Clips([one.clip for _, one in chosen], like.store, progress=like.progress)

    def items(chosen: Sequence[tuple[int, Rated]], kind: str, wanted: Iterable[int]) -> list[Item]:
        made = [Item(owner, kind) for owner, _ in chosen]
        for copy in wanted:
            due = [i for i, (_, one) in enumerate(chosen) if kind != "sentence" or copy <= copies_of(one.clip, copies)]
            results = clips_of([chosen[i] for i in due]).stream(Versions(evidence, copy, plantings))
            for index, result in zip(due, results, strict=True):
                made[index].channels.append(with_ratings(separate(result), chosen[index][1]))
        return made

    sentences = items(rated, "sentence", channels)
    cut = [pair for pair in rated if pair[1].phones is None or random.random() < WORD_SHARE]
    words = [
        (owner, word)
        for (owner, one), aligned in zip(cut, clips_of(cut).stream(alignment), strict=True)
        for _ in range(NATIVE_WORDS if one.phones is None else 1)
        if (word := single_word(one, aligned, alignment.tokens.inventory, random))
    ]
    speakers: dict[str, list[tuple[int, Rated]]] = {}
    for owner, one in (rated[index] for index in random.permutation(len(rated)) if rated[index][1].complete):
        speakers.setdefault(groups[owner], []).append((owner, one))
    passages = [
        (own[0][0], passage([one for _, one in own[:PASSAGE]], random))
        for own in speakers.values()
        if len(own) >= PASSAGE
    ]
    # These take turns on the channels, which is enough to keep length and channel apart.
    turns = [(kind, copy) for kind in ("word", "passage") for copy in channels]
    made = {"word": words, "passage": passages}
    return sentences + [item for kind, copy in turns for item in items(made[kind][copy :: len(channels)], kind, [copy])]


def examples(items: Sequence[Item], planted_share: float, native_share: float) -> list[Example]:
    """What an `Ensemble` learns from."""
    made = []
    for item in items:
        chance = native_share if item.owner < 0 else 0.5 if item.kind == "word" else 1.0
        made += [Example(item.versions(0), chance), Example(item.versions(1), chance * planted_share)]
    return [example for example in made if example.versions and example.chance]


def rated_sentences(items: Sequence[Item]) -> list[Example]:
    """What the specialists learn from."""
    return examples([item for item in items if item.kind == "sentence"], 0, 0)


def all_versions(items: Sequence[Item]) -> list[Arrays]:
    """What a `Detector` learns from."""
    return [version for item in items for versions in item.channels for version in versions]


def well_stressed(items: Sequence[Item]) -> list[Arrays]:
    """What a `StressDetector` learns from."""
    return [found for item in items for found in item.versions(0) if found["sentence_ratings"][0, 0] >= WELL_STRESSED]
