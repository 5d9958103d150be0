"""The table under a header: among blank rows and repeated headers, above totals and footnotes."""

import re
import unicodedata
from dataclasses import replace
from typing import Any

import polars as pl

from allsorts.core.notes import CountedCells
from allsorts.core.sheet import Sheet
from allsorts.io.entries import FIGURE
from allsorts.io.headers import Header

_TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt", re.IGNORECASE)
_MARKER = re.compile(r"(\(?\w\)|\[\w\]|\d[./] (?=\D)|[*†‡§¹²³⁴©]+ ?)\s*[^\W\d]")
_CAPTION = re.compile(r"(data )?(sources?|(foot)?notes?|quelle|fuente)\s*(\d\s*)?:", re.IGNORECASE)
_MOST_FOOTNOTES = 40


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
    notes = [*sheet.notes, *(f"{sheet.origin}: {note}." for note in header.notes)]
    repeats = _repeated_headers(frame)
    notes += row_notes(sheet, rows.gather(repeats), "with the header again", "Each was skipped.")
    if len(unwanted := pl.concat([_blank_rows(frame), repeats])):
        is_kept = pl.repeat(True, frame.height, eager=True).scatter(unwanted, False)
        frame, rows = frame.filter(is_kept), rows.filter(is_kept)
    end = _end_of_data(frame, rows) if is_last else frame.height
    if end < frame.height:
        notes.append(f"{sheet.origin}: skipped the totals or footnotes from row {rows[end]} on.")
    key = frame.columns[0] if header.has_row_names else None
    return replace(sheet, frame=frame.head(end), rows=rows.head(end), notes=tuple(notes), key=key)


def row_notes(sheet: Sheet, rows: pl.Series, flaw: str, outcome: str) -> list[str]:
    """A note that counts some rows, if there are any. Those of a file's pieces add up."""
    if rows.is_empty():
        return []
    return [CountedCells.of((sheet.origin, flaw, f". {outcome}"), len(rows), f"row {rows[0]}")]


def _repeated_headers(frame: pl.DataFrame) -> pl.Series:
    """The places of the headers of files that were pasted below the first."""
    rows = pl.Series(dtype=pl.UInt32)
    if frame.width > 1 and frame.dtypes[:2] == [pl.String] * 2:
        rows = (frame.to_series() == frame.columns[0]).arg_true()
    for cells in frame:
        if rows.is_empty():
            break
        rows = rows.filter(cells.gather(rows).cast(pl.String) == cells.name)
    # In tick boxes, a row of the columns' names is someone who ticked them all.
    is_ticked = len(rows) and frame.to_series().drop_nulls().n_unique() == 1
    return rows.clear() if is_ticked else rows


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
    """How many rows come before any footnotes, and any row of totals."""
    end = frame.height
    if end < 3 or frame.width < 2:
        return end
    top = frame.head(min(end // 2, 20))
    for row in range(end - 1, max(end - _MOST_FOOTNOTES, 0), -1):
        cells = {at: str(cell) for at, cell in enumerate(frame.row(row)) if cell not in (None, "")}
        if not cells or not _is_remark(list(cells.values()), top.row(0)):
            break
        remark = " ".join(map(str.strip, cells.values()))
        # Alone in a later column, it may be the only answer of an object without an id.
        is_alone = list(cells) == [0] or (0 in cells and cells[max(cells)].startswith(" "))
        is_apart = rows[row] > rows[row - 1] + 1 and " " in remark and is_alone
        if is_apart or _is_footnote(remark, top.to_series(min(cells)).to_list(), is_alone):
            end = row
    last = {
        name: str(cell).strip() for name, cell in frame.row(end - 1, named=True).items() if cell
    }
    entries = list(last.values())
    if entries[1:] and _TOTAL.fullmatch(entries[0]) and all(map(FIGURE.fullmatch, entries[1:])):
        labels = frame[next(iter(last))].head(end - 1)
        return end if entries[0] in labels else end - 1
    return end


def _is_remark(cells: list[str], first_row: tuple[Any, ...]) -> bool:
    """Whether a row's entries may be one remark: alone, after its sign, or cut at its commas."""
    text, *rest = cells
    is_cut = all(cell.startswith(" ") for cell in rest) and not str(first_row[1]).startswith(" ")
    is_signed = len(rest) == 1 and len(text) <= 3 and not FIGURE.fullmatch(rest[0])
    return not rest or is_cut or (is_signed and len(first_row) > 2) or bool(_CAPTION.match(text))


def _is_footnote(remark: str, entries: list[Any], is_alone: bool) -> bool:
    """Whether a remark is unlike the first entries of its column."""
    texts = [str(entry).strip() for entry in entries if entry is not None]
    if remark == "```":  # the end of a table that was pasted from Markdown
        return True
    if _MARKER.match(remark) or _CAPTION.match(remark):
        return not any(_MARKER.match(text) or _CAPTION.match(text) for text in texts)
    if not texts or not is_alone:
        return False
    if all(map(FIGURE.fullmatch, texts)):
        return " " in remark and bool(re.search(r"[^\W\d]{3}", remark))
    return len(remark.split()) > 2 * max(len(text.split()) for text in texts) + 1


def distinct_names(names: list[str]) -> list[str]:
    """Headers without stray spaces. A blank one is named by its place, a repeat is numbered."""
    seen: dict[str, None] = {}
    copies: dict[str, int] = {}
    for place, name in enumerate(names, 1):
        base = " ".join(unicodedata.normalize("NFC", name).split()) or f"column {place}"
        if re.fullmatch(r"\*|\^.*\$", base):  # polars would take it for a pattern
            base = f"({base})"
        name = base
        while name in seen:
            copies[base] = copies.get(base, 1) + 1
            name = f"{base} ({copies[base]})"
        seen[name] = None
    return list(seen)
