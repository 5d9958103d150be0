"""What the entries in a file's top rows look like, before any column has a kind."""

import re
from functools import cached_property
from typing import TypeAlias

from allsorts.parsing.columns import GAPS

FIGURE = re.compile(r"[-+$€£]?\d[\d.,:/ -]*(e[-+]?\d+)?%?", re.IGNORECASE)
YEAR = re.compile(r"(19|20)\d\d")
FORMULA = r"(\s*[=+\-@＝＋－＠]|[\t\r])"  # noqa: RUF001 (how text that a spreadsheet runs starts)
COMMENTS = ("#", "%", "//")  # what a line of comment may start with

Row: TypeAlias = list[str]


class Below:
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
        if any(self.is_numeric(place) for place in figure_places(row)):
            return 0
        words = [p for p, cell in enumerate(row) if cell.lower() not in GAPS and _is_word(cell)]
        return sum(map(self.is_numeric, words))

    @cached_property
    def has_ids(self) -> bool:
        """Whether the first column is always filled."""
        return len(self.column(0)) == len(self.rows) > 0


def figure_places(row: Row) -> list[int]:
    """Where a row has figures."""
    return [place for place, cell in enumerate(row) if FIGURE.fullmatch(cell)]


def _is_word(cell: str) -> bool:
    return bool(re.match(r"\W*[^\W\d]|\d+\w*\W+[^\W\d]+\W+\w", cell))


def _shape(cell: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", cell.lstrip("-")))
