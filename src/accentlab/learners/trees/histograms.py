"""What both kinds of boosting search their stumps in: features cut into bins, and sums of the rows' values by bin."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from accentlab.jit import compiled

LANES = 8  # values of a row that one vector instruction adds
CHUNK = 64  # features that a thread takes at a time
searching = compiled(parallel=True, error_model="numpy", fastmath={"reassoc", "nnan", "nsz"})


def _lane_addition(typing_context: Any, target: Any, target_row: Any, source: Any, source_row: Any) -> Any:
    """`target[target_row] += source[source_row]` for float32 rows of LANES; numba alone emits LANES additions."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), LANES)
        rows = []
        for at in (0, 2):
            data = context.make_array(signature.args[at])(context, builder, arguments[at]).data
            rows.append(builder.gep(builder.bitcast(data, vector.as_pointer()), [arguments[at + 1]]))
        builder.store(builder.fadd(builder.load(rows[0], align=4), builder.load(rows[1], align=4)), rows[0], align=4)

    matrix = numba.float32[:, ::1]
    return numba.void(matrix, numba.intp, matrix, numba.intp), generate


_add_lanes: Any = intrinsic(_lane_addition)


@compiled(parallel=True)
def _bin_columns(columns: np.ndarray, ordered: np.ndarray, bins: int) -> tuple[np.ndarray, np.ndarray]:
    features, rows = columns.shape
    codes = np.zeros((features, rows), np.uint8)
    thresholds = np.full((features, bins), np.inf, np.float32)
    for feature in numba.prange(features):
        values, cuts, start = ordered[feature], 0, 0
        for row in range(1, rows):
            # Sharing out what is left keeps a heap of equal values from using up the bins.
            if values[row] > values[row - 1] and (row - start) * (bins - cuts) >= rows - start:
                middle = np.float32(0.5 * values[row - 1] + 0.5 * values[row])
                thresholds[feature, cuts] = middle if middle < values[row] else values[row - 1]
                cuts, start = cuts + 1, row
        for cut in range(cuts):
            threshold = thresholds[feature, cut]
            for row in range(rows):
                codes[feature, row] += columns[feature, row] > threshold
    return codes, thresholds


def bin_features(X: np.ndarray, bins: int) -> tuple[np.ndarray, np.ndarray]:
    """Codes (features, rows) of about equally full bins, and each bin's upper threshold (features, bins)."""
    columns = np.ascontiguousarray(X.T, dtype=np.float32)
    return _bin_columns(columns, np.sort(columns, axis=1), bins)


def in_lanes(values: np.ndarray) -> np.ndarray:
    """(values, rows) as float32 (groups, rows, LANES), filled up with zeros."""
    padded = np.zeros((-(-len(values) // LANES), LANES, values.shape[1]), np.float32)
    padded.reshape(-1, values.shape[1])[: len(values)] = values
    return padded.swapaxes(1, 2).copy()


@compiled(inline="always")
def add_running_sums(sums: np.ndarray, column: np.ndarray, rows: np.ndarray, values: np.ndarray) -> None:
    """Add the `values` (rows, LANES) of `rows` to `sums` (bins, LANES) by their codes, and each bin to the next."""
    for at in range(len(rows)):
        _add_lanes(sums, column[rows[at]], values, at)
    for code in range(1, len(sums)):
        _add_lanes(sums, code, sums, code - 1)
