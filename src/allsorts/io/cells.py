"""Lines of text as cells, with every line accounted for."""

from dataclasses import replace

import numpy as np
import polars as pl

from allsorts.core.errors import InputError, count_of
from allsorts.core.runner import blocks
from allsorts.core.sheet import Sheet
from allsorts.io import limits
from allsorts.io.entries import COMMENTS, FORMULA
from allsorts.io.headers import Header
from allsorts.io.layout import frame_table, row_notes
from allsorts.io.quoting import are_rows, strictly_quoted

# The apostrophe that our own files put before text that a spreadsheet would run.
GUARD = f"^'{FORMULA}"
_COMMENT = f"(?:{'|'.join(COMMENTS)})"


def read_rows(
    text: bytes, n_skipped: int, mark: str, sheet: Sheet, header: Header, is_last: bool
) -> tuple[Sheet, int]:
    """Fill a sheet with the rows below some lines, and say how many rows they span."""
    start = 0
    for _ in range(n_skipped):
        start = text.find(b"\n", start) + 1 or len(text)
    if is_last and text.endswith(b"\n\n"):
        text = text.rstrip(b"\n") + b"\n"
    try:
        cells = _parsed(text, mark, n_skipped)
        is_strict = cells.width == len(header.names) and _is_faithful(cells, text, start, mark)
    except (pl.exceptions.PolarsError, OSError):  # it takes a first cell "x^2" for compressed data
        is_strict = False
    if is_strict:
        sheet, span = frame_table(sheet, header, cells, is_last), cells.height
    else:
        sheet, span = _read_loose(text[start:], mark, sheet, header, is_last)
    if b"'" in text and sheet.frame.height:
        guarded = [cells for cells in sheet.frame if cells.str.starts_with("'").any()]
        frame = sheet.frame.with_columns(cells.str.replace(GUARD, "$1") for cells in guarded)
        sheet = replace(sheet, frame=frame)
    return sheet, span


def _parsed(text: bytes, mark: str, n_skipped: int = 0, is_ragged: bool = False) -> pl.DataFrame:
    return pl.read_csv(
        text,
        has_header=False,
        infer_schema=False,
        separator=mark,
        skip_lines=n_skipped,
        truncate_ragged_lines=is_ragged,
    )


def _is_faithful(cells: pl.DataFrame, text: bytes, start: int, mark: str) -> bool:
    """Whether polars met nothing that it passes over, such as short rows or comments."""
    has_quotes, between, first = text.find(b'"', start) >= 0, cells.width - 1, cells.to_series()
    marked = first.filter(first.is_between(pl.lit("#"), pl.lit("0")))  # quicker than a pattern
    if marked.str.contains(rf"^{_COMMENT}(\S*\s|$)").any():
        return False
    step = limits.CELL_BYTES // 2
    if any(text.find(b"\n", end - step, end) < 0 for end in range(step, len(text), step)):
        return False  # a line may hold a huge cell
    if has_quotes and not _is_well_quoted(cells, text, start, mark):
        return False
    if not cells[:, -1].has_nulls():
        return True
    spare = _count(text, start, mark) - between * cells.height
    if has_quotes:
        spare -= sum(cells.select(pl.all().str.count_matches(mark, literal=True).sum()).row(0))
    return spare == 0


def _is_well_quoted(cells: pl.DataFrame, text: bytes, start: int, mark: str) -> bool:
    """Whether polars dropped only quotation marks that enclose a cell, and joined no rows."""
    if b"\\" in text and b'\\"' in text:
        return False
    codes, n_lines = np.frombuffer(text, np.uint8)[start:], int(not text.endswith(b"\n"))
    has_inner = False
    for some in blocks(len(codes), 16):
        own = codes[some.start : some.stop + 2]
        is_quote, is_edge = own == ord('"'), own == ord("\n")
        n_lines += int(np.count_nonzero(is_edge[: some.stop - some.start]))
        is_edge |= is_quote
        is_edge |= own == ord(mark)
        has_inner |= bool((is_quote[1:-1] > (is_edge[:-2] | is_edge[2:])).any())
    # A mark alone within a cell is quick to find, but does harm only if the cell starts with one.
    end = rf"\x{ord(mark):02x}\n"
    loose = rf'(?:^|[{end}])(?: +"|"(?:[^"]|"")*"[^"{end}])'
    if has_inner and pl.Series([text[start:].decode()]).str.contains(loose).item():
        return False
    # The longest columns come first, since they are likely to hold all the line breaks.
    for column in sorted(cells, key=lambda own: own.head(100).estimated_size(), reverse=True):
        if n_lines <= cells.height:
            break
        if n_breaks := int(column.str.count_matches("\n", literal=True).sum()):
            if _may_hold_rows(cells, cells.get_column_index(column.name), mark):
                return False
            n_lines -= n_breaks
    return True


