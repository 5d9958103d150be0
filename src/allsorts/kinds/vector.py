"""A row of numbers for each object, such as an embedding or a panel of measurements."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats
from allsorts.core.errors import count_of
from allsorts.core.grouping import Grouping
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Long, Wide
from allsorts.kernels.clipping import CLIP, SoftClip
from allsorts.kernels.euclidean import cosine, euclidean, unit_rows
from allsorts.kinds.base import Batch, Composite, product_work
from allsorts.kinds.counts import CountVector, are_sparse_counts, run_of_counts
from allsorts.kinds.description import Description, by_columns
from allsorts.kinds.robust import RobustScale
from allsorts.parsing.base import Side
from allsorts.parsing.columns import Column
from allsorts.parsing.joined import with_joined
from allsorts.parsing.wide import RowParser, WideParser, is_wide


@dataclass(frozen=True)
class Vector(Composite):
    """Numbers that are compared together, over the columns that a pair shares."""

    column_parser, input_parser = RowParser, WideParser
    variants: ClassVar = {"counts": CountVector}
    needs_landmarks = False
    why_unusable = "their vectors are all zeros, which have no direction"
    columns: tuple[str, ...]
    measure: str
    scale: RobustScale | None
    centre: Floats  # of raw columns: far from 0, float32 would round their differences away
    clip: SoftClip = CLIP

    @classmethod
    def combine(cls, sheets: Mapping[int, Sheet], spec: Spec) -> tuple[Mapping[int, Sheet], Spec]:
        """Join the table's columns of sparse counts."""
        if 0 in sheets and (run := run_of_counts(sheets[0], spec)):
            return {**sheets, 0: with_joined(sheets[0], run, "counts")}, spec
        return sheets, spec

    @classmethod
    def declared(cls, column: Column) -> str | None:
        """Counts that were joined, or cells that are lists of equally many numbers."""
        cells = column.cells
        if cells.dtype == pl.Struct:
            return f"{count_of(len(cells.struct.fields), 'column')} of counts, mostly zeros"
        is_even = column.holds_vectors and (
            cells.dtype == pl.Array or cells.list.len().drop_nulls().n_unique() == 1
        )
        return "as many numbers for each object" if is_even else None

    @classmethod
    def detect_input(cls, side: Side) -> str | None:
        """An input that is all numbers."""
        return f"{count_of(len(side.columns), 'number')} for each id" if is_wide(side) else None

    @classmethod
    def fit(
        cls,
        values: Wide,
        *,
        measure: Literal["auto", "euclidean", "cosine", "counts"] = "auto",
        standardise: bool | None = None,
    ) -> Self | CountVector:
        """Learn each column's scale. By default only ``euclidean`` standardises the columns.

        The measure ``auto`` is ``counts`` for wide rows that are mostly zeros, or ``euclidean``.
        """
        if measure == "auto":
            is_counts = standardise is None and are_sparse_counts(values.values)
            measure = "counts" if is_counts else "euclidean"
        if measure == "counts":
            return CountVector.fit(values)
        if standardise is None:
            standardise = measure == "euclidean"
        scale = RobustScale.fit(values.values) if standardise else None
        centre = np.zeros(len(values.columns))
        if not standardise and measure == "euclidean":
            known = (column[~np.isnan(column)] for column in values.values.T)
            centre = np.array([np.median(column) if len(column) else 0 for column in known])
        return cls(values.columns, measure, scale, centre)

    def prepare(self, values: Wide) -> Batch:
        """The scaled rows."""
        rows, present = values.in_order_of(self.columns), values.present
        if self.scale:
            rows = self.clip.apply(self.scale.scores(rows))
        if self.measure == "cosine":
            rows, present = unit_rows(rows), np.nan_to_num(rows).any(axis=1)
        rows = (rows - self.centre).astype(np.float32)
        return Batch(rows, present, rows)

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """Euclidean distance, or one minus the cosine."""
        return (cosine if self.measure == "cosine" else euclidean)(batch.values, other.values)

    @property
    def pair_work(self) -> float:
        """A matrix product."""
        return product_work(len(self.columns))

    def describe(self, name: str, values: Wide, grouping: Grouping) -> Description:
        """The columns that differ most."""
        return by_columns(name, values, grouping)

    @classmethod
    def as_readings(cls, values: Wide) -> Long:
        """Each row, one step a column."""
        return values.as_long()
