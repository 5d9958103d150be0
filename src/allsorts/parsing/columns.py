"""A column of cells, with what every parser needs: its gaps, a sample and a place for notes."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Ints, Mask, evenly_spread
from allsorts.core.errors import InputError, count_of
from allsorts.core.names import name_key
from allsorts.core.notes import CountedCells
from allsorts.core.sheet import Factors, Sheet
from allsorts.core.spec import Spec
from allsorts.parsing.factors import factorize
from allsorts.parsing.gaps import DASHES, Code, codes_among_words, labels_among, spelled

# "None" is not here: it is an answer to "pain?" or "allergies?".
GAPS = (
    "", "na", "n/a", "n.a.", "n.a", "nan", "nat", "null", "<na>", "\\n", "missing", "(blank)",
    "?", ".", "..", "...", ":", *DASHES,
    "#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!",
)  # fmt: skip
CELL_WORK = 20  # nanoseconds to parse one
_SAMPLE_SIZE = 1000
_FEW_CELLS = 500
_LEAST_PROOFS = 3  # fewer cells in another style are slips

Answer = TypeVar("Answer")


@dataclass
class Column:
    """The cells under one header. A parser adds to ``notes``."""

    cells: pl.Series
    sheet: Sheet
    spec: Spec
    notes: list[str]
    settings: dict[str, Any] = field(default_factory=dict)
    memo: dict[Any, Any] = field(default_factory=dict)  # work that detecting and parsing share
    factors: Factors | None = None

    def holding(self, cells: pl.Series) -> "Column":
        """Other cells, in the same place."""
        return replace(self, cells=cells, memo={}, factors=None)

    def quietly(self) -> "Column":
        """The same column, whose notes go nowhere else."""
        return replace(self, notes=[])

    def remembered(self, key: Hashable, work: Callable[[], Answer]) -> Answer:
        """Work that is done once. In Python 3.11 a cached property would lock out other columns."""
        if key not in self.memo:
            self.memo[key] = work()
        return self.memo[key]

    def by_entry(self, read: Callable[[pl.Series], Floats | None]) -> Floats | None:
        """What a function makes of each cell by itself. Known entries are read only once each."""
        if self.factors is None:
            return read(self.cells)
        found = read(self.factors.entries)
        return None if found is None else found.take(self.factors.places)

    @property
    def title(self) -> str:
        """What messages call the column."""
        return f"Column {self.cells.name!r} of {self.sheet.origin}"

    @property
    def is_nested(self) -> bool:
        """Whether its cells are lists, arrays or pictures."""
        return is_nested(self.cells.dtype)

    @property
    def holds_vectors(self) -> bool:
        """Whether its cells are flat lists of numbers."""
        dtype = self.cells.dtype
        inner = dtype.inner if isinstance(dtype, pl.List | pl.Array) else pl.Null
        return inner.is_numeric() or inner == pl.Boolean

    @property
    def header_words(self) -> list[str]:
        """The words of the header, in lower case."""
        return self.remembered("header words", lambda: words_of(self.cells.name))

    @property
    def strings(self) -> pl.Series:
        """The cells as typed."""
        return self.remembered("strings", lambda: as_strings(self.cells))

    @property
    def sample(self) -> Counter[str]:
        """How often each entry occurs in a bounded, evenly spread sample, gaps aside."""
        return self.remembered("sample", self._sample)

    def _sample(self) -> Counter[str]:
        gaps = self.gaps
        return Counter({cell: n for cell, n in self._drawn.items() if cell.lower() not in gaps})

    @property
    def _drawn(self) -> Counter[str]:
        def draw() -> Counter[str]:
            cells = self.cells.drop_nulls()
            cells = cells[evenly_spread(len(cells), _SAMPLE_SIZE)]
            return Counter(map(str.strip, as_strings(cells).drop_nulls().to_list()))

        return self.remembered("drawn", draw)

    @property
    def declared_codes(self) -> list[Code]:
        """The codes for a gap that the options give. A column's empty list sets them all aside."""
        own = self.settings.get("missing")
        codes = [] if own is None else np.atleast_1d(np.array(own, object)).tolist()
        return [*codes, *self.spec.missing] if codes or own is None else []

    @property
    def declared_gaps(self) -> tuple[str, ...]:
        """The usual spellings of a gap, and those of the declared codes."""
        codes = self.declared_codes
        return tuple(dict.fromkeys([*GAPS, *map(spelled, codes)])) if codes else GAPS

    @property
    def gaps(self) -> tuple[str, ...]:
        """The entries, in lower case, that a fit takes for gaps, going by the others."""

        def find() -> tuple[str, ...]:
            # Among nothing but dashes, the few signs that make them labels may not be drawn.
            is_bare = self._drawn and all(cell.lower() in GAPS for cell in self._drawn)
            return self.gaps_among(self.distinct[0].to_list() if is_bare else self._drawn)

        return self.remembered("gaps", find)

    def gaps_among(self, entries: Collection[str]) -> tuple[str, ...]:
        """The same, going by these entries."""
        declared = list(map(spelled, self.declared_codes))
        if self.settings.get("missing") is not None and not declared:
            return ("",)
        typed = {entry for entry in entries if entry.lower() in GAPS}
        others = [entry for entry in entries if entry not in typed]
        labels = labels_among(others, typed, self._has_na_among_numbers)
        if self.cells.dtype == pl.String and "missing" not in self.settings:
            declared += codes_among_words(others)
        return tuple(dict.fromkeys([*(gap for gap in GAPS if gap not in labels), *declared]))

    def _has_na_among_numbers(self) -> bool:
        holding_na = (cells for cells in self.neighbours() if (cells == "NA").any())
        return any(cells.cast(pl.Float64, strict=False).count() for cells in holding_na)

    def spells(self, gaps: Collection[str]) -> Mask:
        """Which cells hold one of these entries."""
        entries, codes = self.distinct
        return is_gap(entries, gaps).to_numpy()[codes]

    @property
    def lacks_row(self) -> Mask:
        """Which objects are absent from the column's input, as against having an empty cell."""
        rows = self.sheet.rows
        return rows.is_null().to_numpy() if rows is not None and rows.has_nulls() else np.False_

    @property
    def distinct(self) -> tuple[pl.Series, Ints]:
        """The distinct cells, stripped, and each row's index among them. A null is ""."""
        return self.remembered("distinct", self._distinct)

    @property
    def counts(self) -> Ints:
        """How often each of the distinct cells occurs."""
        return self.remembered("counts", lambda: np.bincount(self.distinct[1]))

    def _distinct(self) -> tuple[pl.Series, Ints]:
        if self.factors:
            entries, codes = self.factors
            return as_strings(entries).fill_null("").str.strip_chars(), codes
        if len(self.cells) <= _FEW_CELLS:  # polars would take longer to start than to finish
            places: dict[str, int] = {}
            found = [places.setdefault(cell or "", len(places)) for cell in self.strings.to_list()]
            stripped = [cell.strip() for cell in places]
            return pl.Series(stripped, dtype=pl.String), np.array(found, int)
        strings = self.strings.fill_null("")
        firsts, codes = factorize(strings)
        return strings.gather(firsts).str.strip_chars(), codes

    def share(self, pattern: re.Pattern[str]) -> float:
        """The share of the sample in which a pattern is found."""
        found = sum(count for cell, count in self.sample.items() if pattern.search(cell))
        return found / max(self.sample.total(), 1)

    def example(self, rows: Mask) -> str:
        """The first of some cells, and where it is."""
        row = int(rows.argmax())
        cell = as_strings(self.cells.slice(row, 1))[0]
        return f"{cell.strip()[:40]!r}, row {row_number(self.sheet, row)}"

    def ambiguity(self, entries: pl.Series) -> str:
        """The start of a message on some of the `distinct` cells, which read in two ways."""
        return f"{self.title} is ambiguous ({self.example(entries.to_numpy()[self.distinct[1]])})"

    def note(self, rows: Mask, flaw: str, ending: str) -> None:
        """Count the cells that have some flaw, if any do."""
        if rows.any():
            subject = self.title, flaw, ending
            self.notes.append(CountedCells.of(subject, int(rows.sum()), self.example(rows)))

    def note_gaps(self, gaps: Mask) -> None:
        """Count the cells that were read as gaps, though they are not empty."""
        if np.count_nonzero(gaps) <= self.cells.null_count() or self.is_nested:
            return
        rows = gaps.copy()
        typed = as_strings(self.cells.filter(gaps)).str.strip_chars().fill_null("")
        rows[gaps] = (typed != "").to_numpy()
        self.note(rows, "marking a gap", ", read as missing.")

    def note_strays(self, strays: Mask, wanted: str, values: Floats | None = None) -> None:
        """Note the entries that could not be read, or refuse a column that holds nothing else."""
        if values is not None and strays.any() and np.isnan(values).all() and len(self.sample) > 2:
            raise InputError(
                f"{self.title} holds no {wanted} (first: {self.example(strays)}). "
                "Give it another kind, or ignore it."
            )
        self.note(strays, f"other than {wanted}", ", read as missing.")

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


