"""The smallest entries in each row of a block of distances."""

import numpy as np

from allsorts.arrays import Floats, Ints
from allsorts.kernels.jit import kernel


def nearest(distances: Floats, count: int) -> tuple[Ints, Floats]:
    """The columns and values of each row's ``count`` least entries, in order; ties go by column."""
    count = min(count, distances.shape[1])
    columns = np.zeros((len(distances), count), np.int32)
    values = np.full((len(distances), count), np.inf, np.float32)
    if count:
        _insert(np.ascontiguousarray(distances, np.float32), columns, values)
    return columns, values


@kernel
def _insert(distances: Floats, columns: Ints, values: Floats) -> None:
    last = values.shape[1] - 1
    for row in range(len(distances)):
        worst = values[row, last]
        for column in range(distances.shape[1]):
            distance = distances[row, column]
            if distance < worst:
                slot = last
                while slot and values[row, slot - 1] > distance:
                    values[row, slot], columns[row, slot] = (
                        values[row, slot - 1],
                        columns[row, slot - 1],
                    )
                    slot -= 1
                values[row, slot], columns[row, slot] = distance, column
                worst = values[row, last]
