"""Which columns of the feature sets separate the classes, or follow the score, by more than chance would.

The effect size is the share of a column's variance that the target explains, less the share that chance would explain
(epsilon squared; for a score, the adjusted R squared). It describes the data: no system is chosen by it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from accentlab.evaluation.permutation import Cases, PermutationTest, beats_chance

if TYPE_CHECKING:
    from accentlab.features.extractor import Table

KEPT = 20
SHUFFLES = 199
_PHONE_COLUMN = re.compile(r"(?:count|duration|gop)\.(?P<language>[^.]+)\.(?!sil$)(?P<phone>.+)")


@dataclass
class Effect:
    """A column, a phone or a group of columns, and the one among its columns that the target explains best."""

    name: str
    #: A group's mean over its columns; otherwise the strongest column's.
    size: float
    columns: int
    strongest: str
    #: Of the strongest column: the class in which it is highest, or whether it "rises" or "falls" with the score.
    direction: str
    #: Of the strongest column, corrected for all columns of all feature sets.
    p_value: float


@dataclass
class Separation:
    """The largest effects in one feature set, largest first."""

    name: str
    columns: list[Effect]
    groups: list[Effect]
    phones: list[Effect]


def _group(column: str) -> str:
    """What comes before the first dot; in openSMILE's names, which hold dots of their own, the descriptor."""
    return column.partition("_sma" if "_sma" in column else ".")[0]


def _case_means(table: "Table", cases: Cases) -> np.ndarray:
    """The mean of each case's rows, or NaN if it has none. A memory-mapped table is never copied whole."""
    means = np.full((len(cases), len(table.names)), np.nan, np.float32)
    for case, rows in enumerate(np.split(cases.clips, np.flatnonzero(np.diff(cases.owners)) + 1)):
        if table.owners is not None:
            rows = np.concatenate([np.arange(*ends) for ends in np.searchsorted(table.owners, rows[:, None] + [0, 1])])
        if len(rows):
            means[case] = table.values[rows].mean(axis=0, dtype=float)
    return means


def _separation(
    name: str, names: list[str], sizes: np.ndarray, directions: np.ndarray, p_values: np.ndarray
) -> Separation:
    def effect(label: str, members: list[int], *, mean: bool = False) -> Effect:
        top = members[sizes[members].argmax()]
        size = sizes[members].mean() if mean else sizes[top]
        return Effect(label, float(size), len(members), names[top], str(directions[top]), float(p_values[top]))

    def largest(effects: Iterator[Effect]) -> list[Effect]:
        return sorted((found for found in effects if beats_chance(found.p_value)), key=lambda found: -found.size)[:KEPT]

    groups, phones = defaultdict(list), defaultdict(list)
    for index, column in enumerate(names):
        groups[_group(column)].append(index)
        if match := _PHONE_COLUMN.fullmatch(column):
            phones[f"{match['phone']} ({match['language']})"].append(index)
    return Separation(
        name,
        columns=largest(effect(names[index], [index]) for index in np.argsort(-sizes, kind="stable")[:KEPT]),
        groups=largest(effect(label, members, mean=True) for label, members in groups.items()),
        phones=largest(effect(label, members) for label, members in phones.items()),
    )


def separations(tables: Mapping[str, "Table"], cases: Cases) -> list[Separation]:
    """The effects in each of `tables` that beat chance, with all their columns counted as one table of findings."""
    test = PermutationTest(cases, SHUFFLES)

    def explained(correlations: np.ndarray) -> np.ndarray:
        return (1 - test.shares) @ correlations**2

    correlations = {
        name: test.add(_case_means(table, cases), explained) for name, table in tables.items() if table.names
    }
    freedom, found = max(len(cases) - max(len(test.shares), 2), 1), []
    for name, values in correlations.items():
        sizes = np.clip(1 - (1 - explained(values)) * (len(cases) - 1) / freedom, 0, 1)
        if test.classes is None:
            directions = np.where(values[0] >= 0, "rises", "falls")
        else:
            directions = test.classes[(values.T * np.sqrt(1 / test.shares - 1)).argmax(axis=1)]
        found.append(_separation(name, tables[name].names, sizes, directions, test.p_values(explained(values))))
    return found
