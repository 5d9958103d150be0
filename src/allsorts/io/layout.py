"""Where the table lies in a file: under titles, among blank rows, above totals and footnotes."""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_low

import polars as pl

from allsorts.core.errors import count_of
from allsorts.core.sheet import Sheet
from allsorts.parsing.columns import GAPS

TOP_ROWS = 60  # the header is looked for among these
_FIGURE = re.compile(r"[-+$€£]?\d[\d.,:/ -]*(e[-+]?\d+)?%?", re.IGNORECASE)
_UNIT = re.compile(r"[(\[].*[)\]]|[^\W\d]{1,4}|years|[^\d\s<>]{0,5}[/%$€£°][^\d\s]{0,5}")
_TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """The names of a file's columns and where they stand. Rows count from 0."""

    names: list[str]
    row: int
    first_row: int  # of the data
    notes: list[str]


def find_header(rows: list[list[str]]) -> Header | None:
    """The header among the top rows of a file, or None if they are all blank."""
    rows = [[cell.strip() for cell in row] for row in rows]
    filled = [number for number, row in enumerate(rows) if any(row)]
    if not filled:
        return None
    at = _header_row(rows, filled)
    names, below = rows[at], [number for number in filled if number > at]
    above = filled.index(at)
    notes = [f"skipped {count_of(above, 'row')} above the header (row {at + 1})"] * bool(above)
    if not above and _is_data(names, [rows[number] for number in below]):
        notes.append("found no header, so the columns are named x0, x1 and so on")
        return Header([f"x{place}" for place in range(len(names))], at, at, notes)
    while not names[-1] and any(len(rows[number]) < len(names) for number in below[:1]):
        names = names[:-1]  # a separator at the end of the header alone
    if len(below) > 1 and _holds_units(rows[below[0]], [rows[number] for number in below[1:]]):
        notes.append(f"skipped row {below[0] + 1}, which holds units")
        return Header(names, at, below[0] + 1, notes)
    return Header(names, at, at + 1, notes)


