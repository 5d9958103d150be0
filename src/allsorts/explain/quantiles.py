"""Medians, quartiles and ranks, with and without weights."""

from collections.abc import Sequence

import numpy as np

from allsorts.core.arrays import Array, Floats

_ROUNDING = 1e-9


def quantiles(ordered: Floats, weights: Floats | None, shares: Sequence[float]) -> Floats:
    """Those of some values in rising order.

    Without weights they are interpolated, as in R, NumPy and Excel (Hyndman and Fan's type 7).
    With weights they are as in SAS (type 2), which does not depend on the weights' scale.
    """
    if not len(ordered):
        return np.full(len(shares), np.nan)
    if weights is None:
        places = np.multiply(shares, len(ordered) - 1)
        low, high = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
        return low + (high - low) * (places % 1)
    below = np.cumsum(weights)
    ends = (below.searchsorted(np.add(shares, by) * below[-1]) for by in (-_ROUNDING, _ROUNDING))
    return sum(ordered[end] for end in ends) / np.full(len(shares), 2)


def median(values: Floats, weights: Floats | None) -> float:
    """That of some values in any order, without gaps."""
    if weights is None:
        return float(np.median(values)) if len(values) else np.nan
    order = np.argsort(values)
    return float(quantiles(values[order], weights[order], [0.5])[0])


def midranks(sizes: Array) -> Floats:
    """From the weight of each distinct value, in order: that below it, with half of its own."""
    return np.cumsum(sizes) - sizes / 2
