"""The objects on which a clustering is judged."""

import operator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, Ints, Rows, sample_rows
from allsorts.core.case_weights import as_evidence, as_repeated, effective_size
from allsorts.model.fitting import Clustering
from allsorts.model.redundancy import StructuralZeros, rows_to_judge
from allsorts.space import Space
from allsorts.validation.points import Points

_JUDGED = 2000  # objects; a valley must be deep as well as sure, so more would change little
_LEAST_MEMBERS = 10  # of every cluster, however small its share: enough to show an empty gap


@dataclass(frozen=True)
class Judged:
    """A sample without outliers and copies."""

    space: Space
    labels: Ints  # the place of each one's cluster
    weights: Floats | None  # what each stands for, from 1 up, where that differs

    @classmethod
    def draw(cls, fitted: Clustering, rng: np.random.Generator) -> Self:
        """From the objects that a clustering was learned from."""
        clusters, weights = fitted.stages.clusters, fitted.groundwork.case_weights
        labels = np.where(fitted.placement.outlier, -1, fitted.placement.cluster)[fitted.rows]
        return cls.among(fitted.space, labels, clusters, weights, rng)

    @classmethod
    def among(
        cls,
        space: Space,
        labels: Ints,
        clusters: list[int],
        weights: Floats | None,
        rng: np.random.Generator,
    ) -> Self:
        """Draw at random, or in proportion to the case weights."""
        placed = np.flatnonzero(labels >= 0)
        if weights is None or not len(placed):
            rows = placed[sample_rows(len(placed), _JUDGED, rng)]
        else:
            rows = placed[np.unique(as_repeated(weights[placed], _JUDGED))]
            # A light row that was drawn also stands for those that were not.
            weights = np.maximum(weights * (_JUDGED / weights[placed].sum()), 1)
        for cluster in clusters:
            if np.count_nonzero(labels[rows] == cluster) < _LEAST_MEMBERS:
                rows = np.union1d(rows, np.flatnonzero(labels == cluster)[:_LEAST_MEMBERS])
        space = space.take(rows)
        rows = rows[distinct := rows_to_judge(space)]
        places = np.searchsorted(clusters, labels[rows])
        return cls(space.take(distinct), places, None if weights is None else weights[rows])

    def blurred(self, rng: np.random.Generator) -> Self:
        """The same objects, with each part's ties blurred. Adjusting has already blurred some."""
        space = self.space
        batches = tuple(
            part.kind.blurred(batch, rng) if part.adjustment is None else batch
            for part, batch in zip(space.parts, space.batches, strict=True)
        )
        if all(map(operator.is_, batches, space.batches)):
            return self
        return replace(self, space=Space(space.encoder, batches, space.feature_weights))

    def points(self, zeros: StructuralZeros) -> Points:
        """Their weighted coordinates."""
        space = self.space
        recorded = space.recorded_coordinates if space.encoder.confounders else None
        points = Points.of(zeros.as_gaps(space), space.groups, space.feature_weights, recorded)
        return replace(points, case_weights=self.weights)

    @property
    def repeated(self) -> Rows:
        """The rows for an estimate: each as often as its weight asks."""
        if self.weights is None:
            return slice(None)
        return np.repeat(np.arange(len(self.weights)), np.rint(self.weights).astype(int))

    @property
    def as_evidence(self) -> Space:
        """The objects for a test that knows nothing of weights."""
        return self.space if self.weights is None else self.space.take(as_evidence(self.weights))

    @property
    def size(self) -> int:
        """How many objects of equal weight they are worth."""
        return len(self.labels) if self.weights is None else round(effective_size(self.weights))
