"""Ways to make one row of an encoder's vector and a built-in kind's features."""

from typing import Self

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.stored import Stored
from allsorts.kernels.euclidean import project, unit_rows
from allsorts.kernels.linalg import leading_directions

_COMPONENTS = 32  # as many as a part has coordinates


class Directions(Stored):
    """Where rows point from their centre, among their leading principal components."""

    centre: Floats
    axes: Floats

    @classmethod
    def fit(cls, rows: Floats) -> Self:
        """Learn the centre and the components."""
        centre = rows.mean(axis=0, dtype=np.float64)
        return cls(centre, leading_directions(rows - centre, _COMPONENTS)[0].astype(np.float32))

    def apply(self, rows: Floats) -> Floats:
        """Rows of unit length."""
        return unit_rows(project(rows - self.centre, self.axes))


class TopicBlend(Stored, tag="topics"):
    """For texts: the vectors are narrowed to topics, as the words were, and then both together.

    Most of a vector's length is in what all the texts have, or in what no two of them share. Only
    directions count, so that a text which touches a topic lightly still belongs to it.
    """

    of_vectors: Directions
    of_both: Directions
    share: float  # of the features

    @classmethod
    def fit(cls, vectors: Floats, features: Floats, share: float) -> Self:
        """Learn from objects that are present."""
        of_vectors = Directions.fit(vectors)
        both = _side_by_side(of_vectors.apply(vectors), features, share)
        return cls(of_vectors, Directions.fit(both), share)

    def apply(self, vectors: Floats, features: Floats) -> Floats:
        """Rows of unit length. An object with features of zero goes by its vector."""
        both = _side_by_side(self.of_vectors.apply(vectors), features, self.share)
        return self.of_both.apply(both)


class EvenBlend(Stored, tag="even"):
    """For pictures: each side at unit variance. Directions alone would cut a gradient in two."""

    spreads: tuple[float, float]
    share: float  # of the features

    @classmethod
    def fit(cls, vectors: Floats, features: Floats, share: float) -> Self:
        """Learn from objects that are present."""
        return cls((_spread(vectors), _spread(features)), share)

    def apply(self, vectors: Floats, features: Floats) -> Floats:
        """Both sides in one row."""
        return _side_by_side(vectors / self.spreads[0], features / self.spreads[1], self.share)


def _spread(rows: Floats) -> float:
    return float(rows.var(axis=0, dtype=np.float64).sum() ** 0.5) or 1.0


def _side_by_side(vectors: Floats, features: Floats, share: float) -> Floats:
    return np.hstack([(1 - share) ** 0.5 * vectors, share**0.5 * features])
