"""All the rows of some objects of a long input: enough to see what each column is for."""

import numpy as np
import polars as pl

from allsorts.core.arrays import Array, Floats, Ints, evenly_spread
from allsorts.core.codes import grouped, n_distinct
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


def successive(values: Floats, groups: Ints, order: Ints) -> tuple[Ints, Ints]:
    """Each row with a value, and the next of its group. ``order`` keeps the groups together."""
    rows = order[~np.isnan(values[order])]
    is_within = groups[rows[1:]] == groups[rows[:-1]]
    return rows[:-1][is_within], rows[1:][is_within]


def centred(values: Floats, groups: Ints) -> Floats:
    """Each value less the mean of its group."""
    return values - (np.bincount(groups, values) / np.bincount(groups).clip(1))[groups]


def explained(values: Floats, groups: Ints) -> float:
    """The share of the variance in order of magnitude that lies between groups, beyond chance."""
    values, groups = values[values == values], groups[values == values]
    n_free = len(values) - n_distinct(groups)
    if not n_free or values.min() == values.max():
        return 0.0
    sizes = np.arcsinh(values / np.quantile(np.abs(values[values != 0]), 0.1))
    return round(float(1 - np.square(centred(sizes, groups)).sum() / n_free / sizes.var(ddof=1)), 9)


def correlation(values: Array, others: Array) -> float:
    """Pearson's, or 0 if either is constant."""
    if not len(values) or not np.ptp(values) or not np.ptp(others):
        return 0.0
    return float(np.corrcoef(values / np.ptp(values), others / np.ptp(others))[0, 1])


def are_whole(values: Floats) -> bool:
    """Whether no value has a fraction."""
    return not (values > np.floor(values)).any()
