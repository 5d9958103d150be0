"""Numbers on a circle: clock times, hours of the day and bearings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError
from allsorts.core.grouping import Grouping
from allsorts.core.settings import Positive
from allsorts.core.sql import Steps, case, number
from allsorts.core.values import Labels, Numbers
from allsorts.core.wording import figure
from allsorts.kinds.base import Scalar
from allsorts.kinds.description import Description, Marker, Measure
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.clocks import TIME_OF_DAY, times_of_day
from allsorts.parsing.columns import Column
from allsorts.parsing.detection import MOST, holds_numbers
from allsorts.parsing.numbers import NumberParser, number_values, plain_numbers
from allsorts.parsing.sql import hours_in

_DAY, _COMPASS = 24, 360
_BEARINGS = "bearing", "heading", "azimuth", "direction", "dir"
_PERIODS = {"hour": _DAY} | dict.fromkeys(_BEARINGS, _COMPASS)
# Beside these, "hour" or a clock's reading is a rate or a length of time.
_LENGTHS = {
    "per", "duration", "elapsed", "length", "lap", "split", "pace", "total", "spent", "worked",
    "taken", "count", "rate", "wage", "price", "wait", "waiting", "talk", "hold", "handle",
    "runtime", "hours", "minutes", "slept", "delay", "chip",
}  # fmt: skip
_LONGEST_LENGTH = 4  # hours: readings that all stay below it are of a stopwatch
_POINTS = "north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"
_HELD = 0.9  # of a cluster's members lie in the arc that describes it
_NARROW, _WIDEST = 0.3, 0.6  # of the circle: an arc with a middle to speak of, and any arc


@dataclass(frozen=True)
class Angles(Numbers):
    """Numbers from 0 up to a period, which is 0 again."""

    period: float

    def spelled(self, value: float) -> str:
        """One value as text."""
        if self.period == _DAY:
            return "{:02}:{:02}".format(*divmod(round(value * 60) % (60 * _DAY), 60))
        return figure(value, self.period / 4) + ("°" if self.period == _COMPASS else "")


class AngleParser(ColumnParser, tag="angles"):
    """Reads numbers, or readings of a clock as hours."""

    accepts: ClassVar = {"period": Positive}

    numbers: NumberParser
    period: float

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Take the period from the settings, the header or the range of the values."""
        hours = times_of_day(column)
        periods = (p for p in (_named_period(column), _DAY, _COMPASS) if p and _lies_in(hours, p))
        if not (period := column.settings.get("period") or next(periods, None)):
            raise InputError(f"{column.title} holds neither hours nor degrees. Set its 'period'.")
        return cls(NumberParser.fit(hours), float(period))

    def settings(self) -> dict[str, Any]:
        """The period."""
        return {**self.numbers.settings(), "period": self.period}

    def parse(self, column: Column) -> Angles:
        """The values. One that is more than a turn from 0 is a gap, with a note."""
        values = self.numbers.parse(times_of_day(column)).values
        is_off = np.abs(values) > self.period
        column.note_strays(is_off, f"numbers up to {self.period:g}")
        return Angles(np.where(is_off, np.nan, values % self.period), self.period)

    def number_sql(self, steps: Steps, cells: Sequence[str]) -> str:
        """The value in turns."""
        plain = self.numbers.number_sql(steps, cells)
        value = steps.let(f"COALESCE({plain}, {hours_in(steps, cells[0])})")
        period = number(self.period)
        return case([(f"ABS({value}) <= {period}", f"{value} / {period}")])


def _named_period(column: Column) -> int | None:
    return next((_PERIODS[word] for word in column.header_words if word in _PERIODS), None)


def _lies_in(column: Column, period: float) -> bool:
    """Whether the values make one turn at most, from 0 or about 0."""
    values = number_values(column)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return not (high > period or high - low > period or low < -period / 2)