def is_nested(dtype: pl.DataType) -> bool:
    """Whether cells of a type are lists, arrays or pictures."""
    return dtype.is_nested() or dtype == pl.Object


def is_gap(entries: pl.Series, gaps: Collection[str] = GAPS) -> pl.Series:
    """Which stripped entries spell a missing value."""
    return entries.str.to_lowercase().is_in(list(gaps))


def fitted_columns(fitted: Collection[str], found: Collection[str], sheet: Sheet) -> list[str]:
    """The header that a sheet has for each fitted one, in any spelling."""
    spellings = {} if all(name in found for name in fitted) else {name_key(h): h for h in found}
    if absent := [n for n in fitted if n not in found and name_key(n) not in spellings]:
        shown = ", ".join(map(repr, absent[:10])) + (", ..." if len(absent) > 10 else "")
        raise InputError(
            f"{sheet.origin} lacks {count_of(len(absent), 'column')} that the model was fitted on: "
            f"{shown}. Add what is missing; a column may be empty if its values are unknown."
        )
    return [name if name in found else spellings[name_key(name)] for name in fitted]


def is_overruled(n_for: int, n_against: int) -> bool:
    """Whether so many distinct cells show that a column is no longer written as it was fitted."""
    return n_against >= _LEAST_PROOFS and n_against > n_for


def words_of(header: str) -> list[str]:
    """The words of a header such as ``patientID`` or ``visit_date``, in lower case."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower())


def row_number(sheet: Sheet, row: int) -> int:
    """A row as its user counts it: from 1 in a file, from 0 in a frame."""
    return row if sheet.rows is None else sheet.rows[row]
