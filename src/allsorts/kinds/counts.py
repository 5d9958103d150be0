"""Wide rows that are mostly zeros: counts of words, of genes' reads or of products bought."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError
from allsorts.core.grouping import Grouping
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Wide
from allsorts.kernels.euclidean import cosine, unit_rows
from allsorts.kinds.base import Batch, Composite
from allsorts.kinds.description import Description, by_columns
from allsorts.kinds.terms import DIMENSIONS, topics_of
from allsorts.parsing.joined import unclaimed

_LEAST_COLUMNS = 100  # fewer are more often a panel of measurements, each in its own unit
_ROWS_SEEN = 1000
_GRADED = 0.02  # of the columns; in short texts few words come twice


def are_sparse_counts(rows: Floats) -> bool:
    """Whether the rows are wide, mostly zeros and nowhere negative."""
    if rows.shape[1] < _LEAST_COLUMNS or (rows < 0).any():
        return False
    return bool(np.count_nonzero(rows > 0) < np.count_nonzero(rows == 0))


def run_of_counts(sheet: Sheet, spec: Spec) -> list[str]:
    """The table's columns from the first sparse count to the last, if they are many.

    Columns with gaps are measurements, and a run of nothing but 0 and 1 is tick boxes or dummies.
    """
    if sheet.frame.width < _LEAST_COLUMNS:
        return []
    plain = (
        name
        for name, dtype in sheet.frame.schema.items()
        if dtype.is_numeric() or dtype == pl.String
    )
    top = sheet.frame.head(_ROWS_SEEN)[unclaimed(plain, sheet, spec)]
    rows = top.cast(pl.Float64, strict=False).to_numpy()
    is_count = (rows >= 0).all(axis=0)
    is_sparse = is_count & (2 * np.count_nonzero(rows, axis=0) < len(rows))
    is_count &= np.maximum.accumulate(is_sparse) & np.maximum.accumulate(is_sparse[::-1])[::-1]
    rows = rows[:, is_count]
    n_graded = np.count_nonzero(~np.isin(rows, (0, 1)).all(axis=0))
    if not are_sparse_counts(rows) or n_graded < _GRADED * rows.shape[1]:
        return []
    return list(compress(top.columns, is_count))


@dataclass(frozen=True)
class CountVector(Composite):
    """Counts compared as the terms of a text are, so that their mix matters and not their total."""

    needs_landmarks = False
    why_unusable = "they have no count above zero"
    columns: tuple[str, ...]
    weights: Floats  # of each column, by its rarity
    topics: Floats  # columns x LSA directions

    @classmethod
    def fit(cls, values: Wide) -> Self:
        """Learn the weights and the LSA directions."""
        if (values.values < 0).any():
            raise InputError("Counts cannot be negative. Choose another measure for this vector.")
        used = np.count_nonzero(values.values > 0, axis=0)
        # With one added, a column that every object has still counts.
        weights = np.where(used, 1 + np.log(values.present.sum() / used.clip(1)), 0)
        draft = cls(values.columns, weights.astype(np.float32), np.empty((0, 0)))
        rows = sparse.csr_array(draft._weighted(values))
        return replace(draft, topics=topics_of(rows, DIMENSIONS))

    def prepare(self, values: Wide) -> Batch:
        """The LSA coordinates, at unit length."""
        rows = self._weighted(values)
        features = unit_rows(sparse.csr_array(rows) @ self.topics)
        return Batch(features, rows.any(axis=1), features)

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """One minus the cosine."""
        return cosine(batch.values, other.values)

    def describe(self, name: str, values: Wide, grouping: Grouping) -> Description:
        """The columns that differ most."""
        return by_columns(name, values, grouping)

    def _weighted(self, values: Wide) -> Floats:
        """A count's noise grows with its root. A gap counts as none."""
        counts = np.fmax(values.in_order_of(self.columns), 0, dtype=np.float32)
        return unit_rows(np.sqrt(counts) * self.weights)
