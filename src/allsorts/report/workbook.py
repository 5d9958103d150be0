"""The workbook: the profile laid out to be read, the named rows, and the profile's figures."""

import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import IO, Any

import polars as pl

from allsorts.core.wording import clipped
from allsorts.explain.profile import Profile
from allsorts.explain.profile.lines import Cell
from allsorts.explain.profile.table import TableRow
from allsorts.io import sheets
from allsorts.model.census import DECIMALS
from allsorts.report.appearance import SHADE_COLOURS

_INK, _SOFT, _LINE, _WASH = "#1B2430", "#454F5B", "#DFE3E8", "#F0F3F6"
_LABEL_WIDTH, _ASIDE_WIDTH, _LINE_HEIGHT = 50, 14, 13.5  # in digits, and in points
_LETTERS_A_DIGIT = 1.2
_ASIDE_LETTERS = round(_LETTERS_A_DIGIT * _ASIDE_WIDTH)
_HEADER_ROW, _FIRST_ROW, _FIRST_CELL = 3, 6, 2
_ON_ONE_PAGE = 8  # columns of clusters, past which print would be too small


@dataclass(frozen=True)
class Workbook:
    """The contents of a file, for `write_whole`."""

    profile: Profile
    headline: str
    marks: Sequence[str]  # whether each cluster is a real group
    rows: Callable[[], Iterable[pl.DataFrame]] | None
    n_rows: int

    @property
    def notes(self) -> list[str]:
        """What it was to hold, but cannot."""
        if self.rows is None or self.n_rows <= sheets.MOST_ROWS:
            return []
        counted = self.profile.noun.counted(self.n_rows)
        return [
            f"The workbook does not list the {counted}, since a sheet holds {sheets.MOST_ROWS:,} "
            "rows. Take them from the CSV file of labels."
        ]

    def __call__(self, file: IO[bytes]) -> None:
        """Write it."""
        figures = self.profile.figures()
        sheets.check_fits_sheet(figures.height, 2 * figures.width)
        with sheets.workbook(file) as book:
            _ProfileSheet(book, self.profile).write(self.headline, self.marks, self.notes)
            if self.rows and not self.notes:
                sheet = sheets.add_table(book, "Rows", self.rows(), DECIMALS)
                _as_list(sheet, self.n_rows, next(iter(self.rows())))
            _as_list(sheets.add_table(book, "Figures", [figures]), figures.height, figures)


def _as_list(sheet: Any, n_rows: int, first: pl.DataFrame) -> None:
    """Give a table filters, and columns that are wide enough for its first rows."""
    sheet.autofilter(0, 0, n_rows, first.width - 1)
    for at, cells in enumerate(first.head(1000)):
        longest: Any = 0 if cells.dtype.is_float() else cells.cast(pl.String).str.len_chars().max()
        sheet.set_column(at, at, min(max(longest or 0, len(cells.name) + 2), _LABEL_WIDTH) + 2)


