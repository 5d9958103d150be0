"""Some rows of a long input, sorted by object and packed small, as they wait in a spool."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints, Mask
from allsorts.core.codes import sorted_pairs
from allsorts.core.runner import run_each
from allsorts.io.spool import Chunk, Spool
from allsorts.schema.packing import Packed

_CHUNKS = 128  # of a run. A partition reads part of one in vain at each end
_OWNER, _ROW = "\0owner", "\0row"  # no file has such headers


class Rows(NamedTuple):
    """Some rows of a run, without their ids."""

    columns: list[Packed]
    owners: Ints  # within a span of objects
    numbers: pl.Series  # in the file


@dataclass(frozen=True)
class Run:
    """Rows in the order of their objects, and for each object in that of the input."""

    chunks: tuple[Chunk, ...]
    extents: Ints  # each chunk's first and last object
    entries: tuple[pl.Series, ...]  # of the columns that are packed

    @classmethod
    def of(cls, columns: list[Packed], owners: Ints, rows: pl.Series, spool: Spool) -> Self:
        """Sort and spool the rows that have an owner. ``rows`` are their numbers in the file."""
        owned = np.flatnonzero(owners >= 0)
        owners, order = sorted_pairs(owners.take(owned), owned)
        owners, places = owners.astype(np.int32), pl.Series(order.astype(np.uint32))
        unsorted = [*(column.cells for column in columns), rows.alias(_ROW)]
        frame = pl.DataFrame(run_each(lambda cells: cells.rechunk().gather(places), unsorted))
        frame = frame.with_columns(pl.Series(_OWNER, owners))
        size = max(64, -(-len(owners) // _CHUNKS))
        starts = np.arange(0, len(owners), size)
        return cls(
            tuple(run_each(spool.put, list(frame.iter_slices(size)))),
            owners[np.column_stack([starts, np.minimum(starts + size, len(owners)) - 1])],
            tuple(column.entries for column in columns if column.entries is not None),
        )

    def near(self, span: range) -> Self:
        """With only the chunks that may have rows of some objects."""
        first = np.searchsorted(self.extents[:, 1], span.start)
        some = slice(first, np.searchsorted(self.extents[:, 0], span.stop))
        return replace(self, chunks=self.chunks[some], extents=self.extents[some])

    def read(self, span: range, is_wanted: Mask) -> Rows:
        """The rows of some objects of a span."""
        frame = pl.concat([chunk.read() for chunk in self.chunks])
        owners = frame[_OWNER].to_numpy() - span.start
        first, last = np.searchsorted(owners, [0, len(span)]).tolist()
        frame, owners = frame[first:last], owners[first:last]
        if not is_wanted.all():
            kept = is_wanted[owners]
            frame, owners = frame.filter(kept), owners[kept]
        entries = {own.name: own for own in self.entries}
        columns = [Packed(cells, entries.get(cells.name)) for cells in frame.drop(_OWNER, _ROW)]
        return Rows(columns, owners, frame[_ROW])
