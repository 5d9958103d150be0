"""The part ``table``: all scalar fields, compared by a robust form of Gower's distance."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from allsorts.core.arrays import Floats, Mask
from allsorts.core.runner import blocks, run_each
from allsorts.kernels.clipping import tamed
from allsorts.kernels.gower import GowerFields
from allsorts.kinds import Batch, Composite, Scalar

TABLE = "table"
_CELL_WORK = 5  # nanoseconds to prepare one
# Two standard scores differ by 1.13 on average and a balanced yes/no field by 0.5, so this makes a
# number count about as much as a category. Dividing by the range, as Gower does, makes it count
# for a third of that, or for nothing when there is an outlier.
_SCORE_TO_DISTANCE = 0.5


@dataclass(frozen=True)
class Table(Composite):
    """Scalar fields side by side. A batch has a standard score or a code in each column.

    Its columns are contiguous, since nearly all work on it goes field by field.
    """

    fields: Mapping[str, Scalar]
    weights: Floats

    def prepare(self, values: Mapping[str, Any]) -> Batch:
        """The fields' prepared columns. An object with a gap in every field is absent."""
        names = list(self.fields)
        by_field = np.empty((len(names), len(values[names[0]].present)), np.float32)

        def fill(some: slice) -> Mask:
            for name, column in zip(names[some], by_field[some], strict=True):
                column[:] = self.fields[name].prepare(values[name])
            return np.isnan(by_field[some]).all(axis=0)

        gaps = run_each(fill, blocks(len(names), _CELL_WORK * by_field.shape[1]))
        return Batch(by_field.T, ~np.all(gaps, axis=0))

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """The weighted mean difference over the fields that a pair shares."""
        caps = np.where(self.is_categorical, 1, np.inf)
        fields = GowerFields(self.weights, caps, np.zeros(len(caps), bool))
        return fields.distances(self._comparable(batch), self._comparable(other).T)

    def coordinates(self, batch: Batch) -> list[Floats]:
        """The columns of each field."""
        columns = zip(self.fields.values(), np.ascontiguousarray(batch.values.T), strict=True)
        return [kind.coordinates(column) for kind, column in columns]

    @cached_property
    def is_categorical(self) -> np.ndarray:
        """Which columns hold codes."""
        return np.array([kind.is_categorical for kind in self.fields.values()])

    @property
    def pair_work(self) -> float:
        """The kernel takes sixteen pairs at a time."""
        return 1 + len(self.fields) / 16

    @property
    def object_work(self) -> float:
        """A few passes over each field."""
        return 10 * len(self.fields)

    def _comparable(self, batch: Batch) -> Floats:
        rows = tamed(batch.values)
        rows *= _SCORE_TO_DISTANCE
        rows[:, self.is_categorical] = batch.values[:, self.is_categorical]
        return rows
