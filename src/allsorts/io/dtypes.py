"""The column types of Arrow, polars and pandas' files, as those that the rest of reading knows."""

import json
from collections.abc import Sequence
from typing import Any
from uuid import UUID

import polars as pl

from allsorts.io.limits import NESTING, too_deep
from allsorts.parsing.columns import as_strings

_MONTHS = {"M": 1, "Q": 3, "Y": 12, "A": 12}  # in each of pandas' periods
_BRACKETS = {"right": "(]", "left": "[)", "both": "[]", "neither": "()"}


def plain_columns(cells: pl.Series, origin: str) -> list[pl.Series]:
    """A column in plain types. A record gives several, such as ``size.width``."""
    if cells.dtype.is_nested() and _depth(cells.dtype) > NESTING:
        raise too_deep(origin)
    if isinstance(cells.dtype, pl.BaseExtension):
        cells = _from_extension(cells)
    dtype = cells.dtype
    if isinstance(dtype, pl.Struct):
        fields = (field.alias(f"{cells.name}.{field.name}") for field in cells.struct.unnest())
        return [column for field in fields for column in plain_columns(field, origin)]
    if dtype == pl.Binary:
        return [_from_bytes(cells)]
    if dtype == pl.Float16:
        return [cells.cast(pl.Float32)]
    if dtype == pl.Map or (isinstance(dtype, pl.List | pl.Array) and dtype.inner == pl.Struct):
        items = [
            [{k: v} for k, v in c.items()] if isinstance(c, dict) else c for c in cells.to_list()
        ]
        texts = [row and [None if item is None else str(item) for item in row] for row in items]
        return [pl.Series(cells.name, texts, pl.List(pl.String))]
    return [cells]


def _depth(dtype: Any) -> int:
    depth, level = 0, [dtype]
    while level := [inner for outer in level for inner in _inner_types(outer)]:
        depth += 1
    return depth


def _inner_types(dtype: Any) -> list[Any]:
    if isinstance(dtype, pl.Struct):
        return [field.dtype for field in dtype.fields]
    return [dtype.inner] if isinstance(dtype, pl.List | pl.Array) else []


def _from_extension(cells: pl.Series) -> pl.Series:
    dtype: Any = cells.dtype
    stored = cells.ext.storage()
    if dtype.ext_name() == "pandas.interval":
        brackets = _BRACKETS[json.loads(dtype.ext_metadata())["closed"]]
        left, right = (ends.cast(pl.String) for ends in stored.struct.unnest())
        return (brackets[0] + left + ", " + right + brackets[1]).alias(cells.name)
    if dtype.ext_name() == "pandas.period":  # counted from the start of 1970
        frequency = json.loads(dtype.ext_metadata())["freq"].partition("-")[0]
        if frequency in _MONTHS:
            months = pl.lit(stored) * _MONTHS[frequency]
            firsts = pl.date(1970 + months // 12, months % 12 + 1, 1)
            return pl.select(firsts.alias(cells.name)).to_series()
        if frequency == "D":
            return stored.cast(pl.Date)
    return stored


def _from_bytes(cells: pl.Series) -> pl.Series:
    """Text if it is UTF-8. Else UUIDs as they are written, and other bytes in hexadecimal."""
    try:
        texts = cells.cast(pl.String)
        if not texts.str.contains("\0", literal=True).any():
            return texts
    except pl.exceptions.PolarsError:
        pass
    if (cells.bin.size() == 16).all():
        return pl.Series(cells.name, [c and str(UUID(bytes=c)) for c in cells], pl.String)
    return cells.bin.encode("hex")


def as_categories(cells: pl.Series, order: pl.Series | None = None) -> pl.Series:
    """A column that its source declares to be categories: an enum if they have an order."""
    if order is None:
        return as_strings(cells).cast(pl.Categorical)
    labels = as_strings(cells)
    levels = pl.concat([as_strings(order).alias(cells.name), labels]).drop_nulls()
    return labels.cast(pl.Enum(levels.unique(maintain_order=True)))


def alike(columns: Sequence[pl.Series]) -> list[pl.Series]:
    """One column of several files, in a type that holds them all."""
    dtypes = [cells.dtype for cells in columns if cells.dtype != pl.Null]
    if all(dtype == dtypes[0] for dtype in dtypes) or all(d.is_numeric() for d in dtypes):
        return list(columns)
    if enums := [dtype for dtype in dtypes if isinstance(dtype, pl.Enum)]:
        longest_first = sorted((enum.categories for enum in enums), key=len, reverse=True)
        if len(enums) == len(dtypes):
            common = pl.Enum(pl.concat(longest_first).unique(maintain_order=True))
            return [cells.cast(pl.String).cast(common) for cells in columns]
    if all(dtype in (pl.Date, pl.Datetime) for dtype in dtypes):
        return [cells.cast(pl.Datetime("us", "UTC")) for cells in columns]
    if all(dtype.is_nested() for dtype in dtypes):
        return list(columns)
    return list(map(as_strings, columns))
