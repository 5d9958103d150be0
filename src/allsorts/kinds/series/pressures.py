"""Blood pressures written as ``120/80``, which are two readings in one cell."""

import re

import polars as pl

from allsorts.core.arrays import Floats
from allsorts.parsing.columns import Column

LOWER = "diastolic"
_PAIR = r"(?i)^\s*([5-9]\d|[12]\d\d) ?/ ?([2-9]\d|1\d\d)\s*(?:mm ?hg)?\s*$"
_LEAST_SHARE = 0.02  # of a column that holds other results too


def holds_pressures(column: Column) -> bool:
    """Whether some of a column's cells are such pairs."""
    return column.cells.dtype == pl.String and column.share(re.compile(_PAIR)) > _LEAST_SHARE


def with_upper_only(column: Column) -> Column:
    """The column with the first number in place of each pair."""
    return column.holding(column.strings.str.replace(_PAIR, "$1"))


def lower_numbers(column: Column) -> Floats:
    """The second number of each pair, and NaN for any other cell."""
    return column.strings.str.extract(_PAIR, 2).cast(pl.Float64, strict=False).to_numpy()
