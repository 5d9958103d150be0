"""Small statistics of rows in groups, by which the columns of a long input are judged."""

import numpy as np

from allsorts.core.arrays import Array, Floats, Ints
from allsorts.core.codes import grouped, n_distinct


def successive(values: Floats, groups: Ints, order: Ints) -> tuple[Ints, Ints]:
    """Each row with a value, and the next of its group. ``order`` keeps the groups together."""
    rows = order[~np.isnan(values[order])]
    is_within = groups[rows[1:]] == groups[rows[:-1]]
    return rows[:-1][is_within], rows[1:][is_within]


def centred(values: Floats, groups: Ints) -> Floats:
    """Each value less the mean of its group."""
    return values - (np.bincount(groups, values) / np.bincount(groups).clip(1))[groups]


def centred_ranks(values: Floats, groups: Ints) -> Floats:
    """The same for the places of the distinct values within each group."""
    return centred(grouped(groups, values).astype(float), groups)


def explained(values: Floats, groups: Ints) -> float:
    """The share of the variance in order of magnitude that lies between groups, beyond chance."""
    values, groups = values[values == values], groups[values == values]
    n_free = len(values) - n_distinct(groups)
    if not n_free or values.min() == values.max():
        return 0.0
    sizes = np.arcsinh(values / np.quantile(np.abs(values[values != 0]), 0.1))
    return round(float(1 - np.square(centred(sizes, groups)).sum() / n_free / sizes.var(ddof=1)), 9)


def correlation(values: Array, others: Array) -> float:
    """Pearson's, or 0 if either is constant."""
    if not len(values) or not np.ptp(values) or not np.ptp(others):
        return 0.0
    return float(np.corrcoef(values / np.ptp(values), others / np.ptp(others))[0, 1])


def are_whole(values: Floats) -> bool:
    """Whether no value has a fraction."""
    return not (values > np.floor(values)).any()
