"""Numbers and dates."""

from dataclasses import dataclass
from typing import ClassVar, Self

from allsorts.core.arrays import Floats
from allsorts.core.values import Form, Numbers
from allsorts.kernels.clipping import tamed
from allsorts.kinds.base import Scalar
from allsorts.kinds.robust import RobustScale


@dataclass(frozen=True)
class Number(Scalar):
    """A quantity, compared as a robust standard score."""

    form: ClassVar[Form] = "numbers"
    scale: RobustScale

    @classmethod
    def fit(cls, values: Numbers) -> Self:
        """Learn the scale."""
        return cls(RobustScale.fit(values.values[:, None]))

    def prepare(self, values: Numbers) -> Floats:
        """Standard scores."""
        return self.scale.scores(values.values[:, None])[:, 0]

    def coordinates(self, column: Floats) -> Floats:
        """The scores, with extreme ones pulled in."""
        return tamed(column)[:, None]


class Date(Number):
    """A date or a moment, compared as a number of days."""

    form: ClassVar[Form] = "dates"
