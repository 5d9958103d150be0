"""The objects as the preparation tools take them: which rows to learn from, and which columns."""

from dataclasses import replace

import numpy as np

from allsorts.core.arrays import Ints, sample_rows
from allsorts.core.errors import InputError
from allsorts.core.names import find_name
from allsorts.schema.arguments import reparsed
from allsorts.schema.objects import Objects


def learning_rows(objects: Objects, most: int) -> Ints:
    """Up to ``most`` objects in random order, so that any first few are a sample too."""
    rng = np.random.default_rng(objects.spec.seed)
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
