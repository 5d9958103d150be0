"""A column of cells, with what every parser needs: its gaps, a sample and a place for notes."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints, Mask, evenly_spread
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec

# "None" is not here: it is an answer to "pain?" or "allergies?".
GAPS = frozenset({
    "", "na", "n/a", "n.a.", "n.a", "nan", "nat", "null", "<na>", "\\n", "missing", "(blank)",
    "?", ".", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}",
    "#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!",
})  # fmt: skip
CELL_WORK = 20  # nanoseconds to parse one
_SAMPLE_SIZE = 1000
_FEW_CELLS = 500


@dataclass
class Column:
    """The cells under one header. A parser adds to ``notes``, and to ``settings`` what it chose."""

    cells: pl.Series
    sheet: Sheet
    spec: Spec
    notes: list[str]
    settings: dict[str, Any] = field(default_factory=dict)
    memo: dict[str, Any] = field(default_factory=dict)  # work that guessing and parsing share
    whole: "Column | None" = None  # that of its part, if it is one of several in a side input

    @property
    def habits(self) -> dict[str, Any]:
        """The settings that hold its decimal mark and date order, which a part's columns share."""
        return (self.whole or self).settings

    @property
    def title(self) -> str:
        """What messages call the column."""
        return f"Column {self.cells.name!r} of {self.sheet.origin}"

    @property
    def is_nested(self) -> bool:
        """Whether its cells are lists, arrays or pictures."""
        return self.cells.dtype.is_nested() or self.cells.dtype == pl.Object

    @cached_property
    def header_words(self) -> list[str]:
        """The words of the header, in lower case."""
        return words_of(self.cells.name)

    @cached_property
    def strings(self) -> pl.Series:
        """The cells as typed."""
        return as_strings(self.cells)

    @cached_property
    def sample(self) -> Counter[str]:
        """How often each entry occurs in a bounded, evenly spread sample, gaps aside."""
        cells = self.cells.drop_nulls()
        cells = cells[evenly_spread(len(cells), _SAMPLE_SIZE)]
        counts = Counter(map(str.strip, as_strings(cells).drop_nulls().to_list()))
        return Counter({cell: n for cell, n in counts.items() if cell.lower() not in GAPS})

    @property
    def distinct(self) -> tuple[pl.Series, Ints]:
        """The distinct cells, stripped, and each row's index among them. A null is ""."""
        if "distinct" not in self.memo:  # in Python 3.11, a cached property locks out other columns
            self.memo["distinct"] = self._distinct()
        return self.memo["distinct"]

    def _distinct(self) -> tuple[pl.Series, Ints]:
        if len(self.cells) <= _FEW_CELLS:  # polars would take longer to start than to finish
            places: dict[str, int] = {}
            found = [places.setdefault(cell or "", len(places)) for cell in self.strings.to_list()]
            return pl.Series([cell.strip() for cell in places], dtype=pl.String), np.array(
                found, int
            )
        strings = self.strings.fill_null("")
        entries = strings.unique()
        codes = strings.cast(pl.Enum(entries)).to_physical().to_numpy()
        return entries.str.strip_chars(), codes

    def share(self, pattern: re.Pattern[str]) -> float:
        """The share of the sample in which a pattern is found."""
        found = sum(count for cell, count in self.sample.items() if pattern.search(cell))
        return found / max(self.sample.total(), 1)

    def example(self, rows: Mask) -> str:
        """The first of some cells, and where it is."""
        row = int(rows.argmax())
        return f"{self.strings[row].strip()[:40]!r}, row {row_number(self.sheet, row)}"

    def neighbours(self) -> list[pl.Series]:
        """The columns of text in the top left corner of the same sheet."""
        top = self.sheet.frame[:200, :100]
        return [cells for cells in top if cells.dtype == pl.String]


def as_strings(cells: pl.Series) -> pl.Series:
    """Cells of any type as text. A whole number has no decimal point, whatever its type."""
    if cells.dtype == pl.String:
        return cells
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
        entries = [", ".join(map(str, c)) if isinstance(c, list) else c for c in cells.to_list()]
        return pl.Series(cells.name, [None if c is None else str(c) for c in entries], pl.String)
    return cells.cast(pl.String)


def is_gap(entries: pl.Series) -> pl.Series:
    """Which stripped entries spell a missing value."""
    return entries.str.to_lowercase().is_in(list(GAPS))


def words_of(header: str) -> list[str]:
    """The words of a header such as ``patientID`` or ``visit_date``, in lower case."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower())


def row_number(sheet: Sheet, row: int) -> int:
    """A row as its user counts it: from 1 in a file, from 0 in a frame."""
    return row if sheet.rows is None else sheet.rows[row]
