"""Wide inputs: one row of numbers for each object."""

import re
from collections.abc import Mapping

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Ints
from allsorts.core.errors import InputError, count_of
from allsorts.core.values import Wide
from allsorts.parsing.columns import Column
from allsorts.parsing.numbers import parse_numbers
from allsorts.reading.guessing import Guess, holds_numbers

_POINT = re.compile(r"(-?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?) ?[^\W\d]{0,3}", re.IGNORECASE)


def header_grid(names: list[str]) -> Floats | None:
    """The headers as numbers, if each is a different one, such as ``850`` or ``850 nm``."""
    points = [_POINT.fullmatch(name) for name in names]
    grid = [float(point[1].replace(",", ".")) for point in points if point]
    return np.array(grid) if len(set(grid)) == len(names) > 1 else None


def guess_wide(columns: Mapping[str, Column]) -> Guess | None:
    """A curve where the headers are numbers, else a vector; None unless the cells are numbers."""
    if not all(map(holds_numbers, columns.values())):
        return None
    grid = header_grid(list(columns))
    if grid is None or len(grid) < 3:
        return Guess("vector", f"{count_of(len(columns), 'number')} for each id")
    return Guess("curve", f"numbers at {len(grid):,} points from {grid.min():g} to {grid.max():g}")


def parse_wide(columns: Mapping[str, Column], rows: Ints) -> Wide:
    """Read some rows (-1 for none) as a matrix, in the order of its headers if they are numbers."""
    names = list(columns)
    grid = header_grid(names)
    if grid is not None:
        names, grid = [names[place] for place in np.argsort(grid)], np.sort(grid)
    values = np.column_stack([parse_numbers(columns[name]).values for name in names])[rows]
    values[rows < 0] = np.nan
    return Wide(values, tuple(names), grid)


def parse_wide_cells(column: Column) -> Wide:
    """Read a column whose cells are lists of equally many numbers."""
    cells = column.cells
    try:
        if cells.dtype not in (pl.List, pl.Array):
            return parse_wide({cells.name: column}, np.arange(len(cells)))
        lengths = cells.arr.len() if cells.dtype == pl.Array else cells.list.len()
        width = int(lengths.fill_null(1).to_numpy().max())
        values = cells.cast(pl.Array(pl.Float64, width)).to_numpy()
    except pl.exceptions.PolarsError:
        raise InputError(
            f"{column.title} does not hold equally many numbers for each object. "
            "Pad the lists with None, or give it the kind 'series'."
        ) from None
    values = np.where(np.isinf(values), np.nan, values)
    return Wide(values, tuple(f"x{place}" for place in range(width)))
