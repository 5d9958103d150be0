"""A profile, laid out as rows to read and as frames."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats
from allsorts.core.disclosure import LEAST_GROUP
from allsorts.core.errors import count_of
from allsorts.core.nouns import Noun
from allsorts.core.questions import clipped_header
from allsorts.core.wording import clipped, in_a_list, percent
from allsorts.explain.phrases import answered
from allsorts.explain.profile.lines import SHADES, Cell, Line, Share
from allsorts.explain.traits import LEAST_KNOWN

OUTCOME, FIELD, ADJUSTED = "outcome", "field", "adjusted for"
_SECTIONS = {
    OUTCOME: "Outcomes, which had no say in the clusters",
    FIELD: "What the clusters were made from",
    ADJUSTED: "Adjusted for",
}
_LEADING_LINES = {OUTCOME: 8, FIELD: 20, ADJUSTED: 4}
_LEVEL_LETTERS = 120


class TableRow(NamedTuple):
    """A row to read. A section or a heading alone has no cells."""

    style: Literal["section", "heading", "level", "gaps"]
    label: str
    legend: str = ""  # what its cells hold
    cells: Sequence[Cell] = ()


@dataclass(frozen=True)
class LineBlock:
    """The lines of one measure."""

    role: str
    field: str
    title: str  # in full
    heading: str
    lines: Sequence[Line]
    gaps: Share | None
    is_exact: bool  # whether every object was counted

    def rows(self) -> Iterator[TableRow]:
        """One row, or a heading with a row for each level; then who lacks it, if any do."""
        mark, lines = "" if self.is_exact else " ≈", self.lines
        if len(lines) == 1:
            level = clipped(lines[0].level, _LEVEL_LETTERS)
            label = answered(self.heading, level) if level else self.heading
            yield TableRow("heading", label, lines[0].legend + mark, self._cells(lines[0]))
        else:
            yield TableRow("heading", self.heading, Share.legend + mark)
            for line in lines:
                yield TableRow("level", clipped(line.level, _LEVEL_LETTERS), "", self._cells(line))
        if self.gaps and (self.gaps.counts[0] > 0 or not lines):
            yield TableRow("gaps", "missing", "", [c._replace(shade=0) for c in self.gaps.cells()])

    def _cells(self, line: Line) -> list[Cell]:
        """What few of a cluster have a value for is not shaded, as it is no trait."""
        if self.gaps is None:
            return line.cells()
        pairs = zip(line.cells(), 1 - self.gaps.shares < LEAST_KNOWN, strict=True)
        return [cell._replace(shade=0) if is_rare else cell for cell, is_rare in pairs]

    def figures(self) -> Iterator[tuple[str | None, str, Floats]]:
        """The level, the name and the values of each statistic."""
        for line in self.lines:
            yield from ((line.level or None, *each) for each in line.figures().items())
        if self.gaps:
            figures = self.gaps.figures()
            yield None, "missing", figures["count"]
            yield None, "share missing", figures["share"]


@dataclass(frozen=True)
class Profile:
    """Every field and outcome by cluster. In each role, what differs most comes first."""

    names: dict[int, str]
    sizes: Floats
    weights: Floats
    blocks: list[LineBlock]
    noun: Noun
    case_weight: str | None
    records: bool
    n_unplaced: int
    n_omitted: int  # fields

    def size_cells(self) -> list[Cell]:
        """The size of the total and of each cluster, with its share."""
        pairs = zip(*self._sizes(), strict=True)
        return [Cell(f"{size:,.0f}", f"({percent(share)})", size) for size, share in pairs]

    def size_row(self) -> TableRow:
        """The sizes, as the first row of a table."""
        return TableRow("heading", self.noun.into("Objects"), "n (%)", self.size_cells())

    def parted(self) -> tuple[list[LineBlock], list[LineBlock]]:
        """The blocks that fill about a screen, with some of each role; and the rest."""
        leading: list[LineBlock] = []
        rest: list[LineBlock] = []
        n_lines = Counter[str]()
        for block in self.blocks:
            (leading if n_lines[block.role] < _LEADING_LINES[block.role] else rest).append(block)
            n_lines[block.role] += len(block.lines) + (len(block.lines) != 1)
        return leading, rest

    def rows(self, blocks: Sequence[LineBlock] | None = None) -> Iterator[TableRow]:
        """Those of all the blocks, or of some. Sections are named if there are several."""
        role = None if len({block.role for block in self.blocks}) > 1 else FIELD
        for block in self.blocks if blocks is None else blocks:
            if block.role != role:
                yield TableRow("section", _SECTIONS[role := block.role])
            yield from block.rows()

    def notes(self) -> list[str]:
        """What a reader must know, to go under the table."""
        many, steps = self.noun.many, in_a_list(SHADES)
        notes = [
            f"A share is of the {many} who have a value; “missing” is a share of all.",
            "Orange is above the total and blue below it, from a standardised difference of "
            f"{steps}. What differs most comes first.",
        ]
        if self.case_weight:
            name = clipped_header(self.case_weight)
            notes.append(f"Shares and quartiles are weighted by {name}, and counts are not.")
        if not all(block.is_exact for block in self.blocks):
            notes.append("Rows marked ≈ are estimated from a sample.")
        if self.n_unplaced:
            notes.append(f"Left out: {self.noun.counted(self.n_unplaced)} with nothing to compare.")
        if not self.records:
            notes.append(
                f"So that no single {self.noun.one} can be worked out, counts up to {LEAST_GROUP} "
                "are hidden, medians and quartiles are rounded, and those of a few are left out."
            )
        if self.n_omitted:
            notes.append(f"The workbook (--excel) has {count_of(self.n_omitted, 'more field')}.")
        return notes

    def figures(self) -> pl.DataFrame:
        """A row for each statistic, with numbers for the total and each cluster."""
        sizes = zip(("count", "share"), self._sizes(), strict=True)
        rows: list[tuple[Any, ...]] = [
            ("size", None, self.noun.many, None, *each) for each in sizes
        ]
        rows += [(b.role, b.field, b.title, *each) for b in self.blocks for each in b.figures()]
        keys = dict.fromkeys(("role", "field", "measure", "level", "statistic"), pl.String)
        values = pl.DataFrame(np.array([row[-1] for row in rows]), self._headers(), orient="row")
        names = pl.DataFrame([row[:-1] for row in rows], keys, orient="row")
        return names.hstack(values.fill_nan(None))

    def texts(self) -> pl.DataFrame:
        """The rows to read, with each cell as one text."""
        sizes = self.size_row()
        blank = [Cell()] * len(sizes.cells)
        rows = [
            (row.label, row.legend, *(f"{c.text} {c.aside}".strip() for c in row.cells or blank))
            for row in (sizes, *self.rows())
        ]
        return pl.DataFrame(rows, ["measure", "statistic", *self._headers()], orient="row")

    def _sizes(self) -> tuple[Floats, Floats]:
        shares = self.weights / self.weights.sum()
        return np.append(self.sizes.sum(), self.sizes), np.append(1, shares)

    def _headers(self) -> list[str]:
        return ["total", *(f"cluster {number}" for number in self.names)]
