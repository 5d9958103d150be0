"""Where the sampled objects lie among the clusters, with fields weighed as the default does."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, Ints, sample_rows, zero_filled
from allsorts.core.objects import Field
from allsorts.explain.sample import Groups
from allsorts.methods.base import one_hot
from allsorts.model.model import Model
from allsorts.space import Space
from allsorts.space.feature_weights import by_column, relevance
from allsorts.space.reduction import telling

_WEIGHED = 1000  # objects from which the weights are learned


def space_of(model: Model, fields: Mapping[str, Field], rows: Ints) -> Space:
    """Some of the objects, as the model sees them."""
    values = {name: fields[name].values.take(rows) for name in model.field_kinds}
    return model.screen.references.prepare(values)


@dataclass(frozen=True)
class Geometry:
    """The sample's space, and the centre of each cluster in it."""

    model: Model
    space: Space
    owners: Ints  # for each coordinate that is used, the place of its field or part
    columns: Ints  # and its own. Only a wide table has any that are not used
    scales: Floats
    centres: Floats

    @classmethod
    def of(cls, model: Model, space: Space, groups: Groups) -> Self:
        """Weigh the fields, and find the centres."""
        some, fields = sample_rows(len(space), _WEIGHED, np.random.default_rng(0)), space.groups
        found = relevance(space.coordinates[some], fields)
        columns = np.flatnonzero(by_column(telling(fields, found), fields))
        owners = by_column(np.arange(len(fields)), fields)[columns]
        scales = np.sqrt(found.weights[owners])
        points = space.coordinates[:, columns] * scales
        members = one_hot(groups.places, groups.count).T
        centres = members @ zero_filled(points) / np.maximum(members @ ~np.isnan(points), 1)
        return cls(model, space, owners, columns, scales, centres)

    @property
    def points(self) -> Floats:
        """The weighted coordinates, NaN for gaps."""
        return self._points_of(self.space)

    def _points_of(self, space: Space) -> Floats:
        return space.coordinates[:, self.columns] * self.scales

    def remoteness(self, places: Ints) -> Floats:
        """Each object's squared distance from its centre. A gap counts as the overall mean."""
        return np.square(zero_filled(self.points) - self.centres[places]).sum(axis=1)

    def memberships(self, space: Space) -> Floats:
        """Objects by clusters, in the order of the clusters' numbers."""
        owners = self.model.numbers[:, None] == np.array(self.model.clusters)
        return self.model.placer.memberships(space) @ owners

    def runners_up(self, space: Space, places: Ints) -> Ints:
        """The place of each object's next most likely cluster; of equals, the nearest."""
        points = zero_filled(self._points_of(space))
        nearness = 2 * points @ self.centres.T - np.square(self.centres).sum(axis=1)
        likelihood = self.memberships(space)
        likelihood[np.arange(len(space)), places] = -1
        return np.lexsort([nearness, likelihood])[:, -1]

    def pulls(self, space: Space, places: Ints, others: Ints) -> Floats:
        """Objects by fields: each one's share in drawing an object to its centre from another's.

        It is negative for a field that draws the other way, and 0 for a gap.
        """
        points = self._points_of(space)
        gains = (points - self.centres[others]) ** 2 - (points - self.centres[places]) ** 2
        pulls = np.zeros((len(space), len(space.groups)), np.float32)
        used, starts = np.unique(self.owners, return_index=True)
        pulls[:, used] = np.add.reduceat(zero_filled(gains), starts, axis=1)
        return pulls / np.maximum(np.abs(pulls).sum(axis=1, keepdims=True), 1e-30)
