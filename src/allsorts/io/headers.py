"""The names of a file's columns: under any titles, in up to three rows, or missing."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median_low
from typing import TypeAlias

from allsorts.core.errors import count_of
from allsorts.parsing.columns import GAPS

TOP_ROWS = 60  # the header is looked for among these
FIGURE = re.compile(r"[-+$€£]?\d[\d.,:/ -]*(e[-+]?\d+)?%?", re.IGNORECASE)
COMMENTS = ("#", "%", "//")  # what a line of comment may start with
_PLAIN = re.compile(r"-?\d+([.,]\d+)?(e[-+]?\d+)?", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[^\W\d]{1,4}|(year|month|week|hour|minute|second)s"
    r"|[^\d\s<>]{0,5}[/%$€£°][^\d\s]{0,5}|[^\W\d]{1,3}/[^\W\d]{1,2}\^?[23]"
)
_DASHES = re.compile(r"[-=_\N{EN DASH}\N{EM DASH}]+")
_FILLERS = ("response", "open-ended response")  # what SurveyMonkey puts under a plain question
_IMPORT_ID = re.compile(r"\{['\"]ImportId")  # Qualtrics' third row
_MOST_ROWS = 3

Row: TypeAlias = list[str]


@dataclass(frozen=True)
class Header:
    """The names of a file's columns, and where its data start. Rows count from 0."""

    names: list[str]
    first_row: int
    notes: list[str]
    has_row_names: bool = False


