"""Which objects are copies of each other: at no distance, though gaps may hide a difference."""

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.space import Space


def leaders_of(distances: Floats) -> Ints:
    """For each object, the first that it equals and that has not joined an earlier one."""
    equal, leaders = distances == 0, np.arange(len(distances))
    is_leader = np.ones(len(distances), bool)
    for row in np.flatnonzero(equal.argmax(axis=1) < leaders):
        leaders[row] = (equal[row] & is_leader).argmax()
        is_leader[row] = leaders[row] == row
    return leaders


def are_distinct(distances: Floats) -> Mask:
    """Which objects lead: one of each set of copies."""
    return leaders_of(distances) == np.arange(len(distances))


def distinct_rows(space: Space, order: Ints, enough: int) -> Ints:
    """The first ``enough`` objects, in the given order, that are at a distance from each other."""
    found: Ints = order[:0]
    while len(order) and len(found) < enough:
        head, order = np.split(order, [2 * enough])
        leaders = head[are_distinct(space.take(head).distances())]
        found = np.concatenate([found, leaders])
        if len(order) and len(found) < enough:
            order = order[space.take(order).distances(space.take(leaders)).all(axis=1)]
    return found[:enough]


def fullest_first(space: Space) -> Ints:
    """The order in which to seek leaders, as an object with gaps may equal two that differ."""
    return np.argsort(-space.completeness, kind="stable")


def count_distinct(space: Space, enough: int) -> int:
    """How many objects are at a distance from each other, counting no further than ``enough``."""
    return len(distinct_rows(space, fullest_first(space), enough))
