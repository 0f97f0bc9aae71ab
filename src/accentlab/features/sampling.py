"""Taking bounded amounts of a corpus, so that fitting a label-free model needs no more memory as the corpus grows."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

import numpy as np

from accentlab.analysis.engine import Clips

Item = TypeVar("Item")


def sample_clips(clips: Clips, count: int, seed: int) -> Clips:
    """At most `count` of the clips, drawn at random and kept in order."""
    return clips.take(sorted(np.random.default_rng(seed).permutation(len(clips))[:count]))


def sample_rows(blocks: Iterable[np.ndarray], count: int, seed: int) -> np.ndarray:
    """At most `count` rows drawn evenly from all blocks, in random order. Only about twice as many are ever held."""
    generator = np.random.default_rng(seed)
    held: list[tuple[np.ndarray, np.ndarray]] = []
    size, bar = 0, 1.0

    def lowest() -> tuple[np.ndarray, np.ndarray]:
        lots, rows = map(np.concatenate, zip(*held, strict=True))
        order = np.argsort(lots)[:count]
        return lots[order], rows[order]

    for block in blocks:
        lots = generator.random(len(block))
        held.append((lots[lots < bar], block[lots < bar]))
        size += len(held[-1][0])
        if size >= 2 * count:
            held = [lowest()]
            size, bar = count, held[0][0][-1]
    return lowest()[1]


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Lists of `size` items; the last may be shorter."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
