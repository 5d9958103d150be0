"""Counting each piece of information once.

A column that repeats another looks like a second witness to a group, and a row that repeats another
like a crowd. So a fit sets both aside before it learns anything.
"""

from dataclasses import replace

from allsorts.core.arrays import Ints
from allsorts.core.notes import LeftOut
from allsorts.core.wording import listed
from allsorts.model.redundancy.columns import comparable_columns
from allsorts.model.redundancy.copies import rows_to_judge, unrepeated_rows
from allsorts.model.redundancy.formulas import formulas
from allsorts.model.redundancy.one_hot import with_one_hot_sets_joined
from allsorts.model.redundancy.recodings import recodings
from allsorts.model.redundancy.zeros import StructuralZeros
from allsorts.schema.objects import Objects

__all__ = ["StructuralZeros", "rows_to_judge", "unrepeated_rows", "without_redundant_columns"]


def without_redundant_columns(objects: Objects, rows: Ints) -> Objects:
    """The objects without the columns that follow from others among some rows, and with notes."""
    columns = comparable_columns(objects, rows)
    sources = recodings(columns)
    sources |= formulas([column for column in columns if column.name not in sources])
    reasons = {name: f"it follows from {listed(own)}" for name, own in sources.items()}
    kept = replace(
        objects,
        fields={name: field for name, field in objects.fields.items() if name not in sources},
        left_out={**objects.left_out, **reasons},
        notes=(*objects.notes, *map(LeftOut.of, reasons, reasons.values())),
    )
    return with_one_hot_sets_joined(kept, [c for c in columns if c.name in kept.fields])
