"""From the data that a user passes to objects."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from allsorts.core.sheet import PICTURE_SUFFIXES
from allsorts.core.spec import Spec
from allsorts.io.frames import pandas_index
from allsorts.io.outputs import FilePath
from allsorts.io.sources import load_sheets
from allsorts.schema.application import apply
from allsorts.schema.declaration import InputSchema, Schema
from allsorts.schema.inference import infer
from allsorts.schema.objects import Objects
from allsorts.schema.options import READING_OPTIONS, spec_for

# Objects, a frame, a path, or a list of paths and frames with the table first.
Data: TypeAlias = Any


def as_sources(data: Data) -> Sequence[Any]:
    """The inputs in an argument. A list is one input, of rows, unless it holds files or tables."""
    is_listed = isinstance(data, list | tuple) and data
    return data if is_listed and (_is_source(data[0]) or _are_inputs(*data[:2])) else [data]


def as_rows(data: Data, fields: Collection[str], table: InputSchema) -> Data:
    """One object, given as its values by field, as a table of one row. Anything else as it is.

    Where the fitted cells were lists of any length, equal lists are such cells, and no matrix.
    """
    listed = [column.headers[0] for column in table.columns if column.parser.reads_lists]
    if len(listed) == 1 and listed == table.headers and _is_numbers(data, 2):
        data = {listed[0]: data}
    if isinstance(data, Mapping):
        is_one = data and all(
            value is None or np.isscalar(value) or (name in listed and _is_numbers(value, 1))
            for name, value in data.items()
        )
        return [data] if is_one else data
    index = pandas_index(data)
    if index is not None and data.ndim == 1 and index.isin(list(fields)).any():
        return data.to_frame().T
    return data


def _is_numbers(data: Any, most_depth: int) -> bool:
    """Whether it is a list or an array of numbers, or of such lists, going by its first entry."""
    if not isinstance(data, list | tuple | np.ndarray) or not most_depth:
        return False
    first = next((item for item in data if item is not None), None)
    return isinstance(first, Real) or _is_numbers(first, most_depth - 1)


def _is_source(item: Any) -> bool:
    if not isinstance(item, str | os.PathLike):
        return hasattr(item, "columns")
    exists = os.path.exists(item)  # noqa: PTH110 (a Path raises on a long text)
    return exists and Path(item).suffix.lower() not in PICTURE_SUFFIXES


def _are_inputs(first: Any, second: Any = None) -> bool:
    """Whether the first two items of a list are too unlike to be rows of one table."""
    if not isinstance(first, Mapping):
        return hasattr(second, "columns")
    if not isinstance(second, Mapping):
        return second is not None
    return bool(first.keys() - second.keys() and second.keys() - first.keys()) and all(
        isinstance(cells, list | tuple) or np.ndim(cells)
        for cells in (*first.values(), *second.values())
    )


def read_with(sources: Sequence[Any], named: Mapping[str, Any], spec: Spec) -> Objects:
    """Read the table and the side inputs as the spec says."""
    objects = infer(load_sheets(sources, named, spec), spec)
    return replace(objects, index=pandas_index([*sources, *named.values()][0]))


def read_like(schema: Schema, data: Data) -> Objects:
    """New data, read with a fitted schema."""
    sources = data.sheets if isinstance(data, Objects) else as_sources(data)
    opening = Spec(sheet=schema.sheet, encoding=schema.encoding)
    sheets = load_sheets(sources, {}, opening, skip_empty=True)
    index = data.index if isinstance(data, Objects) else pandas_index(sources[0])
    return replace(apply(schema, sheets, Spec()), index=index)


def as_objects(data: Data, spec: Spec | FilePath | None, options: Mapping[str, Any]) -> Objects:
    """Objects whose spec holds the options."""
    wanted = spec_for(data, spec, options)
    if not isinstance(data, Objects):
        return read_with(as_sources(data), {}, wanted)
    return reparsed(data, wanted)


def reparsed(data: Objects, wanted: Spec) -> Objects:
    """Objects with another spec, parsed again only if its options for reading differ."""
    if all(getattr(wanted, name) == getattr(data.spec, name) for name in READING_OPTIONS):
        return replace(data, spec=wanted)
    return replace(infer(data.sheets, wanted), index=data.index)
