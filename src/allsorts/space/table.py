"""The part ``table``: all scalar fields, compared by a robust form of Gower's distance."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from allsorts.core.arrays import Floats, Mask, Rows
from allsorts.core.runner import blocks, run_each
from allsorts.kernels.clipping import CLIP, SoftClip
from allsorts.kernels.gower import GowerFields
from allsorts.kinds import Batch, Composite, Scalar

TABLE = "table"
_CELL_WORK = 5  # nanoseconds to prepare one


@dataclass(frozen=True)
class Table(Composite):
    """Scalar fields side by side. A batch has a standard score or a code in each column.

    Its columns are contiguous, since nearly all work on it goes field by field.
    """

    fields: dict[str, Scalar]
    weights: Floats
    # Two standard scores differ by 1.13 on average and a balanced yes/no field by 0.5, so this
    # makes a number count about as much as a category. Dividing by the range, as Gower does, makes
    # it count for a third of that, or for nothing when there is an outlier.
    score_to_distance: float = 0.5
    clip: SoftClip = CLIP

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
        straight = fields.distances(self._comparable(batch), self._comparable(other).T)
        return self._with_arcs(straight, batch, other) if self.is_circular.any() else straight

    @staticmethod
    def scores(batch: Batch) -> Floats:
        """The batch's columns, with the standard scores adjusted if the table is."""
        return batch.values if batch.features is None else batch.features

    def drift_scores(self, name: str, values: Any, batch: Batch) -> Iterator[tuple[str, Floats]]:
        """The scores of each field that has a high end and a low one."""
        for field, column, is_linear in zip(
            self.fields, self.scores(batch).T, self.is_linear, strict=True
        ):
            if is_linear:
                yield repr(field), column

    def coordinates(self, batch: Batch, fields: Rows = slice(None)) -> list[Floats]:
        """The columns of each field, or of those at some places."""
        kinds = np.fromiter(self.fields.values(), object)[fields]
        columns = zip(kinds, np.ascontiguousarray(batch.values.T[fields]), strict=True)
        return [kind.coordinates(column) for kind, column in columns]

    @cached_property
    def is_categorical(self) -> np.ndarray:
        """Which columns hold codes."""
        return np.array([kind.is_categorical for kind in self.fields.values()])

    @cached_property
    def is_circular(self) -> np.ndarray:
        """Which columns hold places on a circle."""
        return np.isfinite([kind.circumference for kind in self.fields.values()])

    @cached_property
    def is_linear(self) -> np.ndarray:
        """Which columns hold neither."""
        return ~(self.is_categorical | self.is_circular)

    @property
    def pair_work(self) -> float:
        """The kernel takes sixteen pairs at a time."""
        return 1 + len(self.fields) / 16 + 10 * int(self.is_circular.sum())

    @property
    def object_work(self) -> float:
        """A few passes over each field."""
        return 10 * len(self.fields)

    def _comparable(self, batch: Batch) -> Floats:
        rows = self.clip.apply(batch.values)
        rows *= self.score_to_distance
        rows[:, self.is_categorical] = batch.values[:, self.is_categorical]
        rows[:, self.is_circular] = np.nan
        return rows

    def _with_arcs(self, straight: Floats, batch: Batch, other: Batch) -> Floats:
        """The mean over the other fields, extended to the shorter way round each circle."""
        known, other_known = (~np.isnan(side.values) & ~self.is_circular for side in (batch, other))
        shared = (known * self.weights) @ other_known.T
        total, kinds = np.nan_to_num(straight) * shared, list(self.fields.values())
        for at in np.flatnonzero(self.is_circular):
            apart = np.abs(batch.values[:, at, None] - other.values[:, at])
            arcs = np.minimum(apart, np.abs(kinds[at].circumference - apart))
            total += self.weights[at] * self.score_to_distance * np.nan_to_num(arcs)
            shared += self.weights[at] * ~np.isnan(arcs)
        return (total / np.where(shared > 0, shared, np.nan)).astype(np.float32)
