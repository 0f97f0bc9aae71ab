"""The graph of a text from which the reader may depart, by skipping, going back, hesitating or saying other things.

`doubt` runs from 0, for a speaker whom the recogniser hears plainly, to about 0.3 for the weakest learners. It raises
every cost here, so that a poor attempt at the text isn't taken for a departure from it.
"""

from collections.abc import Sequence, Set

import numpy as np

from accentlab.phones.graphs import JUNCTION, RETURN, SILENCE, STATES, Graph
from accentlab.phones.text_graphs import PAUSE_PENALTY, Choice, TextBuilder

#: Log costs: of skipping or stopping, of going back, of starting a filler, and of starting other speech.
SKIP, REPEAT, FILLER, OTHER = 14.0, 15.0, 10.0, 25.0
#: Of each word jumped over, and the more for a word that was attempted.
JUMPED, TRIED = 0.25, 40.0
#: Of each frame of a filler, and of other speech.
FILLER_FRAME, OTHER_FRAME = 0.5, 1.8
#: What a doubt of 1 adds: to the factor on the costs of starting, and to the cost of a frame of other speech.
CAUTION, DOUBT_FRAME = 20.0, 12.0
#: The same for the cost of a skip. It is higher, since a word that is wrongly called omitted loses its whole score.
SKIP_CAUTION = 50.0
#: The sounds of "uh", "um", "er" and "hmm".
FILLER_PHONES = ("AH", "AA", "AE", "EH", "ER", "M")


def with_asides(scores: np.ndarray, free: np.ndarray, inventory: list[str], doubt: float) -> np.ndarray:
    """`scores` with two more phones: a filler, and other speech, which follows the phone loop's `free` outputs."""
    hums = np.repeat(np.isin(inventory, FILLER_PHONES), STATES)
    filler = scores.max(axis=1, where=hums, initial=-1e3) - FILLER_FRAME
    other = scores[np.arange(len(scores)), free] - OTHER_FRAME - DOUBT_FRAME * doubt
    return np.hstack([scores, np.repeat(np.stack([filler, other], axis=1), STATES, axis=1)])


def departure_graph(
    choices: Sequence[Choice], inventory: list[str], doubt: float, *, asides: bool, tried: Set[int] = frozenset()
) -> Graph:
    """The choices, of which any may be skipped. With `asides`, the reader may also go back or say something else."""
    builder, caution = TextBuilder(inventory), 1 + CAUTION * doubt
    between = {SILENCE: PAUSE_PENALTY}
    if asides:
        between |= {len(inventory): FILLER * caution, len(inventory) + 1: OTHER * caution}
    skipping = SKIP * (1 + SKIP_CAUTION * doubt)
    ends: list[int] = []
    last: dict[int, float] = {}
    skip = gap = back = -1
    still_tried = len(tried)
    for number in range(len(choices) + 1):
        # Skips run along a chain of junctions, and repeats back along a chain of returns, so that both reach any word.
        jumped = JUMPED + TRIED * caution * (number - 1 in tried)
        arcs = {gap: skipping + jumped, skip: jumped} if number else {}
        builder.arcs[skip := builder.add(JUNCTION)].update(arcs)
        gap = builder.add(JUNCTION, [*ends, skip])
        waits = [builder.add(phone, [gap], cost) for phone, cost in between.items()]
        builder.arcs[gap].update(dict.fromkeys(waits, 0.0))
        stop = skipping * (number < len(choices)) + caution * TRIED * still_tried
        last |= dict.fromkeys(builder.finishing(ends) + waits, stop)
        entries = [gap, builder.add(RETURN)] if asides else [gap]
        if asides and number:
            builder.arcs[back] = {gap: REPEAT * caution + JUMPED, entries[1]: JUMPED}
        back, still_tried = entries[-1], still_tried - (number in tried)
        if number < len(choices):
            ends = builder.choice(number, choices[number], entries)
        if not number:
            first = builder.following(gap) | {waits[0]: 0.0}
    return builder.graph(first, last)
