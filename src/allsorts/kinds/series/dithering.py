"""Dithering coarse readings, such as counts and ratings, whose few patterns look like groups."""

import numpy as np

from allsorts.core.arrays import Floats, evenly_spread

_MOST_SEEN = 10_000  # readings of a variable
_COMMON = 0.02  # of the readings, for a value to be a level of the scale
_COARSE = 0.5  # of the readings lie on levels. Others are rare, or between two visits


def dithered(gridded: Floats, rng: np.random.Generator) -> Floats:
    """Each coarse reading, spread evenly over one step of its scale. With none, the same array."""
    spread = gridded
    for at in range(gridded.shape[2]):
        readings = gridded[:, :, at]
        if len(levels := levels_of(readings)) > 1:
            spread = gridded.copy() if spread is gridded else spread
            steps = np.interp(readings, levels, np.gradient(levels))
            spread[:, :, at] += steps * rng.uniform(-0.5, 0.5, readings.shape)
    return spread


def levels_of(readings: Floats) -> Floats:
    """The values that many readings have, if most have one of those."""
    some = readings.flat[evenly_spread(readings.size, _MOST_SEEN)]
    values, counts = np.unique(some[some == some], return_counts=True)
    is_common = counts > max(_COMMON * counts.sum(), 1)
    return values[is_common] if counts[is_common].sum() > _COARSE * counts.sum() else values[:0]
