"""Columns in which text that repeats, as dates, codes and prices do, takes 2 bytes and not 16."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from allsorts.core.sheet import Factors
from allsorts.io.dtypes import alike
from allsorts.io.pieces import compact
from allsorts.parsing.factors import factorize, may_have_few

_MOST_ENTRIES = 1 << 16


class Packed(NamedTuple):
    """A column. With ``entries``, its cells are places among those."""

    cells: pl.Series
    entries: pl.Series | None = None

    def unpacked(self) -> pl.Series:
        """The cells as they were."""
        return self.cells if self.entries is None else self.entries.gather(self.cells)

    def factors(self) -> Factors | None:
        """Those of a column that has entries, without any that no cell has."""
        if self.entries is None:
            return None
        places = self.cells.to_numpy().astype(np.intp)
        if (is_used := np.bincount(places, minlength=len(self.entries)) > 0).all():
            return Factors(self.entries, places)
        return Factors(self.entries.filter(is_used), (np.cumsum(is_used) - 1).take(places))

    def bounded(self) -> "Packed":
        """The column, unpacked if its entries are too many to keep at hand."""
        is_large = self.entries is not None and len(self.entries) > _MOST_ENTRIES
        return Packed(self.unpacked()) if is_large else self


def by_entries(cells: pl.Series) -> Packed:
    """Any column, however many entries it has."""
    firsts, places = factorize(cells)
    small = places.astype(np.uint16) if len(firsts) <= _MOST_ENTRIES else places
    return Packed(pl.Series(cells.name, small), compact(cells.gather(firsts)))


def packed(cells: pl.Series) -> Packed:
    """A column by its entries, if that saves room."""
    is_worth = cells.dtype == pl.String and may_have_few(cells, min(_MOST_ENTRIES, len(cells) // 4))
    return by_entries(cells) if is_worth else Packed(cells)


def joined(parts: Sequence[Packed]) -> Packed:
    """One column of several pieces. It is unpacked if to unite their entries would cost more."""
    entries = [part.entries for part in parts if part.entries is not None]
    if len(entries) < len(parts) or sum(map(len, entries)) > sum(len(p.cells) for p in parts):
        return Packed(stacked_cells([part.unpacked() for part in parts]))
    common, starts = by_entries(stacked_cells(entries)), np.cumsum([0, *map(len, entries[:-1])])
    own = zip(parts, starts.tolist(), strict=True)
    places = [common.cells.to_numpy()[start:].take(part.cells.to_numpy()) for part, start in own]
    return Packed(pl.Series(common.cells.name, np.concatenate(places)), common.entries)


def stacked_cells(columns: Sequence[pl.Series]) -> pl.Series:
    """One column of several, in a type that holds them all. No cell is copied."""
    return pl.concat([cells.to_frame() for cells in alike(columns)], how="vertical_relaxed")[:, 0]
