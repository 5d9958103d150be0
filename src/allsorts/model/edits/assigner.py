"""The assigner of an edited model: the method's own, followed by moves between clusters."""

from typing import TypeAlias

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.stored import Stored
from allsorts.methods.functional.tree import Tree
from allsorts.methods.kmeans import NearestCentre
from allsorts.methods.kmedoids import NearestMedoid
from allsorts.methods.late_fusion import NearestVotes
from allsorts.methods.mixture import MixtureAssigner
from allsorts.methods.neighbours import NeighbourAssigner
from allsorts.space import Space

LearnedAssigner: TypeAlias = (
    MixtureAssigner | NearestCentre | NearestMedoid | NeighbourAssigner | Tree | NearestVotes
)
_JUST_BELOW = 1 - 1e-6  # which float32 can still tell from 1


class Move(Stored):
    """A cluster's members all go to one cluster or, by an assigner, to several."""

    cluster: int
    to: tuple[int, ...]  # the cluster for each column of the assigner's memberships
    assigner: LearnedAssigner | None = None


class EditedAssigner(Stored, tag="edited"):
    """An object gets a cluster from the method, and then follows each move in turn.

    So no edit changes the members of a cluster that it does not name.
    """

    assigner: LearnedAssigner
    numbers: Ints  # the cluster for each of its columns before any move; -1 if it is unused
    moves: tuple[Move, ...]

    def memberships(self, space: Space) -> Floats:
        """A column for each number. A merge adds memberships up, and a split shares one out."""
        found, is_used = self.assigner.memberships(space), self.numbers >= 0
        labels = self.numbers[np.where(is_used, found, -1).argmax(axis=1)]
        highest = max([self.numbers.max(), *(max(move.to) for move in self.moves)])
        shares = np.zeros((len(space), highest + 1))
        shares[:, self.numbers[is_used]] = found[:, is_used]
        for move in self.moves:
            parts = move.assigner.memberships(space) if move.assigner else np.ones((len(space), 1))
            labels = np.where(labels == move.cluster, np.take(move.to, parts.argmax(1)), labels)
            whole, shares[:, move.cluster] = shares[:, move.cluster].copy(), 0
            for number, part in zip(move.to, parts.T, strict=True):
                shares[:, number] += whole * part
        # At a border a sum may now outweigh an object's own cluster, which it must still keep.
        own = np.arange(len(space)), labels
        most = shares[own].clip(1e-30)
        shares = np.minimum(shares, _JUST_BELOW * most[:, None])
        shares[own] = most
        return shares / shares.sum(axis=1, keepdims=True)