class _ProfileSheet:
    """Each cluster has two columns, so that its medians and shares can be real numbers."""

    def __init__(self, book: Any, profile: Profile) -> None:
        self._sheet, self._profile = book.add_worksheet("Profile"), profile
        usual = {"font_size": 10, "font_color": _INK, "valign": "vcenter"}
        self._style = cache(lambda **own: book.add_format(usual | own))
        self._n_columns = _FIRST_CELL + 2 * (1 + len(profile.names))

    def write(self, headline: str, marks: Sequence[str], more_notes: list[str]) -> None:
        """From the top down, as rows leave memory once they are written."""
        profile, sheet = self._profile, self._sheet
        rows = [profile.size_row(), *profile.rows()]
        width = self._set_columns(rows)
        title = f"Profile of the {profile.noun.many}, by cluster"
        self._text(0, 0, title, bold=True, font_size=14)
        self._text(1, 0, headline, font_color=_SOFT)
        self._write_header(marks, width)
        for at, row in enumerate(rows, _FIRST_ROW):
            self._write_row(at, row)
        end = _FIRST_ROW + len(rows)
        for column in range(self._n_columns):
            self._text(end, column, "", top=2)
        for at, note in enumerate([*profile.notes(), *more_notes], end + 1):
            self._text(at, 0, note, font_color=_SOFT, font_size=9)
        sheet.hide_gridlines(2)
        sheet.freeze_panes(_FIRST_ROW, 1)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        sheet.set_landscape()
        sheet.set_margins(*[0.5] * 4)
        sheet.repeat_rows(_HEADER_ROW, _FIRST_ROW - 1)
        sheet.repeat_columns(0, 1)
        sheet.fit_to_pages(math.ceil(len(profile.names) / _ON_ONE_PAGE), 0)

    def _set_columns(self, rows: list[TableRow]) -> int:
        """Make the columns as wide as their cells, and give the width of a cluster's two."""
        cells = [cell for row in rows for cell in row.cells]
        first = max(7, *(len(cell.text) + 2 for cell in cells))
        second = min(max(9, *(round(0.85 * len(cell.aside)) + 1 for cell in cells)), _ASIDE_WIDTH)
        labels = (len(row.label) + 2 for row in rows if row.style != "section")
        label = min(max(20, *labels), _LABEL_WIDTH)
        widths = [label, 0.85 * max(len(row.legend) for row in rows) + 1]
        for at, width in enumerate(widths + [first, second] * (1 + len(self._profile.names))):
            self._sheet.set_column(at, at, width)
        return first + second

    def _write_header(self, marks: Sequence[str], width: int) -> None:
        names = [clipped(name, 160) for name in self._profile.names.values()]
        numbers = [f"Cluster {number}" for number in self._profile.names]
        lines: list[tuple[list[str], dict[str, Any]]] = [
            (["Total", *numbers], {"bold": True, "top": 2}),
            (["", *names], {"text_wrap": True, "valign": "top"}),
            (["", *marks], {"font_color": _SOFT, "font_size": 9, "italic": True, "bottom": 1}),
        ]
        self._sheet.set_row(_HEADER_ROW + 1, max(_height(name, width) for name in names))
        for row, (texts, style) in enumerate(lines, _HEADER_ROW):
            for column in range(_FIRST_CELL):
                self._text(row, column, "", **style)
            for at, text in enumerate(texts):
                column, centred = _FIRST_CELL + 2 * at, self._style(**style, align="center")
                self._sheet.merge_range(row, column, row, column + 1, "", centred)
                sheets.write_text(self._sheet, row, column, text, centred)

    def _write_row(self, at: int, row: TableRow) -> None:
        is_ruled = row.style == "heading" and at > _FIRST_ROW
        style: dict[str, Any] = {"top": 1, "top_color": _LINE} if is_ruled else {}
        if row.style == "section":
            for column in range(self._n_columns):
                self._text(at, column, "" if column else row.label, bold=True, bg_color=_WASH)
            return
        if row.style == "gaps":
            style |= {"font_color": _SOFT, "italic": True}
        asides = (_height(cell.aside, _ASIDE_WIDTH) for cell in row.cells)
        self._sheet.set_row(at, max([_height(row.label, _LABEL_WIDTH), *asides]))
        self._text(at, 0, row.label, **style, text_wrap=True, indent=int(row.style != "heading"))
        lesser = {"font_color": _SOFT, "font_size": 9}
        self._text(at, 1, row.legend, **style | lesser)
        for place, cell in enumerate(row.cells or [Cell()] * (1 + len(self._profile.names))):
            column, fill = _FIRST_CELL + 2 * place, SHADE_COLOURS.get(cell.shade)
            own = style | ({"bg_color": fill} if fill else {})
            if cell.value is None or not math.isfinite(cell.value):
                self._text(at, column, cell.text, **own, align="right")
            else:
                shown = self._style(**own, num_format=_number_format(cell.text))
                self._sheet.write_number(at, column, cell.value, shown)
            aside = cell.aside  # which, if it is long, would wrap within a date
            aside = aside.replace(" to ", " to\n") if len(aside) > _ASIDE_LETTERS else aside
            self._text(at, column + 1, aside, **own | lesser, text_wrap=True)

    def _text(self, row: int, column: int, text: str, **style: Any) -> None:
        sheets.write_text(self._sheet, row, column, text, self._style(**style))


def _height(text: str, width: int) -> float:
    """Of a row in which a text wraps. Spreadsheets do not fit rows to merged cells."""
    most = round(_LETTERS_A_DIGIT * width)
    return 2 + _LINE_HEIGHT * (1 if len(text) <= most else len(textwrap.wrap(text, most)))


def _number_format(text: str) -> str:
    """The format in which a number reads as the report's text of it does."""
    if "e" in text:
        return "0.00E+00"
    decimals = text.partition(".")[2]
    whole = "0%" if text.endswith("%") else "#,##0" if "," in text else "0"
    return f"{whole}.{'0' * len(decimals)}" if decimals else whole