class _Below:
    """The rows under one that may be a header, which show what data look like."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows

    def column(self, place: int) -> list[str]:
        """The entries of a column, without its gaps."""
        cells = (row[place] for row in self.rows if place < len(row))
        return [cell for cell in cells if cell.lower() not in GAPS]

    def is_numeric(self, place: int) -> bool:
        """Whether a column holds figures, but for a few remarks."""
        cells = self.column(place)
        return bool(cells) and sum(bool(FIGURE.fullmatch(c)) for c in cells) >= 0.8 * len(cells)

    def resembles(self, place: int, cell: str) -> bool:
        """Whether a cell recurs in its column, or has digits where an entry there does."""
        cells = self.column(place)
        return cell in cells or ("9" in _shape(cell) and _shape(cell) in map(_shape, cells))

    def n_headed(self, row: Row) -> int:
        """How many columns of figures have a word in the row; 0 if any has a figure."""
        if any(self.is_numeric(place) for place in _figures(row)):
            return 0
        words = [p for p, cell in enumerate(row) if cell.lower() not in GAPS and _is_word(cell)]
        return sum(map(self.is_numeric, words))

    @cached_property
    def has_ids(self) -> bool:
        """Whether the first column is always filled."""
        return len(self.column(0)) == len(self.rows) > 0


def find_header(typed: list[Row]) -> Header | None:
    """The header among the top rows of a file, or None if they are all blank."""
    rows = [[cell.strip() for cell in row] for row in typed]
    filled = [number for number, row in enumerate(rows) if any(row)]
    if not filled:
        return None
    numbers = _without_comments(rows, filled)
    at = _first_header_row(typed, rows, numbers)
    numbers = numbers[numbers.index(at) :][:TOP_ROWS]
    top, notes = [rows[number] for number in numbers], []
    if above := filled.index(at):
        notes.append(f"skipped {count_of(above, 'row')} above the header (row {at + 1})")
    if _is_data(top[0], _Below(top[1:])):
        notes.append("found no header, so the columns are named x0, x1 and so on")
        width = max(len(top[0]), median_low(map(len, top)))
        return Header([f"x{place}" for place in range(width)], at, notes)
    if _has_row_names(top[0], top[1:]):
        notes.append("the header is one cell short, so the first column names the rows")
        return Header(["row name", *top[0]], at + 1, notes, has_row_names=True)
    depth = 1
    while depth < min(_MOST_ROWS, len(top) - 1) and _goes_on(top, depth):
        depth += 1
    names = _joined(top[:depth])
    if depth > 1:
        notes.append(f"named the columns from rows {at + 1} to {numbers[depth - 1] + 1}")
    if len(top) > depth + 1 and _holds_units(top[depth], names, _Below(top[depth + 1 :])):
        notes.append(f"skipped row {numbers[depth] + 1}, which holds units")
        depth += 1
    while not names[-1] and any(len(row) < len(names) for row in top[depth:][:1]):
        names.pop()  # a separator at the end of the header alone
    names[0] = re.sub(r"^#+ +(?!of )", "", names[0])
    is_named = not names[0] and _are_names([row[0] for row in top[depth:]])
    return Header(names, numbers[depth - 1] + 1, notes, is_named)


def _figures(row: Row) -> list[int]:
    return [place for place, cell in enumerate(row) if FIGURE.fullmatch(cell)]


def _is_word(cell: str) -> bool:
    return bool(re.match(r"\W*[^\W\d]|\d+\w*\W+[^\W\d]+\W+\w", cell))


def _shape(cell: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", cell.lstrip("-")))


def _without_comments(rows: list[Row], filled: list[int]) -> list[int]:
    """The rows that are no comments. The last of those at the top may be the header, though."""
    plain = [number for number in filled if not rows[number][0].startswith(COMMENTS)]
    if not plain or (plain[-1] < filled[-1] and 2 * len(plain) < len(filled)):
        return filled  # a column of entries such as #12
    later = [n for n in filled if n >= plain[0] and not rows[n][0].startswith(("# ", "// "))]
    if plain[0] == filled[0]:
        return later
    last, after = filled[filled.index(plain[0]) - 1], rows[plain[0]]
    row, has_figures = rows[last], any(_figures(rows[number]) for number in later)
    is_header = len(row) == len(after) > 1 and all(row[:2]) and not row[0].endswith(":")
    if is_header and (_figures(after) if has_figures else not row[0].startswith("# ")):
        return [last, *later]
    return later


def _first_header_row(typed: list[Row], rows: list[Row], filled: list[int]) -> int:
    """The first row that is not a title."""
    sizes = {number: sum(map(bool, rows[number])) for number in filled}
    usual = median_low([sizes[number] for number in filled[len(filled) // 2 :]])
    for before, number in pairwise(filled[:10]):  # details of an export, then a blank row
        is_wider = sizes[number] > max(sizes[other] for other in filled if other < number)
        if number > before + 1 and is_wider and not _figures(rows[number]):
            return number
    for number, following in pairwise(filled):
        row, after = rows[number], rows[following]
        later = [rows[other] for other in filled if other > following]
        size = sizes[number] + (not row[0] and len(row) > 1 and bool(row[1]))  # pandas' index
        names_follow = not _figures(after) and any(map(_figures, later))
        is_remark = size <= 2 and (row[0].endswith(":") or row[0].startswith("sep="))
        is_sentence = _is_prose(typed[number]) and not _is_prose(typed[following])
        if following == number + 1 and not is_sentence and _heads_groups(row, after, _Below(later)):
            return number
        is_outdone = size < sizes[following] or len(row) > len(after) or is_sentence
        is_title = (
            2 * size <= usual
            or (is_remark and (names_follow or size < usual))
            or (is_outdone and names_follow and _is_headed(after, later[0]))
        )
        if not is_title:
            # A row that starts with a figure is data, under a title or else a header that is short.
            has_title = sizes[filled[0]] == 1 and usual > 2
            return filled[0] if FIGURE.fullmatch(row[0]) and not has_title else number
    return filled[0]


def _is_prose(typed: Row) -> bool:
    """Whether a row is a sentence, cut at commas that each have a space after them."""
    return any(cell.startswith(" ") for cell in typed[1:]) and " " in typed[0].strip()


def _is_headed(row: Row, below: Row) -> bool:
    """Whether a row has distinct words, and one over each figure below it."""
    words = [cell for cell in row if cell]
    over = [row[place].lower() if place < len(row) else "" for place in _figures(below)]
    return len(set(words)) == len(words) and not any(cell in GAPS for cell in over)


def _heads_groups(upper: Row, lower: Row, below: _Below) -> bool:
    """Whether a row names groups of the next one's columns, as merged cells do."""
    places = [place for place, cell in enumerate(upper) if cell]
    if len(upper) != len(lower) or not below.rows or any(c.endswith(":") for c in upper):
        return False
    if not any(cell and not over for cell, over in zip(lower, upper, strict=True)):
        return False
    words = [cell for cell in lower if cell]
    has_holes = any(not lower[place] for place in places)
    if len(set(words)) < len(words) or has_holes:  # so the lower row cannot stand alone
        is_grouped = len(places) > 1 or places != [0]
    else:
        is_spread = len(places) > 1 and places[-1] - places[0] >= len(places)
        is_grouped = is_spread and not any(re.search(r": |\d[-/.]\d", cell) for cell in upper)
    if not is_grouped:
        return False
    if any(cell.lower() in _FILLERS for cell in lower):
        return True
    figures = [lower[place] for place in _figures(lower)]
    if figures:
        return (
            has_holes and not lower[0] and all(map(_YEAR.fullmatch, figures)) and len(figures) > 1
        )
    is_merged_down = has_holes and not lower[0] and below.has_ids
    return (
        is_merged_down
        or below.n_headed(lower) > 0
        or _heads_groups(lower, below.rows[0], _Below(below.rows[1:]))
    )


