"""The last stage of a model: whether an object is an outlier, and whether its parts disagree."""

from collections.abc import Callable
from typing import Self

import numpy as np
from msgspec.structs import replace

from allsorts.core.arrays import Array, Floats, Ints, Mask, sample_rows
from allsorts.core.runner import blocks, run_each
from allsorts.core.stored import Stored
from allsorts.kernels.nearest import nearest
from allsorts.space import Space
from allsorts.space.table import Table

_REFERENCES = 64
_ROUNDS = 16, 4  # one reference in so many is met, before all of them are
_LEAST_ROWS = 1024  # in a block
_CALIBRATED = 1000  # objects whose distances to the references set the thresholds
_LEAST_OBJECTS = 20  # among fewer, nothing is unusual
_LEAST_GROUP = 5  # this many alike are a small group, not outliers
_FAR_IN_A_FIELD = 4.0  # standard deviations beyond the last value that has company
_MOST_OUTLYING, _ROUNDED_UP = 0.1, 1.001  # of the fitted objects; the margin grows to keep to it
_FAR_IN_A_PART = 3.0  # times the distance within which 95% of objects have two references


class OutlierDetector(Stored):
    """Compares objects with a few references, which are drawn from those that were fitted.

    An outlier is far from everything fitted, either in one number or in one part as a whole.
    """

    references: Space
    lowest: Floats  # for each field of the table
    highest: Floats
    reach: Floats  # for each part
    least_near: int = 2  # references within reach, for an object to be usual
    least_far: int = _LEAST_GROUP  # and beyond it, for there to be evidence that it is not

    @classmethod
    def fit(cls, space: Space, rng: np.random.Generator) -> Self:
        """Choose the references and learn how far is far."""
        chosen = sample_rows(len(space), _REFERENCES, rng)
        detector = cls(space.take(chosen), *_fences(space), np.full(len(space.parts), np.inf))
        if len(space) < _LEAST_OBJECTS:
            return detector
        calibrated = space.sample(_CALIBRATED, rng).part_distances(detector.references)
        detector = replace(
            detector, reach=np.array([_reach(distances) for distances in calibrated])
        )
        # A group too small to have drawn references gets its own.
        suspects = np.flatnonzero(_by_block(detector._far_from_references, space))
        accompanied = detector._with_company(space, suspects[:_CALIBRATED])
        extra = accompanied[sample_rows(len(accompanied), _REFERENCES, rng)]
        return replace(detector, references=space.take(np.union1d(chosen, extra)))

    def apply(self, space: Space) -> tuple[Mask, Floats]:
        """Which objects are outliers, and each one's mean DFM with the references."""
        found = space.remembered(self, lambda: _by_block(self._measured, space))
        return found[:, 0] > 0, found[:, 1]

    def _measured(self, space: Space) -> Floats:
        outlier = self.far_fields(space).any(axis=1)
        if len(space.parts) == 1:
            outlier |= self._far_from_references(space)
            return np.column_stack([outlier, np.zeros(len(space))])
        distances = space.part_distances(self.references)
        disagreement = space.disagreement(distances)
        return np.column_stack([outlier | self._far_in_a_part(distances), disagreement])

    def far_fields(self, space: Space) -> Mask:
        """Objects by fields of the table: which values are far outside what was fitted."""
        scores = _table(space)
        return (scores < self.lowest) | (scores > self.highest)

    def _far_from_references(self, space: Space) -> Mask:
        """Most objects are near two of the first few that they meet, and need meet no more."""
        far, rows = np.zeros(len(space), bool), np.arange(len(space))
        for every in _ROUNDS:
            few = self.references.take(slice(None, None, every))
            pairs = zip(space.part_distances(few), self.reach, strict=True)
            is_open = np.any(
                [(distances <= reach).sum(axis=1) < self.least_near for distances, reach in pairs],
                0,
            )
            if not is_open.any():
                return far
            space, rows = space.take(np.flatnonzero(is_open)), rows[is_open]
        far[rows] = self._far_in_a_part(space.part_distances(self.references))
        return far

    def _far_in_a_part(self, part_distances: list[Floats], least_near: int = 0) -> Mask:
        """Which objects have too few others within reach: by default, the detector's own least."""
        far = np.zeros(len(part_distances[0]), bool)
        for distances, reach in zip(part_distances, self.reach, strict=True):
            n_near = np.count_nonzero(distances <= reach, axis=1)
            doubtful = np.flatnonzero(n_near < (least_near or self.least_near))
            far[doubtful] |= np.count_nonzero(distances[doubtful] > reach, axis=1) >= self.least_far
        return far

    def _with_company(self, space: Space, suspects: Ints) -> Ints:
        if len(suspects) < _LEAST_GROUP:
            return suspects[:0]
        distances = space.take(suspects).part_distances(space.take(suspects))
        return suspects[~self._far_in_a_part(distances, _LEAST_GROUP)]


def _by_block(measure: Callable[[Space], Array], space: Space) -> Array:
    pieces = blocks(len(space), _REFERENCES * space.pair_work, _LEAST_ROWS)
    return np.concatenate(run_each(lambda rows: measure(space.take(rows)), pieces))


def _table(space: Space) -> Floats:
    is_table = space.parts[0].is_table
    return Table.scores(space.batches[0]) if is_table else np.empty((len(space), 0))


def _fences(space: Space) -> tuple[Floats, Floats]:
    scores, excess = _table(space), np.zeros(len(space))
    lowest, highest = np.full((2, scores.shape[1]), [[-np.inf], [np.inf]])
    table = space.parts[0].kind
    for at in np.flatnonzero(table.is_linear) if isinstance(table, Table) else ():
        column = scores[:, at]
        ordered = np.sort(column)
        ordered = ordered[: ordered.searchsorted(np.nan)]
        if len(ordered) and ordered[0] < ordered[-1]:
            lonely = min(
                _LEAST_GROUP - 1, max(len(ordered) // _LEAST_OBJECTS, int(len(ordered) > 4))
            )
            lowest[at], highest[at] = ordered[lonely], ordered[-1 - lonely]
            np.fmax(excess, np.fmax(lowest[at] - column, column - highest[at]), out=excess)
    # Among very many fields, nearly every object is far out in one.
    n_allowed = max(int(_MOST_OUTLYING * len(space)), min(len(space) // 4, _LEAST_GROUP))
    margin = max(_FAR_IN_A_FIELD, _ROUNDED_UP * np.sort(excess)[-1 - n_allowed])
    return lowest - margin, highest + margin


def _reach(distances: Floats) -> float:
    """Never less than the median distance: where objects repeat, the nearest is at 0."""
    second = nearest(distances, 2)[1][:, -1]
    second, known = second[np.isfinite(second)], distances[distances > 0]
    if len(second) < _LEAST_OBJECTS or not len(known):
        return np.inf
    return max(_FAR_IN_A_PART * float(np.quantile(second, 0.95)), float(np.median(known)))
