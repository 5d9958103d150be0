"""An input cut into partitions, each of which can be read alone, on any machine that sees it."""

import csv
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import unquote

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError
from allsorts.core.runner import spread
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.io.delimited import (
    _DECIMAL_COMMA,
    find_separator,
    made_regular,
    parse_regular,
    split_rows,
    to_utf8,
)
from allsorts.io.frames import from_memory
from allsorts.io.layout import TOP_ROWS, Header, distinct_names, find_header, frame_table
from allsorts.io.sources import load_sheets

PARTITION_BYTES = 1 << 23
_HEAD_BYTES = 1 << 18
_CELL_BYTES = 8  # about what a cell takes in a delimited file
_DELIMITED = (".csv", ".tsv", ".tab", ".psv")
_PARQUET = (".parquet", ".pq")
_CHECK_PATH = "Check the path, which must be the same on every worker."


@dataclass(frozen=True)
class Lines:
    """Some whole rows of a delimited file, between two of its bytes."""

    sheet: Sheet
    header: Header
    start: int
    stop: int
    is_last: bool

    def read(self, before: int = 0) -> tuple[Sheet, int]:
        """The cells, and how many rows they span. The file has ``before`` such rows above them."""
        sheet, width, above = self.sheet, len(self.header.names), self.header.first_row + before
        data, notes = to_utf8(_bytes_of(sheet, self.start, self.stop), sheet.origin)
        if not self.start:
            skipped = islice(split_rows(data, str(sheet.separator)), self.header.first_row)
            data = data.split(b"\n", sum(1 + "".join(row).count("\n") for row in skipped))[-1]
        # A row of our own above fixes the width, and one below keeps any from passing for a total.
        fence = str(sheet.separator).join("x" * width).encode() + b"\n"
        data = b"".join([fence, data, fence * (not self.is_last)])
        cells = parse_regular(data, str(sheet.separator))
        if cells is None:
            padding = max(above - 1, 0)  # so that a fault is reported with its row in the file
            data = made_regular(
                b"\n" * padding + data, sheet.origin, str(sheet.separator), padding, width
            )
            cells = pl.read_csv(data, has_header=False, infer_schema=False)
        header = replace(self.header, first_row=above, notes=self.header.notes * (not self.start))
        sheet = frame_table(replace(sheet, notes=notes), header, cells.slice(1))
        if self.is_last:
            return sheet, cells.height - 1
        rows = None if sheet.rows is None else sheet.rows[:-1]
        return replace(sheet, frame=sheet.frame[:-1], rows=rows), cells.height - 2


@dataclass(frozen=True)
class Slab:
    """Some rows of a Parquet file."""

    sheet: Sheet
    start: int
    stop: int

    def read(self, before: int = 0) -> tuple[Sheet, int]:
        """The cells, and how many rows they span."""
        with _scanned(self.sheet) as scan:
            frame = scan.slice(self.start, self.stop - self.start).collect()
        frame = frame.drop("__index_level_0__", strict=False)  # pandas' unnamed index
        frame = from_memory(frame, self.sheet.name, is_table=True).frame
        rows = pl.int_range(self.start, self.start + frame.height, eager=True)
        return replace(self.sheet, frame=frame, rows=rows), frame.height


@dataclass(frozen=True)
class Held:
    """Rows that are in memory, because their input cannot be read in pieces."""

    sheet: Sheet

    def read(self, before: int = 0) -> tuple[Sheet, int]:
        """The cells, and how many rows they span."""
        return self.sheet, self.sheet.frame.height


Piece: TypeAlias = Lines | Slab | Held


@dataclass(frozen=True)
class Partition:
    """A piece of an input, with its place there once that is known."""

    piece: Piece
    folder: Path | None = None  # that of the data set, if it has several files
    before: int = 0

    def read(self) -> tuple[Sheet, int]:
        """The cells, with a column for each folder such as ``year=2024``, and their span."""
        sheet, span = self.piece.read(self.before)
        if not (self.folder and sheet.path):
            return sheet, span
        pairs = (part.partition("=") for part in sheet.path.relative_to(self.folder).parent.parts)
        levels = {
            name: pl.lit(
                None if level == "__HIVE_DEFAULT_PARTITION__" else unquote(level), pl.String
            )
            for name, is_pair, level in pairs
            if is_pair and name not in sheet.frame.columns
        }
        # Paths of pictures start from the data set's folder, whichever file holds them.
        path = self.folder / self.folder.name
        return replace(sheet, frame=sheet.frame.with_columns(**levels), path=path), span


