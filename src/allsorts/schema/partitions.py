"""Some of a data set's objects, with their rows of every input."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError
from allsorts.core.sheet import Sheet
from allsorts.io.pieces import Piece, compact, stacked, taken
from allsorts.parsing.ids import as_ids
from allsorts.schema.ids import ids_as_typed
from allsorts.schema.joining import find_owners


class Nearby(NamedTuple):
    """Where a side input may have rows for a partition's objects."""

    head: Sheet  # without its rows, unless they are all wanted
    key: str | None = None
    pieces: tuple[Piece, ...] = ()


@dataclass(frozen=True)
class Partition:
    """Some of the objects, or all: a piece of the table, and their rows of each side input."""

    is_at_hand: ClassVar[bool] = False  # whether a worker would have to be sent the rows
    table: Piece
    sides: tuple[Nearby, ...]
    span: range | None = None  # their places among all the objects, unless they are all
    key: str | None = None  # the table's id column
    is_exact: bool = False  # whether some ids differ only in case or spelling

    def read(self, rows: Ints | None = None) -> tuple[pl.Series | None, list[Sheet]]:
        """The ids of some or all of its objects, if it is one of several, and their sheets."""
        table = self.table.read()[0]
        if self.span is None:
            return None, [table, *(side.head for side in self.sides)]
        if table.frame.height != len(self.span):
            raise InputError(f"{table.origin} changed while it was being read. Run again.")
        table = table if rows is None else taken(table, rows)
        places = self.span.start + (np.arange(len(self.span)) if rows is None else rows)
        ids = ids_as_typed(table, self.key) if self.key else pl.Series("row", places)
        return ids, [table, *(self._rows_of(side, ids, table) for side in self.sides)]

    def _rows_of(self, side: Nearby, ids: pl.Series, table: Sheet) -> Sheet:
        if side.key is None:
            return side.head
        found = []
        for piece in side.pieces:
            sheet = piece.read()[0]
            if self.is_exact and not (sheet.folder_of or table.folder_of):
                theirs = as_ids(sheet.frame[str(side.key)])
                is_own = theirs.is_in(as_ids(ids).implode()).fill_null(False).to_numpy()
            else:
                is_own = find_owners(sheet, side.key, table, ids) >= 0
            found.append(compact(taken(sheet, np.flatnonzero(is_own))))
        return filled_rows([side.head, *found])


def filled_rows(sheets: Sequence[Sheet]) -> Sheet:
    """The rows of several sheets of one input, of which some or all may have none."""
    return stacked([sheet for sheet in sheets if sheet.frame.height] or sheets[:1])
