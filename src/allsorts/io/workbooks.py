"""Excel and OpenDocument workbooks."""

from dataclasses import replace
from typing import Any

from allsorts.core.errors import InputError, unknown
from allsorts.core.names import name_key
from allsorts.core.sheet import Sheet
from allsorts.io.layout import TOP_ROWS, find_header, frame_table


def read_workbook(data: bytes, sheet: Sheet, wanted: str | None, is_table: bool) -> Sheet:
    """Fill a sheet from the wanted sheet of a workbook, or else from its first table."""
    import fastexcel

    try:
        book = fastexcel.read_excel(data)
        names = book.sheet_names
        chosen = next((n for n in names if wanted and name_key(n) == name_key(wanted)), None)
        if wanted and not chosen and is_table:
            raise unknown(f"sheet of {sheet.origin}", wanted, names)
        if len(names) == 1:
            chosen = names[0]
        elif not chosen:
            chosen, others = _first_table(book)
            if others:
                note = f"{sheet.origin}: read sheet {chosen!r}. Choose {others} with --sheet."
                sheet = replace(sheet, notes=(note,))
        top = book.load_sheet(
            chosen, header_row=None, skip_rows=0, n_rows=TOP_ROWS, dtypes="string"
        )
        rows = top.to_polars().rows()
        header = find_header([[cell or "" for cell in row] for row in rows])
        if header is None:
            return sheet
        # Loaded again without the header, so that numbers keep their type and all their digits.
        body = book.load_sheet(
            chosen, header_row=None, skip_rows=header.first_row, schema_sample_rows=None
        )
        return frame_table(sheet, header, body.to_polars())
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{sheet.origin} cannot be opened as a workbook. Save it again, without a password."
        ) from error


def _first_table(book: Any) -> tuple[str, str]:
    """The first visible sheet that is more than a cover page, and the names of the others."""
    sheets = [book.load_sheet(name, header_row=None, dtypes="string") for name in book.sheet_names]
    filled = [sheet for sheet in sheets if sheet.height and sheet.visible == "visible"] or sheets
    chosen = next((sheet for sheet in filled if sheet.width > 1 and sheet.height > 2), filled[0])
    return chosen.name, " or ".join(repr(sheet.name) for sheet in filled if sheet is not chosen)
