"""Support vector machines along rising values of C, each started from the last.

Classes are told apart in pairs, as in libsvm.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from accentlab.learners.data import Rows
from accentlab.learners.kernel.pairs import pair_table
from accentlab.learners.kernel.spaces import DualSpace, PrimalSpace, Solution, Space, submatrix
from accentlab.learners.kernel.svm_loops import minimise_pairs, sweep_rows
from accentlab.learners.scaling import spans

TOLERANCE = 1e-3
STEPS_A_ROW = 100
RELATIVE_GAP = 0.01
#: The work for one C, and that between two sweeps of all rows, in such sweeps.
SWEEPS, WORKING_SWEEPS = 40, 3


@dataclass(frozen=True)
class Step:
    """The solution at one C."""

    solution: Solution
    effort: float
    """The share of the solver's work limit that it took. At 1 it has not converged."""


def _best_scale(linear: float, quadratic: float, ratio: float) -> float:
    """How far to stretch a solution when C grows by `ratio`: all the way while every coefficient is at its bound."""
    return float(np.clip(linear / quadratic, 1, ratio)) if quadratic > 0 else 1.0


def _problem_path(
    matrix: np.ndarray, target: np.ndarray, lower: np.ndarray, upper: np.ndarray, costs: Sequence[float], epsilon: float
) -> Iterator[tuple[np.ndarray, float, float]]:
    coefficients, residuals = np.zeros(len(target)), target.astype(np.float32)
    limit = STEPS_A_ROW * max(len(target), 500)
    for previous, cost in zip([costs[0], *costs], costs, strict=False):
        fitted = target - residuals
        linear = target @ coefficients - epsilon * np.abs(coefficients).sum()
        scale = _best_scale(linear, fitted @ coefficients, cost / previous)
        low, high = cost * lower, cost * upper
        coefficients, residuals = scale * coefficients, (target - scale * fitted).astype(np.float32)
        for bound in (low, high):  # rounding must not leave a coefficient a hair from its bound
            np.copyto(coefficients, bound, where=np.abs(coefficients - bound) <= 1e-12 * np.abs(bound))
        steps, intercept = minimise_pairs(matrix, coefficients, residuals, low, high, epsilon, TOLERANCE, limit)
        yield coefficients, intercept, steps / limit


def dual_path(
    matrix: np.ndarray,
    index: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    *,
    class_count: int,
    costs: Sequence[float],
    epsilon: float,
) -> Iterator[Step]:
    """Exact solutions for rows `index` of a kernel matrix. `class_count` is 0 for regression."""
    problems, constants = {}, np.zeros(max(1, class_count * (class_count - 1) // 2))
    if not class_count:
        problems[0] = index, _problem_path(submatrix(matrix, index), target, -weights, weights, costs, epsilon)
    for column, (first, second) in enumerate(combinations(range(class_count), 2)):
        signs = (target == first).astype(float) - (target == second)
        if signs.max() > 0 > signs.min():
            members = np.flatnonzero(signs)
            rows, bounds = index[members], (signs * weights)[members]
            lower, upper = np.minimum(bounds, 0), np.maximum(bounds, 0)
            problems[column] = rows, _problem_path(submatrix(matrix, rows), signs[members], lower, upper, costs, 0.0)
        else:  # a class without training rows loses
            constants[column] = np.sign(signs.sum())
    for _ in costs:
        coefficients, intercepts, efforts = np.zeros((len(matrix), len(constants))), constants.copy(), [0.0]
        for column, (rows, path) in problems.items():
            values, intercepts[column], effort = next(path)
            coefficients[:, column] = np.bincount(rows, values, len(matrix))
            efforts.append(effort)
        yield Step((coefficients, intercepts), max(efforts))


def _primal_path(space: PrimalSpace, train: Rows, costs: Sequence[float], epsilon: float, seed: int) -> Iterator[Step]:
    if train.numeric:
        count, columns, targets = 1, np.zeros((len(train), 1), np.int64), train.target[:, None]
    else:
        count, epsilon = train.class_count * (train.class_count - 1) // 2, 0.0
        columns, targets = (table[train.target] for table in pair_table(train.class_count))
    weights, intercepts, duals = np.zeros((count, space.width), np.float32), np.zeros(count), np.zeros(targets.shape)
    # The exact SVM doesn't penalise its intercept. A constant feature as long as a row makes the penalty negligible.
    constant = space.kernel.gamma * train.width if space.kernel.name == "linear" else 1.0
    generator = np.random.default_rng(seed)

    def sweep(chosen: np.ndarray, cost: float) -> tuple[np.ndarray, np.ndarray]:
        """The loss and the gap on some rows, and those of them whose duals moved."""
        order, totals, before = generator.permutation(chosen), np.zeros(2), duals[chosen]
        for span in spans(len(order), space.width, values=2**18):
            rows = order[span]
            part, features = duals[rows], space.features(train.index[rows])
            problem = features, columns[rows], targets[rows], cost * train.weights[rows]
            totals += sweep_rows(*problem, part, weights, intercepts, constant, epsilon, not train.numeric)
            duals[rows] = part
        return totals, chosen[(duals[chosen] != before).any(axis=1)]

    for cost in costs:
        visits, limit = 0, SWEEPS * len(train)
        while visits < limit:
            (loss, gap), moving = sweep(np.arange(len(train)), cost)
            visits, allowed = visits + len(train), RELATIVE_GAP * (loss + np.sum(weights**2) / 2)
            if gap <= allowed:
                break
            # Most duals have settled at a bound, so the others get sweeps of their own.
            until = min(limit, visits + WORKING_SWEEPS * len(train))
            while visits < until and gap > allowed / 2:
                visits += len(moving)
                (_, gap), moving = sweep(moving, cost)
        yield Step((weights.T.copy(), intercepts.copy()), min(1.0, visits / limit))


def svm_path(space: Space, train: Rows, *, costs: Sequence[float], epsilon: float, seed: int) -> Iterator[Step]:
    """A solution for each of the rising `costs`, computed when it is asked for."""
    if isinstance(space, DualSpace):
        problem = space.matrix, train.index, train.target, train.weights
        return dual_path(*problem, class_count=train.class_count, costs=costs, epsilon=epsilon)
    return _primal_path(space, train, costs, epsilon, seed)
