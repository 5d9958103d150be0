"""Arrow tables and files, with what they and pandas' metadata declare: an index, categories."""

import io
import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import polars as pl

from allsorts.core.errors import InputError
from allsorts.core.sheet import Sheet
from allsorts.io.dtypes import as_categories, plain_columns
from allsorts.io.layout import distinct_names


def read_arrow(data: bytes, sheet: Sheet) -> Sheet:
    """Fill a sheet from an Arrow or Feather file."""
    from arro3.io import read_ipc

    try:
        table = read_ipc(io.BytesIO(data)).read_all()
    except Exception as error:  # the library has no class of its own for them
        raise InputError(f"{sheet.origin} is not a whole Arrow file. Export it again.") from error
    frame, key = from_arrow(table, sheet.origin)
    return replace(sheet, frame=frame, key=key)


def from_arrow(source: Any, origin: str) -> tuple[pl.DataFrame, str | None]:
    """The frame of an Arrow table, and the name of its index."""
    from arro3.core import DataType, Table, dictionary_dictionary

    try:
        table = Table.from_arrow(source)
        frame = pl.DataFrame(table)
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise InputError(f"Cannot read {origin} as an Arrow table: {error}.") from error
    coded = [n for n in table.column_names if DataType.is_dictionary(table.column(n).type)]
    fields = getattr(source, "schema", ())  # only pyarrow's say whether they have an order
    ordered = [f.name for f in fields if getattr(getattr(f, "type", None), "ordered", False)]

    def levels(name: str) -> pl.Series:
        chunks = [pl.Series(dictionary_dictionary(own)) for own in table.column(name).chunks]
        return plain_columns(pl.concat(chunks), origin)[0] if chunks else pl.Series([])

    categories = {name: name in ordered for name in coded}
    return declared(frame, table.schema.metadata_str.get("pandas"), levels, origin, 0, categories)


def declared(
    frame: pl.DataFrame,
    metadata: str | None,
    levels: Callable[[str], pl.Series],
    origin: str,
    start: int,
    categories: dict[str, bool] | None = None,
) -> tuple[pl.DataFrame, str | None]:
    """A frame in plain types with its index first, and the index's name.

    ``metadata`` is pandas' account of the table, of which the frame is the rows from ``start``.
    ``categories`` says of other columns whether they are ordered, and ``levels`` gives the order.
    """
    try:
        pandas = json.loads(metadata or "{}")
        found = [_index(frame, entry, start) for entry in pandas.get("index_columns", ())]
        categories = (categories or {}) | {
            column["field_name"]: column["metadata"]["ordered"]
            for column in pandas.get("columns", ())
            if column["pandas_type"] == "categorical"
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"The pandas metadata of {origin} is damaged. Export it again.") from error
    index = [cells for cells in found if cells is not None]
    taken = {cells.name for cells in index}
    others = [c for c in frame if c.name not in taken and not c.name.startswith("__index_level_")]
    columns = [own for cells in (*index, *others) for own in plain_columns(cells, origin)]
    for at, cells in enumerate(columns):
        if cells.name in categories and cells.dtype != pl.Enum:
            is_ordered = categories[cells.name]
            columns[at] = as_categories(cells, levels(cells.name) if is_ordered else None)
    names = distinct_names([cells.name for cells in columns])
    return pl.DataFrame(dict(zip(names, columns, strict=True))), names[0] if index else None


def _index(frame: pl.DataFrame, entry: Any, start: int) -> pl.Series | None:
    """A level of the index, unless it only counts the rows."""
    if isinstance(entry, dict):  # a range, which is stored as its ends alone
        if entry["name"] is None or str(entry["name"]) in frame.columns:
            return None
        places = pl.int_range(start, start + frame.height, eager=True)
        return (entry["start"] + entry["step"] * places).alias(str(entry["name"]))
    if entry not in frame.columns:
        return None
    if not entry.startswith("__index_level_"):
        return frame[entry]
    is_wanted = frame[entry].dtype == pl.String and "index" not in frame.columns
    return frame[entry].alias("index") if is_wanted else None
