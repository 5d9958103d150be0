"""The user's own table, given back with some cells replaced and all others as they were."""

import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.parsing.columns import as_strings
from allsorts.schema.arguments import Data, as_sources
from allsorts.schema.objects import Objects
from allsorts.tools.to_pandas import as_pandas, pandas_column


class Patch(NamedTuple):
    """New cells for some rows of a column."""

    rows: Ints
    cells: pl.Series


Changes = Mapping[str, pl.Series | Patch]  # by header: a whole new column, or a patch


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
