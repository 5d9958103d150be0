"""The columns that may be redundant, as plain numbers."""

from dataclasses import dataclass

import numpy as np

from allsorts.core.arrays import Floats, Ints, evenly_spread
from allsorts.core.values import Labels, Numbers
from allsorts.schema.objects import Field, Objects

# The log odds against chance that a rule needs. Among few rows, everything is a function of
# everything; this takes 36 rows for an even yes/no column, and holds among millions of pairs.
SURE = 25.0
MOST_COLUMNS = 300  # every pair is tried, and in a wider table no one column counts for much
MOST_ROWS = 4000


@dataclass(frozen=True)
class Suspect:
    """One field of some distinct objects."""

    name: str
    values: Floats  # numbers or the codes of labels, NaN for a gap
    is_number: bool
    is_dated: bool
    is_users: bool  # it was given a weight or is adjusted for, so it stays as it is


def comparable_columns(objects: Objects, rows: Ints) -> list[Suspect]:
    """The fields that are one number or label. A row that repeats another is no fresh evidence."""
    weights, rows = objects.spec.weights, rows[evenly_spread(len(rows), MOST_ROWS)]
    fields = [
        field
        for field in (*objects.fields.values(), *objects.confounders.values())
        if isinstance(field.values, Numbers | Labels) and weights.get(field.name, 1) > 0
    ]
    if not 1 < len(fields) <= MOST_COLUMNS:
        return []
    table = np.column_stack([_as_floats(field.values.take(rows)) for field in fields])
    table = table[first_of_each(table)[0]]
    return [
        Suspect(
            field.name,
            np.ascontiguousarray(values),
            isinstance(field.values, Numbers),
            _is_dated(field),
            field.name in weights or field.name in objects.confounders,
        )
        for field, values in zip(fields, table.T, strict=True)
    ]


def first_of_each(table: Floats) -> tuple[Ints, Ints]:
    """The first of each set of equal rows, in order, and how many rows it stands for."""
    whole = np.ascontiguousarray(np.where(np.isnan(table), np.inf, table + 0))
    rows = whole.view(f"V{whole.shape[1] * whole.itemsize}").ravel()
    _, firsts, counts = np.unique(rows, return_index=True, return_counts=True)
    order = np.argsort(firsts)
    return firsts[order], counts[order]


def _is_dated(field: Field) -> bool:
    measure = field.kind_class.as_measure("", field.values.take(np.arange(1)))
    return bool(measure and measure.is_dated)


def _as_floats(values: object) -> Floats:
    if isinstance(values, Labels):
        return np.where(values.present, values.codes, np.nan)
    assert isinstance(values, Numbers)
    return values.values
