"""Readings relative to each object's own level and size, for comparing change or shape."""

from typing import Literal, Self

import numpy as np
from msgspec.structs import replace

from allsorts.core.arrays import Floats, Mask
from allsorts.core.stored import Stored
from allsorts.core.values import Long

_EARLY = 0.1  # the quantile of follow-up over which a level is taken: nearly all reach it
_ROUNDING = 1e-9  # of a level; a series that moves less is flat


class Relative(Stored):
    """Takes away an object's level, and for ``shape`` divides by its standard deviation.

    The level of ``change`` is the mean over the time that nearly all objects were followed. A mean
    over all of an object's own time would move with its follow-up.
    """

    compare: Literal["change", "shape"]
    until: float  # the aligned time up to which the level is taken
    sizes: Floats  # what makes a standard score of each variable

    @classmethod
    def fit(cls, compare: Literal["change", "shape"], values: Long) -> Self:
        """Learn from readings at aligned times."""
        lasts = values.times[values.offsets[1:][values.present] - 1]
        until = np.quantile(lasts, _EARLY if compare == "change" else 1) if len(lasts) else 0
        draft = cls(compare, float(until), np.ones(len(values.variables)))
        known = (column[column == column] for column in draft.scores(values).T)
        # The mean distance is moved less by a wild reading than the root mean square is.
        sizes = [np.abs(own).mean() * (np.pi / 2) ** 0.5 if own.any() else 1 for own in known]
        return replace(draft, sizes=np.array(sizes, float))

    def scores(self, values: Long) -> Floats:
        """Of readings at aligned times. A lone reading shows no change, so it becomes a gap."""
        readings = values.values
        known = readings == readings
        levels = _means(values, readings, known)
        if self.compare == "change":
            early = _means(values, readings, known & (values.times <= self.until)[:, None])
            return self._of_several(values, readings - np.where(early == early, early, levels))
        spreads = np.sqrt(_means(values, (readings - levels) ** 2, known))
        spreads = np.where(spreads > _ROUNDING * np.abs(levels), spreads, np.inf)
        return self._of_several(values, (readings - levels) / spreads)

    def _of_several(self, values: Long, moves: Floats) -> Floats:
        return np.where(_totals(values, 1.0 * (moves == moves)) > 1, moves / self.sizes, np.nan)


def _totals(values: Long, numbers: Floats) -> Floats:
    """On each row, the sums over its object's rows."""
    totals = np.add.reduceat(numbers, values.offsets[:-1][values.present])
    return np.repeat(totals, np.diff(values.offsets)[values.present], axis=0)


def _means(values: Long, numbers: Floats, counted: Mask) -> Floats:
    counts = _totals(values, 1.0 * counted)
    return _totals(values, np.where(counted, numbers, 0)) / np.where(counts, counts, np.nan)
