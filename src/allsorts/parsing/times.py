"""The times of a long input's rows: dates, numbers, clock readings, or such as "week 4"."""

import polars as pl

from allsorts.core.arrays import Floats
from allsorts.parsing.clocks import in_hours
from allsorts.parsing.columns import Column
from allsorts.parsing.dates import DateParser
from allsorts.parsing.detection import holds_dates, holds_day_numbers
from allsorts.parsing.numbers import NumberParser, plain_numbers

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


def _numbered(column: Column, has_baseline: bool = True) -> Column:
    """Times with a clock in hours, "week 4" or "V2" as its number, and "baseline" as 0."""
    if column.cells.dtype != pl.String or plain_numbers(column) is not None:
        return column
    cells = in_hours(column).cells.str.replace(r"^\s*\p{L}+[ _]?(\d+)", "$1")
    return column.holding(cells.str.replace(_BASELINE, "0") if has_baseline else cells)
