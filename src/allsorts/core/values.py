"""The forms in which parsed data is held: what reading makes and what a kind takes.

Every form has one entry for each object, in the table's order, and can say which objects have a
value (``present``) and give a subset of them (``take``).
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl

from allsorts.core.arrays import Array, Floats, Ints, Mask, rows_where, spans
from allsorts.core.errors import InputError
from allsorts.core.names import find_name, name_key


@dataclass(frozen=True)
class Numbers:
    """Finite float64 values, NaN for a gap. Dates are days since 1970-01-01."""

    values: Floats

    @property
    def present(self) -> Mask:
        """Which objects have a value."""
        return ~np.isnan(self.values)

    def take(self, rows: Ints) -> Self:
        """The values of some objects."""
        return replace(self, values=self.values[rows])


@dataclass(frozen=True)
class Labels:
    """Indices into ``levels``, -1 for a gap.

    Levels differ in their `name_key`. Ordered labels run from lowest to highest; others are sorted
    by that key, so that neither depends on the order of the rows.
    """

    codes: Ints
    levels: tuple[str, ...]

    @property
    def present(self) -> Mask:
        """Which objects have a label."""
        return self.codes >= 0

    def take(self, rows: Ints) -> Self:
        """The labels of some objects."""
        return replace(self, codes=self.codes[rows])


@dataclass(frozen=True)
class Texts:
    """A string (a text) or a list of distinct strings (tags) for each object, null for a gap."""

    values: pl.Series

    @property
    def present(self) -> Mask:
        """Which objects have an entry."""
        return self.values.is_not_null().to_numpy()

    def take(self, rows: Ints) -> Self:
        """The entries of some objects."""
        return replace(self, values=self.values.gather(rows))


@dataclass(frozen=True)
class Pictures:
    """An object array of unopened paths, pixel arrays or Pillow images; None for a gap."""

    sources: Array

    @property
    def present(self) -> Mask:
        """Which objects name a picture."""
        return np.array([source is not None for source in self.sources], dtype=bool)

    def take(self, rows: Ints) -> Self:
        """The pictures of some objects."""
        return replace(self, sources=self.sources[rows])

    def paths(self) -> list[Path]:
        """Those of the pictures that are files."""
        return [source for source in self.sources if isinstance(source, Path)]


@dataclass(frozen=True)
class Long:
    """Timed readings of several variables.

    Object ``i`` owns rows ``offsets[i]:offsets[i + 1]``, whose times strictly increase. ``values``
    has a float64 column for each variable, NaN where it was not read, and no row that is all NaN.
    When ``dated``, times are days since 1970-01-01.

    Readings that came one to a row are held sparsely. `variable` then costs far less than `values`.
    """

    offsets: Ints
    times: Floats
    held: Any  # the values, or a CSR array whose entries are the readings, zeros among them
    variables: tuple[str, ...]
    dated: bool = False

    @property
    def values(self) -> Floats:
        """The readings, with a column for each variable."""
        if isinstance(self.held, np.ndarray):
            return self.held
        values, entries = np.full(self.held.shape, np.nan), self.held.tocoo()
        values[entries.row, entries.col] = entries.data
        return values

    def variable(self, at: int) -> "Long":
        """The readings of one variable, with no gaps."""
        if isinstance(self.held, np.ndarray):
            rows = rows_where(~np.isnan(self.held[:, at]))
            numbers = np.ascontiguousarray(self.held[rows, at])
        else:
            own = slice(*self._by_variable.indptr[at : at + 2])
            rows, numbers = self._by_variable.indices[own], self._by_variable.data[own]
        offsets = self.offsets if isinstance(rows, slice) else rows.searchsorted(self.offsets)
        return Long(offsets, self.times[rows], numbers[:, None], (self.variables[at],), self.dated)

    def named(self, variable: str) -> "Long":
        """The same by its name, in any spelling. One that is not here has no readings."""
        if (found := find_name(variable, self.variables)) is not None:
            return self.variable(self.variables.index(found))
        return Long(0 * self.offsets, np.empty(0), np.empty((0, 1)), (variable,), self.dated)

    @cached_property
    def _by_variable(self) -> Any:
        return self.held.tocsc()

    @property
    def present(self) -> Mask:
        """Which objects have a reading."""
        return np.diff(self.offsets) > 0

    def take(self, rows: Ints) -> Self:
        """The readings of some objects."""
        if len(rows) and (np.diff(rows) == 1).all():
            return self.cut(slice(rows[0], rows[-1] + 1))
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        kept = spans(self.offsets[rows], lengths)
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        held = self.held.take(kept, 0) if isinstance(self.held, np.ndarray) else self.held[kept]
        return replace(self, offsets=offsets, times=self.times[kept], held=held)

    def cut(self, rows: slice) -> Self:
        """The readings of consecutive objects. Dense ones are not copied."""
        offsets = self.offsets[rows.start : rows.stop + 1]
        kept = slice(offsets[0], offsets[-1])
        return replace(
            self, offsets=offsets - offsets[0], times=self.times[kept], held=self.held[kept]
        )


@dataclass(frozen=True)
class States:
    """A state at each of some steps, as indices into ``levels``; -1 for a gap.

    Object ``i`` owns steps ``offsets[i]:offsets[i + 1]``, of which the last is no gap.
    """

    offsets: Ints
    codes: Ints
    levels: tuple[str, ...]
    axis: str = "step"  # what a step is
    ticks: tuple[str, ...] = ()  # what each is called, where they were columns

    @classmethod
    def of(cls, owners: Ints, labels: Labels, count: int) -> Self:
        """From the owner and the label of each step, by object and then in order."""
        places, lasts = np.arange(len(owners)), np.full(count, -1)
        np.maximum.at(lasts, owners[labels.present], places[labels.present])
        kept = places <= lasts[owners]
        offsets = np.searchsorted(owners[kept], np.arange(count + 1))
        return cls(offsets, labels.codes[kept], labels.levels)

    @property
    def lengths(self) -> Ints:
        """How many steps each object has."""
        return np.diff(self.offsets)

    @property
    def owners(self) -> Ints:
        """The object of each step."""
        return np.repeat(np.arange(len(self.offsets) - 1), self.lengths)

    @property
    def present(self) -> Mask:
        """Which objects have a state."""
        return self.lengths > 0

    def take(self, rows: Ints) -> Self:
        """The steps of some objects."""
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        codes = self.codes[spans(self.offsets[rows], lengths)]
        return replace(self, offsets=np.append(0, np.cumsum(lengths)), codes=codes)


@dataclass(frozen=True)
class Wide:
    """A row of numbers for each object, NaN for a gap; all NaN where the object is absent.

    ``grid`` holds the headers as increasing numbers where they are numbers, as a curve's are.
    """

    values: Floats
    columns: tuple[str, ...]
    grid: Floats | None = None

    @property
    def present(self) -> Mask:
        """Which objects have a number."""
        return ~np.isnan(self.values).all(axis=1)

    def take(self, rows: Ints) -> Self:
        """The rows of some objects."""
        return replace(self, values=self.values[rows])

    def in_order_of(self, fitted: tuple[str, ...]) -> Floats:
        """The fitted columns, though these values may have others and another order."""
        if self.columns == fitted:
            return self.values
        if not self.present.any():  # the objects lack the part, whatever columns that left
            return np.full((len(self.values), len(fitted)), np.nan)
        positions = {name_key(column): at for at, column in enumerate(self.columns)}
        for column in fitted:
            if name_key(column) not in positions:
                raise InputError(f"The column {column!r} was fitted but is not there. Add it.")
        return self.values[:, [positions[name_key(column)] for column in fitted]]

    def as_long(self) -> Long:
        """Each row as readings of one variable with no name, along the grid."""
        rows, columns = np.nonzero(~np.isnan(self.values))
        offsets = np.searchsorted(rows, np.arange(len(self.values) + 1))
        times = columns.astype(float) if self.grid is None else self.grid[columns]
        return Long(offsets, times, self.values[rows, columns][:, None], ("",))


@dataclass(frozen=True)
class Links:
    """Numbers for pairs: a graph's sparse weights, or dense distances with NaN for a gap.

    The matrix stays whole in every subset, since an object is described by its links to all others.
    """

    matrix: Any
    ids: pl.Series  # of the matrix's columns, as text
    is_in_table: Mask  # for each column
    rows: Ints  # each object's row in the matrix, -1 for none
    columns: Ints  # and its column
    memo: dict[Any, Any] = field(default_factory=dict)  # work that the subsets share

    @classmethod
    def of(cls, matrix: Any, ids: pl.Series, rows: Ints, columns: Ints) -> Self:
        """The links of all the objects in a table."""
        return cls(matrix, ids, np.isin(np.arange(len(ids)), columns), rows, columns)

    @property
    def present(self) -> Mask:
        """Which objects have a row."""
        return self.rows >= 0

    def take(self, rows: Ints) -> Self:
        """The links of some objects."""
        return replace(self, rows=self.rows[rows], columns=self.columns[rows])


Values: TypeAlias = Numbers | Labels | Texts | Pictures | Long | States | Wide | Links