@dataclass(frozen=True)
class Periodic(Scalar):
    """A number on a circle, compared by the shorter way round."""

    column_parser = AngleParser

    opposite: float  # the emptiest place, where scores leap from their highest to their lowest
    radius: float  # of the circle on which the values have unit variance

    @classmethod
    def detect(cls, column: Column) -> str | None:
        """Readings of a clock, or numbers that go round under a header such as ``hour``."""
        if column.cells.dtype == pl.Duration or _LENGTHS.intersection(column.header_words):
            return None
        if column.cells.dtype == pl.Time:
            return "times of day"
        if plain_numbers(column) is None and column.share(TIME_OF_DAY) >= MOST:
            hours = times_of_day(column)
            is_length = holds_numbers(column) and _lies_in(hours, _LONGEST_LENGTH)
            return "times of day" if _lies_in(hours, _DAY) and not is_length else None
        if not holds_numbers(column):
            return None
        if not (period := _named_period(column)) or not _lies_in(column, period):
            return None
        values = number_values(column)
        if np.fmax.reduce(values) - np.fmin.reduce(values) > period / 2:  # else a line does as well
            return "hours of the day" if period == _DAY else "bearings in degrees"
        return None

    @classmethod
    def fit(cls, values: Angles) -> Self:
        """Learn how spread out the values are, and where they are fewest."""
        known = np.sort(values.values[values.present]) / values.period
        if not len(known):
            return cls(0.0, 1.0)
        start, length = _shortest_arc(known, _HELD)
        variance = 1 - abs(np.exp(2j * np.pi * known).mean()) ** 2
        return cls(
            (start + (length + 1) / 2) % 1, float(variance**-0.5) if variance > 1e-12 else 1.0
        )

    @property
    def circumference(self) -> float:
        """In standard scores."""
        return 2 * math.pi * self.radius

    def prepare(self, values: Angles) -> Floats:
        """The length of the arc from the middle of the values, either way."""
        turns = (values.values / values.period - self.opposite) % 1 - 0.5
        return (turns * self.circumference).astype(np.float32)

    def coordinates(self, column: Floats) -> Floats:
        """The point on the circle."""
        angles = column.astype(np.float64) / self.radius
        return (self.radius * np.column_stack([np.cos(angles), np.sin(angles)])).astype(np.float32)

    def prepare_sql(self, steps: Steps, parser: ColumnParser, cells: Sequence[str]) -> str:
        """`prepare` in a database."""
        turns = steps.let(f"{parser.number_sql(steps, cells)} - {number(self.opposite)}")
        return steps.let(f"({turns} - FLOOR({turns}) - 0.5) * {number(self.circumference)}")

    def coordinates_sql(self, score: str) -> list[str]:
        """`coordinates` in a database."""
        radius = number(self.radius)
        return [f"{radius} * {wave}({score} / {radius})" for wave in ("COS", "SIN")]

    @classmethod
    def as_measure(cls, name: str, values: Angles) -> Measure:
        """The quarter of the circle, since a mean of 23 and 1 is not 12."""
        edges = [values.spelled(values.period * at / 4) for at in (0, 1, 2, 3, 0)]
        codes = np.nan_to_num(4 * values.values / values.period, nan=-1).astype(int).clip(max=3)
        return Measure(name, name, Labels(codes, tuple(map("{} to {}".format, edges, edges[1:]))))

    def describe(self, name: str, values: Angles, grouping: Grouping) -> Description:
        """The shortest arc that holds nearly all of a cluster, where that is short."""
        markers, turns = [], values.values / values.period
        for place in range(grouping.count):
            own = np.sort(turns[(grouping.places == place) & values.present])
            start, length = _shortest_arc(own, _HELD) if len(own) else (0, 1)
            if length > _WIDEST:
                continue
            ends = [values.spelled(end % 1 * values.period) for end in (start, start + length)]
            arc = "at {}".format(*ends) if ends[0] == ends[1] else "from {} to {}".format(*ends)
            codes = np.where(values.present, (turns - start) % 1 <= length, -1)
            inside, outside = (shares[place, 1] for shares in grouping.shares(codes, 2))
            where = f"around {_landmark(own, length, values)}" if 0 < length < _NARROW else arc
            measure = Measure(name, name, Labels(codes, (f"is not {arc}", f"is {arc}")), "arc")
            markers.append(Marker(place, measure, f"{name} {where}", arc, [(arc, inside, outside)]))
        return Description(markers=markers)

    @classmethod
    def texts(cls, values: Angles, most: int) -> list[str]:
        """As a clock or a compass shows them."""
        return [values.spelled(x) if x == x else "" for x in values.values.tolist()]


def _shortest_arc(turns: Floats, share: float) -> tuple[float, float]:
    """The start and the length of the shortest arc that holds a share of some sorted turns."""
    lengths = (np.roll(turns, 1 - math.ceil(share * len(turns))) - turns) % 1
    return float(turns[lengths.argmin()]), float(lengths.min())


def _landmark(turns: Floats, length: float, values: Angles) -> str:
    """The mean direction of some values, no more exactly than the length of their arc warrants."""
    middle = np.angle(np.exp(2j * np.pi * turns).mean()) / (2 * np.pi) % 1
    if values.period == _COMPASS and length * len(_POINTS) >= 1:
        return _POINTS[round(middle * len(_POINTS)) % len(_POINTS)]
    if values.period == _DAY and length * _DAY >= 1:
        hour = round(middle * _DAY) % _DAY
        return {0: "midnight", 12: "noon"}.get(hour) or values.spelled(hour)
    return values.spelled(middle * values.period)
