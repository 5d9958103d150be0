"""Where the sampled objects lie among the clusters, under the model's own feature weights."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask, zero_filled
from allsorts.core.grouping import Grouping
from allsorts.model.stages import Stages
from allsorts.space import Space
from allsorts.space.reduction import informative, kept_columns


@dataclass(frozen=True)
class Geometry:
    """The sample's space, and the centre of each cluster in it."""

    stages: Stages
    space: Space
    used: Ints  # the places of the fields and parts. Only a wide table has any that are not
    is_kept: Mask  # which of the table's coordinates are theirs
    starts: Ints  # where each one's begin, among those that are used
    scales: Floats
    centres: Floats

    @classmethod
    def of(cls, stages: Stages, space: Space, groups: Grouping) -> Self:
        """Find the centres."""
        fields, found = space.groups, stages.feature_weights
        is_used, widths = informative(fields, found), np.array([each.width for each in fields])
        used, is_kept = np.flatnonzero(is_used & (widths > 0)), kept_columns(fields, is_used)
        widths = widths[used]
        scales = np.sqrt(found.weights[used]).repeat(widths)
        within = replace(groups, weights=groups.case_weights)  # a sample's are equal in a cluster
        centres = zero_filled(within.centres(space.narrowed(is_kept) * scales))
        return cls(stages, space, used, is_kept, widths.cumsum() - widths, scales, centres)

    @property
    def points(self) -> Floats:
        """The weighted coordinates, NaN for gaps."""
        return self._points_of(self.space)

    def _points_of(self, space: Space) -> Floats:
        return space.narrowed(self.is_kept) * self.scales

    def remoteness(self, places: Ints) -> Floats:
        """Each object's squared distance from its centre. A gap counts as the overall mean."""
        return np.square(zero_filled(self.points) - self.centres[places]).sum(axis=1)

    def runners_up(self, space: Space, places: Ints) -> Ints:
        """The place of each object's next most likely cluster; of equals, the nearest."""
        likelihood = self.stages.memberships(space)
        likelihood[np.arange(len(space)), places] = -1
        best = likelihood.argmax(axis=1)
        is_best = likelihood == likelihood[np.arange(len(space)), best, None]
        if np.count_nonzero(is_best) == len(space):
            return best
        points = zero_filled(self._points_of(space))
        nearness = 2 * points @ self.centres.T - np.square(self.centres).sum(axis=1)
        return np.where(is_best, nearness, -np.inf).argmax(axis=1)

    def pulls(self, space: Space, places: Ints, others: Ints) -> Floats:
        """Objects by `used` fields: the share in drawing an object to its centre from another's.

        It is negative for a field that draws the other way, and 0 for a gap.
        """
        pairs, pair_of = np.unique(places * len(self.centres) + others, return_inverse=True)
        ours, theirs = self.centres.astype(np.float32)[[*np.divmod(pairs, len(self.centres))]]
        gains = self._points_of(space).astype(np.float32, copy=False)
        gains -= ((ours + theirs) / 2)[pair_of]
        gains *= (ours - theirs)[pair_of]  # half the difference of the squared distances
        pulls = np.add.reduceat(zero_filled(gains), self.starts, axis=1)
        return pulls / np.maximum(np.abs(pulls).sum(axis=1, keepdims=True), 1e-30)
