"""A fitted tree of splits, which places objects."""

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.stored import Stored
from allsorts.methods.functional.crowding import neighbours_within
from allsorts.methods.functional.position import Axis
from allsorts.methods.functional.view import TreeView
from allsorts.space import Space


class Split(Stored):
    """Cuts across one reading: a position on an axis or, without one, a count of neighbours."""

    axis: Axis | None
    bandwidth: float
    cuts: Floats  # falling, so that the first part is the most crowded
    spread: float  # of the readings within the parts

    def readings(self, rows: Floats, distances: Floats) -> Floats:
        """From the objects' coordinates, or their distances to the references."""
        if self.axis:
            return self.axis.positions(rows)
        return neighbours_within(distances, self.bandwidth)

    def margins(self, readings: Floats) -> Floats:
        """Objects by parts: how far inside each part the reading is. It is negative outside."""
        edges = np.concatenate([[np.inf], self.cuts, [-np.inf]]) - readings[:, None]
        return np.minimum(edges[:, :-1], -edges[:, 1:]) / self.spread


class Tree(Stored, tag="tree"):
    """An object follows the splits to a leaf."""

    view: TreeView
    references: Space | None  # kept only if some split counts neighbours
    splits: tuple[Split, ...]
    paths: Ints  # leaves by splits: the part that leads to the leaf, or -1 off its path
    sharpness: float = 1.5  # an object two deviations inside its nearest cut gets odds of 400 to 1

    def memberships(self, space: Space) -> Floats:
        """By the narrowest margin on the way to each leaf, which is positive for just one."""
        unneeded = np.empty((len(space), 0))
        rows = self.view.rows(space) if any(split.axis for split in self.splits) else unneeded
        distances = self.view.distances(space, self.references) if self.references else unneeded
        narrowest = np.full((len(space), len(self.paths)), np.finfo(np.float32).max, float)
        for split, parts in zip(self.splits, self.paths.T, strict=True):
            margins = split.margins(split.readings(rows, distances))[:, parts[parts >= 0]]
            narrowest[:, parts >= 0] = np.minimum(narrowest[:, parts >= 0], margins)
        odds = np.exp(self.sharpness * (narrowest - narrowest.max(axis=1, keepdims=True)))
        return odds / odds.sum(axis=1, keepdims=True)
