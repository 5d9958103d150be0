"""How strongly the rows and the columns of tables of counts go together."""

import math
from typing import NamedTuple

import numpy as np

from allsorts.core.arrays import Floats


class Association(NamedTuple):
    """Two measures for each table, both 0 if its rows say nothing of its columns."""

    cramers_v: Floats  # up to 1; it is phi if a side has two levels
    mutual_information: Floats  # in nats


def association_of(counts: Floats, size: float = math.inf) -> Association:
    """Of the tables along the last two axes, whose empty rows and columns do not count.

    V is without what chance gives a sample of that ``size`` (Bergsma, 2013).
    """
    cells = -2, -1
    shares = counts / np.maximum(counts.sum(cells, keepdims=True), 1e-300)
    rows, columns = shares.sum(-1, keepdims=True), shares.sum(-2, keepdims=True)
    lifts = np.where(shares > 0, shares / np.maximum(rows * columns, 1e-300), 1)
    free = np.array([(rows > 0).sum(cells), (columns > 0).sum(cells)]) - 1
    by_chance = free / max(size - 1, 1e-9)
    phi_squared = (shares * lifts).sum(cells) - 1 - free[0] * by_chance[1]
    most = (free * (1 - by_chance)).min(axis=0)
    return Association(
        np.sqrt(np.clip(phi_squared / np.where(most > 0, most, np.inf), 0, 1)),
        (shares * np.log(lifts)).sum(cells),
    )
