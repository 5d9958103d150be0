"""When a log's events happened, and the day from which their recency is counted."""

from datetime import date
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.errors import InputError
from allsorts.core.stored import Stored
from allsorts.core.wording import figure
from allsorts.kinds.events.lines import LogSample
from allsorts.parsing.columns import Column
from allsorts.parsing.dates import DateParser
from allsorts.parsing.detection import holds_dates, holds_day_numbers, holds_numbers, whole_numbers
from allsorts.parsing.long import find_time
from allsorts.parsing.numbers import NumberParser

_UNIX_YEARS = 8e8, 2.2e9  # seconds, from 1995 to 2039
_FILLED = 0.8  # of the lines have a time


class Timing(NamedTuple):
    """The times of a log's lines, as seen from a day."""

    times: Floats
    is_counted: Mask
    ends: Floats  # for each object, from when its recency is counted


class Clock(Stored):
    """A column of times. Dates are whole days; other times are in their own unit."""

    header: str
    parser: DateParser | NumberParser
    ticks: float | None  # in a day, if the numbers are Unix times
    end: float = 0  # the fit's ``as_of``, or else its last time
    is_cut: bool = False  # whether that was given, so that later lines do not count
    window: float | None = None

    @classmethod
    def fit(cls, column: Column, owners: Ints, window: float | None) -> Self:
        """Learn how the times are written, and where the log ends."""
        clock = replace(cls.of_notation(column), window=window)
        times = clock.whole(clock.read(column.quietly()))[owners >= 0]
        if not (clock.is_dated and (as_of := column.spec.as_of)):
            return replace(clock, end=float(np.fmax.reduce(times, initial=-np.inf)))
        if (first := np.fmin.reduce(times, initial=np.inf)) > _day_of(as_of):
            raise InputError(
                f"The option as_of is {as_of}, but {column.sheet.origin} only starts on "
                f"{clock.spelled(first)}. Give a later day."
            )
        return replace(clock, end=_day_of(as_of), is_cut=True)

    @classmethod
    def of_notation(cls, column: Column) -> Self:
        """Learn only how the times are written."""
        if (ticks := _unix_ticks(column)) or not are_dates(column):
            return cls(column.cells.name, NumberParser.of_notation(column), ticks)
        return cls(column.cells.name, DateParser.fit(column), None)

    @property
    def is_dated(self) -> bool:
        """Whether the times are days of the calendar."""
        return isinstance(self.parser, DateParser) or self.ticks is not None

    def read(self, column: Column) -> Floats:
        """Each line's time."""

        def parse() -> tuple[Floats, list[str]]:
            quiet = column.quietly()
            return self.parser.parse(quiet).values / (self.ticks or 1), quiet.notes

        times, notes = column.remembered("times", parse)
        column.notes += notes
        return times

    def whole(self, times: Floats) -> Floats:
        """The times without their hours."""
        return np.floor(times) if self.is_dated else times

    def spelled(self, time: float) -> str:
        """A time as people read it."""
        return figure(time, dated=True) if self.is_dated else f"{self.header} {time:g}"

    def timing(self, column: Column, owners: Ints, count: int) -> Timing:
        """Which lines count, and where each object's history ends.

        New lines never move the day for other objects. Without ``as_of`` it stays the fit's, and
        an object that has been active since is seen from its own last event.
        """
        times, as_of = self.read(column), column.spec.as_of if self.is_dated else None
        days, end = self.whole(times), _day_of(as_of) if as_of else self.end
        is_late, ends = (days > end) & (owners >= 0), np.full(count, end)
        flaw, is_counted = f"later than {self.spelled(end)}", owners >= 0
        way_out = " Give --as-of (in Python, as_of=) for another day." if self.is_dated else ""
        if as_of or self.is_cut:
            is_counted &= ~is_late
            column.note(is_late, flaw, f". Their lines are skipped.{'' if as_of else way_out}")
        else:
            np.maximum.at(ends, owners[is_late], days[is_late])
            ending = f", from which the model counts recency. They count as new.{way_out}"
            column.note(is_late, flaw, ending)
        if self.window:
            is_counted &= ~(days <= ends[owners] - self.window)
        return Timing(times, is_counted, ends)


def find_clock(lines: LogSample, headers: list[str]) -> str | None:
    """The first column of dates that changes between an object's lines, or else one of times."""
    filled = [h for h in headers if (lines.codes(h) >= 0).mean() >= _FILLED]
    varying = {h: lines.columns[h] for h in filled if not lines.is_constant(h, least=1)}
    dated = (h for h, column in varying.items() if are_dates(column) or _unix_ticks(column))
    numeric = {h: column for h, column in varying.items() if holds_numbers(column)}
    # "Time on page" and "days supply" are lengths of time.
    plain = {h: c for h, c in numeric.items() if len(c.header_words) == 1}
    return next(dated, None) or find_time(plain)


def are_dates(column: Column) -> bool:
    """Whether a column holds dates, in words or as numbers such as 20240131."""
    if holds_dates(column) or holds_day_numbers(column):
        return True
    if (values := whole_numbers(column)) is None or not 19e6 < values.min() <= values.max() < 21e6:
        return False
    months, days = values // 100 % 100, values % 100
    return bool(((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)).all())


def _unix_ticks(column: Column) -> float | None:
    """How many of its units make a day, if a column holds Unix times."""
    if column.cells.dtype.is_temporal() or (values := whole_numbers(column)) is None:
        return None
    if column.header_words[-1:] in (["id"], ["no"], ["number"]):
        return None
    for per_second in (1, 1e3, 1e6):
        low, high = values.min() / per_second, values.max() / per_second
        if _UNIX_YEARS[0] < low and high < _UNIX_YEARS[1] and high - low > len(values):
            return 86_400 * per_second
    return None


def _day_of(as_of: str) -> float:
    return float((date.fromisoformat(as_of) - date(1970, 1, 1)).days)
