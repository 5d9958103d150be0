"""Writing the sheets of a workbook, in which no cell is ever a formula or a link."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import polars as pl

from allsorts.core.errors import InputError
from allsorts.parsing.columns import as_strings, is_gap

MOST_ROWS, MOST_COLUMNS, MOST_LETTERS = 1_048_575, 16_384, 32_767  # Excel's, under a header
_PLAIN = r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?$"  # no leading zero, and no digit that Excel drops
_WAY_OUT = "Write .csv or .parquet instead."


def check_fits_sheet(n_rows: int, n_columns: int) -> None:
    """Refuse a table that a sheet would cut short."""
    for count, most, what in (n_rows, MOST_ROWS, "rows"), (n_columns, MOST_COLUMNS, "columns"):
        if count > most:
            raise InputError(f"A sheet holds {most:,} {what}, not {count:,}. {_WAY_OUT}")


@contextmanager
def workbook(file: IO[bytes]) -> Iterator[Any]:
    """An XlsxWriter workbook whose rows wait on the disk, and so must come from the top down."""
    import xlsxwriter

    with tempfile.TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder})
        book.use_zip64()
        yield book
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the `OSError` that it wraps


def add_table(
    book: Any,
    name: str | None,
    frames: Iterable[pl.DataFrame],
    decimals: int | None = None,
    may_group: bool = False,
) -> Any:
    """A new sheet of rows under their header. With ``may_group``, 1.234 may be over a thousand."""
    sheet, row = book.add_worksheet(name), 0
    sheet.freeze_panes(1, 0)
    formats = {"date": "yyyy-mm-dd", "datetime": "yyyy-mm-dd hh:mm:ss"}
    formats = {name: book.add_format({"num_format": code}) for name, code in formats.items()}
    for frame in frames:
        rows = zip(*(_values(cells, decimals, may_group) for cells in frame), strict=True)
        for cells in rows if row else (frame.columns, *rows):
            for column, cell in enumerate(cells):
                if isinstance(cell, str):
                    write_text(sheet, row, column, cell)
                elif cell is not None:
                    sheet.write(row, column, cell, formats.get(type(cell).__name__))
            row += 1
    return sheet


def _values(cells: pl.Series, decimals: int | None, may_group: bool) -> list[Any]:
    """A column's cells as the types that a sheet has. Numbers typed as text become numbers."""
    if cells.dtype.is_float():
        numbers = cells.cast(pl.String).cast(pl.Float64).fill_nan(None)  # a float32's own digits
        values = (numbers if decimals is None else numbers.round(decimals)).to_list()
        return [str(x) if x and abs(x) == float("inf") else x for x in values]
    is_naive = cells.dtype == pl.Date or (cells.dtype == pl.Datetime and not _has_zone(cells))
    if cells.dtype == pl.Boolean or (is_naive and (cells.dt.year() > 1900).all()):
        return cells.to_list()
    text = as_strings(cells)
    if (text.str.len_chars() > MOST_LETTERS).any():
        raise InputError(
            f"A sheet's cell holds {MOST_LETTERS:,} characters, and one in the column "
            f"{cells.name!r} has more. {_WAY_OUT}"
        )
    typed = text.filter(~is_gap(text))
    is_open = may_group and typed.str.contains(r"\.[0-9]{3}$").any()
    if is_open or not typed.str.contains(_PLAIN).all():
        return text.to_list()
    if typed.cast(pl.Float64).n_unique() < typed.n_unique():  # codes, such as 1.1 and 1.10
        return text.to_list()
    numbers = text.cast(pl.Float64, strict=False).fill_nan(None)
    return [cell if x is None else x for x, cell in zip(numbers, text, strict=True)]


def _has_zone(cells: pl.Series) -> bool:
    return isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone is not None


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """Write a cell that is text, whatever it looks like."""
    if text.startswith("<r>"):  # which XlsxWriter would take for markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    elif style and not text:
        sheet.write_blank(row, column, None, style)
    else:
        sheet.write_string(row, column, text, style)