def _may_hold_rows(cells: pl.DataFrame, place: int, mark: str) -> bool:
    """Whether a column has a cell that is huge, or that is rows between two stray marks."""
    own, between = cells.to_series(place), cells.width - 1
    if (own.str.len_bytes() > limits.CELL_BYTES).any():
        return True
    # Such a cell has a row's worth of separators for each line break, and first ends a row.
    n_rows = own.str.count_matches(mark, literal=True) // max(between, 1)
    rows = (n_rows > 0).arg_true()
    rows = rows.filter(own[rows].str.count_matches("\n[^\n]").is_between(1, n_rows[rows]))
    first_lines = own[rows].str.split("\n").list.first()
    rows = rows.filter(first_lines.str.count_matches(mark, literal=True) <= between - place)
    for row in cells[rows].fill_null("").iter_rows():
        before = mark.join([*row[:place], ""]).rpartition("\n")[2]
        after = mark.join(["", *row[place + 1 :]]).partition("\n")[0]
        if are_rows(f'{before}"{row[place]}"{after}'.encode(), mark.encode()):
            return True
    return False


def _count(text: bytes, start: int, mark: str) -> int:
    """As `bytes.count`, which is ten times slower for a mark that is common."""
    codes = np.frombuffer(text, np.uint8)[start:]
    return sum(int(np.count_nonzero(codes[some] == ord(mark))) for some in blocks(len(codes), 16))


def _read_loose(
    text: bytes, mark: str, sheet: Sheet, header: Header, is_last: bool
) -> tuple[Sheet, int]:
    """As `read_rows`, for lines with stray quotation marks, comments or rows of other lengths."""
    width, is_ended = len(header.names), text.endswith(b"\n")
    text, strays = strictly_quoted(text if is_ended else text + b"\n", mark)
    # A first row of our own fixes the width.
    cells = _parsed(mark.join("x" * width).encode() + b"\n" + text, mark, is_ragged=True)[1:]
    lines = _lines(text, mark, cells).with_row_index("row", header.first_row + 1)
    _check_cells(cells, lines["row"], header, sheet.origin)
    if lines["is_comment"].any():
        cells = cells.select(pl.when(~lines["is_comment"]).then(pl.all()))
    sheet = frame_table(sheet, header, cells, is_last)
    kept = lines.clear() if sheet.rows is None else lines[sheet.rows - (header.first_row + 1)]
    _check_lengths(kept, width, sheet, None if is_ended else lines["row"][-1])
    short, comments = kept.filter(pl.col("n_cells") < width), lines.filter("is_comment")
    notes = [
        *row_notes(sheet, short["row"], "with too few cells", "The last cells are gaps."),
        *row_notes(sheet, comments["row"], "marked as a comment", "Each was skipped."),
        *row_notes(
            sheet,
            lines["row"].gather(_rows_at(text, strays)),
            "with a quotation mark that closes no cell",
            "It was kept as text.",
        ),
    ]
    return replace(sheet, notes=(*sheet.notes, *notes)), cells.height


def _check_cells(cells: pl.DataFrame, rows: pl.Series, header: Header, origin: str) -> None:
    """Refuse a cell that is past the limit."""
    for name, own in zip(header.names, cells, strict=True):
        if len(huge := rows.filter(own.str.len_bytes() > limits.CELL_BYTES)):
            raise InputError(
                f"{origin}, row {huge[0]}: column {name!r} has a cell of more than "
                f"{limits.CELL_BYTES:,} bytes. Shorten it."
            )


def _check_lengths(lines: pl.DataFrame, width: int, sheet: Sheet, unended: int | None) -> None:
    """Refuse a long row, and a file that stops in the middle of its only short one."""
    long, short = lines.filter(pl.col("n_filled") > width), lines.filter(pl.col("n_cells") < width)
    if long.height:
        raise InputError(
            f"{sheet.origin}, row {long['row'][0]} has {count_of(long['n_cells'][0], 'cell')}, but "
            f"the header has {width}. Quote any cell that holds {sheet.separator!r}, and close "
            "every quotation."
        )
    if short["row"].to_list() == [unended]:
        raise InputError(
            f"{sheet.origin} ends within row {unended}, which has "
            f"{count_of(short['n_cells'][0], 'cell')} of {width}. Copy it again, or end that line."
        )


def _lines(text: bytes, mark: str, cells: pl.DataFrame) -> pl.DataFrame:
    """Each row of strict text: its cells, those up to its last entry, and if it is a comment."""
    bare = pl.Series("line", [text[:-1].decode()]).str.replace_all(r'"\s*"|(")[^"]+"', "$1")
    line, between = pl.col("line"), f"\\x{ord(mark):02x}"
    n_cells = line.str.count_matches(mark, literal=True) + 1
    n_filled = line.str.strip_chars_end(f"{mark} ").str.count_matches(mark, literal=True) + 1
    is_remark = pl.lit(cells.to_series().str.contains(rf"^{_COMMENT}+( [^\n]*)?$").fill_null(False))
    has_figure = line.str.contains(rf"{between}\s*-?\d[\d.,]*\s*({between}|$)")
    is_comment = (
        pl.when(n_cells == cells.width)
        .then(is_remark & ((n_filled == 1) | (line.str.starts_with("# ") & ~has_figure)))
        .otherwise(is_remark | line.str.contains(rf"^{_COMMENT}[^{between}]*( |$)"))
    )
    lines = bare.str.split("\n").explode().to_frame()
    return lines.select(
        n_cells=n_cells, n_filled=n_filled, is_comment=is_comment & (cells.width > 1)
    )


def _rows_at(text: bytes, offsets: list[int]) -> list[int]:
    """The rows, from 0, in which some cells of strict text start."""
    rows, row, at = [], 0, 0
    for offset in offsets:
        row += b"".join(text[at:offset].split(b'"')[::2]).count(b"\n")
        rows.append(row)
        at = offset
    return rows
