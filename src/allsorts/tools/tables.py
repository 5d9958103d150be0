"""The user's own table, given back with some cells replaced and all others as they were."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints, sample_rows
from allsorts.core.errors import InputError
from allsorts.core.names import find_name
from allsorts.core.settings import Natural, checked_value
from allsorts.parsing.columns import as_strings
from allsorts.schema.arguments import Data, as_sources, reparsed
from allsorts.schema.objects import Objects
from allsorts.tools.to_pandas import as_pandas, pandas_column


class Patch(NamedTuple):
    """New cells for some rows of a column."""

    rows: Ints
    cells: pl.Series


Changes = Mapping[str, pl.Series | Patch]  # by header: a whole new column, or a patch


def generator(seed: int) -> np.random.Generator:
    """The generator for a user's seed."""
    return np.random.default_rng(checked_value(seed, Natural, "seed"))


def learning_rows(objects: Objects, most: int) -> Ints:
    """Up to ``most`` objects in random order, so that any first few are a sample too."""
    rng = generator(objects.spec.seed)
    return rng.permutation(sample_rows(len(objects), most, rng))


def unjoined(objects: Objects) -> Objects:
    """The objects with a field for each column, where a run of readings was guessed to be one."""
    headers: list[str] = []
    for column in objects.schema.inputs[0].columns:
        field = objects.fields.get(column.name)
        is_joined = len(column.headers) > 1 and column.name not in objects.spec.kinds
        if field and is_joined and field.kind_class.as_readings(field.values.take(np.arange(1))):
            headers += column.headers
    kinds = {**objects.spec.kinds, **dict.fromkeys(headers, "number")}
    return reparsed(objects, replace(objects.spec, kinds=kinds)) if headers else objects


def headers_of(objects: Objects) -> dict[str, str]:
    """The header of each field that is a column of the table."""
    table = objects.sheets[0].frame
    columns = table.columns if table.height == len(objects) else []  # a series has more rows
    return {name: header for name in objects.fields if (header := find_name(name, columns))}


def refuse_long(objects: Objects) -> None:
    """Say so, if a table has no columns to change because its rows are not the objects."""
    if objects.schema.inputs[0].is_long:
        raise InputError(
            f"{objects.sheets[0].origin} has many rows for each {objects.ids.name!r}. Make a table "
            "with one, by `allsorts inspect --write-table FILE` (in Python, `to_frame`)."
        )


def changed(objects: Objects, changes: Changes, data: Data = None) -> Any:
    """The table with the changes: in pandas if it came in pandas, and otherwise in polars."""
    table = objects.sheets[0].frame
    given: Any = None if objects.index is None else as_sources(data)[0]
    if not hasattr(given, "iloc") or given.ndim != 2:
        columns = [_patched(cells, changes.get(cells.name, cells)) for cells in table]
        return like_input(pl.DataFrame(columns), objects)
    frame, first = given.copy(), table.width - given.shape[1]  # named index levels come first
    for place, header in enumerate(table.columns[first:]):
        if isinstance(change := changes.get(header), Patch):
            frame.isetitem(place, _patched_pandas(frame.iloc[:, place], change))
        elif change is not None:
            frame.isetitem(place, pandas_column(change))
    return frame


def like_input(frame: pl.DataFrame, objects: Objects) -> Any:
    """A frame with a row for each object: in pandas, with the table's index, if it had one."""
    if (index := objects.index) is None:
        return frame
    if len(index) != frame.height:  # a series has many rows for each object
        return as_pandas(frame)
    return as_pandas(frame.drop(set(map(str, index.names)), strict=False)).set_axis(index)


def _patched(cells: pl.Series, change: pl.Series | Patch) -> pl.Series:
    if not isinstance(change, Patch):
        return change.alias(cells.name)
    rows, new = change
    if isinstance(cells.dtype, pl.Enum | pl.Categorical):
        filled = _patched(cells.cast(pl.String), change)
        kept = filled.cast(cells.dtype, strict=False)
        return kept if kept.null_count() == filled.null_count() else filled
    if cells.dtype == pl.String or new.dtype == pl.String:
        cells, new = as_strings(cells), as_strings(new)
    elif cells.dtype == pl.Null or (cells.dtype.is_integer() and (new.cast(float) % 1 > 0).any()):
        cells = cells.cast(new.dtype)
    places = np.arange(len(cells))
    places[rows] = len(cells) + np.arange(len(rows))
    return pl.concat([cells, new.cast(cells.dtype).alias(cells.name)]).gather(places)


def _patched_pandas(cells: Any, patch: Patch) -> Any:
    new = patch.cells.to_list()
    if cells.dtype.name == "category":
        levels = {str(level): level for level in cells.cat.categories}
        new = [levels.get(str(cell), cell) for cell in new]
    try:
        filled = cells.array.copy()
        filled[patch.rows] = sys.modules["pandas"].array(new, dtype=cells.dtype)
        if cells.dtype.kind not in "fiu" or patch.cells.dtype.is_numeric():
            return filled
    except (TypeError, ValueError):
        pass  # as when a new table has a column of nothing but NaN, where labels belong
    filled = cells.to_numpy(object, copy=True)
    filled[patch.rows] = new
    return filled
