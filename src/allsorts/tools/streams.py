"""The rows of an input, one at a time. A large delimited or Parquet file is never held whole."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import polars as pl

from allsorts.core.sheet import Sheet
from allsorts.io import pieces as cutting
from allsorts.io.sources import Source
from allsorts.parsing.columns import as_strings

Row: TypeAlias = tuple[int, Sequence[Any]]  # its place, and its cells


class Stream:
    """An input. Its sheet holds all of it or, where it has several pieces, only the first."""

    def __init__(self, source: Source) -> None:
        is_large = source.is_folder or source.n_bytes > cutting.PIECE_BYTES
        self._pieces = source.pieces(cutting.PIECE_BYTES if is_large else None)
        self._is_whole = len(self._pieces) == 1
        self.sheet: Sheet = cutting.head_of(self._pieces)
        self._seen = replace(self.sheet, frame=self.sheet.frame.clear(), rows=None, notes=())

    @property
    def notes(self) -> tuple[str, ...]:
        """Those of the rows that have been read."""
        return self._seen.notes

    def rows(self, column: str | None) -> Iterator[Row]:
        """The rows in order. Their first cell is the named column's, as text."""
        return enumerate(self._cells(column))

    def frame_of(self, rows: Iterable[Row]) -> pl.DataFrame:
        """Some of the rows as a frame."""
        if self._is_whole:
            return self.sheet.frame[[place for place, _ in rows]]
        cells, schema = [cells[1:] for _, cells in rows], self._seen.frame.schema
        return pl.DataFrame(cells, schema, orient="row", strict=False)

    def _cells(self, column: str | None) -> Iterator[Sequence[Any]]:
        for sheet in [self.sheet] if self._is_whole else cutting.read_in_order(self._pieces):
            frame = sheet.frame
            # The files of a folder may differ in their types, and each has its own notes.
            self._seen = cutting.stacked([self._seen, replace(sheet, frame=frame.clear())])
            keys = as_strings(frame[column]) if column else pl.repeat("", len(frame), eager=True)
            kept = [] if self._is_whole else [frame[name] for name in self.sheet.frame.columns]
            columns = [keys.fill_null(""), *kept]
            yield from pl.DataFrame({str(at): c for at, c in enumerate(columns)}).iter_rows()
