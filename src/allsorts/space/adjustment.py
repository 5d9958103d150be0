"""Take the effects of confounders out of a part's coordinates, whatever its kind.

An adjusted part is compared by the distance between those coordinates, so every face of the space
is free of the effects. Its batch keeps the values as they were recorded, too.
"""

from dataclasses import replace
from typing import Self

import numpy as np
from msgspec.structs import replace as changed

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.stored import Stored
from allsorts.kernels.levelling import levelled
from allsorts.kinds import Batch, Composite
from allsorts.space.confounders import Design
from allsorts.space.coordinates import CompositeAxes, TableAxes, chance_of_a_tie
from allsorts.space.effects import Effects
from allsorts.space.table import Table

_WILD = 50.0  # a standard score that no effect explains, and that would swamp a mean
_MOST_TIED = 2000  # objects among which ties are counted


class TableAdjustment(Stored, tag="table"):
    """Numbers are moved and stretched. An object's level becomes a share in each level."""

    of_numbers: Effects | None  # on the standard scores, before extreme ones are pulled in
    of_levels: Effects | None  # on the indicators
    axes: TableAxes
    ties: Floats  # for each field, the chance that two recorded values are equal

    @classmethod
    def fit(
        cls,
        table: Table,
        axes: TableAxes,
        batch: Batch,
        design: Design,
        weights: Floats,
        rows: Ints,
    ) -> Self | None:
        """Learn the effects, and the axes anew from some rows. None if nothing is left."""
        numbers, levels = _table_columns(table, axes, batch)
        of_numbers = of_levels = None
        if numbers.size:
            of_numbers = Effects.fit(numbers.clip(-_WILD, _WILD), design, weights, unit=1.0)
        if levels.size:
            of_levels = Effects.of_shares(levels, design, weights)
        if not any(each.gains.any() for each in (of_numbers, of_levels) if each):
            return None
        ties = np.array([chance_of_a_tie(column[:_MOST_TIED]) for column in batch.values.T])
        draft = cls(of_numbers, of_levels, axes, ties)
        anew = TableAxes.of(table, draft._fields(table, batch.take(rows), design.take(rows))[1])
        return changed(draft, axes=anew)

    def apply(self, table: Table, batch: Batch, design: Design) -> Batch:
        """The batch with adjusted coordinates, and adjusted scores as its features."""
        scores, fields = self._fields(table, batch, design)
        return replace(batch, features=scores, adjusted=self.axes.scaled(fields))

    def _fields(self, table: Table, batch: Batch, design: Design) -> tuple[Floats, list[Floats]]:
        """The scores, and the columns of each field."""
        numbers, levels = _table_columns(table, self.axes, batch)
        widths, is_level = np.array(self.axes.widths), table.is_categorical
        if self.of_numbers:
            numbers = self.of_numbers.removed(numbers, design)
        if self.of_levels:
            expected = self.of_levels.expected(design)
            levels = levelled(levels, expected, self.of_levels.means, widths[is_level])
        pieces = [
            iter(np.split(columns, np.cumsum(widths[is_own]), axis=1))
            for columns, is_own in ((numbers, ~is_level), (levels, is_level))
        ]
        scores, fields = batch.values.copy("F"), [next(pieces[int(each)]) for each in is_level]
        kinds = list(table.fields.values())
        for at in np.flatnonzero(is_score(table, self.axes)):
            scores[:, at] = fields[at][:, 0]
            fields[at] = kinds[at].coordinates(scores[:, at])
        return scores, fields


def is_score(table: Table, axes: TableAxes) -> Mask:
    """Which fields have a score for their one coordinate."""
    return table.is_linear & (np.array(axes.widths) == 1)


def _table_columns(table: Table, axes: TableAxes, batch: Batch) -> tuple[Floats, Floats]:
    """The columns of the fields that are numbers, and those of the categories."""
    numbers, levels = ([np.empty((0, len(batch.present)), np.float32)] for _ in range(2))
    fields = zip(table.fields.values(), batch.values.T, is_score(table, axes), strict=True)
    for kind, column, is_single in fields:
        own = column[None] if is_single else kind.coordinates(np.ascontiguousarray(column)).T
        (levels if kind.is_categorical else numbers).append(own)
    return np.concatenate(numbers).T, np.concatenate(levels).T


class CompositeAdjustment(Stored, tag="composite"):
    """Each of a part's columns is moved and stretched, and then each of the axes that remain.

    The second step evens out how the columns vary together, as in CovBat (Chen et al., 2022).
    The batches that it takes are those of `Part.adjustable`.
    """

    of_columns: Effects
    axes: CompositeAxes
    of_axes: Effects

    @classmethod
    def fit(
        cls, kind: Composite, _: object, batch: Batch, design: Design, weights: Floats, rows: Ints
    ) -> Self | None:
        """Learn the effects, and the axes anew from some rows. None if nothing is left."""
        effects = Effects.fit(batch.values, design, weights)
        if not effects.gains.any():
            return None
        # Unlike fields, these columns share a unit: one with little left counts for little.
        effects = changed(effects, gains=np.sign(effects.gains))
        columns = effects.removed(batch.values, design)
        anew = CompositeAxes.of(columns[rows])
        scores = anew.apply(kind, replace(batch, features=columns))
        return cls(effects, anew, Effects.fit(scores, design, weights))

    def apply(self, kind: Composite, batch: Batch, design: Design) -> Batch:
        """The batch with adjusted coordinates."""
        columns = self.of_columns.removed(batch.values, design)
        scores = self.axes.apply(kind, replace(batch, features=columns))
        return replace(batch, adjusted=self.of_axes.removed(scores, design))