def files_in(source: Any) -> list[Path]:
    """The files of an input that can be read in pieces: itself, or those of a folder of tables."""
    if not isinstance(source, str | os.PathLike):
        return []
    path = Path(source).expanduser().absolute()
    if os.path.isfile(path):  # noqa: PTH113 (a Path raises on a name that is too long)
        return [path] if path.suffix.lower() in (*_DELIMITED, *_PARQUET, ".txt", ".dat") else []
    files = []
    for file in path.rglob("*") if os.path.isdir(path) else ():  # noqa: PTH112
        if file.is_file() and not any(part[0] in "._" for part in file.relative_to(path).parts):
            if file.suffix.lower() not in (*_DELIMITED, *_PARQUET):
                return []
            files.append(file)
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), str(file)))


def is_folder(source: Any) -> bool:
    """Whether an input is a folder of tables, which can only be read in partitions."""
    return bool(files_in(source)) and Path(source).expanduser().is_dir()


def size_of(source: Any) -> int:
    """About how many bytes an input would take as text; 0 if it cannot be read in pieces."""
    return sum(
        _size(Sheet(file.stem, str(file), pl.DataFrame(), file)) for file in files_in(source)
    )


def rows_in(source: Any) -> int:
    """About how many rows an input has that can be read in pieces, from its first bytes."""
    total = 0
    for file in files_in(source):
        sheet = Sheet(file.stem, str(file), pl.DataFrame(), file)
        if file.suffix.lower() in _PARQUET:
            total += _shape(sheet)[0]
        elif head := _bytes_of(sheet, 0, PARTITION_BYTES):
            total += _size(sheet) * head.count(b"\n") // len(head)
    return total


def _size(sheet: Sheet) -> int:
    path = Path(str(sheet.path))
    is_parquet = path.suffix.lower() in _PARQUET
    return max(path.stat().st_size, _CELL_BYTES * int(np.prod(_shape(sheet))) if is_parquet else 0)


def partitions_of(
    sources: Sequence[Any], named: Mapping[str, Any], spec: Spec, table_bytes: int | None = None
) -> list[list[Partition]]:
    """The partitions of each input, the table first. The arguments are those of `load_sheets`."""
    inputs = [*((None, source) for source in sources), *named.items()]
    sizes = [table_bytes or PARTITION_BYTES, *[PARTITION_BYTES] * len(inputs)]
    cut = [_cut(source, name, size) for (name, source), size in zip(inputs, sizes, strict=False)]
    # A stand-in keeps each other input in its place, which decides its name and its sheet.
    rest = [{"x": [0]} if own else source for own, (_, source) in zip(cut, inputs, strict=True)]
    sheets = load_sheets(
        rest[: len(sources)], dict(zip(named, rest[len(sources) :], strict=True)), spec
    )
    return [own or [Partition(Held(sheet))] for own, sheet in zip(cut, sheets, strict=True)]


def _cut(source: Any, name: str | None, size: int) -> list[Partition]:
    if isinstance(source, Sheet):
        return [Partition(Held(source))]
    partitions = []
    for file in files_in(source):
        root = Path(source).expanduser().absolute()
        folder, origin = (
            (None, source) if file == root else (root, Path(source, file.relative_to(root)))
        )
        sheet = Sheet(name or root.stem, str(origin), pl.DataFrame(), file)
        pieces = _slabs(sheet, size) if file.suffix.lower() in _PARQUET else _lines(sheet, size)
        if pieces is None and folder:
            pieces = [Held(replace(load_sheets([origin], {}, Spec())[0], name=sheet.name))]
        partitions += [Partition(piece, folder) for piece in pieces or ()]
    return partitions


