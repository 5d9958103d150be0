"""Numbers and dates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from allsorts.core.arrays import Floats
from allsorts.core.sql import Steps
from allsorts.core.values import Numbers
from allsorts.kernels.clipping import CLIP, SoftClip
from allsorts.kinds.base import Scalar
from allsorts.kinds.description import Measure
from allsorts.kinds.robust import RobustScale
from allsorts.parsing import detection
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import Column
from allsorts.parsing.dates import DateParser
from allsorts.parsing.numbers import NumberParser, plain_numbers


@dataclass(frozen=True)
class Number(Scalar):
    """A quantity, compared as a robust standard score."""

    column_parser: ClassVar[type[ColumnParser]] = NumberParser
    is_quantity = can_be_filled = True

    scale: RobustScale
    clip: SoftClip = CLIP

    @classmethod
    def detect(cls, column: Column) -> str | None:
        """Numbers, unless they are yes or no, or name or count things."""
        is_empty = plain_numbers(column) is None and not column.sample
        if is_empty or not detection.holds_numbers(column) or detection.why_binary(column):
            return None
        tests = detection.why_codes, detection.is_serial, detection.counts_rows
        return None if any(test(column) for test in tests) else "numbers"

    @classmethod
    def fit(cls, values: Numbers) -> Self:
        """Learn the scale."""
        return cls(RobustScale.fit(values.values[:, None]))

    def prepare(self, values: Numbers) -> Floats:
        """Standard scores."""
        return self.scale.scores(values.values[:, None])[:, 0]

    def coordinates(self, column: Floats) -> Floats:
        """The scores, with extreme ones pulled in."""
        return self.clip.apply(column)[:, None]

    def prepare_sql(self, steps: Steps, parser: ColumnParser, cells: Sequence[str]) -> str:
        """`prepare` in a database."""
        return self.scale.sql(steps, parser.number_sql(steps, cells))

    def coordinates_sql(self, score: str) -> list[str]:
        """`coordinates` in a database."""
        return [self.clip.sql(score)]

    @classmethod
    def as_measure(cls, name: str, values: Numbers) -> Measure:
        """The number itself."""
        return Measure(name, name, values)


class Date(Number):
    """A date or a moment, compared as a number of days."""

    column_parser = DateParser
    is_quantity = False

    @classmethod
    def detect(cls, column: Column) -> str | None:
        """Dates as people spell them, or as numbers under a header that says so."""
        if detection.holds_dates(column):
            return "dates"
        return "dates written as numbers" if detection.holds_day_numbers(column) else None

    @classmethod
    def as_measure(cls, name: str, values: Numbers) -> Measure:
        """The day."""
        return Measure(name, name, values, ends=("early {}", "late {}"), is_dated=True)
