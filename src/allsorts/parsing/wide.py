"""Wide inputs: one row of numbers for each object."""

import re
from collections.abc import Collection, Mapping
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError
from allsorts.core.sheet import Sheet
from allsorts.core.values import Wide
from allsorts.parsing.base import ColumnParser, InputParser, Side
from allsorts.parsing.columns import Column, fitted_columns
from allsorts.parsing.detection import holds_numbers
from allsorts.parsing.ids import find_rows
from allsorts.parsing.numbers import NumberParser, NumberParsers

POINT = re.compile(r"(-?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?) ?[^\W\d]{0,3}", re.IGNORECASE)


def header_grid(names: Collection[str]) -> Floats | None:
    """The headers as numbers, if each is a different one, such as ``850`` or ``850 nm``."""
    points = [POINT.fullmatch(name) for name in names]
    grid = [float(point[1].replace(",", ".")) for point in points if point]
    return np.array(grid) if len(set(grid)) == len(names) > 1 else None


def is_wide(side: Side) -> bool:
    """Whether an input is all numbers, and is more than a bare column that was given in Python."""
    if side.sheet.path is None and list(side.columns) == [side.sheet.name]:
        return False
    return all(map(holds_numbers, side.columns.values()))


class WideParser(InputParser, tag="wide"):
    """Reads an input as a matrix, in the order of its headers if they are numbers."""

    columns: tuple[str, ...]
    numbers: NumberParsers

    @classmethod
    def fit(cls, side: Side) -> Self:
        """Learn the columns."""
        return cls.of_columns(side.columns)

    @classmethod
    def of_columns(cls, columns: Mapping[str, Column]) -> Self:
        """The same, from the columns alone."""
        names, grid = list(columns), header_grid(columns)
        if grid is not None:
            names = [names[place] for place in np.argsort(grid)]
        return cls(tuple(names), NumberParsers.fit(columns.values()))

    def settings(self) -> dict[str, Any]:
        """Those of most of its columns."""
        return self.numbers.settings()

    @property
    def headers(self) -> tuple[str, ...]:
        """The columns."""
        return self.columns

    def parse(self, side: Side) -> Wide:
        """A row for each object. An array stands for all the columns."""
        rows = find_rows(side.sheet, side.owners, side.ids)
        first = next(iter(side.columns.values()))
        if len(side.columns) == 1 and first.is_nested:
            wide = RowParser(self.numbers.usual).parse(first)
        else:
            wide = self.matrix(side.columns, side.sheet)
        wide = wide.take(rows)
        wide.values[rows < 0] = np.nan
        return wide

    def matrix(self, columns: Mapping[str, Column], sheet: Sheet) -> Wide:
        """The fitted ones among some columns, row by row."""
        found = zip(self.columns, fitted_columns(self.columns, columns, sheet), strict=True)
        values = [self.numbers.parse(name, columns[header]) for name, header in found]
        return Wide(np.column_stack(values), self.columns, header_grid(self.columns))

    def absent(self, count: int) -> Wide:
        """Rows of gaps."""
        return Wide(np.full((count, len(self.columns)), np.nan), self.columns)


class RowParser(ColumnParser, tag="rows"):
    """Reads cells that are lists of equally many numbers, a run of columns, or one number."""

    accepts: ClassVar = NumberParser.accepts

    numbers: NumberParser
    run: WideParser | None = None  # of the columns that were joined in this one

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Learn how a lone number is written, or those of a run."""
        if column.cells.dtype == pl.Struct:
            return cls(NumberParser(), WideParser.of_columns(_members(column)))
        return cls(NumberParser() if column.is_nested else NumberParser.fit(column))

    def parse(self, column: Column) -> Wide:
        """A row for each cell."""
        cells = column.cells
        if self.run:
            return self.run.matrix(_members(column), column.sheet)
        if cells.dtype not in (pl.List, pl.Array):
            return Wide(self.numbers.parse(column).values[:, None], (cells.name,))
        try:
            lengths = cells.arr.len() if cells.dtype == pl.Array else cells.list.len()
            width = int(lengths.fill_null(1).to_numpy().max())
            narrow = pl.Array(pl.Float32, width)  # which NumPy widens as it copies
            rows = cells if cells.dtype == narrow else cells.cast(pl.Array(pl.Float64, width))
            values = np.array(rows.to_numpy(), np.float64)
        except pl.exceptions.PolarsError:
            raise InputError(
                f"{column.title} does not hold equally many numbers for each object. "
                "Pad the lists with None, or give it the kind 'series'."
            ) from None
        values[np.isinf(values)] = np.nan
        return Wide(values, tuple(f"x{place}" for place in range(width)))


def _members(column: Column) -> dict[str, Column]:
    return {cells.name: column.holding(cells) for cells in column.cells.struct.unnest()}
