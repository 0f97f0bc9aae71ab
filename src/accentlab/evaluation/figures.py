"""All that is measured of one system on one set of labelled clips, by clip and by speaker.

`scores` are (clips, classes) probabilities in the order of `classes`, or (clips, 1) numbers where `classes` is None.
"""

from dataclasses import dataclass

import numpy as np

from accentlab import metrics
from accentlab.evaluation.intervals import Interval, bootstrap

CALIBRATION_BINS = 10


def decide(scores: np.ndarray, classes: list[str] | None) -> np.ndarray:
    """The most probable class, or the number, of each row."""
    return scores[:, 0].astype(float) if classes is None else np.array(classes)[scores.argmax(axis=1)]


def pool(scores: np.ndarray, speakers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The speakers in sorted order, and the mean of each one's rows of `scores`.

    A product of probabilities would grow ever surer of a mistake, since one speaker's clips err alike.

    >>> pool(np.array([[0.5, 0.5], [0.25, 0.75], [1.0, 0.0]]), np.array(["bo", "ann", "bo"]))[1].tolist()
    [[0.25, 0.75], [0.75, 0.25]]
    """
    names, owners, sizes = np.unique(speakers, return_inverse=True, return_counts=True)
    return names, np.column_stack([np.bincount(owners, column) for column in scores.T]) / sizes[:, None]


def confusion(truth: np.ndarray, prediction: np.ndarray, classes: list[str]) -> tuple[list[str], np.ndarray]:
    """All classes, and the number of clips of each true class (rows) given each prediction (columns)."""
    names = np.union1d(classes, truth)
    counts = np.zeros((len(names), len(names)), int)
    np.add.at(counts, (np.searchsorted(names, truth), np.searchsorted(names, prediction)), 1)
    return names.tolist(), counts


def area_under_curve(truth: np.ndarray, scores: np.ndarray, classes: list[str]) -> float | None:
    """How often a clip of a class gets more of that class's probability than another clip: the mean over classes."""
    areas = [
        (metrics.ranks(column)[inside].mean() - (inside.sum() + 1) / 2) / (~inside).sum()
        for name, column in zip(classes, scores.T, strict=True)
        if (inside := truth == name).any() and not inside.all()
    ]
    return float(np.mean(areas)) if areas else None


def calibration(truth: np.ndarray, scores: np.ndarray, classes: list[str]) -> list[tuple[int, float, float]]:
    """For each tenth of the decisions' probabilities that has clips: their count, mean probability and share right.

    Probabilities assume equally common classes, so each class's clips count as much as any other's.
    """
    _, index, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    weights, sure, right = 1 / sizes[index], scores.max(axis=1).astype(float), decide(scores, classes) == truth
    bins = np.searchsorted(np.linspace(0, 1, CALIBRATION_BINS + 1)[1:-1], sure)

    def mean(values: np.ndarray, inside: np.ndarray) -> float:
        return float(np.average(values[inside], weights=weights[inside]))

    return [(int(inside.sum()), mean(sure, inside), mean(right, inside)) for inside in np.unique(bins)[:, None] == bins]


def several(speakers: np.ndarray | None) -> np.ndarray | None:
    """`speakers`, or None if there is only one: drawing one again and again would give an interval of no width."""
    return speakers if speakers is not None and (speakers != speakers[0]).any() else None


@dataclass
class Figures:
    """Each measure with its interval, the main one first."""

    intervals: dict[str, Interval]
    #: None for numbers, and where the clips are all of one class.
    auc: float | None
    #: The main measure of a guess.
    chance: float
    #: Whether "speakers" or "clips" were resampled, and how many there are.
    unit: str
    count: int
    #: The same with one decision for each speaker's pooled clips. None where that says nothing new or can't be judged.
    pooled: "Figures | None" = None

    @property
    def main(self) -> Interval:
        """UAR or Spearman."""
        return next(iter(self.intervals.values()))


def _pooled(truth: np.ndarray, scores: np.ndarray, classes: list[str] | None, speakers: np.ndarray) -> Figures | None:
    """A speaker's true number is the mean. One with clips of several classes has no true class, and is left out."""
    names, first, owners = np.unique(speakers, return_index=True, return_inverse=True)
    if classes is None:
        labels, kept = pool(truth[:, None], owners)[1][:, 0], np.ones(len(names), bool)
    else:
        labels, kept = truth[first], np.bincount(owners, truth != truth[first][owners]) == 0
    if len(names) == len(truth) or kept.mean() <= 0.5:
        return None
    return judge(labels[kept], pool(scores, owners)[1][kept], classes, names[kept])


def judge(truth: np.ndarray, scores: np.ndarray, classes: list[str] | None, speakers: np.ndarray | None) -> Figures:
    """The figures of `scores`. A true class that `classes` lacks counts as always wrong."""
    speakers = several(speakers)
    return Figures(
        bootstrap(truth, decide(scores, classes), speakers),
        auc=None if classes is None else area_under_curve(truth, scores, classes),
        chance=0.0 if classes is None else 1 / len(np.unique(truth)),
        unit="clips" if speakers is None else "speakers",
        count=len(truth if speakers is None else np.unique(speakers)),
        pooled=None if speakers is None else _pooled(truth, scores, classes, speakers),
    )
