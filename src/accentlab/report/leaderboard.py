"""Every system measured: its figures, those of the other seeds, and its comparison with the reference."""

from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from accentlab import metrics
from accentlab.evaluation.comparison import Comparison, Pair, compare
from accentlab.evaluation.figures import Figures, decide, judge
from accentlab.evaluation.measures import NAMES
from accentlab.evaluation.results import Judged, Results, SystemResult
from accentlab.report.tables import Spread


@dataclass
class Standing:
    """One system's results, each by the name of a split or of a further corpus."""

    system: SystemResult
    judged: dict[str, Judged]
    figures: dict[str, Figures]
    #: The two challenge measures with each seed, the first seed first.
    seeds: dict[str, list[dict[str, float]]]
    comparisons: dict[str, Comparison] = field(default_factory=dict)

    def spread(self, split: str, measure: str) -> Spread | None:
        """A measure over the seeds. None without repeats."""
        values = [run[measure] for run in self.seeds.get(split, [])]
        return Spread.of(values) if len(values) > 1 else None


def _standing(results: Results, system: SystemResult) -> Standing:
    runs = [run.judged(system.name) for run in (results, *results.repeats)]
    figures = {name: judge(own.truth, own.scores, results.classes, own.speakers) for name, own in runs[0].items()}
    seeds = {
        split: [metrics.measure(run[split].truth, run[split].prediction) for run in runs if split in run]
        for split in figures
    }
    return Standing(system, runs[0], figures, seeds)


def _measure_on_copies(results: Results, systems: list[SystemResult]) -> dict[str, float]:
    """Return the main measure of each system that has copies, on the copies that all those systems have."""
    predictions = {system.name: system.copies for system in systems if system.copies and len(system.copies.clips)}
    if not (predictions and results.copies and results.copies.trained):
        return {}
    shared = reduce(np.intersect1d, (own.clips for own in predictions.values()))
    measures = {}
    for name, own in predictions.items():
        is_shared = np.isin(own.clips, shared)
        truth = results.truth[results.copies.of[own.clips[is_shared]]]
        measures[name] = metrics.main_measure(truth, decide(own.scores[is_shared], results.classes))
    return measures


def _pair(first: Judged, second: Judged) -> Pair:
    _, mine, theirs = np.intersect1d(first.clips, second.clips, return_indices=True)
    speakers = None if first.speakers is None else first.speakers[mine]
    return Pair(first.truth[mine], first.prediction[mine], second.prediction[theirs], speakers)


class Leaderboard:
    """Measures every system of `results`. `ranked` holds them best on devel first, and `controls` the rest."""

    def __init__(self, results: Results) -> None:
        self.measures = ["spearman", "pearson"] if results.classes is None else ["uar", "accuracy"]
        self.main, self.main_name = self.measures[0], NAMES[self.measures[0]]
        self.standings = [_standing(results, system) for system in results.systems]

        devel = {
            row.system.name: round(float(np.mean([run[self.main] for run in row.seeds["devel"]])), 9)
            for row in self.standings
        }
        on_copies: dict[str, float] = {}
        for value in set(devel.values()):
            on_copies |= _measure_on_copies(results, [own for own in results.contenders() if devel[own.name] == value])

        def rank(row: Standing) -> tuple[float, float]:
            """Systems often tie on an easy corpus. The one that holds up better on copies then comes first."""
            return -devel[row.system.name], -on_copies.get(row.system.name, -np.inf)

        ranked = sorted(self.standings, key=rank)
        self.ranked = [standing for standing in ranked if not standing.system.control]
        self.controls = [standing for standing in ranked if standing.system.control]
        self.best = self.ranked[0]
        #: The systems with the highest devel figure, `best` first.
        self.leaders = [row for row in self.ranked if rank(row)[0] == rank(self.best)[0]]
        self.is_tied = len(self.leaders) > 1
        #: Whether the figures on copies, and not the order in params.yaml, put `best` before the other leaders.
        self.is_tie_broken_by_copies = self.is_tied and rank(self.best) < rank(self.leaders[1])
        #: For each split and further corpus that has labels, one system's figures, which tell its size.
        self.splits = {split: found for row in self.standings for split, found in row.figures.items()}
        leaks = any(row.figures["devel"].main.low > row.figures["devel"].chance for row in self.controls)
        self.results = replace(results, leaks=leaks)

        self.reference = results.reference or results.contenders()[0].name
        theirs = next(row.judged for row in self.ranked if row.system.name == self.reference)
        tests = [
            (row, split) for row in self.ranked if row.judged is not theirs for split in row.judged if split in theirs
        ]
        found = compare([_pair(row.judged[split], theirs[split]) for row, split in tests])
        for (row, split), comparison in zip(tests, found, strict=True):
            row.comparisons[split] = comparison
        #: The lower-ranked systems that `best` doesn't clearly beat on devel, apart from the reference.
        self.close_systems = self._find_close_systems()

    def _find_close_systems(self) -> list[str]:
        rows = [row for row in self.ranked[len(self.leaders) :] if row.system.name != self.reference]
        if self.best.system.name == self.reference:
            # Reuse the comparison table, so that the two can't disagree.
            comparisons, winning_sign = [row.comparisons["devel"] for row in rows], -1
        else:
            pairs = [_pair(self.best.judged["devel"], row.judged["devel"]) for row in rows]
            comparisons, winning_sign = compare(pairs), 1
        return [
            row.system.name
            for row, comparison in zip(rows, comparisons, strict=True)
            if not (comparison.clear and np.sign(comparison.difference.value) == winning_sign)
        ]
