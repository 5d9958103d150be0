"""The rows from which scales are learned, where objects have case weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.case_weights import as_repeated
from allsorts.core.values import Values
from allsorts.kinds import Batch, Kind, Scalar

_MOST_ROWS, _MOST_CELLS = 20_000, 2_000_000  # to which a table may grow
_TIMES, _MOST_DEAR = 4, 4000  # by how much other parts may, and up to how many rows


@dataclass(frozen=True)
class Copies:
    """Rows repeated by their weights: more often for the table, since its rows are cheap."""

    of_table: Ints | None = None
    of_others: Ints | None = None

    @classmethod
    def of(cls, weights: Floats | None, n_fields: int) -> Self:
        """Those for some objects. Without weights, each is there once."""
        if weights is None:
            return cls()
        sizes = (
            min(_MOST_ROWS, _MOST_CELLS // max(n_fields, 1)),
            min(_MOST_DEAR, _TIMES * len(weights)),
        )
        return cls(*(as_repeated(weights, max(size, len(weights))) for size in sizes))

    def values(self, kind: type[Kind], values: Values) -> Values:
        """What a kind is fitted on. Words that one object repeats are no topic."""
        rows = self.of_table if issubclass(kind, Scalar) else self.of_others
        is_kept = rows is None or kind.has_terms or not values.present[rows].any()
        return values if is_kept else values.take(np.asarray(rows))

    def rows(self, batch: Batch, is_table: bool) -> Ints:
        """The rows that a part is fitted on, of objects that have it."""
        if (rows := self.of_table if is_table else self.of_others) is not None:
            rows = rows[batch.present[rows]]
        is_enough = rows is not None and len(np.unique(rows)) > 1
        return np.asarray(rows) if is_enough else np.flatnonzero(batch.present)
