"""All the rows of some objects of a long input: enough to see what each column is for."""

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Ints, evenly_spread
from allsorts.core.codes import grouped
from allsorts.parsing.base import Side
from allsorts.parsing.numbers import number_values

ENOUGH_ROWS = 20  # in fewer, any pattern may be chance
_USUAL_ROWS, _MOST_ROWS = 20_000, 100_000
_LEAST_OBJECTS = 8


class Excerpt:
    """Rows in the order of the file, with each column as codes or as numbers."""

    def __init__(self, side: Side) -> None:
        wanted = max(len(side.ids) * _USUAL_ROWS // max(len(side.owners), 1), _LEAST_OBJECTS)
        sizes = np.bincount(side.owners + 1, minlength=len(side.ids) + 1)[1:]
        having = np.flatnonzero(sizes)
        is_drawn = np.zeros(len(side.ids) + 1, bool)  # the last is for the owner -1
        is_drawn[having[evenly_spread(len(having), wanted)]] = True
        self.columns = side.columns
        self.rows = np.flatnonzero(is_drawn[side.owners])[:_MOST_ROWS]
        self.owners = grouped(side.owners[self.rows])
        self._codes: dict[str, Ints] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def codes(self, header: str) -> Ints:
        """A number for each distinct entry, whatever its letter case; 0 for an empty cell."""
        if header not in self._codes:
            cells = self.columns[header].cells.gather(self.rows)
            if cells.dtype == pl.String:
                cells = cells.str.strip_chars().str.to_lowercase().replace("", None)
            elif cells.dtype.is_float():
                cells = cells.fill_nan(None)
            ranks = cells.to_physical().rank("dense") if cells.count() else cells.cast(pl.Int64)
            self._codes[header] = ranks.fill_null(0).to_numpy().astype(np.int64)
        return self._codes[header]

    def numbers(self, header: str) -> Floats:
        """The finite values of a column of numbers, and NaN."""
        values = number_values(self.columns[header])[self.rows]
        return np.where(np.isinf(values), np.nan, values)

    def varies(self, header: str) -> bool:
        """Whether some object has two different entries."""
        codes = self.codes(header)
        codes, owners = codes[codes > 0], self.owners[codes > 0]
        last = np.zeros(len(self), np.int64)
        last[owners] = codes
        return bool((last[owners] != codes).any())
