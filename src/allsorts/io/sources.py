"""Each input, whatever it is, as pieces. A whole input is one piece, or one for each file."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import polars as pl

from allsorts.core.errors import InputError
from allsorts.core.forks import check_not_stranded
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.io import suffixes
from allsorts.io.arff import read_arff
from allsorts.io.arrow import read_arrow
from allsorts.io.compression import unpacked
from allsorts.io.decoding import check_encoding
from allsorts.io.delimited import delimited_pieces, read_delimited
from allsorts.io.folders import open_folder
from allsorts.io.frames import from_memory
from allsorts.io.layout import distinct_names
from allsorts.io.parquet import parquet_extent, parquet_pieces
from allsorts.io.pieces import Piece, bytes_of, read_in_order, size_of, stacked, with_rows
from allsorts.io.records import read_json
from allsorts.io.statistical import read_statistical
from allsorts.io.workbooks import read_workbook

_LONGEST_HEADER = 100_000  # bytes
_COUNTED_BYTES = 1 << 23  # in which rows are counted, to estimate a file's


@dataclass(frozen=True)
class Source:
    """An input that is opened but, unless it is in memory, not yet read."""

    sheet: Sheet  # its name and path, or all of it if it has no path
    spec: Spec
    is_table: bool
    files: tuple[Path, ...] = ()  # those that can be cut: itself, or a folder's tables
    is_read: bool = False

    @property
    def name(self) -> str:
        """What its part is called."""
        return self.sheet.name

    @property
    def is_folder(self) -> bool:
        """Whether it is a folder of tables."""
        return bool(self.files) and self.files[0] != self.sheet.path

    @cached_property
    def n_bytes(self) -> int:
        """About how many bytes it would take as text; 0 if it cannot be cut."""
        sheets = map(self._sheet_of, self.files)
        return sum(parquet_extent(s)[2] if _is_parquet(s) else size_of(s) for s in sheets)

    def estimated_rows(self) -> int:
        """About how many rows its files have, from their first bytes."""
        total = 0
        for sheet in map(self._sheet_of, self.files):
            if _is_parquet(sheet):
                total += parquet_extent(sheet)[0]
            elif head := bytes_of(sheet, 0, _COUNTED_BYTES):
                total += size_of(sheet) * head.count(b"\n") // len(head)
        return total

    def pieces(self, size: int | None) -> list[Piece]:
        """Its rows, in pieces of about ``size`` bytes where it can be cut. None cuts no file."""
        if self.is_read:
            return [Piece(self.sheet)]
        load = partial(_load_whole, self.spec, self.is_table)
        if not self.is_folder:
            pieces = _cut(self.sheet, size if self.files else None, self.spec)
            return pieces or [Piece(load(self.sheet)[0])]
        sheets = [sheet for sheet in map(self._sheet_of, self.files) if size_of(sheet)]
        pieces = [p for s in sheets for p in _cut(s, size, self.spec) or [Piece(s, load)]]
        return [replace(piece, folder=self.sheet.path) for piece in pieces] or [Piece(self.sheet)]

    def read(self) -> Sheet:
        """All its rows. An input that has none is refused."""
        return with_rows(self._whole)

    @cached_property
    def _whole(self) -> Sheet:
        if self.is_read:
            return self.sheet
        sheet = stacked(list(read_in_order(self.pieces(None))))
        return replace(sheet, origin=self.sheet.origin)

    def _sheet_of(self, file: Path) -> Sheet:
        if not self.is_folder:
            return self.sheet
        origin = Path(self.sheet.origin, file.relative_to(self.sheet.file))
        return replace(self.sheet, origin=str(origin), path=file)


def open_inputs(
    sources: Sequence[Any], named: Mapping[str, Any], spec: Spec, *, skip_empty: bool = False
) -> list[Source]:
    """Open the inputs, the table first, without deciding yet what their cells mean.

    Parameters
    ----------
    sources : sequence
        The table, then side inputs: paths of files or folders, frames, dicts, arrays or sheets.
    named : mapping
        More side inputs, under the names that their parts should have.
    spec : Spec
        Its ``sheet`` chooses among the sheets of a workbook.
    skip_empty : bool
        Whether to leave out a side input with no rows: the export for objects that lack its part.
    """
    check_not_stranded()
    inputs = [*((None, source) for source in sources), *named.items()]
    if not inputs:
        raise InputError("There is nothing to read. Give a file, a folder or a frame.")
    table, *sides = (_opened(given, name, at, spec) for at, (name, given) in enumerate(inputs))
    if skip_empty:
        sides = [s for s in sides if s.n_bytes > _LONGEST_HEADER or s._whole.frame.height]
    for at, name in enumerate(distinct_names([side.name for side in sides])):
        if name != sides[at].name:
            sides[at] = replace(sides[at], sheet=replace(sides[at].sheet, name=name))
    return [table, *sides]


def load_sheets(
    sources: Sequence[Any], named: Mapping[str, Any], spec: Spec, *, skip_empty: bool = False
) -> tuple[Sheet, ...]:
    """Each input, read whole. The arguments are those of `open_inputs`."""
    return tuple(s.read() for s in open_inputs(sources, named, spec, skip_empty=skip_empty))


def _opened(given: Any, name: str | None, place: int, spec: Spec) -> Source:
    is_table = place == 0
    if not isinstance(given, str | os.PathLike):
        if not isinstance(given, Sheet):
            is_unnamed_table = is_table and name is None
            name = name or ("table" if is_unnamed_table else f"part{place + 1}")
            given = from_memory(given, name, is_unnamed_table)
        return Source(given, spec, is_table, is_read=True)
    origin = os.fspath(given)
    if re.match(r"[a-zA-Z][\w+.-]+://", origin):
        raise InputError(f"{origin} is a URL. Nothing is fetched: download it and give its path.")
    if spec.encoding is not None:
        check_encoding(spec.encoding)
    path = Path(origin).expanduser().absolute()
    if os.path.isdir(path):  # noqa: PTH112 (a Path raises on a name that is too long)
        sheet = Sheet(name or path.resolve().name, origin, pl.DataFrame(), path)
        sheet, tables = open_folder(sheet, spec)
        return Source(sheet, spec, is_table, tuple(tables), is_read=not tables)
    sheet = Sheet(name or suffixes.unpacked_name(path).stem, origin, pl.DataFrame(), path)
    is_cuttable = _suffix(sheet) in suffixes.CUTTABLE and os.path.isfile(path)  # noqa: PTH113
    return Source(sheet, spec, is_table, (path,) if is_cuttable else ())


def _suffix(sheet: Sheet) -> str:
    return sheet.file.suffix.lower()


def _is_parquet(sheet: Sheet) -> bool:
    return _suffix(sheet) in suffixes.PARQUET


def _cut(sheet: Sheet, size: int | None, spec: Spec) -> list[Piece] | None:
    """The pieces of a file, or None if it is to be read whole."""
    if _is_parquet(sheet):
        return parquet_pieces(sheet, size)
    if size and _suffix(sheet) in suffixes.CUTTABLE:
        return delimited_pieces(sheet, size, spec.encoding)
    return None


def _load_whole(spec: Spec, is_table: bool, sheet: Sheet, before: int = 0) -> tuple[Sheet, int]:
    data, suffix = bytes_of(sheet), _suffix(sheet)
    if data and suffix in suffixes.COMPRESSED:
        data, suffix = unpacked(data, sheet.file, sheet.origin, spec.sheet)
    if not data:
        return sheet, 0
    if suffix in suffixes.WORKBOOKS:
        sheet = read_workbook(data, sheet, spec.sheet, is_table)
    elif suffix in suffixes.JSON:
        sheet = read_json(data, sheet, spec.encoding)
    elif suffix in suffixes.STATISTICAL:
        sheet = read_statistical(data, sheet, suffix, spec.encoding)
    elif suffix in suffixes.ARROW:
        sheet = read_arrow(data, sheet)
    elif suffix == ".arff":
        sheet = read_arff(data, sheet, spec.encoding)
    elif suffix in (*suffixes.PARQUET, *suffixes.COMPRESSED, ".tar"):
        raise InputError(f"{sheet.origin} holds a {suffix} file. Unpack it first.")
    else:
        sheet = read_delimited(data, sheet, suffix, spec.encoding)
    return sheet, sheet.frame.height
