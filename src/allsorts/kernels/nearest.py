"""The smallest entries in each row of a block of distances."""

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.kernels.jit import lean_kernel

_MOST_INSERTED = 32  # entries; for more, a partial sort is quicker than insertion


def nearest(distances: Floats, count: int) -> tuple[Ints, Floats]:
    """The columns and values of each row's ``count`` least entries, in order; ties go by column.

    Distances are not negative. A gap is infinitely far.
    """
    count = min(count, distances.shape[1])
    if count > _MOST_INSERTED:
        return _by_partial_sort(distances, count)
    columns = np.zeros((len(distances), count), np.int32)
    values = np.full((len(distances), count), np.inf, np.float32)
    if count:
        _insert(np.ascontiguousarray(distances, np.float32), columns, values)
    return columns, values


def _by_partial_sort(distances: Floats, count: int) -> tuple[Ints, Floats]:
    """The bits of a distance sort as it does, and its column rides below them."""
    keys = np.fmin(distances, np.inf, dtype=np.float32).view(np.int32).astype(np.int64) << 32
    keys |= np.arange(keys.shape[1])
    keys.partition(count - 1)
    keys = np.sort(keys[:, :count])
    return keys.astype(np.int32), (keys >> 32).astype(np.int32).view(np.float32)


@lean_kernel
def _insert(distances: Floats, columns: Ints, values: Floats) -> None:
    last = values.shape[1] - 1
    for row in range(len(distances)):
        worst = values[row, last]
        for column in range(distances.shape[1]):
            distance = distances[row, column]
            if distance < worst:
                slot = last
                while slot and values[row, slot - 1] > distance:
                    values[row, slot] = values[row, slot - 1]
                    columns[row, slot] = columns[row, slot - 1]
                    slot -= 1
                values[row, slot], columns[row, slot] = distance, column
                worst = values[row, last]