def _header_row(rows: list[list[str]], filled: list[int]) -> int:
    """The first row about as full as the data, unless a fuller row of names comes next."""
    sizes = {number: sum(map(bool, rows[number])) for number in filled}
    usual = median_low([sizes[number] for number in filled[len(filled) // 2 :]])
    for before, number in pairwise(filled[:10]):  # details of an export, then a blank row
        is_wider = sizes[number] > max(sizes[other] for other in filled if other < number)
        if number > before + 1 and is_wider and not _figures(rows[number]):
            return number
    for number, following in pairwise(filled):
        row, after = rows[number], rows[following]
        size = sizes[number] + (not row[0] and len(row) > 1 and bool(row[1]))  # pandas' index
        later = [rows[other] for other in filled if other > following]
        names_follow = not _figures(after) and any(map(_figures, later))
        is_remark = size <= 2 and (row[0].endswith(":") or row[0].startswith(("# ", "sep=")))
        is_title = (
            2 * size <= usual
            or (is_remark and (names_follow or size < usual))
            or (size < sizes[following] and names_follow and _is_headed(after, later[0]))
        )
        if not is_title:
            # A row that starts with a figure is data, under a header that is too short for it.
            return filled[0] if _FIGURE.fullmatch(row[0]) else number
    return filled[0]


def _figures(row: list[str]) -> list[int]:
    return [place for place, cell in enumerate(row) if _FIGURE.fullmatch(cell)]


def _is_headed(row: list[str], below: list[str]) -> bool:
    """Whether a row has distinct words, and one over each figure below it."""
    words = [cell for cell in row if cell]
    return len(set(words)) == len(words) and all(all(row[p : p + 1]) for p in _figures(below))


def _is_data(row: list[str], later: list[list[str]]) -> bool:
    """Whether a row holds words that recur below, and numbers unlike a curve's headers."""
    numbers = []
    for place, cell in enumerate(row):
        if re.fullmatch(r"-?\d+([.,]\d+)?(e[-+]?\d+)?", cell, re.IGNORECASE):
            numbers.append(float(cell.replace(",", ".")))
        elif not cell or not any(other[place : place + 1] == [cell] for other in later):
            return False
    if len(numbers) < len(row):
        return bool(numbers)
    in_order = sorted(set(numbers)) in (numbers, numbers[::-1])
    return not (in_order and len(row) >= 5) and row != [str(place) for place in range(len(row))]


def _holds_units(row: list[str], later: list[list[str]]) -> bool:
    """Whether a row has no id and no figure, only short signs over columns of figures."""
    numeric = {place for other in later for place in _figures(other)}
    cells = {place: cell for place, cell in enumerate(row) if cell.lower() not in GAPS}
    return (
        bool(cells)
        and cells.keys() <= numeric
        and all(map(_UNIT.fullmatch, cells.values()))
        and not any(cell in other for cell in cells.values() for other in later)
        and (0 not in cells or len(set(cells.values())) > 1)
    )


def frame_table(sheet: Sheet, header: Header, body: pl.DataFrame, is_last: bool = True) -> Sheet:
    """Fill a sheet with the rows under a header, less blank ones, footnotes and totals."""
    if body.is_empty():
        return replace(sheet, frame=pl.DataFrame(schema=distinct_names(header.names)))
    kept = [
        (name, cells)
        for name, cells in zip(header.names, body.iter_columns(), strict=False)
        if name or not _blank(cells).all()
    ]
    frame = pl.DataFrame([cells for _, cells in kept])
    frame.columns = distinct_names([name for name, _ in kept])
    first = header.first_row + 1
    rows = pl.int_range(first, first + frame.height, dtype=pl.UInt32, eager=True)
    if len(blank := _blank_rows(frame)):
        is_kept = pl.repeat(True, frame.height, eager=True).scatter(blank, False)
        frame, rows = frame.filter(is_kept), rows.filter(is_kept)
    end = _end_of_data(frame, rows) if is_last else frame.height
    notes = header.notes.copy()
    if end < frame.height:
        notes.append(f"skipped the totals or footnotes from row {rows[end]} on")
    said = (*sheet.notes, *(f"{sheet.origin}: {note}." for note in notes))
    return replace(sheet, frame=frame.head(end), rows=rows.head(end), notes=said)


def _blank_rows(frame: pl.DataFrame) -> pl.Series:
    """The places of the rows with nothing in them."""
    first = frame.to_series()
    if frame.width == 1:  # a quoted empty cell is then the only way to write a gap
        return first.is_null().arg_true()
    # Comparing is much quicker than stripping, and no white space sorts between these two.
    is_filled = (
        first.is_between(pl.lit("!"), pl.lit("~"))
        if first.dtype == pl.String
        else first.is_not_null()
    )
    rows = (~is_filled.fill_null(False)).arg_true()
    for cells in frame:
        if not len(rows):
            break
        rows = rows.filter(_blank(cells.gather(rows)))
    return rows


def _blank(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return cells.is_null()
    return cells.str.strip_chars().fill_null("") == ""


def _end_of_data(frame: pl.DataFrame, rows: pl.Series) -> int:
    """How many rows come before any lone remarks after a blank row, and any row of totals."""
    end = frame.height
    if end < 3 or frame.width < 2:
        return end
    for row in range(end - 1, max(end - 10, 0), -1):
        first, *rest = frame.row(row)
        if any(cell not in (None, "") for cell in rest) or " " not in str(first).strip():
            break
        if rows[row] > rows[row - 1] + 1:
            end = row
    last = {
        name: str(cell).strip() for name, cell in frame.row(end - 1, named=True).items() if cell
    }
    entries = list(last.values())
    if entries[1:] and _TOTAL.fullmatch(entries[0]) and len(_figures(entries)) == len(entries) - 1:
        return end - (entries[0] not in frame[next(iter(last))].head(end - 1))  # unless a label
    return end


def distinct_names(names: list[str]) -> list[str]:
    """Headers without stray spaces. A blank one is named by its place, a repeat is numbered."""
    seen: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        base = " ".join(unicodedata.normalize("NFC", name).split()) or f"column {place}"
        if re.fullmatch(r"\*|\^.*\$", base):  # polars would take it for a pattern
            base = f"({base})"
        name, copy = base, 1
        while name in seen:
            copy += 1
            name = f"{base} ({copy})"
        seen[name] = None
    return list(seen)
