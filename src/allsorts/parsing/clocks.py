"""Readings of a clock, as hours."""

import re

import polars as pl

from allsorts.parsing.columns import Column

CLOCK = re.compile(r"(?i)^\s*(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?\s*$")
STARTS_WITH_CLOCK = re.compile(r"^\d\d?:\d\d")
_TWELVE_HOUR = r"(?i)^\s*(\d\d?)(?:\.([0-5]\d))? ?([ap]\.?m\.?)\s*$"
TIME_OF_DAY = re.compile(f"{CLOCK.pattern}|{_TWELVE_HOUR.removeprefix('(?i)')}")


def times_of_day(column: Column) -> Column:
    """As `in_hours`, and also for ``9pm`` and ``9.30 pm``."""
    cells = column.cells
    if cells.dtype == pl.String and cells.str.contains(_TWELVE_HOUR).any():
        cells = cells.str.replace(_TWELVE_HOUR, "${1}:${2} ${3}").str.replace(": ", ":00 ")
        column = column.holding(cells)
    return in_hours(column)


def in_hours(column: Column) -> Column:
    """The column with each cell such as ``21:30`` or ``9:30 pm`` as a number, and others kept."""
    if column.cells.dtype != pl.String or not column.cells.str.contains(":", literal=True).any():
        return column
    hour, minute, second, half = column.cells.str.extract_groups(CLOCK.pattern).struct.unnest()
    noon = half.str.to_lowercase().replace_strict({"a": 0, "p": 12}, default=None)
    hours = (hour.cast(pl.Float64) % 12 + noon).fill_null(hour.cast(pl.Float64))
    hours += minute.cast(pl.Float64) / 60 + second.cast(pl.Float64).fill_null(0) / 3600
    # The exponent keeps 1.125 from being taken for over a thousand.
    written = (hours.cast(pl.String) + "e0").fill_null(column.cells)
    return column.holding(written.alias(column.cells.name))
