"""The lasso path by coordinate descent with warm starts (Friedman, Hastie and Tibshirani, 2010: glmnet)."""

import numpy as np

from accentlab.jit import compiled

SMALLEST_CURVATURE = 1e-3  # bounds the Newton step where classes separate; the optimum is the same
INNER_SWEEPS = 4  # sweeps over the non-zero coefficients before the quadratic approximation is renewed


@compiled(nogil=True, fastmath=True)
def _descend(
    columns: np.ndarray,
    curvature: np.ndarray,
    residual: np.ndarray,
    coefficients: np.ndarray,
    chosen: np.ndarray,
    penalty: float,
    tolerance: float,
) -> tuple[np.ndarray, float]:
    """Sweep a weighted least-squares lasso over the `chosen` columns, of which the last is the free intercept.

    Updates `coefficients`; returns the change of each row's output and the largest gain of a single step.
    """
    rows = columns.shape[1]
    norms = np.full(len(chosen), 1e-12)
    for at, feature in enumerate(chosen):
        column, norm = columns[feature], np.float32(0)
        for row in range(rows):
            norm += curvature[row] * column[row] * column[row]
        norms[at] += norm
    change = np.zeros(rows, np.float32)
    largest = 0.0
    for _ in range(INNER_SWEEPS):
        gain = 0.0
        for at, feature in enumerate(chosen):
            column, slope = columns[feature], np.float32(0)
            for row in range(rows):
                slope += column[row] * (residual[row] - curvature[row] * change[row])
            free = slope + norms[at] * coefficients[feature]
            shrunk = max(abs(free) - (penalty if at < len(chosen) - 1 else 0.0), 0.0)
            updated = np.sign(free) * shrunk / norms[at]
            step = np.float32(updated - coefficients[feature])
            coefficients[feature] = updated
            if step != 0:
                gain = max(gain, norms[at] * step * step)
                for row in range(rows):
                    change[row] += step * column[row]
        largest = max(largest, gain)
        if gain < tolerance:
            break
    return change, largest


def lasso_path(
    X: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalties: np.ndarray, *, tolerance: float, steps: int
) -> np.ndarray:
    """Coefficients (penalties, outputs, features + 1), the intercept last, for falling `penalties`.

    Minimises the weighted mean loss + penalty * sum |coefficients|. The loss is cross-entropy for one-hot `targets`
    and half the squared error for a single column. A penalty gets at most `steps` Newton steps a class.
    """
    columns = np.ones((X.shape[1] + 1, len(X)), np.float32)
    columns[:-1] = X.T
    weights = (weights / weights.sum()).astype(np.float32)
    targets = np.ascontiguousarray(targets.T, dtype=np.float32)
    numeric = len(targets) == 1
    means = targets @ weights
    coefficients = np.zeros((len(targets), len(columns)))
    coefficients[:, -1] = means if numeric else np.log(np.maximum(means, 1e-12))
    outputs = np.repeat(coefficients[:, -1:], len(X), axis=1).astype(np.float32)
    if numeric:
        tolerance *= max(float((targets[0] - means) ** 2 @ weights), 1e-12)

    def fitted() -> np.ndarray:
        if numeric:
            return outputs
        odds = np.exp(outputs - outputs.max(axis=0))
        return odds / odds.sum(axis=0)

    path = np.empty((len(penalties), *coefficients.shape), np.float32)
    # Two classes need only one vector of coefficients: the other class stays at zero.
    moving = [1] if len(targets) == 2 else range(len(targets))
    for at, penalty in enumerate(penalties):
        for _ in range(steps):
            largest = 0.0
            for output in moving:
                mean = fitted()[output]
                residual = weights * (targets[output] - mean)
                curvature = weights if numeric else weights * np.maximum(mean * (1 - mean), SMALLEST_CURVATURE)
                # Only a coefficient that is in the model, or whose slope beats the penalty, can move.
                movable = (coefficients[output] != 0) | (np.abs(columns @ residual) > penalty)
                movable[-1] = True
                change, gain = _descend(
                    columns, curvature, residual, coefficients[output], np.flatnonzero(movable), penalty, tolerance
                )
                outputs[output] += change
                largest = max(largest, gain)
            if largest < tolerance:
                break
        path[at] = coefficients
    return path
