"""The compiled inner loops of the SVM.

Classification and regression are one problem here. With signed coefficients b, each between `lower` and `upper`:

    minimise  b'Kb / 2 - target'b + epsilon |b|_1

For two classes the target is +1 or -1, epsilon is 0, and the bounds give b its row's sign.
"""

import numpy as np

from accentlab.jit import compiled

FAR = np.float32(1e30)
_compiled = compiled(nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nsz", "nnan"})


@_compiled
def _key(value: np.float32, index: int) -> np.int64:
    """An integer that sorts as `value` and holds `index`. LLVM vectorises an integer maximum, but not an argmax."""
    bits = np.int64(np.float32(value).view(np.int32))
    return ((bits ^ ((bits >> 31) & 0x7FFFFFFF)) << 32) | index


@_compiled
def _offsets(value: float, lower: float, upper: float, epsilon: float) -> tuple[float, float]:
    """What turns a row's residual into the slope of raising, and of lowering, its coefficient; FAR at a bound."""
    rising = -FAR if value >= upper else (-epsilon if value >= 0 else epsilon)
    falling = FAR if value <= lower else (epsilon if value <= 0 else -epsilon)
    return float(rising), float(falling)


@_compiled
def minimise_pairs(
    kernel: np.ndarray,
    coefficients: np.ndarray,
    residuals: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    epsilon: float,
    tolerance: float,
    step_limit: int,
) -> tuple[int, float]:
    """Sequential minimal optimisation under sum(b) = 0, with libsvm's second-order choice of pairs and its stop.

    Updates `coefficients` and `residuals` (target - Kb, float32) in place. Returns the steps taken and the intercept.
    """
    count = len(residuals)
    diagonal, rising, falling = np.diag(kernel), np.empty(count, np.float32), np.empty(count, np.float32)
    for row in range(count):
        rising[row], falling[row] = _offsets(coefficients[row], lower[row], upper[row], epsilon)
    up, down, steps, change = np.int64(0), np.int64(0), 0, np.float32(0)
    while True:
        up_row, down_row, best = kernel[up], kernel[down], np.int64(-(2**63))
        for row in range(count):
            residuals[row] -= change * (up_row[row] - down_row[row])
            best = max(best, _key(residuals[row] + rising[row], row))
        up = best & 0xFFFFFFFF
        up_row, highest, own = kernel[up], residuals[up] + rising[up], diagonal[up]
        best, widest = np.int64(0), np.int32(0)
        for row in range(count):
            gap = max(highest - (residuals[row] + falling[row]), np.float32(0))
            curvature = max(own + diagonal[row] - np.float32(2) * up_row[row], np.float32(1e-6))
            best = max(best, _key(gap * gap / curvature, row))
            widest = np.maximum(widest, np.float32(gap).view(np.int32))
        if np.int32(widest).view(np.float32) < tolerance or steps == step_limit:
            break
        down, steps = best & 0xFFFFFFFF, steps + 1
        curvature = max(own + diagonal[down] - np.float32(2) * up_row[down], np.float32(1e-6))
        # A step ends at a bound, or at zero, where the slope of |b| changes.
        ceiling = upper[up] if coefficients[up] >= 0 else 0.0
        floor = lower[down] if coefficients[down] <= 0 else 0.0
        headroom, depth = ceiling - coefficients[up], coefficients[down] - floor
        step = min((highest - (residuals[down] + falling[down])) / curvature, headroom, depth)
        # A coefficient that rounding left a hair from its bound would count as free, and dictate the intercept.
        hair = 1e-9 * (upper[up] - lower[up])
        coefficients[up] = ceiling if headroom - step <= hair else coefficients[up] + step
        coefficients[down] = floor if depth - step <= hair else coefficients[down] - step
        for moved in (up, down):
            rising[moved], falling[moved] = _offsets(coefficients[moved], lower[moved], upper[moved], epsilon)
        change = np.float32(step)
    free = rising == falling
    if free.any():
        return steps, float((residuals + rising)[free].astype(np.float64).mean())
    return steps, float(highest + (residuals + falling).min()) / 2


@_compiled
def sweep_rows(
    features: np.ndarray,
    columns: np.ndarray,
    targets: np.ndarray,
    bounds: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
    intercepts: np.ndarray,
    constant: float,
    epsilon: float,
    signed: bool,
) -> tuple[float, float]:
    """One pass of dual coordinate descent (Hsieh et al. 2008), with the intercept as the weight of a constant feature.

    `constant` is that feature's square. Row r takes part in the problems `columns[r]`, with `targets[r]` and
    `duals[r]`; `signed` ties each dual to its target's sign. Updates `duals`, `weights` and `intercepts` in place.
    Returns the loss and the duality gap met.
    """
    loss, gap = 0.0, 0.0
    for row in range(len(features)):
        values, norm = features[row], np.float32(constant)
        for place in range(len(values)):
            norm += values[place] * values[place]
        for slot in range(columns.shape[1]):
            column, target, old = columns[row, slot], targets[row, slot], duals[row, slot]
            line, output = weights[column], np.float32(0)
            for place in range(len(values)):
                output += line[place] * values[place]
            residual = target - output - intercepts[column]
            lower = 0.0 if signed and target > 0 else -bounds[row]
            upper = 0.0 if signed and target < 0 else bounds[row]
            cost = max(upper * (residual - epsilon), lower * (residual + epsilon), 0.0)
            loss += cost
            gap += cost - old * residual + epsilon * abs(old)
            free = old + residual / norm
            new = min(max(np.sign(free) * max(abs(free) - epsilon / norm, 0.0), lower), upper)
            if new != old:
                duals[row, slot], change = new, np.float32(new - old)
                intercepts[column] += constant * change
                for place in range(len(values)):
                    line[place] += change * values[place]
    return loss, gap
