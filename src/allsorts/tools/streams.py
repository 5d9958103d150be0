"""The rows of an input, one at a time. A large delimited or Parquet file is never held whole."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, TypeAlias

import polars as pl

from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.io import partitions as cutting
from allsorts.io.layout import distinct_names
from allsorts.io.partitions import Held, Partition
from allsorts.io.sources import load_sheets
from allsorts.parsing.columns import as_strings

Row: TypeAlias = tuple[int, Sequence[Any]]  # its place, and its cells


@dataclass(frozen=True)
class Stream:
    """An input. Its sheet holds all of it or, where there are ``partitions``, only the first."""

    sheet: Sheet
    partitions: Sequence[Partition] = ()

    def rows(self, column: str | None) -> tuple[Iterator[Row], int]:
        """The rows in order, and where in a row's cells the named column is, as text."""
        return zip(count(), self._cells(column)), 0

    def frame_of(self, rows: Iterable[Row]) -> pl.DataFrame:
        """Some of the rows as a frame."""
        if not self.partitions:
            return self.sheet.frame[[place for place, _ in rows]]
        return pl.DataFrame([cells[1:] for _, cells in rows], self.sheet.frame.schema, orient="row")

    def _cells(self, column: str | None) -> Iterator[Sequence[Any]]:
        for frame in self._frames():
            keys = as_strings(frame[column]) if column else pl.repeat("", len(frame), eager=True)
            columns = [keys.fill_null(""), *(frame if self.partitions else ())]
            yield from pl.DataFrame({str(at): c for at, c in enumerate(columns)}).iter_rows()

    def _frames(self) -> Iterator[pl.DataFrame]:
        before, origin = 0, None
        for partition in self.partitions or [Partition(Held(self.sheet))]:
            before *= origin == (origin := partition.piece.sheet.origin)
            sheet, span = replace(partition, before=before).read()
            cutting.check_columns(sheet.frame.columns, origin, self.sheet)
            before += span
            yield sheet.frame.select(self.sheet.frame.columns) if partition.folder else sheet.frame


def opened(sources: Sequence[Any], spec: Spec) -> list[Stream]:
    """A stream for each input, the table first."""
    if not any(
        cutting.is_folder(s) or cutting.size_of(s) > cutting.PARTITION_BYTES for s in sources
    ):
        return list(map(Stream, load_sheets(sources, {}, spec)))
    inputs = cutting.partitions_of(sources, {}, spec)
    heads = [cutting.head_of(partitions) for partitions in inputs]
    names = [heads[0].name, *distinct_names([head.name for head in heads[1:]])]
    return [
        Stream(replace(head, name=name), own if len(own) > 1 else ())
        for head, name, own in zip(heads, names, inputs, strict=True)
    ]
