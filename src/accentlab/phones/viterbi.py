"""The best path through a graph of phones, in bounded memory however long the recording and its text are."""

from functools import cache

import numpy as np

from accentlab.jit import compiled
from accentlab.phones.graphs import JUNCTION, RETURN, SILENCE, STATES, Builder, Graph

__all__ = ["SILENCE", "STATES", "Graph", "best_path", "loop_graph"]

#: Up to this many frames times nodes, the search is exact. Beyond, it keeps to a band of nodes around the best one.
EXACT_CELLS = 1_000_000_000
#: The narrowest band holds some hundreds of words, and moves every ten seconds.
MIN_BAND, BAND_FRAMES = 6000, 1000
#: The steps back are kept for this many frames times nodes at once, at three bytes each.
BLOCK_CELLS = 30_000_000


@cache
def loop_graph(count: int, penalty: float) -> Graph:
    """Any phone after any other, at `penalty` each. Silence doesn't follow itself."""
    builder, everything = Builder(words=-1), range(count)
    for phone in everything:
        builder.add(phone, everything[1:] if phone == SILENCE else everything, penalty)
    return builder.graph(dict.fromkeys(everything, 0.0), dict.fromkeys(everything, 0.0))


@compiled(nogil=True)
def _advance(
    scores: np.ndarray,
    best: np.ndarray,
    low: int,
    phones: np.ndarray,
    offsets: np.ndarray,
    sources: np.ndarray,
    costs: np.ndarray,
) -> np.ndarray:
    """Move `best`, the score of each state of the nodes from `low` on, through the frames. Gives the steps back."""
    came_from = np.zeros((len(scores), len(best), STATES), np.uint8)
    band = np.arange(low, low + len(best))
    timed = band[phones[band] >= 0]
    instant = np.concatenate((band[phones[band] == JUNCTION], band[phones[band] == RETURN][::-1]))
    exits = np.full(len(phones), -np.inf)
    for frame in range(len(scores)):
        steps = came_from[frame]  # 0: stayed; otherwise 1 + which source
        for node in timed:
            exits[node] = best[node - low, STATES - 1]
        for node in instant:
            entry, choice = -np.inf, 0
            for arc in range(offsets[node], offsets[node + 1]):
                if exits[sources[arc]] - costs[arc] > entry:
                    entry, choice = exits[sources[arc]] - costs[arc], 1 + arc - offsets[node]
            exits[node], steps[node - low, 0] = entry, choice
        for node in timed:
            row, output = node - low, phones[node] * STATES
            for state in range(STATES - 1, 0, -1):
                steps[row, state] = best[row, state - 1] > best[row, state]
                best[row, state] = max(best[row, state - 1], best[row, state]) + scores[frame, output + state]
            entry, choice = best[row, 0], 0
            for arc in range(offsets[node], offsets[node + 1]):
                if exits[sources[arc]] - costs[arc] > entry:
                    entry, choice = exits[sources[arc]] - costs[arc], 1 + arc - offsets[node]
            best[row, 0], steps[row, 0] = entry + scores[frame, output], choice
    return came_from


@compiled(nogil=True)
def _trace(
    came_from: np.ndarray, low: int, path: np.ndarray, phones: np.ndarray, offsets: np.ndarray, sources: np.ndarray
) -> None:
    """Fill `path`, which starts one frame before `came_from`, back from its last state."""
    node, state = divmod(path[-1], STATES)
    for frame in range(len(came_from) - 1, -1, -1):
        choice = came_from[frame, node - low, state]
        if choice and state:
            state -= 1
        elif choice:
            node, state = sources[offsets[node] + choice - 1], STATES - 1
            while phones[node] < 0:
                node = sources[offsets[node] + came_from[frame, node - low, 0] - 1]
        path[frame] = node * STATES + state


def _states(scores: np.ndarray, graph: Graph) -> np.ndarray:
    """Each frame's node times three, plus its state.

    The frames are searched in blocks, and only the scores at the start of each are kept. The way back is then found by
    searching each block again, from the last to the first.
    """
    frames, nodes = len(scores), len(graph.phones)
    if frames < STATES:
        return np.zeros(0, np.int64)
    width = min(nodes, max(MIN_BAND, EXACT_CELLS // frames))
    length = max(BAND_FRAMES, BLOCK_CELLS // width) if width == nodes else BAND_FRAMES
    arcs = graph.phones, graph.offsets, graph.sources
    best, blocks = np.full((nodes, STATES), -np.inf), []
    best[:, 0] = scores[0, graph.phones * STATES] - graph.first
    for start in range(1, frames, length):
        low = int(np.clip(best.max(axis=1).argmax() - width // 3, 0, nodes - width))
        best[:low] = best[low + width :] = -np.inf
        blocks.append((start, low, best[low : low + width].copy()))
        came_from = _advance(scores[start : start + length], best[low : low + width], low, *arcs, graph.costs)
    endings = best[:, STATES - 1] - graph.last
    if endings.max() == -np.inf:
        return np.zeros(0, np.int64)
    path = np.full(frames, endings.argmax() * STATES + STATES - 1)
    for start, low, band in reversed(blocks):
        if start + length < frames:
            came_from = _advance(scores[start : start + length], band, low, *arcs, graph.costs)
        _trace(came_from, low, path[start - 1 : start + length], *arcs)
    return path


def best_path(scores: np.ndarray, graph: Graph) -> dict[str, np.ndarray]:
    """Viterbi search of `scores` (frames, outputs).

    Gives each frame's `outputs`, and the `phones`, `starts`, `ends` and labels of the segments. All are empty where
    the graph needs more frames than there are.
    """
    path = _states(scores, graph)
    nodes, states = np.divmod(path, STATES)
    starts = np.flatnonzero((states == 0) & (np.diff(path, prepend=-1) != 0))
    return {
        "outputs": (graph.phones[nodes] * STATES + states).astype(np.int16),
        "phones": graph.phones[nodes[starts]].astype(np.int16),
        "starts": starts.astype(np.int32),
        "ends": np.append(starts, len(path))[1:].astype(np.int32),
        **{name: labels[nodes[starts]] for name, labels in graph.labels.items()},
    }
