"""When a log's events happened, and the day from which their recency is counted."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.codes import as_codes, count_levels, within
from allsorts.core.errors import InputError
from allsorts.core.stored import Stored
from allsorts.core.wording import figure
from allsorts.kinds.events.lines import LogSample
from allsorts.parsing.columns import Column
from allsorts.parsing.dates import DateParser
from allsorts.parsing.detection import holds_numbers, may_be_day_numbers, whole_numbers
from allsorts.parsing.long import find_time
from allsorts.parsing.numbers import NumberParser
from allsorts.parsing.times import ANOTHER_DAY, day_of, is_dated, last_day, too_late

_UNIX_YEARS = 8e8, 2.2e9  # seconds, from 1995 to 2039
_UNITS = {"day", "week", "month", "year"}
_YEAR = 365
_FILLED = 0.8  # of the lines have a time


class Timing(NamedTuple):
    """The times of a log's lines, as seen from a day."""

    times: Floats
    is_counted: Mask
    ends: Floats  # for each object, from when its recency is counted
    horizon: float  # from this time on, nothing is known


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
        if not clock.is_dated or (day := day_of(as_of := column.spec.as_of)) is None:
            return replace(clock, end=float(np.fmax.reduce(times, initial=-np.inf)))
        if (first := np.fmin.reduce(times, initial=np.inf)) > day:
            raise InputError(
                f"The option as_of is {as_of}, but {column.sheet.origin} only starts on "
                f"{clock.spelled(first)}. Give a later day."
            )
        return replace(clock, end=day, is_cut=True)

    @classmethod
    def of_notation(cls, column: Column) -> Self:
        """Learn only how the times are written."""
        if (ticks := _unix_ticks(column)) or not (are_dates(column) or may_be_day_numbers(column)):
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
        times, fitted = self.read(column), self.end if self.is_cut else None
        day = last_day(column, fitted) if self.is_dated else np.inf
        days, is_counted = self.whole(times), owners >= 0
        ends = np.full(count, day if day < np.inf else self.end)
        if day < np.inf:
            is_counted &= ~too_late(column, np.where(is_counted, times, np.nan), fitted)
        else:
            is_late = (days > self.end) & is_counted
            np.maximum.at(ends, owners[is_late], days[is_late])
            ending = ", from which the model counts recency. They count as new."
            ending += ANOTHER_DAY if self.is_dated else ""
            column.note(is_late, f"later than {self.spelled(self.end)}", ending)
        if self.window:
            is_counted &= ~(days <= ends[owners] - self.window)
        return Timing(times, is_counted, ends, day + 1)


class Duration(Stored):
    """How long each event lasts."""

    start: Clock
    stop: Clock
    unit: Literal["days", "hours", "minutes"] | None = "days"  # None if the times are no dates

    @classmethod
    def fit(cls, columns: Mapping[str, Column], start: str, stop: str) -> Self:
        """Learn the largest unit of which the usual event lasts one."""
        draft = cls(Clock.of_notation(columns[start]), Clock.of_notation(columns[stop]))
        if not draft.start.is_dated:
            return replace(draft, unit=None)
        days = draft.read({header: columns[header].quietly() for header in (start, stop)})
        usual = np.median(days[days > 0]) if (days > 0).any() else 1
        return replace(
            draft, unit="days" if usual >= 1 else "hours" if usual >= 1 / 24 else "minutes"
        )

    def read(self, columns: Mapping[str, Column], horizon: float = np.inf) -> Floats:
        """Each line's duration. A gap if it ends before it starts, or has not ended yet."""
        starts, stops = (each.read(columns[each.header]) for each in (self.start, self.stop))
        days = np.where((starts <= stops) & (stops < horizon), stops - starts, np.nan)
        return days * {None: 1, "days": 1, "hours": 24, "minutes": 24 * 60}[self.unit]


def find_clock(lines: LogSample, headers: list[str], day_numbers: list[str]) -> str | None:
    """The column of dates that changes between an object's lines, or else one of times.

    Of several it is the first, unless another comes just before it in time, as an order does before
    its delivery. One that changes far less often than another dates a contract, not its payments.
    """
    filled = {h: (lines.codes(h) >= 0).sum() for h in headers if not lines.is_constant(h, least=1)}
    varying = {h: lines.columns[h] for h in filled if filled[h] >= _FILLED * max(filled.values())}
    dated = [h for h, column in varying.items() if are_dates(column) or _unix_ticks(column)]
    dated = dated or [header for header in day_numbers if header in varying]
    if len(dated) > 1:
        times = {header: times_in(lines, header) for header in dated}
        days = {h: within(lines.owners, as_codes(np.floor(own))) for h, own in times.items()}
        most = max(map(count_levels, days.values()))
        dated = [header for header in dated if 2 * count_levels(days[header]) >= most]
        leads = {header: times[dated[0]] - times[header] for header in dated}
        dated.sort(key=lambda h: -np.mean((leads[h] > 0) & (leads[h] < _YEAR)).round())
    numeric = {h: column for h, column in varying.items() if holds_numbers(column)}
    # "Time on page", "days supply" and "minutes" are lengths of time.
    plain = {h: c for h, c in numeric.items() if len(c.header_words) == 1}
    plain = {h: c for h, c in plain.items() if h.lower() not in ("hours", "minutes", "seconds")}
    rows = np.arange(len(lines.owners), dtype=float)  # "study day" rises, and "mg day" does not
    named = (h for h, column in numeric.items() if _UNITS.intersection(column.header_words[-1:]))
    rising = (header for header in named if lines.rises_with(rows, lines.numbers(header)))
    return dated[0] if dated else find_time(plain) or next(rising, None)


def find_day_numbers(lines: LogSample, headers: list[str]) -> list[str]:
    """Columns of a spreadsheet's days, whatever their headers. So narrow a range is no amount's."""
    days = (h for h in headers if may_be_day_numbers(lines.columns[h]) and lines.is_quantity(h))
    return [header for header in days if not lines.is_constant(header)]


def times_in(lines: LogSample, header: str) -> Floats:
    """A column's times. One that cannot be read is no clock to check others by."""
    column = lines.columns[header]
    try:
        return Clock.of_notation(column).read(column)
    except InputError:
        return np.full(len(lines.owners), np.nan)


def are_near(lines: LogSample, header: str, other: str) -> bool:
    """Whether two columns' times mostly lie within a year, as those of one event do."""
    waits = np.abs(times_in(lines, header) - times_in(lines, other))
    return bool((waits < _YEAR).sum() > (waits >= _YEAR).sum())


def are_dates(column: Column) -> bool:
    """Whether a column holds dates, in words or as numbers such as 20240131."""
    if is_dated(column):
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
