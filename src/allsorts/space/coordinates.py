"""The face of the space in which each object is a row of numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, Mask, column_means, sample_rows
from allsorts.core.runner import blocks
from allsorts.core.stored import Stored
from allsorts.kernels.clipping import CLIP, SoftClip
from allsorts.kinds import Batch, Composite
from allsorts.space.projection import Projection
from allsorts.space.table import Table

_MOST_COMPONENTS = 32
_LANDMARKS = 64
_CELL_WORK = 200  # an overstatement, so that a block of fields stays in the cache
MOST_FITTED = 4000  # objects; more would not move the leading directions


@dataclass(frozen=True)
class FeatureGroup:
    """Neighbouring columns of the coordinates, which come from one field or one part.

    A categorical group has one column for each level, which is positive exactly for the objects
    at that level. Once it is adjusted, an object has a share in each level instead.
    """

    name: str
    part: str
    width: int
    is_categorical: bool
    weight: float  # the user's, of the field times that of its part
    is_chance: bool = False  # its kind found it to be noise
    circle: tuple[float, float] | None = None  # the centre, if its two columns lie on one
    is_lumpy: bool = False  # see `Composite.is_lumpy`
    # Adjusting blurs what the columns showed of a field, so that is kept here.
    ties: float = 0.0  # the chance that two recorded values are equal
    shares: tuple[tuple[float, float], ...] = ()  # each level's coordinate at a share of 0 and of 1

    def unrolled(self, columns: Floats) -> Floats:
        """Its columns or, for a circle, one column of angles from where it is fullest."""
        if self.circle is None:
            return columns
        return np.arctan2(columns[:, 1:] - self.circle[1], columns[:, :1] - self.circle[0])


def chance_of_a_tie(column: Floats) -> float:
    """How often two of the values are equal: how coarsely they are measured."""
    counts = np.unique(column[~np.isnan(column)], return_counts=True)[1]
    return float(counts @ (counts - 1) / max(counts.sum() ** 2, 1))


class TableAxes(Stored, tag="table"):
    """The fields' own columns, centred and weighted to a total variance of 1."""

    centre: Floats
    scale: Floats
    widths: tuple[int, ...]

    @classmethod
    def fit(cls, table: Table, batch: Batch, rng: np.random.Generator) -> Self:
        """Learn the centre and the scale."""
        rows = sample_rows(len(batch.present), MOST_FITTED, rng)
        return cls.of(table, table.coordinates(batch.take(rows)))

    @classmethod
    def of(cls, table: Table, fields: list[Floats]) -> Self:
        """The same, from the columns of each field."""
        widths = tuple(field.shape[1] for field in fields)
        weights = np.repeat(table.weights, widths)
        some_fields = blocks(len(fields), _CELL_WORK * len(fields[0]) * np.mean(widths))
        centre, spreads = np.hstack([_moments(fields[some]) for some in some_fields])
        variance = spreads @ weights
        # Just under 1, so that the indicator of a level that every object has stays positive.
        centre = np.minimum(
            centre, np.where(np.repeat(table.is_categorical, widths), 0.9999, np.inf)
        )
        scale = np.sqrt(weights / (variance or 1))
        return cls(centre.astype(np.float32), scale.astype(np.float32), widths)

    def apply(self, table: Table, batch: Batch) -> Floats:
        """The coordinates of a batch."""
        return self.scaled(table.coordinates(batch))

    def narrowed(self, table: Table, batch: Batch, is_kept: Mask) -> Floats:
        """Only some of their columns, which are those of whole fields."""
        fields = np.flatnonzero(is_kept[np.cumsum(self.widths) - self.widths])
        return self.scaled(table.coordinates(batch, fields), is_kept)

    def scaled(self, fields: list[Floats], kept: Mask | slice = slice(None)) -> Floats:
        """The coordinates, from the columns of each field."""
        # With contiguous columns, a field is copied in one piece.
        columns = np.concatenate([own.T for own in fields], dtype=np.float32).T
        columns -= self.centre[kept]
        columns *= self.scale[kept]
        return columns


def _moments(fields: list[Floats]) -> Floats:
    """The means of some fields' columns, and below them the variances."""
    columns = np.concatenate([own.T for own in fields]).T
    means = column_means(columns)
    return np.array([means, column_means((columns - means) ** 2)])


class CompositeAxes(Stored, tag="composite"):
    """Principal components of a kind's features, beside those of its landmark distances.

    The total variance is 1. Where there are both, the landmarks have a third of it.
    """

    of_features: Projection | None
    landmarks: Batch | None
    of_landmarks: Projection | None
    landmark_share: float = 1 / 3
    clip: SoftClip = CLIP

    @classmethod
    def fit(cls, kind: Composite, batch: Batch, rng: np.random.Generator) -> Self:
        """Learn the projections from a batch in which every object is present."""
        batch = batch.take(sample_rows(len(batch.present), MOST_FITTED, rng))
        of_features = landmarks = of_landmarks = None
        if batch.features is not None:
            of_features = Projection.principal(batch.features, _MOST_COMPONENTS)
        if kind.needs_landmarks or batch.features is None:
            landmarks = batch.take(sample_rows(len(batch.present), _LANDMARKS, rng))
            squared = kind.rough_distances(landmarks, landmarks).astype(np.float64) ** 2
            of_landmarks = Projection.classical(squared, _MOST_COMPONENTS // 2)
        return cls(of_features, landmarks, of_landmarks)

    @classmethod
    def of(cls, features: Floats) -> Self:
        """The axes of some features alone."""
        return cls(Projection.principal(features, _MOST_COMPONENTS), None, None)

    @property
    def widths(self) -> tuple[int, ...]:
        """The number of columns from each source."""
        sources = self.of_features, self.of_landmarks
        return tuple(
            len(source.variances) for source in sources if source and len(source.variances)
        )

    def apply(self, kind: Composite, batch: Batch) -> Floats:
        """The coordinates of a batch."""
        sources = []
        if self.of_features and batch.features is not None:
            sources.append(self._standardised(self.of_features, batch.features))
        if self.of_landmarks and self.landmarks:
            squared = kind.rough_distances(batch, self.landmarks).astype(np.float64) ** 2
            sources.append(self._standardised(self.of_landmarks, squared))
        coordinates = np.hstack(sources)
        if len(self.widths) == 2:
            shares = 1 - self.landmark_share, self.landmark_share
            coordinates *= np.sqrt(np.repeat(shares, self.widths))
        coordinates[~batch.present] = np.nan
        return coordinates

    def _standardised(self, projection: Projection, rows: Floats) -> Floats:
        return self.clip.apply(
            projection.apply(rows) / np.float32(projection.variances.sum() ** 0.5 or 1)
        )
