"""Put a table's columns on Gower's scales, going by their dtypes."""

import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import compress, zip_longest
from numbers import Integral, Real
from typing import Annotated, Any, Literal, Self, TypeAlias

import msgspec
import numpy as np
import polars as pl

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError, unknown
from allsorts.core.settings import checked_value
from allsorts.io.frames import from_memory
from allsorts.io.layout import distinct_names
from allsorts.kernels.gower import GowerFields

Key: TypeAlias = str | int  # a column's name or position
Kind: TypeAlias = Literal["number", "category", "ordinal"]
Weight: TypeAlias = Annotated[float, msgspec.Meta(ge=0)]


def as_table(source: Any, like: Sequence[str] | None = None) -> pl.DataFrame:
    """A frame whose gaps are all nulls. With ``like`` it must have those columns."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(source, pandas.Series | pandas.DataFrame):
        # An index is not a column, even if it has a name.
        source = pandas.DataFrame(source).reset_index(drop=True)
    table = from_memory(source, "table", is_table=True).frame
    if not table.width:
        raise InputError("The table is empty. Give it at least one row and one column.")
    if hasattr(source, "items"):
        given = [cells for _, cells in source.items()]
    else:
        given = list(source.T) if isinstance(source, np.ndarray) and source.ndim == 2 else []
    table = pl.DataFrame([_plain(*pair) for pair in zip_longest(table, given)])
    if like is not None and set(like) != set(table.columns):
        name = min(set(like) ^ set(table.columns))
        raise InputError(
            f"Column {name!r} is only in the {'first' if name in like else 'second'} table. "
            "Give both tables the same columns."
        )
    return table


@dataclass(frozen=True)
class Scale:
    """How one column becomes numbers."""

    name: str
    levels: tuple[str, ...] | None = None  # if given, a label stands for its place among them
    is_category: bool = False
    low: float = 0
    span: float = 1

    def values(self, cells: pl.Series) -> Floats:
        """Codes, or shares of the range, in float64 so that a large offset costs no precision."""
        if self.levels is None:
            return (_numbers(cells) - self.low) / self.span
        labels = _labels(cells)
        codes = labels.cast(pl.Enum(self.levels), strict=False).to_physical()
        places = codes.to_numpy().astype(np.float64)
        if codes.null_count() > labels.null_count():
            is_new = codes.is_null() & labels.is_not_null()
            if not self.is_category:
                raise InputError(
                    f"Column {self.name!r} holds {labels.filter(is_new)[0]!r}, which has no place "
                    "in its order. List all its levels, lowest first, in kinds."
                )
            places[is_new.to_numpy()] = len(self.levels)
        return (places - self.low) / self.span


@dataclass(frozen=True)
class Scales:
    """The scale and the weight of each column that counts."""

    columns: tuple[Scale, ...]
    fields: GowerFields

    @classmethod
    def fit(
        cls,
        tables: Sequence[pl.DataFrame],
        weights: Mapping[Key, float] | Sequence[float] | None,
        asymmetric: Key | Collection[Key],
        kinds: Mapping[Key, Kind | Sequence[Any]],
    ) -> Self:
        """Learn ranges and levels from all the tables. The options are `allsorts.gower`'s."""
        names = tables[0].columns
        keys = [asymmetric] if isinstance(asymmetric, str | int) else asymmetric
        yes_no = {_named(key, names) for key in keys}
        kind_of = {_named(key, names): kind for key, kind in kinds.items()}
        weight_of = _weights(weights, names)
        scales = tuple(
            _yes_no([table[name] for table in tables])
            if name in yes_no
            else _scale([table[name] for table in tables], kind_of.get(name))
            for name in weight_of
        )
        caps = np.array([1 if scale.is_category else np.inf for scale in scales])
        is_yes_no = np.array([name in yes_no for name in weight_of])
        return cls(scales, GowerFields(np.array(list(weight_of.values())), caps, is_yes_no))

    def rows(self, table: pl.DataFrame) -> Floats:
        """The table as the kernel takes it."""
        if absent := [scale.name for scale in self.columns if scale.name not in table.columns]:
            raise InputError(f"The table lacks the column {absent[0]!r}. Add it, empty if need be.")
        columns = [scale.values(table[scale.name]) for scale in self.columns]
        return np.stack(columns, axis=1, dtype=np.float32)


def _plain(cells: pl.Series, given: Any) -> pl.Series:
    """The column as numbers, times, booleans, text or an Enum, with nulls for gaps.

    The reader leaves kinds to be guessed, so the column as ``given`` may say more than its cells.
    """
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        raise InputError(
            f"Column {cells.name!r} holds {cells.dtype}, and Gower's distance takes single values. "
            "Drop the column, or use allsorts.distances."
        )
    is_unordered = not getattr(getattr(given, "dtype", None), "ordered", True)
    if cells.dtype == pl.String and given is not None and not is_unordered:
        cells = _unspelled(cells, given)
    if cells.dtype.is_float():
        cells = cells.fill_nan(None)
    if is_unordered or cells.dtype == pl.Categorical:
        cells = _labels(cells)
    return cells.replace("", None) if cells.dtype == pl.String and (cells == "").any() else cells


def _unspelled(cells: pl.Series, given: Any) -> pl.Series:
    """Python's decimals and times, which the reader spells out, as what they were."""
    if cells.null_count() == len(cells) or str(getattr(given, "dtype", "object")) != "object":
        return cells
    is_seen = cells.is_not_null().to_list()
    values = list(compress(given, is_seen))
    if all(isinstance(value, Decimal | Real) for value in values):
        return cells.cast(pl.Float64)
    if any(all(isinstance(value, time) for value in values) for time in (datetime, timedelta)):
        pairs = zip(given, is_seen, strict=True)
        return pl.Series(cells.name, [value if seen else None for value, seen in pairs])
    return cells


