"""Each input, whatever it is, as a sheet."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from allsorts.core.errors import InputError, count_of
from allsorts.core.sheet import PICTURE_SUFFIXES, Sheet
from allsorts.core.spec import Spec
from allsorts.io.delimited import read_delimited, to_utf8
from allsorts.io.frames import from_memory, from_records
from allsorts.io.layout import distinct_names
from allsorts.io.workbooks import read_workbook

_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_TEXTS = {".txt", ".md", ".rst", ".text"}


def load_sheets(sources: Sequence[Any], named: Mapping[str, Any], spec: Spec) -> tuple[Sheet, ...]:
    """Open the inputs, without deciding yet what their cells mean.

    Parameters
    ----------
    sources : sequence
        The table, then side inputs: paths of files or folders, frames, dicts of columns or arrays.
    named : mapping
        More side inputs, under the names that their parts should have.
    spec : Spec
        Its ``sheet`` chooses among the sheets of a workbook.

    Returns
    -------
    tuple of Sheet
        One for each input, the table first.
    """
    inputs = [*((None, source) for source in sources), *named.items()]
    if not inputs:
        raise InputError("There is nothing to read. Give a file, a folder or a frame.")
    sheets = []
    for place, (name, source) in enumerate(inputs):
        if isinstance(source, str | os.PathLike):
            sheet = _from_path(os.fspath(source), name, spec, is_table=place == 0)
        else:
            is_table = place == 0 and name is None
            name = name or ("table" if is_table else f"part{place + 1}")
            sheet = from_memory(source, name, is_table)
        if sheet.frame.is_empty():
            found = "has a header but no rows" if sheet.frame.width else "is empty"
            raise InputError(f"{sheet.origin} {found}. Give it a row for each object.")
        sheets.append(sheet)
    names = distinct_names([sheet.name for sheet in sheets[1:]])
    return sheets[0], *(replace(s, name=name) for s, name in zip(sheets[1:], names, strict=True))


def _from_path(origin: str, name: str | None, spec: Spec, is_table: bool) -> Sheet:
    if re.match(r"[a-zA-Z][\w+.-]+://", origin):
        raise InputError(f"{origin} is a URL. Nothing is fetched: download it and give its path.")
    path = Path(origin).expanduser().absolute()
    sheet = Sheet(name or path.stem, origin, pl.DataFrame(), path)
    try:
        if path.is_dir():
            return _read_folder(path, replace(sheet, name=name or path.resolve().name))
        # Parsers get bytes, so that none can take the name for a pattern or an address.
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {origin}: {error.strerror}. Check the path.") from None
    suffix = path.suffix.lower()
    if not data:
        return sheet
    if suffix in _WORKBOOKS:
        return read_workbook(data, sheet, spec.sheet, is_table)
    if suffix in (".parquet", ".pq"):
        return _read_parquet(data, sheet)
    if suffix in (".json", ".jsonl", ".ndjson"):
        return _read_json(data, sheet)
    return read_delimited(data, sheet)


def _read_parquet(data: bytes, sheet: Sheet) -> Sheet:
    try:
        frame = pl.read_parquet(data)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{sheet.origin} is not a whole Parquet file. Export it again.") from error
    frame = frame.drop("__index_level_0__", strict=False)  # pandas' unnamed index
    return replace(sheet, frame=from_memory(frame, sheet.name, is_table=True).frame)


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


def _read_folder(folder: Path, sheet: Sheet) -> Sheet:
    """A row for each picture or, where text files outnumber them, for each text."""
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    pictures = [name for name in names if name.suffix.lower() in PICTURE_SUFFIXES]
    texts = [name for name in names if name.suffix.lower() in _TEXTS]
    if not pictures and not texts:
        raise InputError(f"{sheet.origin} holds no pictures or text files. Name the files to read.")
    if len(pictures) >= len(texts):
        kind, used, cells = "image", pictures, [str(folder / name) for name in pictures]
    else:
        kind, used = "text", texts
        cells = [to_utf8((folder / n).read_bytes(), str(folder / n))[0].decode() for n in texts]
    key = "file name" if sheet.name == "file" else "file"
    frame = pl.DataFrame({key: [name.as_posix() for name in used], sheet.name: cells})
    skipped = count_of(len(names) - len(used), "file")
    notes = (f"{sheet.origin}: skipped {skipped} of another type.",) * (len(names) > len(used))
    return replace(sheet, frame=frame, notes=notes, key=key, folder_of=kind)
