"""Excel and OpenDocument workbooks."""

import io
import logging
import re
from dataclasses import replace
from typing import Any

import polars as pl

from allsorts.core.errors import InputError, unknown
from allsorts.core.names import find_name, name_key
from allsorts.core.sheet import Sheet
from allsorts.io import limits
from allsorts.io.entries import FIGURE
from allsorts.io.headers import TOP_ROWS, find_header
from allsorts.io.layout import frame_table
from allsorts.parsing.columns import as_strings

_FRONT_MATTER = re.compile(
    r"(table of )?contents?|toc|index|cover( page| sheet)?|title|read ?me|about|info(rmation)?"
    r"|notes?|instructions|metadata|legend|code ?book|(data )?dictionary",
    re.IGNORECASE,
)
_FEW_ROWS = 15
_NUMBER = r"^-?(0|[1-9]\d{0,14})(\.\d*[1-9])?$"  # as a number in a cell is shown, unlike 007

logging.getLogger("fastexcel").addHandler(logging.NullHandler())  # or it warns on stderr


def read_workbook(data: bytes, sheet: Sheet, wanted: str | None, is_table: bool) -> Sheet:
    """Fill a sheet from the wanted sheet of a workbook, or else from its first table."""
    import zipfile
    import zlib

    import fastexcel

    try:
        if data.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(data)), sheet.origin)
        book = fastexcel.read_excel(data)
        names = book.sheet_names
        chosen = wanted and find_name(wanted, names)
        if wanted and not chosen and is_table:
            raise unknown(f"sheet of {sheet.origin}", wanted, names)
        loaded = [
            book.load_sheet(name, header_row=None, skip_rows=0, n_rows=TOP_ROWS, dtypes="string")
            for name in ([chosen] if chosen else names)
        ]
        tops = {
            own.name: [[cell or "" for cell in row] for row in own.to_polars().rows()]
            for own in [own for own in loaded if own.height and own.visible == "visible"] or loaded
        }
        chosen = _first_table(tops)
        if others := " or ".join(repr(name) for name in tops if name != chosen):
            note = f"{sheet.origin}: read sheet {chosen!r}. Choose {others} with --sheet."
            sheet = replace(sheet, notes=(note,))
        if (header := find_header(tops[chosen])) is None:
            return sheet
        return frame_table(sheet, header, _body(book, chosen, header.first_row))
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(
            f"{sheet.origin} cannot be opened as a workbook. Save it again, without a password."
        ) from error


def _check_size(archive: Any, origin: str) -> None:
    """Refuse a sheet whose cells lie too far apart. The library would abort for lack of memory."""
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()), origin)
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml|content\.xml", name):
            measure = _open_document_extent if name == "content.xml" else _excel_extent
            height, width = measure(archive.read(name))
            if height * width > limits.SHEET_CELLS:
                raise InputError(
                    f"A sheet of {origin} reaches row {height:,} and column {width:,}, and the "
                    f"limit is {limits.SHEET_CELLS:,} cells. Clear any cell that lies far from the "
                    "table, or save it as CSV."
                )


def _excel_extent(xml: bytes) -> tuple[int, int]:
    """The last row and column with a value, or more. A cell with only a format closes at once."""
    text = pl.Series([xml.decode(errors="ignore")])
    for n_letters, n_digits in (1, 6), (2, 4), (3, 3):  # most sheets are plainly within the limit
        if not text.str.contains(
            rf"""r=["']([A-Z]{{{n_letters + 1}}}|[A-Z]+\d{{{n_digits + 1}}})"""
        )[0]:
            return 10**n_digits, 26**n_letters
    cells = text.str.extract_all(r"""\sr=["'][A-Z]{1,7}\d{1,12}["']([^>]*[^/>])?>""").explode()
    height: Any = cells.str.extract(r"(\d+)").cast(pl.Int64).max()
    columns = cells.str.extract("([A-Z]+)").drop_nulls().unique()
    widths = (sum(26**at * (ord(c) - 64) for at, c in enumerate(own[::-1])) for own in columns)
    return height or 0, max(widths, default=0)


def _open_document_extent(xml: bytes) -> tuple[int, int]:
    """As `_excel_extent`, over all the sheets. Empty rows and cells come as a count of repeats."""
    height = width = row = column = 0
    for tag, attributes in re.findall(rb"<table:table(|-row|-cell)((?:\s[^>]*)?)/?>", xml):
        repeated = re.search(rb'-repeated="(\d{1,12})"', attributes)
        count = int(repeated[1]) if repeated else 1
        if tag == b"-cell":
            column += count
            if b"value-type" in attributes:
                height, width = max(height, row), max(width, column)
        else:
            row, column = (row + count if tag else 0), 0
    return height, width


def _first_table(tops: dict[str, list[list[str]]]) -> str:
    """The first sheet that holds a table, and is not about the others."""
    tables = [name for name, rows in tops.items() if len(rows) > 2 and len(rows[0]) > 1]
    data = [name for name in tables if not _is_front_matter(name, {n: tops[n] for n in tables})]
    return (data or tables or list(tops))[0]


def _is_front_matter(name: str, tops: dict[str, list[list[str]]]) -> bool:
    """Whether a sheet is a cover, or lists the other sheets or their columns."""
    if _FRONT_MATTER.fullmatch(name.strip()):
        return True
    rows = tops[name]
    cells = [name_key(cell) for row in rows for cell in row if cell]
    is_wordy = sum(bool(FIGURE.fullmatch(cell)) for cell in cells) < len(cells) / 5
    listed = {name_key(cell) for row in rows[1:] for cell in row[:2]}
    for other, top in tops.items():
        if other == name:
            continue
        header = find_header(top)
        columns = {name_key(own) for own in header.names if own} if header else set()
        if len(columns & listed) > max(len(columns) / 2, 1) and not any(
            len(columns.intersection(map(name_key, row))) > 1 for row in rows
        ):
            return True
        is_small = len(rows) <= _FEW_ROWS and len(top) >= 2 * len(rows)
        if (is_wordy and is_small) or (name_key(other) in listed and (is_wordy or is_small)):
            return True
    return False


def _body(book: Any, name: str, first_row: int) -> pl.DataFrame:
    """The cells under the header, in which numbers keep their type and all their digits."""
    import fastexcel

    def load(dtypes: str | None) -> pl.DataFrame:
        options = {"header_row": None, "skip_rows": first_row, "schema_sample_rows": None}
        return book.load_sheet(name, dtypes=dtypes, **options).to_polars()

    try:
        frame = load(None)
    except fastexcel.CalamineCellError:  # an error such as #NAME? has no type, but reads as a gap
        frame = load("string")
    # Among words, a number is rounded to nine decimals.
    texts = [cells for cells in frame if cells.dtype == pl.String]
    if rounded := [cells for cells in texts if cells.str.contains(r"^-?(0|\d+\.\d+)$").any()]:
        numbers = load("float")
        frame = frame.with_columns(_unrounded(cells, numbers[cells.name]) for cells in rounded)
    # A time of day is stored as one on the day before the calendar starts.
    times = [cells for cells in frame if cells.dtype == pl.Datetime and cells.count()]
    return frame.with_columns(c.dt.time() for c in times if (c.dt.year() < 1900).all())


def _unrounded(cells: pl.Series, numbers: pl.Series) -> pl.Series:
    is_rounded = cells.str.contains(_NUMBER) & (cells.cast(pl.Float64, strict=False) != numbers)
    return as_strings(numbers).zip_with(is_rounded.fill_null(False), cells)