def _scale(sides: list[pl.Series], kind: Any) -> Scale:
    name = sides[0].name
    sides = [cells for cells in sides if cells.null_count() < len(cells)] or sides[:1]
    dtype = sides[0].dtype
    if kind is None:
        kind = _kind(sides)
    if not isinstance(kind, str):
        order = _labels(as_table({name: list(kind)}).to_series())
        if order.has_nulls() or order.is_duplicated().any():
            raise InputError(f"The order of {name!r} must name each level once; got {kind!r}.")
        scale = Scale(name, tuple(order))
    elif kind == "category":
        levels = pl.concat([_labels(cells) for cells in sides]).unique().drop_nulls()
        return Scale(name, tuple(levels.to_list()), is_category=True)
    elif kind == "number":
        scale = Scale(name)
    elif kind != "ordinal":
        raise unknown(f"kind of {name!r}:", kind, ["number", "category", "ordinal"])
    elif isinstance(dtype, pl.Enum):
        scale = Scale(name, _common_order(sides))
    elif dtype == pl.String:
        raise InputError(f"Text has no order. List the levels of {name!r}, lowest first, in kinds.")
    else:
        order = pl.concat([cells.to_frame() for cells in sides], how="vertical_relaxed").to_series()
        scale = Scale(name, tuple(_labels(order.drop_nulls().unique().sort())))
    values = np.concatenate([scale.values(cells) for cells in sides])
    low, high = np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)
    return replace(scale, low=float(low), span=float(high - low) or 1)


def _kind(sides: list[pl.Series]) -> Kind:
    """What the first table's dtype says, unless the second holds another sort of thing."""
    first, last = sides[0].dtype, sides[-1].dtype
    if (first.is_numeric(), first.is_temporal()) != (last.is_numeric(), last.is_temporal()):
        raise InputError(
            f"Column {sides[0].name!r} is {first} in one table and {last} in the other. "
            "Give it one dtype, or name its kind in kinds."
        )
    if first.is_numeric() or first.is_temporal():
        return "number"
    return "ordinal" if isinstance(first, pl.Enum) else "category"


def _common_order(sides: list[pl.Series]) -> tuple[str, ...]:
    orders = [tuple(cells.dtype.categories) for cells in sides if isinstance(cells.dtype, pl.Enum)]
    shortest, longest = min(orders, key=len), max(reversed(orders), key=len)
    if tuple(filter(set(shortest).__contains__, longest)) != shortest:
        raise InputError(
            f"The tables order the levels of {sides[0].name!r} differently. "
            "List them, lowest first, in kinds."
        )
    return longest


def _yes_no(sides: list[pl.Series]) -> Scale:
    for cells in sides:
        if others := set(_labels(cells).unique()) - {"0", "1", None}:
            raise InputError(
                f"Column {cells.name!r} is named as asymmetric but holds {min(others)!r}. "
                "Make it boolean, or 0 and 1."
            )
    return Scale(sides[0].name, ("0", "1"), is_category=True)


def _labels(cells: pl.Series) -> pl.Series:
    """The cells as text, in which 1, 1.0 and True are spelled alike."""
    if cells.dtype == pl.Boolean:
        cells = cells.cast(pl.Int8)
    if cells.dtype.is_float():
        return (cells + 0.0).cast(pl.String).str.strip_suffix(".0")
    return (cells.to_physical() if cells.dtype == pl.Duration else cells).cast(pl.String)


def _numbers(cells: pl.Series) -> Floats:
    if cells.dtype in (pl.Date, pl.Datetime):
        cells = cells.dt.epoch("us")
    elif cells.dtype == pl.Duration:
        cells = cells.dt.total_microseconds()
    elif cells.dtype == pl.Enum:
        cells = cells.cast(pl.String)
    numbers = cells.cast(pl.Float64, strict=False)
    values = numbers.to_numpy()
    if numbers.null_count() > cells.null_count() or np.isinf(values).any():
        row = int((cells.is_not_null() & ~numbers.is_finite().fill_null(False)).arg_true()[0])
        raise InputError(
            f"Column {cells.name!r} holds {cells[row]!r} in row {row}, which is not a finite "
            "number. Mark it as missing, or make the column a category."
        )
    return values


def _named(key: Any, names: list[str]) -> str:
    """The column with this name or, failing that, at this position."""
    [name] = distinct_names([str(key)])
    if name in names:
        return name
    is_position = isinstance(key, Integral) and not isinstance(key, bool)
    if is_position and -len(names) <= int(key) < len(names):
        return names[int(key)]
    raise unknown("column", key, names)


def _weights(weights: Any, names: list[str]) -> dict[str, float]:
    """The weight of each column that has any."""
    given = dict.fromkeys(names, 1)
    if hasattr(weights, "items"):
        given |= {_named(key, names): weight for key, weight in weights.items()}
    elif weights is not None:
        if np.shape(weights) != (len(names),):
            raise InputError(
                f"The table has {len(names)} columns, and the weights are {weights!r}. "
                "Give one for each column, or a mapping from column to weight."
            )
        given = dict(zip(names, weights, strict=True))
    checked = {name: checked_value(given[name], Weight, f"weight of {name!r}") for name in names}
    if not any(checked.values()):
        raise InputError("Every weight is 0. Give at least one column a positive weight.")
    return {name: weight for name, weight in checked.items() if weight}
