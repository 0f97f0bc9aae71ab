"""The graph of a text: each choice by any of its readings, and each spoken word by any of its pronunciations."""

from collections.abc import Sequence

from accentlab.errors import InputError
from accentlab.phones.graphs import JUNCTION, SILENCE, Builder, Graph
from accentlab.text import ipa
from accentlab.text.lexicon import Pronunciation, Spoken

#: Log costs of a pause, and of a British pronunciation where the American one would do.
PAUSE_PENALTY, BRITISH_PENALTY = 3.0, 2.0
#: A node can tell 255 sources apart. More than this many meet in a junction first.
MAX_SOURCES = 32

Choice = Sequence[Sequence[Spoken]]


def _main_stresses(pronunciations: Sequence[Pronunciation]) -> set[tuple[int, int]]:
    """The number of syllables, and one that has the main stress, for each pronunciation."""
    vowels = [list(filter(ipa.is_vowel, phones)) for phones in pronunciations]
    return {(len(row), index) for row in vowels for index, vowel in enumerate(row) if vowel.endswith("1")}


class TextBuilder(Builder):
    """Labels each phone with its written word (`words`), its spoken word (`parts`), its `stress` and whether any of
    the word's pronunciations has the main stress there (`stressable`). `choices` numbers the choice that it is in."""

    def __init__(self, inventory: list[str]) -> None:
        super().__init__(words=-1, parts=-1, choices=-1, opens=0, stress=-1, stressable=0)
        self.numbers = {name: number for number, name in enumerate(inventory)}

    def _chain(self, phones: Pronunciation, stresses: set[tuple[int, int]]) -> list[tuple[int, dict[str, int]]]:
        """A phone too rare for the inventory stands in as its first letter, or is left out."""
        chain, vowels = [], [index for index, phone in enumerate(phones) if ipa.is_vowel(phone)]
        for index, phone in enumerate(phones):
            if number := self.numbers.get(phone) or self.numbers.get(ipa.bare(phone)) or self.numbers.get(phone[0]):
                labels = {"stress": int(phone[-1])} if index in vowels and phone[-1].isdigit() else {}
                stressable = index in vowels and (len(vowels), vowels.index(index)) in stresses
                chain.append((number, labels | {"stressable": int(stressable)}))
        if not chain:
            raise InputError(
                f"The tokeniser has none of the phones {' '.join(phones)!r}. It has {' '.join(self.numbers)}."
            )
        return chain

    def _word(self, spoken: Spoken, sources: list[int], **labels: int) -> list[int]:
        labels |= {"words": spoken.word, "parts": len(self.phones)}
        stresses, ends = _main_stresses(spoken.pronunciations), {}
        for rank, phones in enumerate(spoken.pronunciations):
            if (sounds := tuple(map(ipa.bare, phones))) not in ends:
                (phone, own), *rest = self._chain(phones, stresses)
                node = self.add(phone, sources, BRITISH_PENALTY * (rank >= spoken.american), **labels, **own)
                for phone, own in rest:
                    node = self.add(phone, [node], **labels | {"opens": 0}, **own)
                ends[sounds] = node
        return list(ends.values())

    def choice(self, number: int, readings: Choice, sources: list[int]) -> list[int]:
        """Add a choice that follows `sources`, and give the nodes at which it ends."""
        ends: list[int] = []
        after: dict[tuple[Spoken, ...], list[int]] = {}  # Readings that start alike share those nodes.
        for reading in map(tuple, readings):
            nodes = sources
            for count, spoken in enumerate(reading):
                if (said := reading[: count + 1]) not in after:
                    pause = [self.add(SILENCE, nodes, PAUSE_PENALTY, choices=number)] if count else []
                    after[said] = self._word(spoken, nodes + pause, choices=number, opens=not count)
                nodes = after[said]
            ends += nodes
            if len(ends) > MAX_SOURCES:
                ends = [self.add(JUNCTION, ends)]
        return ends

    def following(self, node: int) -> dict[int, float]:
        """The phones that can follow `node` directly, each with its cost."""
        return {new: arcs[node] for new, arcs in enumerate(self.arcs) if node in arcs and self.phones[new] >= 0}

    def finishing(self, nodes: list[int]) -> list[int]:
        """`nodes`, with each junction replaced by the phones that lead to it."""
        groups = ([node] if self.phones[node] >= 0 else self.finishing(list(self.arcs[node])) for node in nodes)
        return [node for group in groups for node in group]


def strict_graph(choices: Sequence[Choice], inventory: list[str]) -> Graph:
    """All choices in order, with optional pauses before, between and after."""
    builder = TextBuilder(inventory)
    ends = [start := builder.add(SILENCE)]
    for number, readings in enumerate(choices):
        ends = builder.choice(number, readings, ends)
        ends = [*ends, builder.add(SILENCE, ends, PAUSE_PENALTY)]
    return builder.graph({start: 0.0} | builder.following(start), dict.fromkeys(builder.finishing(ends), 0.0))


def graph_of(words: Sequence[Sequence[Pronunciation]], inventory: list[str]) -> Graph:
    """The strict graph of words that each have one reading."""
    return strict_graph([[[Spoken(index, tuple(ways), len(ways))]] for index, ways in enumerate(words)], inventory)
