"""Lines of text as cells, with every line accounted for."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from allsorts.core.errors import InputError, count_of
from allsorts.core.runner import blocks
from allsorts.core.sheet import Sheet
from allsorts.io import limits
from allsorts.io.headers import Header
from allsorts.io.layout import frame_table, row_notes
from allsorts.io.quoting import strictly_quoted

# The apostrophe that our own files put before text that a spreadsheet would run.
GUARD = r"^'(\s*[=+\-@＝＋－＠]|[\t\r])"  # noqa: RUF001


def read_rows(
    text: bytes, n_skipped: int, mark: str, sheet: Sheet, header: Header, is_last: bool
) -> tuple[Sheet, int]:
    """Fill a sheet with the rows below some lines, and say how many rows they span."""
    width, start = len(header.names), 0
    for _ in range(n_skipped):
        start = text.find(b"\n", start) + 1 or len(text)
    if is_last and text.endswith(b"\n\n"):
        text = text.rstrip(b"\n") + b"\n"
    try:
        cells = _parsed(text, mark, n_skipped)
        is_strict = cells.width == width and _is_faithful(cells, text, start, mark)
    except pl.exceptions.PolarsError:
        is_strict = False
    if not is_strict:
        return _read_loose(text[start:], mark, sheet, header, is_last)
    return _finished(frame_table(sheet, header, cells, is_last), text), cells.height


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
    """Whether polars met nothing that it passes over: short rows, comments, rows within quotes."""
    has_quotes, between = text.find(b'"', start) >= 0, cells.width - 1
    if b"#" in text and cells.to_series().str.contains(r"^#(\S*\s|$)").any():
        return False
    if has_quotes and text.find(f'{mark} "'.encode(), start, start + 100_000) >= 0:
        return False
    n_marks = pl.all().str.count_matches(mark, literal=True)
    if has_quotes and between and _count(text, start, "\n") > cells.height - (text[-1:] != b"\n"):
        n_breaks = pl.all().str.count_matches("\n[^\n]")
        if any(cells.select(((n_breaks > 0) & (n_marks >= between * n_breaks)).any()).row(0)):
            return False
    if not cells[:, -1].has_nulls():
        return True
    spare = _count(text, start, mark) - between * cells.height
    if has_quotes:
        spare -= sum(cells.select(n_marks.sum()).row(0))
    return spare == 0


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
    lines = _lines(text, mark, width).with_row_index("row", header.first_row + 1)
    if lines["is_comment"].any():
        cells = cells.select(pl.when(~lines["is_comment"]).then(pl.all()))
    sheet = frame_table(sheet, header, cells, is_last)
    kept = lines.clear() if sheet.rows is None else lines[sheet.rows - (header.first_row + 1)]
    for row, n_cells in kept.filter(pl.col("n_filled") > width).select("row", "n_cells").rows():
        raise InputError(
            f"{sheet.origin}, row {row} has {count_of(n_cells, 'cell')}, but the header has "
            f"{width}. Quote any cell that holds {sheet.separator!r}, and close every quotation."
        )
    short, comments = kept.filter(pl.col("n_cells") < width), lines.filter("is_comment")
    if not is_ended and short["row"].to_list() == [lines["row"][-1]]:
        raise InputError(
            f"{sheet.origin} ends within row {short['row'][0]}, which has "
            f"{count_of(short['n_cells'][0], 'cell')} of {width}. Copy it again, or end that line."
        )
    notes = [
        *row_notes(sheet, short["row"], "with too few cells", "The last cells are gaps."),
        *row_notes(sheet, comments["row"], "starting with #", "Each was skipped as a comment."),
        *row_notes(
            sheet,
            lines["row"].gather(_rows_at(text, strays)),
            "with a quotation mark that closes no cell",
            "It was kept as text.",
        ),
    ]
    return _finished(replace(sheet, notes=(*sheet.notes, *notes)), text), cells.height


def _lines(text: bytes, mark: str, width: int) -> pl.DataFrame:
    """Each row of strict text: its cells, those up to its last entry, and if it is a comment."""
    bare = pl.Series("line", [text[:-1].decode()]).str.replace_all(r'"\s*"|(")[^"]+"', "$1")
    line, between = pl.col("line"), re.escape(mark).replace("\\\t", "\t")
    n_cells = line.str.count_matches(mark, literal=True) + 1
    has_figure = line.str.contains(rf"{between}\s*-?\d[\d.,]*\s*({between}|$)")
    is_comment = (
        pl.when(n_cells == width)
        .then(line.str.contains(r"^#+ ") & ~has_figure)
        .otherwise(line.str.contains(rf"^#+($|[^{between}]* )|^#[^{between}]*$"))
    )
    return (
        bare.str.split("\n")
        .explode()
        .to_frame()
        .select(
            n_cells=n_cells,
            n_filled=line.str.strip_chars_end(f"{mark} ").str.count_matches(mark, literal=True) + 1,
            is_comment=is_comment & (width > 1),
        )
    )


def _rows_at(text: bytes, offsets: list[int]) -> list[int]:
    """The rows, from 0, in which some cells of strict text start."""
    rows, row, at = [], 0, 0
    for offset in offsets:
        row += b"".join(text[at:offset].split(b'"')[::2]).count(b"\n")
        rows.append(row)
        at = offset
    return rows


def _finished(sheet: Sheet, text: bytes) -> Sheet:
    """The sheet without our guards against formulas. One with a huge cell is refused."""
    frame, step = sheet.frame, limits.CELL_BYTES // 2
    ends = range(step, len(text), step)
    has_long_line = any(text.find(b"\n", end - step, end) < 0 for end in ends)
    if len(text) > limits.CELL_BYTES and frame.height and (has_long_line or b'"' in text):
        for cells in frame:
            if (
                is_huge := cells.str.len_bytes() > limits.CELL_BYTES
            ).any() and sheet.rows is not None:
                raise InputError(
                    f"{sheet.origin}, row {sheet.rows.filter(is_huge)[0]}: column {cells.name!r} "
                    f"has a cell of more than {limits.CELL_BYTES:,} bytes. Shorten it."
                )
    if b"'" in text and frame.height:
        guarded = [cells for cells in frame if cells.str.starts_with("'").any()]
        frame = frame.with_columns(cells.str.replace(GUARD, "$1") for cells in guarded)
    return replace(sheet, frame=frame)
