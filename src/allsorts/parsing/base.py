"""What a parser is. It settles every doubt once, in `fit`, and then reads each cell by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import polars as pl

from allsorts.core.arrays import Ints, Mask
from allsorts.core.errors import unknown
from allsorts.core.names import find_name
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.sql import NotInSqlError, Steps
from allsorts.core.stored import Stored
from allsorts.core.values import Values
from allsorts.parsing.columns import GAPS, Column


class Parser(Stored):
    """Turns cells into values."""

    accepts: ClassVar[dict[str, Any]] = {}  # the type of each setting that `fit` reads

    def settings(self) -> dict[str, Any]:
        """What it settled, as the settings that a spec file would give."""
        return {}


class ColumnParser(Parser):
    """Reads one column."""

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Learn how the column is written."""
        return cls()

    def parse(self, column: Column) -> Values:
        """A value for each cell, whatever the other cells are."""
        raise NotImplementedError

    def find_gaps(self, column: Column) -> Mask:
        """Which cells say that there is no value. One that cannot be read is not among them."""
        return column.spells(getattr(self, "gaps", GAPS))

    @property
    def reads_lists(self) -> bool:
        """Whether each cell is a list of numbers, of any length."""
        return False

    def number_sql(self, steps: Steps, cells: Sequence[str]) -> str:
        """What `parse` gives, as SQL on the field's columns, if that is a number."""
        raise NotInSqlError

    def label_sql(self, steps: Steps, cells: Sequence[str], levels: Sequence[str]) -> str:
        """Likewise if it is a label: its position among some levels."""
        raise NotInSqlError


@dataclass
class Side:
    """An input that may be one part as a whole, beside the objects that it is about."""

    sheet: Sheet
    spec: Spec
    notes: list[str]
    ids: pl.Series  # of the objects
    owners: Ints  # the object of each row, -1 for none. Empty if the rows are about pairs
    key: str | None = None  # the header of its ids
    columns: dict[str, Column] = field(default_factory=dict)  # those that the part may use
    settings: dict[str, Any] = field(default_factory=dict)
    set_aside: dict[str, str] = field(default_factory=dict)  # why a fit passed over a column
    rising: set[str] = field(default_factory=set)  # of those, such as age: its start is a trait

    def column(self, cells: pl.Series) -> Column:
        """Some cells of the input, as a column that shares its settings."""
        return Column(cells, self.sheet, self.spec, self.notes, self.settings)

    def column_named(self, header: str) -> Column:
        """The same for a whole column."""
        cells = self.sheet.frame.get_column(header)
        return replace(self.column(cells), factors=self.sheet.factors.get(header))

    def header_for(self, role: str, name: str) -> str:
        """The header that a setting means, where it names the column for some role."""
        if (header := find_name(name, self.columns)) is None:
            raise unknown(f"{role} column in {self.sheet.origin}:", name, self.columns)
        return header

    def quietly(self) -> "Side":
        """The same input, whose notes go nowhere else."""
        columns = {header: column.quietly() for header, column in self.columns.items()}
        return replace(self, notes=[], columns=columns)


class InputParser(Parser):
    """Reads a whole input."""

    has_many_rows: ClassVar[bool] = False  # for each object
    is_pairwise: ClassVar[bool] = False  # its rows link objects, so it has no column of ids

    @classmethod
    def fit(cls, side: Side) -> Self:
        """Learn which columns hold what, and how they are written."""
        raise NotImplementedError

    def parse(self, side: Side) -> Values:
        """The values of each object, whatever the other objects are."""
        raise NotImplementedError

    def absent(self, count: int) -> Values:
        """The values of so many objects that lack the input."""
        raise NotImplementedError

    @property
    def headers(self) -> tuple[str, ...]:
        """The columns that it reads."""
        return ()

    @property
    def variables(self) -> tuple[str, ...]:
        """What it measures, by which its input is recognised under another name."""
        return self.headers

    @property
    def is_dated(self) -> bool:
        """Whether the option ``as_of`` bears on it."""
        return False

    @classmethod
    def own_ids(cls, sheet: Sheet) -> pl.Series:
        """The objects of a pairwise input that is given without a table."""
        raise NotImplementedError
