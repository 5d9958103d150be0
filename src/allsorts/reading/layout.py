"""Where the table lies in a file: under titles, among blank rows, above totals and footnotes."""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_low

import polars as pl

from allsorts.errors import count_of
from allsorts.objects import Sheet

TOP_ROWS = 60  # the header is looked for among these
_FIGURE = re.compile(r"[-+$€£]?\d[\d.,:/ -]*(e[-+]?\d+)?%?", re.IGNORECASE)
_UNIT = re.compile(r"[(\[].*[)\]]|[^\d\s]\S{0,7}")
_TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt|average|mean", re.IGNORECASE)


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
    if _is_data(names):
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
    for number, following in pairwise(filled):
        row, after = rows[number], rows[following]
        size = sizes[number] + (not row[0] and len(row) > 1 and bool(row[1]))  # pandas' index
        later = [rows[other] for other in filled if other > following]
        names_follow = not _figures(after) and any(map(_figures, later))
        is_title = (
            2 * size <= usual
            or (names_follow and size < sizes[following] and _is_headed(after, later))
            or (size <= 2 and (row[0].endswith(":") or row[0].startswith("# ")))
            or row[0].lower().startswith("sep=")
        )
        if not is_title:
            return filled[0] if _FIGURE.fullmatch(row[0]) and not names_like(row) else number
    return filled[0]


def names_like(row: list[str]) -> bool:
    """Whether a row that starts with a figure can still be a header, as a curve's is."""
    return all(map(_FIGURE.fullmatch, filter(None, row)))


def _figures(row: list[str]) -> list[int]:
    return [place for place, cell in enumerate(row) if _FIGURE.fullmatch(cell)]


def _is_headed(row: list[str], later: list[list[str]]) -> bool:
    """Whether a row has a word, and not a gap, over each figure below it."""
    words = [row[place] for place in _figures(later[0]) if place < len(row)]
    return all(words) and len(set(filter(None, row))) == sum(map(bool, row))


def _is_data(row: list[str]) -> bool:
    """Whether a row holds only numbers, which do not run in order as a curve's headers do."""
    try:
        steps = [b - a for a, b in pairwise(float(cell.replace(",", ".")) for cell in row)]
    except ValueError:
        return False
    if len(row) < 5:
        return row != [str(place) for place in range(len(row))] and bool(_figures(row))
    return not (min(steps) > 0 or max(steps) < 0)


def _holds_units(row: list[str], later: list[list[str]]) -> bool:
    """Whether a row has no id and no figure, only short signs over columns of figures."""
    numeric = {place for other in later for place in _figures(other)}
    cells = {place: cell for place, cell in enumerate(row) if cell}
    signs = [cell for cell in cells.values() if cell.lower() not in ("na", "n/a", "nan", "-", "?")]
    return (
        bool(signs)
        and cells.keys() <= numeric
        and all(map(_UNIT.fullmatch, cells.values()))
        and (0 not in cells or len(set(signs)) > 1)
        and any(all(other[:1]) for other in later)
    )


def frame_table(sheet: Sheet, header: Header, body: pl.DataFrame) -> Sheet:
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
    rows = pl.int_range(header.first_row + 1, header.first_row + 1 + frame.height, eager=True)
    # With one column, a quoted empty cell is the only way to write a gap.
    blank = frame[:, 0].is_null() if frame.width == 1 else _blank(frame[:, 0])
    for cells in frame.get_columns()[1:]:
        if not blank.any():
            break
        blank &= _blank(cells)
    if blank.any():
        frame, rows = frame.filter(~blank), rows.filter(~blank)
    end = _end_of_data(frame, rows)
    notes = header.notes.copy()
    if end < frame.height:
        notes.append(f"skipped the totals or footnotes from row {rows[end]} on")
    said = (*sheet.notes, *(f"{sheet.origin}: {note}." for note in notes))
    return replace(sheet, frame=frame.head(end), rows=rows.head(end), notes=said)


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
    last = [str(cell).strip() for cell in frame.row(end - 1) if cell not in (None, "")]
    label = next((cell for cell in frame.row(end - 1) if cell not in (None, "")), "")
    if last[1:] and _TOTAL.fullmatch(last[0]) and len(_figures(last)) == len(last) - 1:
        column = frame[:, frame.row(end - 1).index(label)].head(end - 1)
        return end - (label not in column)
    return end


def distinct_names(names: list[str]) -> list[str]:
    """Headers without stray spaces. A blank one is named by its place, a repeat is numbered."""
    seen: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        base = " ".join(unicodedata.normalize("NFC", name).split()) or f"column {place}"
        name, copy = base, 1
        while name in seen:
            copy += 1
            name = f"{base} ({copy})"
        seen[name] = None
    return list(seen)
