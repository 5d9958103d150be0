"""Weka's ARFF files, dense or sparse."""

import re
from dataclasses import replace

import polars as pl

from allsorts.core.errors import InputError, count_of
from allsorts.core.sheet import Sheet
from allsorts.io.decoding import to_utf8
from allsorts.io.layout import distinct_names
from allsorts.io.limits import check_sparse

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_ENTRY = re.compile(rf"{_QUOTED}|[^,\s][^,\t]*")
_SPARSE_ENTRY = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]+)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC = ("numeric", "real", "integer")


def read_arff(data: bytes, sheet: Sheet, encoding: str | None) -> Sheet:
    """Fill a sheet with the declared columns. Nominal ones are categorical."""
    text, notes = to_utf8(data, sheet.origin, encoding)
    stripped = enumerate(map(str.strip, text.decode().split("\n")), 1)
    lines = [(number, line) for number, line in stripped if line and line[0] != "%"]
    start = next((at for at, (_, line) in enumerate(lines, 1) if line.lower()[:5] == "@data"), 0)
    attributes = [found for _, line in lines[:start] if (found := _ATTRIBUTE.match(line))]
    types = [found[2] for found in attributes]
    if not types or any(kind.lower().startswith("relational") for kind in types):
        raise InputError(f"{sheet.origin} needs @attribute lines, none relational, and then @data.")
    check_sparse(len(lines) - start, len(types), sheet.origin)
    # What a sparse row leaves out is 0, or a nominal attribute's first level.
    zeros = [(_entries(kind.strip("{}")) or ["?"])[0] if kind[:1] == "{" else "0" for kind in types]
    rows = [_row(line, zeros, f"{sheet.origin}, row {number}") for number, line in lines[start:]]
    names = distinct_names([str(_unquoted(found[1])) for found in attributes])
    columns = [_column([row[at] for row in rows], kind) for at, kind in enumerate(types)]
    numbers = pl.Series([number for number, _ in lines[start:]], dtype=pl.Int64)
    frame = pl.DataFrame(dict(zip(names, columns, strict=True)))
    return replace(sheet, frame=frame, rows=numbers, notes=notes)


def _entries(text: str) -> list[str]:
    return [entry.strip() for entry in _ENTRY.findall(text)]


def _row(line: str, zeros: list[str], where: str) -> list[str]:
    if line[0] == "{":
        given = {int(place): entry.strip() for place, entry in _SPARSE_ENTRY.findall(line)}
        width = max(len(zeros), max(given, default=0) + 1)
        row = [given.get(place, zero) for place, zero in enumerate(zeros)]
    else:
        row = _entries(line)
        row = line.split() if len(row) == 1 < len(zeros) else row
        width = len(row)
    if width != len(zeros):
        declared = count_of(len(zeros), "attribute")
        raise InputError(f"{where} has {count_of(width, 'cell')} for {declared}. Mend that row.")
    return row


def _unquoted(entry: str) -> str | None:
    if entry[0] not in "'\"" or entry[-1] != entry[0]:
        return None if entry == "?" else entry
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), entry[1:-1])


def _column(entries: list[str], kind: str) -> pl.Series:
    cells = pl.Series(list(map(_unquoted, entries)), dtype=pl.String)
    if kind[:1] == "{":
        return cells.cast(pl.Categorical)
    numbers = cells.cast(pl.Float64, strict=False)
    is_numeric = kind.lower().startswith(_NUMERIC) and numbers.null_count() == cells.null_count()
    return numbers if is_numeric else cells
