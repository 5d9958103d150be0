"""The smallest entries in each row of a block of distances."""

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.kernels.jit import lean_kernel

_LEAST_LANES, _LANES_PER_ENTRY = 128, 4
_INFINITY, _UNSIGNED = 0x7F800000, 0x7FFFFFFF  # bits of a float32; those of NaN lie between
_LAST = 2**63 - 1  # a key that pads


def nearest(distances: Floats, count: int) -> tuple[Ints, Floats]:
    """The columns and values of each row's ``count`` least entries, in order; ties go by column.

    Distances are not negative. A gap is infinitely far.
    """
    distances = np.ascontiguousarray(distances, np.float32)
    n_rows, n_columns = distances.shape
    if not (count := min(count, n_columns)) or not n_rows:
        return np.empty((n_rows, count), np.int32), np.empty((n_rows, count), np.float32)
    # The columns are dealt into lanes. Few entries are under the least of the best `count` lanes.
    n_lanes = min(n_columns, max(_LEAST_LANES, _LANES_PER_ENTRY * count))
    depth, n_left = divmod(n_columns, n_lanes)
    dealt = distances[:, : n_columns - n_left].reshape(n_rows, depth, n_lanes)
    least = np.fmin.reduce(dealt, axis=1, initial=np.inf)
    np.fmin(least[:, :n_left], distances[:, n_columns - n_left :], out=least[:, :n_left])
    least.partition(count - 1)
    keys, sizes = np.empty((n_rows, count * (depth + 2)), np.int64), np.empty(n_rows, np.int64)
    bounds = np.abs(least[:, count - 1]).view(np.int32)
    most = _gather(distances.view(np.int32), bounds, count, keys, sizes)
    keys = np.sort(keys[:, :most])[:, :count]
    return keys.astype(np.int32), (keys >> 32).astype(np.int32).view(np.float32)


@lean_kernel
def _gather(bits: Ints, bounds: Ints, count: int, keys: Ints, sizes: Ints) -> int:
    """Keys for the entries under each row's bound and the first ``count`` at it, padded alike.

    The bits of a distance sort as it does, and its column rides below them.
    """
    most = 0
    for row in range(len(bits)):
        bound, size, n_ties = np.int64(bounds[row]), 0, 0
        limit = bound + (bound == _INFINITY) * (_UNSIGNED - _INFINITY)
        for column in range(bits.shape[1]):
            distance = bits[row, column] & _UNSIGNED
            if distance <= limit:
                keys[row, size] = (distance if distance < bound else bound) << 32 | column
                size, n_ties = size + 1, n_ties + (distance >= bound)
                if n_ties == count:
                    limit = bound - 1
        sizes[row], most = size, size if size > most else most
    for row in range(len(bits)):
        for slot in range(sizes[row], most):
            keys[row, slot] = _LAST
    return most
