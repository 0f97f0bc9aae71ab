"""Giving columns back to a selection that has too few.

Where many columns each tell a little, or there are few speakers, a search for a small subset fits its validation clips
by chance, and does worse on new ones than no selection. So the subset is tried on clips that the search never saw:
as it is, topped up with the columns that follow the target most closely, and beside all columns.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from accentlab.learners.data import Problem, Rows
from accentlab.learners.sampling import balancing_weights
from accentlab.learners.search import standard_error

#: The multiples of a subset's size that are tried, beside all columns.
GROWTHS = (1, 2, 8)
#: The most rows that a fold tries them on.
ROWS = 5000


def relevance(rows: Rows) -> np.ndarray:
    """The share of each column's variance that the target explains: R squared, with classes weighted equally."""
    if rows.numeric:
        weights = np.full(len(rows), 1 / len(rows))
        targets = (rows.target[:, None] - rows.target.mean()) / (rows.target.std() + 1e-12)
    else:
        weights, present = balancing_weights(rows.target) / len(rows), np.unique(rows.target)
        targets = (rows.target[:, None] == present) * np.sqrt(len(present))
    means, squares, products = np.zeros(rows.width), np.zeros(rows.width), np.zeros((targets.shape[1], rows.width))
    for span, features in rows.chunks():
        means += weights[span] @ features
        squares += weights[span] @ features**2
        products += (weights[span, None] * targets[span]).T @ features
    covariances = products - np.outer(weights @ targets, means)
    return (covariances**2).sum(axis=0) / (squares - means**2 + 1e-12)


def widened(support: np.ndarray, rows: Rows, growth: int) -> np.ndarray:
    """The columns `support`, and the most relevant others on `rows`, up to `growth` times as many."""
    ranks = relevance(rows)
    ranks[support] = np.inf
    return np.sort(np.argsort(-ranks, kind="stable")[: growth * len(support)])


def best_growth(folds: Sequence[tuple[Problem, np.ndarray]], seed: int) -> tuple[int | None, list[dict[str, Any]]]:
    """The growth with the best mean fitness, or None for all columns; and the curve of them all.

    A subset must beat all columns by a standard error, as the best of several often gets less than that by luck.

    folds: problems of one fold each, with the columns that were selected on its training side.
    seed: for drawing the rows of a large fold.
    """
    from accentlab.selection.fitness import Sample

    width, size = folds[0][0].rows.width, round(np.mean([len(support) for _, support in folds]))
    growths = [growth for growth in GROWTHS if growth == 1 or growth * size < width]
    fitness = []
    for problem, support in folds:
        (fold,) = problem.folds
        rows = np.random.default_rng(seed).permutation(np.union1d(fold.train.index, fold.held.index))[:ROWS]
        subsets = [*(widened(support, fold.train, growth) for growth in growths), np.arange(width)]
        fitness.append(Sample(problem, np.sort(rows)).score(np.array([np.isin(subsets[-1], kept) for kept in subsets])))
    means = np.mean(fitness, axis=0)
    curve = {
        "title": "Fitness on clips that the selection never saw",
        "x_label": "columns kept",
        "x": [*(growth * size for growth in growths), width],
        "series": {"fitness": means.tolist()},
    }
    held = np.concatenate([problem.truth[problem.folds[0].held_clips] for problem, _ in folds])
    means[-1] += standard_error(means[-1], held)
    return [*growths, None][int(means.argmax())], [curve]
