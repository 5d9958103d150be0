"""Text files with a row on each line: where their table starts, and where they can be cut."""

import csv
import io
import re
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise

from allsorts.core.runner import spread
from allsorts.core.sheet import Sheet
from allsorts.io import pieces
from allsorts.io.cells import GUARD, read_rows
from allsorts.io.decoding import guess_encoding, telling_words, to_utf8
from allsorts.io.dialects import Dialect, find_dialect
from allsorts.io.headers import TOP_ROWS, Header, find_header
from allsorts.io.layout import distinct_names
from allsorts.io.pieces import Piece, bytes_of, size_of, widened
from allsorts.io.quoting import row_start, strictly_quoted

_HEAD_BYTES = 1 << 18
_HEAD = re.compile(rb"(?:(?:#|%%|//)[^\n]*+\n|\n)*+(?:[^\n]*+\n){0,%d}" % TOP_ROWS)
_DECIMAL_COMMA = re.compile(r"\W*\d[\d.\s]*,\d\d?\W*")


@dataclass(frozen=True)
class _Top:
    """What the top of a file says about the rest."""

    dialect: Dialect
    header: Header
    n_lines: int  # above the data
    has_decimal_commas: bool


def read_delimited(data: bytes, sheet: Sheet, suffix: str, encoding: str | None) -> Sheet:
    """Fill a sheet with the cells of a whole file, all as text."""
    text, notes = to_utf8(data, sheet.origin, encoding)
    top = _top_of(text, suffix)
    return (
        _filled(text, replace(sheet, notes=(*sheet.notes, *notes)), top, True)[0] if top else sheet
    )


def delimited_pieces(sheet: Sheet, size: int, encoding: str | None) -> list[Piece] | None:
    """A file cut between rows, about every ``size`` bytes; None if its bytes hide their ends."""
    length, head = size_of(sheet), bytes_of(sheet, 0, _HEAD_BYTES)
    while len(head) < length and head.count(b"\n") < 20 * TOP_ROWS and len(head) < 4 * size:
        head = bytes_of(sheet, 0, 2 * len(head))
    if len(head) < length:
        head = head[: head.rfind(b"\n") + 1]
    head_encoding = encoding or guess_encoding(head, sheet.origin)[0]
    if b"\n" not in head or b"\n".decode(head_encoding, "ignore") != "\n":  # as in UTF-16
        return None
    suffix = sheet.file.suffix.lower()
    if (top := _top_of(to_utf8(head, sheet.origin, head_encoding)[0], suffix)) is None:
        return None
    size = widened(size, len(top.header.names))
    # Titles lie within the first piece, and totals and footnotes within the last.
    titles = 2 * sum(map(len, head.splitlines(keepends=True)[: top.n_lines]))
    starts = range(0, max(length - size // 2, 1), max(size, titles))
    scan = partial(_scan, sheet, top.dialect.separator, starts.step, starts[-1])
    cuts, words = zip(*spread(scan, starts, "Finding rows"), strict=True)
    if encoding is None:  # once for the file, since one piece may hold too few letters to tell
        encoding, notes = guess_encoding(b"\n".join(chain(*words)), sheet.origin)
        sheet = replace(sheet, notes=(*sheet.notes, *notes))
        top = _top_of(to_utf8(head, sheet.origin, encoding)[0], suffix) or top
    ends = sorted({0, length, *filter(None, cuts[1:])})
    if len(ends) > 2:  # a column without a name may be empty in some pieces only
        top = replace(top, header=replace(top.header, names=distinct_names(top.header.names)))
    return [
        Piece(sheet, partial(_load, top, encoding, a, b, b == length)) for a, b in pairwise(ends)
    ]


def _scan(
    sheet: Sheet, separator: str, step: int, last: int, start: int
) -> tuple[int | None, list[bytes]]:
    """Where a row starts soon after a byte, and the words from there on that tell the encoding."""
    data = bytes_of(
        sheet, start, start + max(2 * step if start == last else step, pieces.PIECE_BYTES)
    )
    cut = row_start(data, separator)
    if data.isascii():
        return cut and start + cut, []
    lines = data[data.find(b"\n") + 1 if start else 0 :]
    stop = len(lines) if start == last else lines.find(b"\n", step) + 1 or lines.rfind(b"\n")
    return cut and start + cut, telling_words(lines[:stop])


def _top_of(text: bytes, suffix: str) -> _Top | None:
    """The dialect and the header, from a bounded head of the text. None if it is blank."""
    found = _HEAD.match(text)
    end = found.end() if found else 0
    rest = text[max(end - 1, 0) : end + _HEAD_BYTES]
    if rest.count(b"\n") < 2 and end + _HEAD_BYTES >= len(text):
        end = len(text)
    elif text.count(b'"', 0, end) % 2:  # a cell may go on
        end += rest.find(b"\n", rest.find(b'"') + 1) if b'"' in rest else 0
    head = text[:end]
    dialect = find_dialect(head.decode(errors="ignore"), suffix)
    strict = strictly_quoted(dialect.marked(head), dialect.mark)[0].decode(errors="ignore")
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document
    reader = csv.reader(io.StringIO(strict), delimiter=dialect.mark)
    rows, ends = [], [0]
    for row in reader:
        rows.append([re.sub(GUARD, r"\1", cell) for cell in row] if "'" in strict else row)
        ends.append(reader.line_num)
    if (header := find_header(rows)) is None:
        return None
    commas = any("," in cell and _DECIMAL_COMMA.fullmatch(cell) for row in rows for cell in row)
    return _Top(dialect, header, ends[header.first_row], commas)


def _load(
    top: _Top, encoding: str, start: int, stop: int, is_last: bool, sheet: Sheet, before: int
) -> tuple[Sheet, int]:
    text, _ = to_utf8(bytes_of(sheet, start, stop), sheet.origin, encoding)
    if start:
        header = replace(top.header, first_row=top.header.first_row + before, notes=[])
        top = replace(top, header=header, n_lines=0)
    return _filled(text, sheet, top, is_last)


def _filled(text: bytes, sheet: Sheet, top: _Top, is_last: bool) -> tuple[Sheet, int]:
    dialect = top.dialect
    sheet = replace(sheet, separator=dialect.separator, has_decimal_commas=top.has_decimal_commas)
    return read_rows(dialect.marked(text), top.n_lines, dialect.mark, sheet, top.header, is_last)
