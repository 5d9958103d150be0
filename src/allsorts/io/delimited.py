"""Comma-, semicolon-, tab- and bar-separated files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate, islice, pairwise

import chardet
import numpy as np
import polars as pl

from allsorts.core.errors import InputError, count_of
from allsorts.core.runner import blocks, spread
from allsorts.core.sheet import Sheet
from allsorts.io.layout import TOP_ROWS, Header, distinct_names, find_header, frame_table
from allsorts.io.pieces import Piece, bytes_of, size_of, widened
from allsorts.parsing.numbers import NUMBER

# A few accents fit every code page alike, so offering more than one would garble Western files.
_ENCODINGS = "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"
_HEAD_BYTES = 1 << 18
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


def delimited_pieces(sheet: Sheet, size: int | None) -> list[Piece]:
    """A delimited file, cut between rows into pieces of about ``size`` bytes. Cells are text."""
    head = _head(sheet, size) if size else None
    text, notes = to_utf8(bytes_of(sheet) if head is None else head, sheet.origin)
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document
    separator = find_separator(text)
    top = list(islice(split_rows(text, separator), TOP_ROWS))
    if (header := find_header(top)) is None:
        return [Piece(sheet)]
    commas = any("," in cell and _DECIMAL_COMMA.fullmatch(cell) for row in top for cell in row)
    sheet = replace(sheet, separator=separator, has_decimal_commas=commas)
    if size is None or head is None:
        return [Piece(_parsed(text, replace(sheet, notes=notes), header)[0])]
    size, length = widened(size, len(header.names)), size_of(sheet)
    # Titles lie within the first piece, and totals and footnotes within the last.
    titles = sum(map(len, text.splitlines()[: header.first_row + 1])) * 2
    starts = range(0, length - size // 2, max(size, titles))
    scans = list(spread(partial(_quotes_and_ends, sheet, starts.step), starts, "Finding rows"))
    quotes = accumulate((count for count, _ in scans), initial=0)
    cuts = [ends[count % 2] for count, (_, ends) in zip(quotes, scans, strict=False) if ends][1:]
    header = replace(header, names=distinct_names(header.names))  # so each piece keeps them all
    return [
        Piece(sheet, partial(_load, header, start, stop, stop == length))
        for start, stop in pairwise(sorted({0, *cuts, length}))
    ]


def _head(sheet: Sheet, size: int) -> bytes | None:
    """The top lines of a file; None if its bytes do not show where a line ends."""
    length, head = size_of(sheet), bytes_of(sheet, 0, _HEAD_BYTES)
    while len(head) < length and head.count(b"\n") < 20 * TOP_ROWS and len(head) < 4 * size:
        head = bytes_of(sheet, 0, 2 * len(head))
    if b"\0" in head[:200] or head[:2] in (b"\xff\xfe", b"\xfe\xff"):  # two bytes to a letter
        return None
    return head if len(head) == length else head[: head.rfind(b"\n") + 1] or None


def _quotes_and_ends(sheet: Sheet, size: int, start: int) -> tuple[int, list[int]]:
    """The quotation marks in some bytes, and where a row starts if an even or odd number precede.

    A line break ends a row only outside quotation marks. Where none seems to, a stray mark (as in
    5" disk) has upset the count, and the first will do.
    """
    data = bytes_of(sheet, start, start + size)
    ends: dict[int, int] = {}
    at = count = 0
    while len(ends) < 2 and (end := data.find(b"\n", at) + 1) and (not ends or at < size // 2):
        count += data.count(b'"', at, end)
        ends.setdefault(count % 2, start + end)
        at = max(end, data.find(b'"', end) % (len(data) + 1))
    return data.count(b'"'), [ends.get(odd, min(ends.values())) for odd in (0, 1) if ends]


def _load(
    header: Header, start: int, stop: int, is_last: bool, sheet: Sheet, before: int
) -> tuple[Sheet, int]:
    text, notes = to_utf8(bytes_of(sheet, start, stop), sheet.origin)
    if start:  # a header of our own, where the last piece ended, fixes the width
        row = header.first_row + before - 1
        header = Header(header.names, row, row + 1, [])
        text = str(sheet.separator).join("x" * len(header.names)).encode() + b"\n" + text
    return _parsed(text, replace(sheet, notes=notes), header, not start, is_last)


def _parsed(
    text: bytes, sheet: Sheet, header: Header, is_first: bool = True, is_last: bool = True
) -> tuple[Sheet, int]:
    """The rows under a header, and how many they span. Only the first piece has titles."""
    separator = str(sheet.separator)
    if is_last and text.endswith(b"\n\n"):
        text = text.rstrip(b"\n")
    if is_first:
        titles = islice(split_rows(text, separator), header.row)
        text = text.split(b"\n", sum(1 + "".join(row).count("\n") for row in titles))[-1]
    cells = parse_regular(text, separator)
    if cells is None:
        text = made_regular(text, sheet.origin, separator, header.row, len(header.names))
        cells = pl.read_csv(text, has_header=False, infer_schema=False)
    body = cells.slice(header.first_row - header.row)
    return frame_table(sheet, header, body, is_last), body.height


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
    """A loosely written file as strict CSV, from row ``start``. A ragged row is refused."""
    strict = io.StringIO()
    writer = csv.writer(strict, lineterminator="\n")
    end = "\x1e"  # a last line of our own, which an unclosed quote would swallow
    number, ragged, after_blank = start, None, False
    for row in split_rows(data.removesuffix(b"\n") + f"\n{end}".encode(), separator):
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
