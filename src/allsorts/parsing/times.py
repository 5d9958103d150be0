"""The times of a long input's rows: dates, numbers, clock readings, or such as "week 4"."""

from datetime import date

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Mask
from allsorts.core.errors import count_of
from allsorts.core.wording import figure
from allsorts.parsing.base import Side
from allsorts.parsing.clocks import in_hours
from allsorts.parsing.columns import Column
from allsorts.parsing.dates import DateParser
from allsorts.parsing.detection import holds_dates, holds_day_numbers
from allsorts.parsing.numbers import NumberParser, plain_numbers

ANOTHER_DAY = " Give --as-of (in Python, as_of=) for another day."
_BASELINE = r"(?i)^\s*(baseline|bl)\s*$"


def is_dated(column: Column) -> bool:
    """Whether the times are dates, however they are written."""
    return holds_dates(column) or holds_day_numbers(column)


def fit_times(column: Column) -> DateParser | NumberParser:
    """Learn how the times are written."""
    if is_dated(column):
        return DateParser.fit(column)
    return NumberParser.of_notation(_numbered(column))


def times_of(parser: DateParser | NumberParser, column: Column) -> Floats:
    """Each row's time, NaN if it has none. Dates are days since 1970."""
    if isinstance(parser, DateParser):
        return parser.parse(column).values
    return parser.parse(_numbered(column, has_baseline=not parser.is_strict)).values


def note_untimed(side: Side, times: Floats) -> None:
    """Say how many of the objects' rows are skipped for want of a time."""
    if untimed := int((np.isnan(times) & (side.owners >= 0)).sum()):
        skipped = count_of(untimed, "row")
        side.notes.append(f"{side.sheet.origin}: skipped {skipped} without a time.")


def day_of(as_of: str | None) -> float | None:
    """The option ``as_of`` in days since 1970."""
    return float((date.fromisoformat(as_of) - date(1970, 1, 1)).days) if as_of else None


def last_day(column: Column, fitted: float | None) -> float:
    """After which day nothing is known: the option ``as_of``, or else the fit's, or never."""
    days = day_of(column.spec.as_of), fitted, np.inf
    return next(day for day in days if day is not None)


def too_late(column: Column, times: Floats, fitted: float | None) -> Mask:
    """Which dates are after the `last_day`. They are counted in a note."""
    day = last_day(column, fitted)
    is_late = times >= day + 1
    ending = f". Their rows are skipped.{'' if column.spec.as_of else ANOTHER_DAY}"
    column.note(is_late, f"later than {figure(day, dated=True)}", ending)
    return is_late


def _numbered(column: Column, has_baseline: bool = True) -> Column:
    """Times with a clock in hours, "week 4" or "V2" as its number, and "baseline" as 0."""
    if column.cells.dtype != pl.String or plain_numbers(column) is not None:
        return column
    cells = in_hours(column).cells.str.replace(r"^\s*\p{L}+[ _]?(\d+)", "$1")
    return column.holding(cells.str.replace(_BASELINE, "0") if has_baseline else cells)
