"""Rows that repeat others more exactly than chance would."""

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.model.redundancy.columns import first_of_each
from allsorts.space import Space
from allsorts.space.feature_weights import split_columns

_LEAST_DISTINCT = 10  # fewer rows, each many times over, are types and not copies
_FEW_FIELDS = 24
_RARELY = 0.05  # how often chance may give an object a twin, if twins are to count as copies


def unrepeated_rows(space: Space) -> Ints:
    """The rows to learn from: each object once, if the table as a whole repeats them.

    A few much repeated rows, such as customers who bought nothing, are a crowd, and stay one.
    """
    if space.parts[0].is_table:  # a few fields tell most rows apart, and a wide table is dear
        counts = first_of_each(space.batches[0].values[:, :_FEW_FIELDS])[1]
        if 2 * np.count_nonzero(counts == 1) > len(space):
            return np.arange(len(space))
    firsts, counts = first_of_each(space.coordinates)
    if np.median(counts) > 1 and len(firsts) >= _LEAST_DISTINCT:
        if _are_measured_finely(space.take(firsts)):
            return firsts
        if (times := np.gcd.reduce(counts)) > 1:
            return _one_in(times, space.coordinates)
    return np.arange(len(space))


def rows_to_judge(space: Space) -> Ints:
    """Each object once, unless its twins could be chance."""
    firsts = first_of_each(space.coordinates)[0]
    are_copies = len(firsts) < len(space) and _are_measured_finely(space.take(firsts))
    return firsts if are_copies else np.arange(len(space))


def _are_measured_finely(distinct: Space) -> bool:
    """Whether the numbers alone would tell these objects apart. Labels agree far more readily."""
    twins = float(len(distinct))
    batches = zip(distinct.parts, distinct.batches, strict=True)
    coarse = {part.name for part, batch in batches if part.kind.is_coarse(batch)}
    pairs = zip(distinct.groups, split_columns(distinct.coordinates, distinct.groups), strict=True)
    for group, columns in pairs:
        if not (group.is_categorical or group.part in coarse):
            counts = np.unique(columns[:, 0], return_counts=True)[1]
            twins *= float(counts @ (counts - 1)) / len(distinct) ** 2
    return twins < _RARELY and len(distinct) >= _LEAST_DISTINCT


def _one_in(times: int, coordinates: Floats) -> Ints:
    """The first share of each set of equal rows, which is the table before it was repeated."""
    _, sets, counts = np.unique(
        np.nan_to_num(coordinates, nan=np.inf), axis=0, return_inverse=True, return_counts=True
    )
    order = np.argsort(sets, kind="stable")
    ranks = np.arange(len(order)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.sort(order[ranks < counts[sets[order]] // times])
