"""Which objects are copies of each other: at no distance, though gaps may hide a difference."""

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.space import Space


def leaders_of(distances: Floats) -> Ints:
    """For each object, the first that it equals and that has not joined an earlier one."""
    equal, leaders = distances == 0, np.arange(len(distances))
    is_leader = np.ones(len(distances), bool)
    for row in np.flatnonzero(equal.argmax(axis=1) < leaders):
        leaders[row] = (equal[row] & is_leader).argmax()
        is_leader[row] = leaders[row] == row
    return leaders


def count_distinct(space: Space, enough: int) -> int:
    """How many objects are at a distance from each other, counting no further than ``enough``."""
    remaining, count = np.argsort(-space.completeness, kind="stable"), 0
    while len(remaining) and count < enough:
        head = space.take(remaining[: 2 * enough])
        leaders = np.unique(leaders_of(head.distances()))
        count += len(leaders)
        remaining = remaining[len(head) :]
        if len(remaining) and count < enough:
            remaining = remaining[space.take(remaining).distances(head.take(leaders)).all(axis=1)]
    return min(count, enough)
