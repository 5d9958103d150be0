"""Coordinates that do not depend on how long an object was followed.

Where groups drift apart, an object's coordinates move as its follow-up grows, and one group breaks
into the briefly and the long followed. So the objects that were followed for longer are cut short,
to learn how coordinates move from each length to the next. Every object is then carried forward
from its own length to the last.
"""

from typing import Any

import numpy as np
from msgspec.structs import replace

from allsorts.core.arrays import Floats, sample_rows
from allsorts.core.stored import Stored
from allsorts.kernels.euclidean import project
from allsorts.kinds import Batch, Composite
from allsorts.space.coordinates import CompositeAxes
from allsorts.space.projection import Projection

_STAGES = 16
_MOST_FITTED = 256
_LEAST_FITTED = 20  # objects that reach a length, if anything is to be learned about it
_DIRECTIONS = 8  # of the coordinates, from which their movement is foretold
_RIDGE = 5  # objects, as it were, that did not move


class CarriedAxes(Stored, tag="carried"):
    """A part's axes, followed by an affine step for each stage that an object did not reach."""

    axes: CompositeAxes
    stages: Floats  # lengths, increasing
    directions: Floats
    slopes: Floats  # steps x directions x coordinates
    shifts: Floats  # steps x coordinates
    centre: Floats
    scale: float

    @classmethod
    def fit(cls, axes: Any, kind: Composite, batch: Batch, rng: np.random.Generator) -> Any:
        """Learn from a batch in which all are present. With equal lengths, the axes as they are."""
        batch = batch.take(sample_rows(len(batch.present), _MOST_FITTED, rng))
        lengths = kind.observed_lengths(batch)
        if lengths is None or len(lengths) <= _LEAST_FITTED or not axes.widths:
            return axes
        stages = np.geomspace(lengths.min(), np.sort(lengths)[-_LEAST_FITTED], _STAGES)
        stages = np.unique(np.rint(stages))
        if len(stages) == 1:
            return axes
        stage_of = np.searchsorted(stages, lengths, "right") - 1
        seen = [
            axes.apply(
                kind, kind.shortened(batch.take(np.flatnonzero(stage_of >= at)), int(length))
            )
            for at, length in enumerate(stages)
        ]
        directions = Projection.principal(axes.apply(kind, batch), _DIRECTIONS).directions
        slopes, shifts = [], []
        for at in range(len(stages) - 1):
            before = seen[at][stage_of[stage_of >= at] > at]
            slope, shift = _regression(project(before, directions), seen[at + 1] - before)
            slopes.append(slope)
            shifts.append(shift)
        draft = cls(axes, stages, directions, np.array(slopes), np.array(shifts), np.zeros(1), 1.0)
        carried = draft.apply(kind, batch)
        spread = float(carried.var(axis=0).sum() ** 0.5)
        return replace(draft, centre=carried.mean(axis=0), scale=spread or 1.0)

    @property
    def widths(self) -> tuple[int, ...]:
        """The number of columns from each source."""
        return self.axes.widths

    def apply(self, kind: Composite, batch: Batch) -> Floats:
        """The coordinates of a batch."""
        coordinates = self.axes.apply(kind, batch)
        lengths = np.asarray(kind.observed_lengths(batch))
        unseen = np.clip((self.stages[1:, None] - lengths) / np.diff(self.stages)[:, None], 0, 1)
        for share, slope, shift in zip(unseen, self.slopes, self.shifts, strict=True):
            if len(rows := np.flatnonzero(share > 0)):
                step = project(project(coordinates[rows], self.directions), slope) + shift
                coordinates[rows] += share[rows, None] * step
        return ((coordinates - self.centre) / self.scale).astype(np.float32)


def _regression(causes: Floats, effects: Floats) -> tuple[Floats, Floats]:
    """The slope and the intercept of a ridge regression."""
    mean = causes.mean(axis=0)
    centred = (causes - mean).astype(np.float64)
    ridge = _RIDGE * np.square(centred).sum() / len(causes) + 1e-9
    slope = np.linalg.solve(centred.T @ centred + ridge * np.eye(len(mean)), centred.T @ effects)
    return slope, effects.mean(axis=0) - mean @ slope
