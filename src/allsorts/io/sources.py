"""Each input, whatever it is, as pieces. A whole input is one piece, or one for each file."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from allsorts.core.errors import InputError, count_of
from allsorts.core.sheet import PICTURE_SUFFIXES, Sheet
from allsorts.core.spec import Spec
from allsorts.io.delimited import delimited_pieces, to_utf8
from allsorts.io.frames import from_memory, from_records
from allsorts.io.layout import distinct_names
from allsorts.io.parquet import parquet_extent, parquet_pieces
from allsorts.io.pieces import Piece, bytes_of, read_in_order, size_of, stacked, with_rows
from allsorts.io.workbooks import read_workbook

_DELIMITED = (".csv", ".tsv", ".tab", ".psv")
_PARQUET = (".parquet", ".pq")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TEXTS = (".txt", ".md", ".rst", ".text")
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
        if not self.is_folder:
            return _file_pieces(self.sheet, size if self.files else None, self.spec, self.is_table)
        sheets = [sheet for sheet in map(self._sheet_of, self.files) if size_of(sheet)]
        pieces = [p for sheet in sheets for p in _file_pieces(sheet, size, self.spec, False)]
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
        origin = Path(self.sheet.origin, file.relative_to(str(self.sheet.path)))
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
    if not isinstance(given, str | os.PathLike):
        if not isinstance(given, Sheet):
            is_table = place == 0 and name is None
            name = name or ("table" if is_table else f"part{place + 1}")
            given = from_memory(given, name, is_table)
        return Source(given, spec, place == 0, is_read=True)
    origin = os.fspath(given)
    if re.match(r"[a-zA-Z][\w+.-]+://", origin):
        raise InputError(f"{origin} is a URL. Nothing is fetched: download it and give its path.")
    path = Path(origin).expanduser().absolute()
    if not os.path.isdir(path):  # noqa: PTH112 (a Path raises on a name that is too long)
        is_cut = path.suffix.lower() in (*_DELIMITED, *_PARQUET, ".txt", ".dat")
        files = (path,) if is_cut and os.path.isfile(path) else ()  # noqa: PTH113
        return Source(
            Sheet(name or path.stem, origin, pl.DataFrame(), path), spec, not place, files
        )
    sheet = Sheet(name or path.resolve().name, origin, pl.DataFrame(), path)
    names = sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    tables = [name for name in names if not any(part.startswith("_") for part in name.parts)]
    if tables and all(name.suffix.lower() in (*_DELIMITED, *_PARQUET) for name in tables):
        tables.sort(key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), str(name)))
        return Source(sheet, spec, not place, tuple(path / name for name in tables))
    return Source(_read_folder(path, names, sheet), spec, not place, is_read=True)


def _is_parquet(sheet: Sheet) -> bool:
    return Path(str(sheet.path)).suffix.lower() in _PARQUET


def _file_pieces(sheet: Sheet, size: int | None, spec: Spec, is_table: bool) -> list[Piece]:
    suffix = Path(str(sheet.path)).suffix.lower()
    if suffix in _PARQUET:
        return parquet_pieces(sheet, size)
    if suffix in _WORKBOOKS:
        return [Piece(read_workbook(bytes_of(sheet), sheet, spec.sheet, is_table))]
    if suffix in (".json", ".jsonl", ".ndjson"):
        return [Piece(_read_json(bytes_of(sheet), sheet))]
    return delimited_pieces(sheet, size)


def _read_json(data: bytes, sheet: Sheet) -> Sheet:
    text = to_utf8(data, sheet.origin)[0].decode()
    decoder, space = json.JSONDecoder(), re.compile(r"\s*")
    records: list[Any] = []
    end = 0
    try:
        while (start := space.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            value, end = decoder.raw_decode(text, start)
            records += value if isinstance(value, list) else [value]
    except (ValueError, RecursionError) as error:
        raise InputError(f"{sheet.origin} is not valid JSON: {error}. Mend that line.") from None
    if len(records) == 1 and isinstance(records[0], dict):  # as in {"count": 2, "data": [...]}
        lists = [v for v in records[0].values() if isinstance(v, list) and v]
        records = lists[0] if len(lists) == 1 and isinstance(lists[0][0], dict) else records
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f'{sheet.origin} must hold a record for each row, as in {{"age": 41}}.')
    rows = pl.int_range(1, len(records) + 1, eager=True)
    return replace(sheet, frame=from_records(records), rows=rows)


def _read_folder(folder: Path, names: list[Path], sheet: Sheet) -> Sheet:
    """A row for each picture or, where text files outnumber them, for each text."""
    pictures = [name for name in names if name.suffix.lower() in PICTURE_SUFFIXES]
    texts = [name for name in names if name.suffix.lower() in _TEXTS]
    if not pictures and not texts:
        raise InputError(f"{sheet.origin} holds no pictures or text files. Name the files to read.")
    if len(pictures) >= len(texts):
        kind, used, cells = "image", pictures, [str(folder / name) for name in pictures]
    else:
        kind, used = "text", texts
        files = (replace(sheet, origin=str(folder / name), path=folder / name) for name in texts)
        cells = [to_utf8(bytes_of(file), file.origin)[0].decode() for file in files]
    key = "file name" if sheet.name == "file" else "file"
    frame = pl.DataFrame({key: [name.as_posix() for name in used], sheet.name: cells})
    skipped = count_of(len(names) - len(used), "file")
    notes = (f"{sheet.origin}: skipped {skipped} of another type.",) if names != used else ()
    return replace(sheet, frame=frame, notes=notes, key=key, folder_of=kind)
