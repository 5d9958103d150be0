"""What the ways of comparing series share: the variables, their scales and the time axis."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from msgspec.structs import astuple

from allsorts.core.arrays import Floats, Mask
from allsorts.core.grouping import Grouping
from allsorts.core.values import Long
from allsorts.kinds.base import Batch, Composite
from allsorts.kinds.description import Description
from allsorts.kinds.robust import RobustScale
from allsorts.kinds.series.description import described


@dataclass(frozen=True)
class Timed(Composite):
    """A kind for readings at times."""

    why_unusable = "they have too few readings of the fitted variables in the time compared"
    variables: tuple[str, ...]
    dated: bool
    scale: RobustScale
    align: str
    start: float
    end: float | None  # of the window, if the user gave one

    def is_outside(self, times: Floats) -> Mask:
        """Which aligned times the window leaves out."""
        return np.False_ if self.end is None else (times < self.start) | (times > self.end)

    def drift_scores(self, name: str, values: Long, batch: Batch) -> Iterator[tuple[str, Floats]]:
        """Each object's mean, so that one with many readings does not speak for a batch."""
        for at, variable in enumerate(self.variables):
            own = values.named(variable)
            scores, counts = scale_of(self.scale, at).scores(own.values)[:, 0], np.diff(own.offsets)
            totals = np.add.reduceat(scores, own.offsets[:-1][counts > 0])
            yield f"{variable!r} of {name!r}", totals / counts[counts > 0]

    def describe(self, name: str, values: Long, grouping: Grouping) -> Description:
        """Each variable's average, change, swing and course."""
        return described(name, values, grouping, self.align)

    @classmethod
    def as_readings(cls, values: Long) -> Long:
        """The readings as they are."""
        return values


def scale_of(scale: RobustScale, at: int) -> RobustScale:
    """The scale of one variable."""
    return RobustScale(*(each[at : at + 1] for each in astuple(scale)))


def joined_scales(scales: Iterable[RobustScale]) -> RobustScale:
    """Those of several variables, as one."""
    return RobustScale(*map(np.concatenate, zip(*map(astuple, scales), strict=True)))
