"""Averages over time for many series at once. Arrays are steps x variables x objects."""

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.kernels.jit import kernel


@kernel
def rises_and_falls(changes: Floats) -> Floats:
    """The root mean squares of the rises and of the falls; NaN where all are gaps."""
    _, n_variables, n_objects = changes.shape
    out = np.empty((2, n_variables, n_objects), np.float32)
    for variable in range(n_variables):
        rises, falls, counts = np.zeros(n_objects), np.zeros(n_objects), np.zeros(n_objects)
        for step in range(len(changes)):
            for at in range(n_objects):
                change = changes[step, variable, at]
                rises[at] += change * change if change > 0 else 0
                falls[at] += change * change if change < 0 else 0
                counts[at] += change == change
        for at in range(n_objects):
            out[0, variable, at] = np.sqrt(rises[at] / counts[at])
            out[1, variable, at] = np.sqrt(falls[at] / counts[at])
    return out


@kernel
def shares_above(changes: Floats, levels: Floats) -> Floats:
    """The share of the known steps above each of the ``levels``, which are rows by variable."""
    _, n_variables, n_objects = changes.shape
    out = np.zeros((len(levels), n_variables, n_objects), np.float32)
    zero, one = np.float32(0), np.float32(1)
    for variable in range(n_variables):
        counts = np.zeros(n_objects, np.float32)
        for step in range(len(changes)):
            own = changes[step, variable]
            for at in range(n_objects):
                counts[at] += one if own[at] == own[at] else zero
            for row in range(len(levels)):
                level, above = levels[row, variable], out[row, variable]
                for at in range(n_objects):
                    above[at] += one if own[at] > level else zero
        for row in range(len(levels)):
            for at in range(n_objects):
                out[row, variable, at] /= counts[at]
    return out
