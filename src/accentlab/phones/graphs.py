"""Graphs of three-state phone models: the paths among which a search chooses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

#: States in a phone, and so its least number of frames. Phone `p` has the outputs `3p`, `3p + 1` and `3p + 2`.
STATES = 3
SILENCE = 0
#: In place of a phone: nodes that take no time. A junction leads on from earlier nodes, and a return from later ones.
JUNCTION, RETURN = -1, -2


@dataclass(frozen=True)
class Graph:
    """Nodes are phones. The arcs into node `n` are `offsets[n] : offsets[n + 1]` of `sources` and of `costs`.

    `first` and `last` hold the cost of starting and of ending at each node. `labels` are passed on to its segments.
    """

    phones: np.ndarray
    offsets: np.ndarray
    sources: np.ndarray
    costs: np.ndarray
    first: np.ndarray
    last: np.ndarray
    labels: dict[str, np.ndarray]


class Builder:
    """Makes a graph node by node. `labels` are those of a node that is given none."""

    def __init__(self, **labels: int) -> None:
        self.defaults = labels
        self.phones: list[int] = []
        self.arcs: list[dict[int, float]] = []
        self.labels: list[dict[str, int]] = []

    def add(self, phone: int, sources: Sequence[int] = (), cost: float = 0.0, **labels: int) -> int:
        """A new node, which can follow each of `sources` at `cost`."""
        self.phones.append(phone)
        self.arcs.append(dict.fromkeys(sources, cost))
        self.labels.append(labels)
        return len(self.phones) - 1

    def graph(self, first: dict[int, float], last: dict[int, float]) -> Graph:
        """The graph whose paths run from a node in `first` to one in `last`, at the costs that these give."""
        ends = np.full((2, len(self.phones)), np.inf)
        for row, costs in zip(ends, (first, last), strict=True):
            row[list(costs)] = list(costs.values())
        return Graph(
            np.array(self.phones),
            np.cumsum([0, *map(len, self.arcs)]),
            np.array([source for arcs in self.arcs for source in arcs], int),
            np.array([cost for arcs in self.arcs for cost in arcs.values()], float),
            ends[0],
            ends[1],
            {
                name: np.array([own.get(name, default) for own in self.labels], np.int32)
                for name, default in self.defaults.items()
            },
        )
