"""The names of a file's columns: under any titles, in up to three rows, or missing."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from allsorts.core.errors import count_of
from allsorts.io.entries import FIGURE, YEAR, Below, Row
from allsorts.io.header_rows import MOST_ROWS, goes_on, holds_units, joined_names
from allsorts.io.titles import first_header_row, without_comments
from allsorts.parsing.columns import GAPS

TOP_ROWS = 60  # the header is looked for among these
_UNNAMED = "", "rownames", "row.names", "Unnamed: 0"  # what R and pandas put above row names
_PLAIN = re.compile(r"-?\d+([.,]\d+)?(e[-+]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """The names of a file's columns, and where its data start. Rows count from 0."""

    names: list[str]
    first_row: int
    notes: list[str]
    has_row_names: bool = False


def find_header(typed: list[Row]) -> Header | None:
    """The header among the top rows of a file, or None if they are all blank."""
    rows = [[cell.strip() for cell in row] for row in typed]
    filled = [number for number, row in enumerate(rows) if any(row)]
    if not filled:
        return None
    numbers = without_comments(rows, filled)
    at = first_header_row(typed, rows, numbers)
    numbers = numbers[numbers.index(at) :][:TOP_ROWS]
    top, notes = [rows[number] for number in numbers], []
    if above := filled.index(at):
        notes.append(f"skipped {count_of(above, 'row')} above the header (row {at + 1})")
    if _is_data(top[0], Below(top[1:])):
        notes.append("found no header, so the columns are named x0, x1 and so on")
        width = max(len(top[0]), median_low(map(len, top)))
        return Header([f"x{place}" for place in range(width)], at, notes)
    if _has_row_names(top[0], top[1:]):
        notes.append("the header is one cell short, so the first column names the rows")
        return Header(["row name", *top[0]], at + 1, notes, has_row_names=True)
    depth = 1
    while depth < min(MOST_ROWS, len(top) - 1) and goes_on(top, depth):
        depth += 1
    names = joined_names(top[:depth])
    if depth > 1:
        notes.append(f"named the columns from rows {at + 1} to {numbers[depth - 1] + 1}")
    if len(top) > depth + 1 and holds_units(top[depth], names, Below(top[depth + 1 :])):
        notes.append(f"skipped row {numbers[depth] + 1}, which holds units")
        depth += 1
    while not names[-1] and any(len(row) < len(names) for row in top[depth:][:1]):
        names.pop()  # a separator at the end of the header alone
    names[0] = re.sub(r"^#+ +(?!of )", "", names[0])
    is_named = names[0] in _UNNAMED and _are_names([row[0] for row in top[depth:]])
    return Header(names, numbers[depth - 1] + 1, notes, is_named)


def _has_row_names(header: Row, later: list[Row]) -> bool:
    """Whether every row has one cell more than the header, as R writes a table."""
    if len(later) < 2 or any(len(row) != len(header) + 1 for row in later):
        return False
    is_distinct = len({row[0] for row in later}) == len(later)
    return is_distinct and len(header) > 1 and any(row[-1] for row in later)


def _are_names(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and all(
        cell and not _PLAIN.fullmatch(cell) for cell in cells
    )


def _is_data(row: Row, below: Below) -> bool:
    """Whether a row is like those below it, and its numbers unlike a curve's headers."""
    if not row[0]:
        return False
    numbers = {p: float(c.replace(",", ".")) for p, c in enumerate(row) if _PLAIN.fullmatch(c)}
    words = [p for p, cell in enumerate(row) if p not in numbers and cell.lower() not in GAPS]
    if not numbers:
        return _recurs(row, below)
    values = list(numbers.values())
    in_order = sorted(set(values)) in (values, values[::-1])
    if len(numbers) == len(row):
        return not (in_order and len(row) >= 5) and row != [str(place) for place in range(len(row))]
    if in_order and len(values) >= 5:
        return False
    if all(below.resembles(place, row[place]) for place in words):
        return True
    if any(below.is_numeric(place) and not FIGURE.fullmatch(row[place]) for place in words):
        return False
    # A name that never recurs is no clue either way, so the numbers must be just like the rest.
    is_counted = len({b - a for a, b in pairwise(values)}) == 1 and (
        len(values) > 2 or abs(values[1] - values[0]) == 1
    )
    if is_counted or all(YEAR.fullmatch(row[place]) for place in numbers):
        return False
    return all(
        below.resembles(p, row[p]) and _is_within(v, below.column(p)) for p, v in numbers.items()
    )


def _recurs(row: Row, below: Below) -> bool:
    """Whether each word of a row is among its column's labels, and not as a tick box's own name."""
    below = Below([other for other in below.rows if other != row])  # which may be a header again
    if not all(cell.lower() in GAPS or cell in below.column(p) for p, cell in enumerate(row)):
        return False
    return sum(len(set(below.column(place))) > 1 for place in range(len(row))) > max(
        2, len(row) / 2
    )


def _is_within(value: float, cells: list[str]) -> bool:
    others = [float(cell.replace(",", ".")) for cell in cells if _PLAIN.fullmatch(cell)]
    low, high = min(others, default=0), max(others, default=0)
    return low - 3 * (high - low) <= value <= high + 3 * (high - low)
