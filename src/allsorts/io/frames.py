"""Frames, dicts and arrays as sheets."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from allsorts.core.errors import InputError, count_of
from allsorts.core.runner import blocks, run_each
from allsorts.core.sheet import Sheet
from allsorts.io.arrow import from_arrow
from allsorts.io.dtypes import as_categories, plain_columns
from allsorts.io.layout import distinct_names
from allsorts.io.limits import NESTING, check_sparse, too_deep

_SEQUENCES = (list, tuple, set, frozenset, np.ndarray)


def pandas_index(table: Any) -> Any:
    """The index of a pandas table, and None for any other."""
    pandas = sys.modules.get("pandas")  # whoever holds a pandas object has imported it
    return table.index if pandas and isinstance(table, pandas.DataFrame | pandas.Series) else None


def from_memory(source: Any, name: str, is_table: bool) -> Sheet:
    """A sheet from anything that is not a path."""
    origin = "the table" if is_table else f"the input {name!r}"
    pandas = sys.modules.get("pandas")  # whoever holds a pandas object has imported it
    index = []
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(source):
        check_sparse(source.shape[0], source.shape[-1], origin)
        source = source.toarray()
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, pl.Series) or (pandas and isinstance(source, pandas.Series)):
        source = source.to_frame(name if source.name in (None, "") or not is_table else source.name)
    if isinstance(source, pl.DataFrame):
        columns = [(own.name, own) for cells in source for own in plain_columns(cells, origin)]
    elif pandas and isinstance(source, pandas.DataFrame):
        index = [n for n in source.index.names if n is not None and n not in source.columns]
        columns = [(n, source.index.get_level_values(n)) for n in index] + list(source.items())
    elif hasattr(source, "__arrow_c_stream__") or hasattr(source, "__arrow_c_array__"):
        frame, key = from_arrow(source, origin)
        return Sheet(name, origin, frame, key=key)
    elif isinstance(source, Mapping):
        columns = list(source.items())
    elif isinstance(source, list | tuple) and all(isinstance(row, Mapping) for row in source):
        columns = [(cells.name, cells) for cells in from_records(source, origin)]
    elif isinstance(source, list | tuple) or np.ndim(source) > 0:
        columns = _array_columns(source, name, is_table)
    else:
        raise InputError(
            f"Cannot read {origin}, of type {type(source).__name__}. "
            "Give a path, a pandas, polars or Arrow table, a dict of columns or an array."
        )
    frame = _frame(columns, origin)
    return Sheet(name, origin, frame, key=frame.columns[0] if index else None)


def from_records(records: Sequence[Mapping[Any, Any]], origin: str) -> pl.DataFrame:
    """A frame from a mapping for each row. Nested mappings give columns such as ``size.width``."""
    flat = [dict(_flatten(record, origin)) for record in records]
    names = dict.fromkeys(name for record in flat for name in record)
    return _frame([(name, [record.get(name) for record in flat]) for name in names], origin)


def _flatten(
    record: Mapping[Any, Any], origin: str, prefix: str = "", depth: int = 1
) -> Iterable[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            if depth >= NESTING:
                raise too_deep(origin)
            yield from _flatten(value, origin, f"{prefix}{name}.", depth + 1)
            continue
        inner, levels = value, depth
        while isinstance(inner, list) and inner and levels <= NESTING:
            inner, levels = inner[0], levels + 1
        if levels > NESTING:
            raise too_deep(origin)
        yield f"{prefix}{name}", value


def _array_columns(source: Any, name: str, is_table: bool) -> list[tuple[Any, Any]]:
    """A matrix as columns, unless it is a numeric side input; anything else as one column."""
    if not len(source):
        return []
    if isinstance(source, np.ma.MaskedArray):
        source = source.tolist()
    if not isinstance(source, list | tuple):
        source = np.asarray(source)
    elif all(isinstance(row, _SEQUENCES) for row in source) and len(set(map(len, source))) == 1:
        flat = not any(isinstance(cell, _SEQUENCES) for cell in source[0])
        source = np.array([list(row) for row in source], dtype=object) if flat else source
    if isinstance(source, np.ndarray) and source.dtype.names:
        return [(column, source[column]) for column in source.dtype.names]
    if isinstance(source, np.ndarray) and source.ndim == 2 and is_table:
        return [(f"x{place}", column) for place, column in enumerate(_transposed(source))]
    cells = _series(source)
    lone = "image" if cells.dtype == pl.Object else "series" if cells.dtype.is_nested() else "x0"
    return [(lone if is_table else name, cells)]


def _transposed(matrix: np.ndarray) -> np.ndarray:
    """Floats are copied a block of rows at a time, as each column would sweep the whole matrix."""
    if matrix.dtype.kind != "f" or matrix.flags.f_contiguous:
        return matrix.T
    columns = np.empty(matrix.shape[::-1])
    row_blocks = blocks(len(matrix), 16 * len(columns))
    run_each(lambda rows: np.copyto(columns[:, rows], matrix[rows].T), row_blocks)
    return columns


def _frame(columns: list[tuple[Any, Any]], origin: str) -> pl.DataFrame:
    labels = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n, _ in columns]
    series: list[pl.Series] = []
    for name, (_, cells) in zip(distinct_names(labels), columns, strict=True):
        if isinstance(cells, str | Mapping) or not isinstance(cells, Iterable):
            raise InputError(f"Column {name!r} of {origin} must be a list, with a cell an object.")
        series.append(_series(cells).alias(name))
        if len(series[-1]) != len(series[0]):
            raise InputError(
                f"Column {name!r} of {origin} has {count_of(len(series[-1]), 'cell')}, but "
                f"{series[0].name!r} has {len(series[0])}. Give None for a missing value."
            )
    return pl.DataFrame(series)


def _series(cells: Any) -> pl.Series:
    """A column from polars, pandas, NumPy or Python."""
    if isinstance(cells, pl.Series):
        return _from_objects(cells.to_list()) if cells.dtype == pl.Object else cells
    if hasattr(cells, "isna"):
        return _from_pandas(cells)
    if isinstance(cells, np.ndarray) and cells.ndim <= 2 and cells.dtype.kind in "biufMm":
        units = {"M": "datetime64[us]", "m": "timedelta64[us]", "f": "float64"}
        if cells.ndim == 2 and cells.dtype == np.float32:  # its parser makes the one copy
            return pl.Series(cells)
        return pl.Series(cells.astype(units.get(cells.dtype.kind, cells.dtype), copy=False))
    return _from_objects(list(cells))


def _from_pandas(cells: Any) -> pl.Series:
    dtype = cells.dtype
    if dtype.name == "category":
        levels = _series(dtype.categories)
        codes = pl.Series(np.asarray(getattr(cells, "array", cells).codes)).replace(-1, None)
        return as_categories(levels.gather(codes), levels if dtype.ordered else None)
    if dtype.name.startswith("period"):
        return _series(getattr(cells, "array", cells).to_timestamp().to_numpy())
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _series(cells.to_numpy())
    if dtype.kind == "M":
        return _series(cells.to_numpy(dtype="datetime64[us]"))
    if getattr(dtype, "storage", None) == "pyarrow" and hasattr(cells, "__arrow_c_stream__"):
        return pl.Series(cells)  # pyarrow is there, since it holds this column
    return _from_objects(cells.to_numpy(dtype=object, na_value=None).tolist())


def _from_objects(cells: list[Any]) -> pl.Series:
    """The narrowest type that holds every cell: numbers, dates, lists, pictures or else text."""
    types = set(map(type, cells)) - {type(None)}
    if types <= {str}:
        return _from_strings(cells)
    cells = [cell.item() if getattr(cell, "shape", None) == () else cell for cell in cells]
    cells = [None if _is_gap(cell) else cell for cell in cells]
    types = set(map(type, cells)) - {type(None)}
    some = next((cell for cell in cells if isinstance(cell, _SEQUENCES) and len(cell)), None)
    if any(hasattr(kind, "getpixel") for kind in types) or _is_grid(some):
        return pl.Series(cells, dtype=pl.Object)
    if any(issubclass(kind, _SEQUENCES) for kind in types):
        return _from_lists(cells)
    if types in ({bool}, {date}, {int}) and not any(type(c) is int and abs(c) >> 63 for c in cells):
        return pl.Series(cells)
    if all(issubclass(kind, Real) for kind in types) and types != {int}:
        return pl.Series(np.array(cells, dtype=float))
    return _from_strings([None if cell is None else str(cell) for cell in cells])


def _from_strings(cells: list[str | None]) -> pl.Series:
    try:
        return pl.Series(cells, dtype=pl.String)
    except UnicodeEncodeError:  # half an emoji, as a text cut short may end in
        return _from_strings([cell and cell.encode(errors="replace").decode() for cell in cells])


def _from_lists(cells: list[Any]) -> pl.Series:
    lists = [
        None if cell is None else [None if _is_gap(item) else item for item in cell]
        if isinstance(cell, _SEQUENCES) else [cell]
        for cell in cells
    ]  # fmt: skip
    numeric = all(item is None or isinstance(item, Real) for row in lists for item in row or ())
    convert, dtype = (float, pl.Float64) if numeric else (str, pl.String)
    rows = [row and [None if item is None else convert(item) for item in row] for row in lists]
    return pl.Series(rows, dtype=pl.List(dtype))


def _is_grid(cell: Any) -> bool:
    return cell is not None and isinstance(next(iter(cell)), _SEQUENCES)


def _is_gap(cell: Any) -> bool:
    if isinstance(cell, float | np.floating):
        return bool(cell != cell)
    return (
        cell is None
        or type(cell).__name__ in ("NAType", "NaTType")
        or (isinstance(cell, str) and not cell)
    )
