"""Comma-, semicolon-, tab- and bar-separated files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import chardet
import numpy as np
import polars as pl

from allsorts.core.errors import InputError, count_of
from allsorts.core.runner import blocks
from allsorts.core.sheet import Sheet
from allsorts.io.layout import TOP_ROWS, find_header, frame_table
from allsorts.parsing.numbers import NUMBER

# A few accents fit every code page alike, so offering more than one would garble Western files.
_ENCODINGS = "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"
_SEPARATORS = "\t;,|"  # ties go to the earlier: commas also turn up inside numbers
_DECIMAL_COMMA = re.compile(r"\W*\d[\d.\s]*,\d\d?\W*")


def to_utf8(data: bytes, origin: str) -> tuple[bytes, tuple[str, ...]]:
    """The text of a file in UTF-8 with Unix line ends, and a note if its encoding was a guess."""
    telling = chardet.DEFAULT_MAX_BYTES if data.isascii() else len(data)  # an accent may come late
    guess = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=telling)
    encoding = guess["encoding"] or "utf-8"  # it names none where there are control characters
    try:
        if guess["encoding"] != "ascii":  # which is UTF-8 already
            data = data.decode(encoding).lstrip("\ufeff").encode()
    except UnicodeError:
        raise InputError(
            f"{origin} is not text. Save it as UTF-8 CSV, Excel, Parquet or JSON Lines."
        ) from None
    note = f"{origin} was read as {encoding}. If letters look wrong, save it as UTF-8."
    notes = () if encoding.lower().startswith(("utf", "ascii")) else (note,)
    return (data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data), notes


def read_delimited(data: bytes, sheet: Sheet) -> Sheet:
    """Fill a sheet with the cells of a delimited file, all as text."""
    data, notes = to_utf8(data, sheet.origin)
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document
    separator = find_separator(data)
    top = list(islice(split_rows(data, separator), TOP_ROWS))
    header = find_header(top)
    if header is None:
        return sheet
    commas = any("," in cell and _DECIMAL_COMMA.fullmatch(cell) for row in top for cell in row)
    sheet = replace(sheet, separator=separator, has_decimal_commas=commas, notes=notes)
    title_lines = sum(1 + "".join(row).count("\n") for row in top[: header.row])
    cells = parse_regular(data.split(b"\n", title_lines)[-1], separator)
    if cells is None:
        rewritten = made_regular(data, sheet.origin, separator, header.row, len(header.names))
        cells = pl.read_csv(rewritten, has_header=False, infer_schema=False)
    return frame_table(sheet, header, cells.slice(header.first_row - header.row))


def split_rows(data: bytes, separator: str) -> Iterator[list[str]]:
    """The cells of each row, however many it has."""
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_separator(data: bytes) -> str:
    """The mark that splits the top rows most evenly. Titles and decimal commas fool sniffers."""
    tops = {mark: list(islice(split_rows(data, mark), TOP_ROWS)) for mark in _SEPARATORS}
    lines = ["\t".join(row) for row in tops["\t"] if row]
    if lines and not set(lines[0]) & set(_SEPARATORS) and all(map(NUMBER.match, lines[1:])):
        return "\t"  # one column of numbers, whose commas separate nothing
    separator = max(tops, key=lambda mark: _regularity(tops[mark]))
    return separator if _regularity(tops[separator]) else ","


def _regularity(rows: list[list[str]]) -> int:
    """How many rows are split into the commonest number of cells, if most rows are split."""
    rows = [row for row in rows if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    is_split = 2 * widths.total() > len(rows) or (rows and len(rows[-1]) > 1 and widths.total() > 1)
    return max(widths.values()) if is_split else 0


def parse_regular(data: bytes, separator: str) -> pl.DataFrame | None:
    """The cells of a file with strict quoting and rows of one length; None for any other."""
    if b'"' in data and f'{separator} "'.encode() in data[:100_000]:
        return None
    data = data.rstrip(b"\n") if data.endswith(b"\n\n") else data
    try:
        cells = pl.read_csv(data, has_header=False, infer_schema=False, separator=separator)
    except pl.exceptions.PolarsError:
        return None
    if cells[:, -1].has_nulls():  # polars pads a short row without a word
        spare = _count(data, separator) - (cells.width - 1) * cells.height
        if spare > 0 or b'"' in data:
            quoted = cells.select(pl.all().str.count_matches(separator, literal=True).sum())
            spare -= sum(quoted.row(0))
        if spare:
            return None
    return cells


def _count(data: bytes, mark: str) -> int:
    """As `bytes.count`, which is ten times slower for a mark that is common."""
    codes = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(codes[some] == ord(mark))) for some in blocks(len(codes), 16))


def made_regular(data: bytes, origin: str, separator: str, start: int, width: int) -> bytes:
    """A loosely written file as strict CSV from its header on. A ragged row is refused."""
    strict = io.StringIO()
    writer = csv.writer(strict, lineterminator="\n")
    end = "\x1e"  # a last line of our own, which an unclosed quote would swallow
    number, ragged, after_blank = start, None, False
    for row in islice(split_rows(data + f"\n{end}".encode(), separator), start, None):
        number += 1
        if row == [end]:
            return strict.getvalue().encode()
        is_blank = not "".join(row).strip()
        if is_blank or (after_blank and len(row) == 1 and " " in row[0].strip()):
            after_blank = True  # a footnote may follow
        elif len(row) < width or "".join(row[width:]).strip():
            ragged = row
            break
        else:
            after_blank = False
        writer.writerow(row[:width])
    if ragged is None or ragged[-1].endswith(end):
        raise InputError(f"{origin}, row {number}: a quotation mark is never closed. Close it.")
    raise InputError(
        f"{origin}, row {number} has {count_of(len(ragged), 'cell')}, but the header has {width}. "
        f"Give every row a cell for each column, and quote any cell that holds {separator!r}."
    )
