"""The rows of an input, one at a time. A large delimited file is never held whole."""

import csv
import io
import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from allsorts.errors import InputError, count_of
from allsorts.objects import Sheet
from allsorts.reading import load_sheets
from allsorts.reading.columns import as_strings
from allsorts.reading.delimited import _find_separator, to_utf8
from allsorts.reading.layout import TOP_ROWS, Header, distinct_names, find_header, frame_table
from allsorts.spec import Spec

Row: TypeAlias = tuple[int, Sequence[str]]  # its place, and its cells

HEAD_BYTES = 1 << 20  # a smaller file is read whole
_DELIMITED = (".csv", ".tsv", ".txt", ".tab", ".psv", ".dat")
_LONGEST_CELL = 1 << 26  # characters; beyond it, a quotation mark was never closed
_TAIL_ROWS = 12  # totals and footnotes are looked for among these


@dataclass(frozen=True)
class Stream:
    """An input. Its sheet holds all of it or, where there is a ``header``, only its top."""

    sheet: Sheet
    header: Header | None = None
    is_padded: bool = False  # whether spaces stand before quotation marks

    def rows(self, column: str | None) -> tuple[Iterator[Row], int]:
        """The rows in order, and where in a row's cells the named column is."""
        frame = self.sheet.frame
        if self.header:
            return enumerate(self._records(self.header)), frame.columns.index(
                column or frame.columns[0]
            )
        if column is None:
            return ((place, ()) for place in range(frame.height)), 0
        return enumerate(zip(as_strings(frame[column]).fill_null(""))), 0

    def frame_of(self, rows: Iterable[Row]) -> pl.DataFrame:
        """Some of the rows as a frame."""
        if not self.header:
            return self.sheet.frame[[place for place, _ in rows]]
        return _frame(self.header.names, [cells for _, cells in rows], self.sheet.origin)

    def _records(self, header: Header) -> Iterator[list[str]]:
        width, origin = len(header.names), self.sheet.origin
        tail: deque[list[str]] = deque()
        after_blank = False
        with _opened(Path(str(self.sheet.path))) as file:
            records = csv.reader(
                file, delimiter=str(self.sheet.separator), skipinitialspace=self.is_padded
            )
            try:
                for row in islice(records, header.first_row, None):
                    is_blank = not (row and row[0].strip()) and not "".join(row).strip()
                    if is_blank or (after_blank and " " in row[0] and not any(row[1:])):
                        after_blank = True  # a footnote may follow
                        continue
                    if len(row) < width or (len(row) > width and "".join(row[width:]).strip()):
                        raise csv.Error(f"{count_of(len(row), 'cell')} under a header of {width}")
                    after_blank = False
                    tail.append(row)
                    if len(tail) > _TAIL_ROWS:
                        yield tail.popleft()
            except csv.Error as error:
                raise InputError(
                    f"{origin}, line {records.line_num:,}: {error}. Give every row a cell for "
                    "each column, and close every quotation mark."
                ) from None
        without_totals = frame_table(self.sheet, header, _frame(header.names, tail, origin))
        yield from islice(tail, without_totals.frame.height)


def opened(sources: Sequence[Any], spec: Spec) -> list[Stream]:
    """A stream for each input, the table first."""
    streams = [_large_file(source) for source in sources]
    # A stand-in keeps each other input in its place, which decides its name and its sheet.
    stand_ins = [{"x": [0]} if s else source for s, source in zip(streams, sources, strict=True)]
    return [
        s or Stream(sheet)
        for s, sheet in zip(streams, load_sheets(stand_ins, {}, spec), strict=True)
    ]


def _large_file(source: Any) -> Stream | None:
    if not isinstance(source, str | os.PathLike):
        return None
    path = Path(source).expanduser().absolute()
    try:
        if path.suffix.lower() not in _DELIMITED or path.stat().st_size <= HEAD_BYTES:
            return None
        with _opened(path) as file:
            head = "".join(file.readlines(HEAD_BYTES))
    except OSError:
        return None  # reading it whole will say what is wrong
    csv.field_size_limit(_LONGEST_CELL)
    text = to_utf8(head.encode(errors="surrogateescape"), str(source))[0]
    separator = _find_separator(text)
    records = csv.reader(io.StringIO(text.decode()), delimiter=separator, skipinitialspace=True)
    top = list(islice(records, TOP_ROWS))
    if (header := find_header(top)) is None:
        return None
    header = replace(header, names=distinct_names(header.names))
    body = [row for row in top[header.first_row :] if len(row) >= len(header.names) and any(row)]
    frame = _frame(header.names, body, str(source))
    notes = tuple(f"{source}: {note}." for note in header.notes)
    return Stream(
        Sheet(path.stem, str(source), frame, path, notes, separator=separator),
        header,
        f'{separator} "' in head,
    )


def _opened(path: Path) -> io.TextIOWrapper:
    """Bytes that are not UTF-8 ride along as they are, and only the chosen rows are decoded."""
    with path.open("rb") as file:
        is_wide = file.read(2) in (b"\xff\xfe", b"\xfe\xff")
    return path.open(
        encoding="utf-16" if is_wide else "utf-8-sig", errors="surrogateescape", newline=""
    )


def _frame(names: list[str], rows: Iterable[Sequence[str]], origin: str) -> pl.DataFrame:
    text, places = io.StringIO(), range(len(names))
    csv.writer(text).writerows([list(map(str, places)), *(row[: len(names)] for row in rows)])
    data = to_utf8(text.getvalue().encode(errors="surrogateescape"), origin)[0]
    return pl.read_csv(data, infer_schema=False, new_columns=names)