def _widened(size: int, width: int) -> int:
    """Each column costs a fixed time in every partition, so a wide table has larger ones."""
    return size * min(4, 1 + width // 100)


def _slabs(sheet: Sheet, size: int) -> list[Piece]:
    height, width = _shape(sheet)
    step = max(1, height * _widened(size, width) // _size(sheet))
    return [Slab(sheet, start, start + step) for start in range(0, height, step)]


def _lines(sheet: Sheet, size: int) -> list[Piece] | None:
    """A delimited file cut between rows; None if its bytes do not show where a row ends."""
    length, head = _size(sheet), _bytes_of(sheet, 0, _HEAD_BYTES)
    while len(head) < length and head.count(b"\n") < 20 * TOP_ROWS and len(head) < 4 * size:
        head = _bytes_of(sheet, 0, 2 * len(head))
    if b"\0" in head[:200] or head[:2] in (b"\xff\xfe", b"\xfe\xff"):  # two bytes to a letter
        return None
    if len(head) < length:
        head = head[: head.rfind(b"\n") + 1]
    head = to_utf8(head, sheet.origin)[0]
    csv.field_size_limit(2**31 - 1)
    separator = find_separator(head)
    top = list(islice(split_rows(head, separator), TOP_ROWS))
    if (header := find_header(top)) is None:
        return None if length else []
    commas = any(_DECIMAL_COMMA.fullmatch(cell) for row in top for cell in row if "," in cell)
    sheet = replace(sheet, separator=separator, has_decimal_commas=commas)
    size = _widened(size, len(header.names))
    # Titles lie within the first partition, and totals and footnotes within the last.
    first = sum(map(len, head.splitlines()[: header.first_row + 1])) * 2
    starts = range(0, length - size // 2, max(size, first))
    scans = list(spread(partial(_quotes_and_ends, sheet, starts.step), starts, "Finding rows"))
    quotes = accumulate((count for count, _ in scans), initial=0)
    cuts = [ends[count % 2] for count, (_, ends) in zip(quotes, scans, strict=False) if ends][1:]
    header = replace(header, names=distinct_names(header.names))
    return [
        Lines(sheet, header, a, b, b == length) for a, b in pairwise(sorted({0, *cuts, length}))
    ]


def _quotes_and_ends(sheet: Sheet, size: int, start: int) -> tuple[int, list[int]]:
    """The quotation marks in some bytes, and where a row starts if an even or odd number precede.

    A line break ends a row only outside quotation marks. Where none seems to, a stray mark (as in
    5" disk) has upset the count, and the first will do.
    """
    data = _bytes_of(sheet, start, start + size)
    ends: dict[int, int] = {}
    at = count = 0
    while len(ends) < 2 and (end := data.find(b"\n", at) + 1) and (not ends or at < size // 2):
        count += data.count(b'"', at, end)
        ends.setdefault(count % 2, start + end)
        at = max(end, data.find(b'"', end) % (len(data) + 1))
    return data.count(b'"'), [ends.get(odd, min(ends.values())) for odd in (0, 1) if ends]


def _bytes_of(sheet: Sheet, start: int, stop: int) -> bytes:
    try:
        with Path(str(sheet.path)).open("rb") as file:
            file.seek(start)
            return file.read(stop - start)
    except OSError as error:
        raise InputError(f"Cannot read {sheet.path}: {error.strerror}. {_CHECK_PATH}") from None


@contextmanager
def _scanned(sheet: Sheet) -> Iterator[pl.LazyFrame]:
    _bytes_of(sheet, 0, 0)
    try:
        yield pl.scan_parquet(str(sheet.path), glob=False, hive_partitioning=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{sheet.origin} is not a whole Parquet file. Export it again.") from error


def _shape(sheet: Sheet) -> tuple[int, int]:
    with _scanned(sheet) as scan:
        return scan.select(pl.len()).collect().item(), len(scan.collect_schema())


def head_of(partitions: Sequence[Partition]) -> Sheet:
    """The first partition that has rows."""
    for partition in partitions:
        if (sheet := partition.read()[0]).frame.height:
            return sheet
    raise InputError(f"{sheet.origin} has a header but no rows. Give it a row for each object.")


def taken(sheet: Sheet, rows: Ints) -> Sheet:
    """Some rows of a sheet, which keep their numbers."""
    numbers = pl.Series(rows) if sheet.rows is None else sheet.rows.gather(rows)
    return replace(sheet, frame=sheet.frame[rows], rows=numbers)


def stacked(sheets: Sequence[Sheet]) -> Sheet:
    """The rows of several sheets of one input, as one."""
    first = sheets[0]
    frames = [sheet.frame.select(first.frame.columns) for sheet in sheets]
    rows = [sheet.rows for sheet in sheets if sheet.rows is not None]
    return replace(
        first,
        frame=pl.concat(frames, how="vertical_relaxed").rechunk(),
        rows=pl.concat(rows) if len(rows) == len(sheets) else None,
        notes=tuple(dict.fromkeys(note for sheet in sheets for note in sheet.notes)),
    )


def check_columns(found: Sequence[str], origin: str, first: Sheet) -> None:
    """Refuse a file whose columns are not those of its folder's first file."""
    if odd := sorted(set(found) ^ set(first.frame.columns)):
        raise InputError(
            f"Only one of {first.origin} and {origin} has the column {odd[0]!r}. The files of a "
            "folder are read as one table: give them the same columns, or name them one by one."
        )