def _goes_on(top: list[Row], depth: int) -> bool:
    """Whether the header has another row."""
    upper, row, below = top[depth - 1], top[depth], _Below(top[depth + 1 :])
    if any(_IMPORT_ID.match(cell) for other in top[depth:_MOST_ROWS] for cell in other[:2]):
        return True
    if _heads_groups(upper, row, below):
        return True
    if depth > 1 and not any(row[1:]) and not any(above[0] for above in top[:depth]):
        return True  # the name of pandas' index
    if len(row) != len(upper) or not below.n_headed(row):
        return False
    if any(below.resembles(place, cell) for place, cell in enumerate(row) if cell):
        return False
    if any(a and a == b for a, b in pairwise(upper)):  # a group's name over each of its columns
        return True
    if _holds_units(row, upper, below):
        return False
    # Else it is a row of labels under one of codes, or an object with a remark for every figure.
    is_labelled = all(cell.lower() not in GAPS for cell in row) and len(set(row)) == len(row)
    return is_labelled and below.n_headed(row) > 1 and len(below.rows) > 1


def _joined(rows: list[Row]) -> list[str]:
    """A name for each column. A group's name reaches over the blank cells to its right."""
    if len(rows) == 1:
        return rows[0].copy()
    rows = [(row + [""] * len(rows[0]))[: len(rows[0])] for row in rows]
    if any(map(_IMPORT_ID.match, rows[-1])):
        codes, questions = rows[0], rows[-2]
        counts = Counter(questions)
        pairs = zip(codes, questions, strict=True)
        return [
            asked if asked and counts[asked] == 1 else f"{code} {asked}" for code, asked in pairs
        ]
    names, parts = [], [""] * len(rows)
    for cells in zip(*rows, strict=True):
        own = next((level for level, cell in enumerate(cells) if cell), 0)
        parts = [*parts[:own], *cells[own:]]
        shown = {re.sub(r"\W", "", part.lower()): part for part in parts if part}
        words = [part for part in shown.values() if part.lower() not in _FILLERS] or shown.values()
        names.append(" ".join(word for word in words if not word.startswith("Unnamed: ")))
        if not any(cells[1:]):  # merged downwards, so it heads no group
            parts = [""] * len(rows)
    return names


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


def _is_data(row: Row, below: _Below) -> bool:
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
    if is_counted or all(_YEAR.fullmatch(row[place]) for place in numbers):
        return False
    return all(
        below.resembles(p, row[p]) and _is_within(v, below.column(p)) for p, v in numbers.items()
    )


def _recurs(row: Row, below: _Below) -> bool:
    """Whether each word of a row is among its column's labels, and not as a tick box's own name."""
    below = _Below([other for other in below.rows if other != row])  # which may be a header again
    if not all(cell.lower() in GAPS or cell in below.column(p) for p, cell in enumerate(row)):
        return False
    return sum(len(set(below.column(place))) > 1 for place in range(len(row))) > max(
        2, len(row) / 2
    )


def _is_within(value: float, cells: list[str]) -> bool:
    others = [float(cell.replace(",", ".")) for cell in cells if _PLAIN.fullmatch(cell)]
    low, high = min(others, default=0), max(others, default=0)
    return low - 3 * (high - low) <= value <= high + 3 * (high - low)


def _holds_units(row: Row, names: Row, below: _Below) -> bool:
    """Whether a row has no id and no figure, only dashes or short signs over columns of figures."""
    if row[0].lower().rstrip(":") in ("unit", "units", names[0].lower()):
        row = ["", *row[1:]]
    cells = {
        place: cell
        for place, cell in enumerate(row)
        if cell.lower() not in GAPS and not _DASHES.fullmatch(cell.strip("[]()"))
    }
    if not cells:
        is_rule = all(len(cell) > 2 and _DASHES.fullmatch(cell) for cell in row)
        return is_rule or (not row[0] and below.has_ids and any(map(_DASHES.search, row[1:])))
    return (
        all(map(_UNIT.fullmatch, cells.values()))
        and all(any(map(FIGURE.fullmatch, below.column(place))) for place in cells)
        and not any(cell in other for cell in cells.values() for other in below.rows)
        and (0 not in cells or len(set(cells.values())) > 1)
    )
