"""Alignment-free evidence: how well each phone's stretch fits every other phone, or none, with boundaries free."""

import numpy as np

from accentlab.jit import compiled
from accentlab.phones.viterbi import STATES


@compiled(nogil=True)
def _through(scores: np.ndarray, phone: int, entries: np.ndarray) -> np.ndarray:
    """The best score of leaving `phone` before each frame, given that of entering it at each frame."""
    exits = np.full(len(entries), -np.inf)
    best = np.full(STATES, -np.inf)
    for frame in range(len(scores)):
        for state in range(STATES - 1, -1, -1):
            arriving = best[state - 1] if state else entries[frame]
            best[state] = max(best[state], arriving) + scores[frame, phone * STATES + state]
        exits[frame + 1] = best[STATES - 1]
    return exits


@compiled(nogil=True)
def rival_scores(scores: np.ndarray, phones: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(segments, inventory + 1): the best log likelihood of each segment and its two neighbours, with the segment
    replaced by each phone in turn, and last with it left out."""
    size, last = scores.shape[1] // STATES, len(phones) - 1
    found = np.empty((len(phones), size + 1))
    for index in range(len(phones)):
        window = scores[starts[max(index - 1, 0)] : ends[min(index + 1, last)]]
        before = np.full(len(window) + 1, -np.inf)
        before[0] = 0
        if index:
            before = _through(window, phones[index - 1], before)
        for rival in range(size + 1):
            path = _through(window, rival, before) if rival < size else before
            found[index, rival] = (_through(window, phones[index + 1], path) if index < last else path)[-1]
    return found
