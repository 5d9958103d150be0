"""Structural zeros: values that only repeat what another field says, such as no orders."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from allsorts.core.arrays import Floats, Ints, evenly_spread
from allsorts.core.wording import listed
from allsorts.model.redundancy.columns import MOST_COLUMNS, MOST_ROWS, SURE
from allsorts.schema.objects import Objects
from allsorts.space import Space
from allsorts.space.feature_weights import split_columns

_COMMON = 0.05  # of the objects; a value that fewer share makes no group
_MOSTLY = 0.8  # of a field's blanks lie behind the gate; a few who were asked also answer 0


class Skip(NamedTuple):
    """A field of the table that is blank wherever its gate has a certain value."""

    field: int
    gate: int
    value: float


@dataclass(frozen=True)
class StructuralZeros:
    """The fields keep their other values, so they stay in the model."""

    skips: tuple[Skip, ...]

    @classmethod
    def find(cls, space: Space) -> Self:
        """The first field that is blank for some objects is the gate, and speaks for the others."""
        table, part = space.batches[0].values, space.parts[0]
        if not part.is_table or table.shape[1] > MOST_COLUMNS:
            return cls(())
        table = table[evenly_spread(len(space), MOST_ROWS)]
        blanks = [
            (at, value)
            for at, group in enumerate(part.groups)
            for value in _blanks(table[:, at], group.is_categorical)
        ]
        fields = np.array([at for at, _ in blanks], int)
        is_blank = (table[:, fields] == [value for _, value in blanks]).astype(np.float32)
        is_known = (~np.isnan(table[:, fields])).astype(np.float32)
        # Rows are gates, and columns what they may settle.
        both, asked, n_blank = is_blank.T @ is_blank, is_blank.T @ is_known, is_blank.sum(axis=0)
        settles = (both == asked) & (both > _MOSTLY * n_blank)
        settles &= -both * np.log(n_blank / is_known.sum(axis=0)) > SURE
        usual, skips = np.median([group.weight for group in part.groups]), list[Skip]()
        for gate, blank in np.argwhere(settles):
            skip = Skip(blanks[blank][0], *blanks[gate])
            if (
                skip.field != skip.gate
                and part.groups[skip.field].weight == usual
                and not any(skip.gate == s.field or skip.field in (s.field, s.gate) for s in skips)
                and _varies(table[:, skip.field], blanks[blank][1])
            ):
                skips.append(skip)
        return cls(tuple(skips))

    def as_gaps(self, space: Space) -> Floats:
        """The coordinates, with a gap for each structural zero."""
        coordinates = space.coordinates.copy() if self.skips else space.coordinates
        for field, gate, value in self.skips:
            is_shut = space.batches[0].values[:, gate] == value
            split_columns(coordinates, space.groups)[field][is_shut] = np.nan
        return coordinates

    def notes(self, space: Space, objects: Objects, rows: Ints) -> list[str]:
        """A sentence for each gate, given the objects' rows that the space holds."""
        notes, names = [], [group.name for group in space.groups]
        for gate, value in dict.fromkeys(skip[1:] for skip in self.skips):
            row = rows[[np.argmax(space.batches[0].values[:, gate] == value)]]
            (text,) = objects.fields[names[gate]].texts(row) or ["the same"]
            fields = [names[skip.field] for skip in self.skips if skip[1:] == (gate, value)]
            notes.append(
                f"Wherever {names[gate]!r} is {text}, there is only one value of {listed(fields)}. "
                "That counts as one piece of evidence."
            )
        return notes


def _blanks(column: Floats, is_categorical: bool) -> list[float]:
    """The common values that could mean "does not apply": any label, or a number's lowest."""
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    is_common = counts >= _COMMON * len(column)
    return values[is_common].tolist() if is_categorical else values[:1][is_common[:1]].tolist()


def _varies(column: Floats, blank: float) -> bool:
    """Whether it has something of its own to say elsewhere. If not, it marks the same group."""
    rest = column[column != blank]
    return bool(np.fmin.reduce(rest, initial=np.inf) < np.fmax.reduce(rest, initial=-np.inf))
