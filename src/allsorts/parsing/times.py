"""The times of a long input's rows: dates, numbers, clock readings, or such as "week 4"."""

import polars as pl

from allsorts.core.arrays import Floats
from allsorts.parsing.clocks import in_hours
from allsorts.parsing.columns import Column
from allsorts.parsing.dates import DateParser
from allsorts.parsing.detection import holds_dates, holds_day_numbers
from allsorts.parsing.numbers import NumberParser, plain_numbers


def fit_times(column: Column) -> DateParser | NumberParser:
    """Learn how the times are written."""
    if holds_dates(column) or holds_day_numbers(column):
        return DateParser.fit(column)
    return NumberParser.of_notation(_numbered(column))


def times_of(parser: DateParser | NumberParser, column: Column) -> Floats:
    """Each row's time, NaN if it has none. Dates are days since 1970."""
    return parser.parse(column if isinstance(parser, DateParser) else _numbered(column)).values


def _numbered(column: Column) -> Column:
    """Times with a clock's reading in hours, and "week 4" or "V2" as its number."""
    if column.cells.dtype != pl.String or plain_numbers(column) is not None:
        return column
    cells = in_hours(column).cells.str.replace(r"^\s*\p{L}+[ _]?(\d+)", "$1")
    return column.holding(cells)
