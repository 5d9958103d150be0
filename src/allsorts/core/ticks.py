"""Where an axis has its ticks."""

import math

import numpy as np

from allsorts.core.arrays import Floats


def round_numbers(low: float, high: float, most: int) -> Floats:
    """Up to so many multiples of one round step, between two ends.

    Examples
    --------
    >>> round_numbers(-0.3, 1.2, 5).tolist(), round_numbers(0, 7043, 7).tolist()
    ([0.0, 0.5, 1.0], [0.0, 2000.0, 4000.0, 6000.0])
    """
    if not 0 < (span := high - low) < math.inf:
        return np.array([low], float)
    steps = 10 ** np.floor(np.log10(span / most)) * np.array([1, 2, 5, 10, 20])
    step = steps[np.argmax(span / steps < most)]
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return np.array([float(f"{at * step:.12g}") for at in multiples])
