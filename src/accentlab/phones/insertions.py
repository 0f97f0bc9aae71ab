"""Sorting a path through a departure graph into the reading of the text, attempts at it, and inserted speech."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from accentlab.analysis.analyser import Arrays
from accentlab.phones.graphs import SILENCE, STATES
from accentlab.phones.text_graphs import Choice

KINDS = ("repetition", "filler", "other")
REPETITION, FILLER, OTHER = range(3)
#: The least frames of speech in an insertion of each kind. Where it runs into a word it needs more, as a shorter
#: stretch is likelier a part of that word.
LEAST_ALONE, LEAST_TOUCHING = (0, 12, 18), (0, 22, 35)
#: Frames: the longest pause within an insertion, and the longest filler.
MAX_PAUSE, MAX_FILLER = 50, 150
#: A clear speaker's attempt at missing words is at most this many words, and this many frames for each phone.
ATTEMPT_WORDS, ATTEMPT_FRAMES = 2, 45


@dataclass(frozen=True)
class Visit:
    """Frames spent in one `choice` of the text. Outside the text, `choice` is -1 and `phone` tells what was said."""

    choice: int
    phone: int
    start: int
    end: int


def visits(path: Arrays) -> list[Visit]:
    """All of a path but its pauses between choices."""
    found: list[Visit] = []
    columns = (path[name].tolist() for name in ("choices", "opens", "phones", "starts", "ends"))
    for choice, opens, phone, start, end in zip(*columns, strict=True):
        if choice >= 0 and not opens:
            found[-1] = Visit(choice, found[-1].phone, found[-1].start, end)
        elif phone != SILENCE:
            found.append(Visit(choice, phone, start, end))
    return found


def in_order(choices: np.ndarray) -> list[int]:
    """The indices of the most `choices` that follow the order of the text. Of a word said twice, the last try counts.

    >>> in_order(np.array([0, 1, -1, 0, 1, 2]))
    [3, 4, 5]
    """
    lengths = np.zeros(len(choices), int)  # Of the longest run in order that ends at each index.
    for index in np.flatnonzero(choices >= 0).tolist():
        lengths[index] = 1 + lengths[:index][choices[:index] < choices[index]].max(initial=0)
    kept: list[int] = []
    wanted = lengths.max(initial=0)
    for index in reversed(range(len(choices))):
        if wanted and lengths[index] == wanted and (not kept or choices[index] < choices[kept[-1]]):
            kept.append(index)
            wanted -= 1
    return kept[::-1]


def _kept(visited: list[int], count: int) -> dict[int, int]:
    """The choice of each visit that is part of the reading, among `count` choices.

    A word that is heard twice just before a missing one was said once, and the second is a try at the missing one.

    >>> _kept([0, 1, 1, 3], 4)
    {0: 0, 1: 1, 3: 3}
    """
    order = in_order(np.array(visited, int))
    following = [*(visited[index] for index in order), count][1:]
    return {
        index - (after == visited[index] + 2 and index > 0 and visited[index - 1] == visited[index]): visited[index]
        for index, after in zip(order, following, strict=True)
    }


def _is_attempt(missing: Sequence[Choice], said: Sequence[Visit], is_clear: bool) -> bool:
    """Whether what was `said` in the place of the `missing` choices is a try at them."""
    phones = [sum(len(spoken.pronunciations[0]) for spoken in choice[0]) for choice in missing]
    frames = sum(visit.end - visit.start for visit in said)
    if not missing or frames < STATES * min(phones):
        return False
    return not is_clear or (len(missing) <= ATTEMPT_WORDS and frames <= ATTEMPT_FRAMES * sum(phones))


def _stretches(said: Sequence[Visit], kinds: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """Visits of one kind with short pauses between them are one stretch. So are any that touch, as the longest's."""
    breaks = [
        index
        for index in range(1, len(said))
        if said[index].start - said[index - 1].end > MAX_PAUSE * (kinds[index] == kinds[index - 1])
    ]
    for first, last in pairwise([0, *breaks, len(said)] if said else []):
        frames = np.bincount(kinds[first:last], [visit.end - visit.start for visit in said[first:last]])
        yield said[first].start, said[last - 1].end, int(frames.argmax())


def sort_out(
    found: list[Visit], choices: Sequence[Choice], speech: np.ndarray, filler: int, *, is_clear: bool
) -> tuple[np.ndarray, set[int]]:
    """The (start, end, kind) of each insertion, and the choices that were read or attempted.

    `speech` tells the frames in which the phone loop heard any, and `filler` is the phone that stands for one.
    """
    kept = _kept([visit.choice for visit in found], len(choices))
    edges = {edge for index in kept for edge in (found[index].start, found[index].end)}
    rows, tried = [], set(kept.values())
    for (first, before), (last, after) in pairwise([(-1, -1), *kept.items(), (len(found), len(choices))]):
        said = found[first + 1 : last]
        # Words from far off in the text are only what other speech happens to sound like.
        near = range(max(before - len(said), 0), after + len(said) + 1)
        hums = [visit.phone == filler and visit.end - visit.start <= MAX_FILLER for visit in said]
        kinds = [
            REPETITION if one.choice in near else FILLER if hum else OTHER for one, hum in zip(said, hums, strict=True)
        ]
        # A clear speaker who hesitates between pauses isn't trying a word.
        unknown = [
            one for one, hum in zip(said, hums, strict=True) if not (is_clear and hum) or {one.start, one.end} & edges
        ]
        if _is_attempt(choices[before + 1 : after], unknown, is_clear):
            tried.update(range(before + 1, after))
            continue
        for start, end, kind in _stretches(said, kinds):
            if speech[start:end].sum() >= (LEAST_TOUCHING if {start, end} & edges else LEAST_ALONE)[kind]:
                rows.append((start, end, kind))
    return np.array(rows, np.int32).reshape(-1, 3), tried
