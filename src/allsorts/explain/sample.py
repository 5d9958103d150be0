"""The objects on which explanations are worked out, so that their cost is bounded."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from allsorts.core.arrays import Array, Floats, Ints, Mask, sample_rows
from allsorts.core.objects import Field
from allsorts.core.runner import run_each
from allsorts.core.values import Pictures
from allsorts.kinds.thumbnails import thumbnail_or_none
from allsorts.model.placement import Placement

PICTURE_SIDE = 56
_SAMPLED, _SAMPLED_WITH_PICTURES = 3000, 500
_LEAST_MEMBERS = 30  # of every cluster, however small its share


@dataclass(frozen=True)
class Groups:
    """Objects in clusters, which sets each cluster against all the others."""

    places: Ints  # each object's cluster, as its place among the clusters; ``count`` for none
    count: int
    weights: Floats | None = None  # how many objects each stands for, in a sample
    outlier: Mask | None = None

    @cached_property
    def usual(self) -> "Groups":
        """The same without the outliers, of which one could move a mean anywhere."""
        if self.outlier is None or not self.outlier.any():
            return self
        has_others = np.append(self.totals(~self.outlier) > 0, False)
        places = np.where(self.outlier & has_others[self.places], self.count, self.places)
        return Groups(places, self.count, self.weights)

    def totals(self, values: Array | None = None) -> Floats:
        """The sum of the values in each cluster, or else its size."""
        if self.weights is not None:
            values = self.weights if values is None else values * self.weights
        return np.bincount(self.places, values, self.count + 1)[:-1].astype(float)

    def means(self, values: Array) -> tuple[Floats, Floats]:
        """The mean of the known values inside each cluster, and outside it."""
        known = ~np.isnan(values)
        return _inside_and_outside(self.totals(np.where(known, values, 0)), self.totals(known))

    def shares(self, codes: Ints, n_levels: int) -> tuple[Floats, Floats]:
        """Clusters by levels: the share of the known codes inside each cluster, and outside it."""
        cells = self.places * (n_levels + 1) + codes + 1
        counts = np.bincount(cells, self.weights, (self.count + 1) * (n_levels + 1))
        counts = counts.reshape(self.count + 1, -1)[:-1, 1:]
        return _inside_and_outside(counts, counts.sum(axis=1, keepdims=True))


def _inside_and_outside(sums: Array, sizes: Array) -> tuple[Floats, Floats]:
    rest = sizes.sum() - sizes
    inside = sums / np.where(sizes > 0, sizes, np.nan)
    return inside, (sums.sum(axis=0) - sums) / np.where(rest > 0, rest, np.nan)


@dataclass(frozen=True)
class Sample:
    """A random sample of the placed objects, with some of every cluster. Few objects are all in."""

    rows: Ints
    groups: Groups
    everyone: Groups
    _pictures: dict[str, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def draw(cls, placement: Placement, clusters: list[int], fields: Mapping[str, Field]) -> Self:
        """Draw from each cluster in proportion to its size."""
        place_of = np.full(max(clusters) + 2, len(clusters))
        place_of[clusters] = np.arange(len(clusters))
        everyone = Groups(place_of[placement.labels], len(clusters), None, placement.outlier)
        rng = np.random.default_rng(0)
        has_pictures = any(isinstance(each.values, Pictures) for each in fields.values())
        most, sizes = _SAMPLED_WITH_PICTURES if has_pictures else _SAMPLED, everyone.totals()
        least = min(_LEAST_MEMBERS, 1 + most // len(clusters))
        quotas = np.maximum(np.round(sizes * most / sizes.sum()), least).astype(int)
        members = (np.flatnonzero(everyone.places == at) for at in range(len(clusters)))
        drawn = [r[sample_rows(len(r), q, rng)] for r, q in zip(members, quotas, strict=True)]
        rows = np.sort(np.concatenate(drawn))
        places = everyone.places[rows]
        weights = sizes[places] / np.bincount(places)[places]
        return cls(rows, Groups(places, len(clusters), weights, placement.outlier[rows]), everyone)

    @cached_property
    def is_whole(self) -> bool:
        """Whether every placed object is in it."""
        return bool(len(self.rows) == self.everyone.totals().sum())

    def pictures(self, field: Field) -> list[Array | None]:
        """The pixels of each object's small picture, read only once. None for a gap."""
        if field.name not in self._pictures and isinstance(field.values, Pictures):
            sources = field.values.sources[self.rows]
            pieces = run_each(lambda some: list(map(_pixels, some)), np.array_split(sources, 16))
            self._pictures[field.name] = [pixels for piece in pieces for pixels in piece]
        return self._pictures[field.name]


def _pixels(source: Any) -> Array | None:
    picture = thumbnail_or_none(source, PICTURE_SIDE)
    return None if picture is None else np.asarray(picture)
