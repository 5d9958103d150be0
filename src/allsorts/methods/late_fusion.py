"""Late fusion: cluster each part alone, then combine the labelings."""

from typing import Any, Literal

import numpy as np

from allsorts.algorithms import consensus
from allsorts.algorithms.distinct import count_distinct
from allsorts.core.arrays import Floats, Ints
from allsorts.core.stored import Stored
from allsorts.kernels.euclidean import squared_distances
from allsorts.kernels.lloyd import sums_of
from allsorts.methods.base import Counts, Fit, Method, by_closeness
from allsorts.methods.kmeans import NearestCentre, kmeans
from allsorts.methods.kmedoids import NearestMedoid, kmedoids
from allsorts.methods.silhouette import best_by_silhouette
from allsorts.space import Space

_BASES: dict[str, Method] = {"kmeans": kmeans, "kmedoids": kmedoids}
_COMBINERS = {
    "co-association": consensus.by_co_association,
    "voting": consensus.by_voting,
    "bipartite": consensus.by_bipartite_graph,
}


class PartClusters(Stored):
    """The clusters of one part."""

    part: int
    assigner: NearestCentre | NearestMedoid
    count: int

    def votes(self, space: Space) -> Floats:
        """The memberships, scaled by the part's weight; NaN for objects that lack the part."""
        votes = np.full((len(space), self.count), np.nan, np.float32)
        having = _having(space, self.part)
        if len(having):
            scale = space.parts[self.part].weight ** 0.5
            votes[space.batches[self.part].present] = self.assigner.memberships(having) * scale
        return votes


class NearestVotes(Stored, tag="votes"):
    """An object belongs to the cluster whose members its parts place most like it."""

    members: tuple[PartClusters, ...]
    centres: Floats  # each cluster's mean votes

    def memberships(self, space: Space) -> Floats:
        """By closeness to the clusters' mean votes, over the parts that the object has."""
        votes = np.hstack([member.votes(space) for member in self.members])
        return by_closeness(_squares(votes, self.centres))


def late_fusion(
    space: Space,
    counts: Counts,
    rng: np.random.Generator,
    *,
    combine: Literal["co-association", "voting", "bipartite"] = "co-association",
    base: Literal["kmeans", "kmedoids"] = "kmeans",
) -> Fit:
    """Cluster each part on the objects that have it, and find the consensus.

    The consensus fixes the clusters. Objects are then placed by their parts' soft memberships, so
    that a part that is sure outvotes one that is not; this step is ours.

    Parameters
    ----------
    combine
        How the labelings become one: see `allsorts.algorithms.consensus`.
    base
        The method for each part.
    """
    alone = {at: own for at in range(len(space.parts)) if len(own := _having(space, at))}
    n_distinct = {part: count_distinct(own, counts.most) for part, own in alone.items()}
    weights = np.array([space.parts[part].weight for part in alone], np.float32)

    def fit(count: int, own_rng: np.random.Generator) -> Fit:
        members = []
        for part, own in alone.items():
            held = min(count, n_distinct[part])
            assigner: Any = _BASES[base](own, Counts(held, held), own_rng).assigner
            members.append(PartClusters(part, assigner, held))
        votes = [member.votes(space) for member in members]
        labelings = np.array([np.where(np.isnan(v[:, 0]), -1, v.argmax(axis=1)) for v in votes])
        labels = _COMBINERS[combine](labelings, count, own_rng, weights)
        return Fit(NearestVotes(tuple(members), _centres(np.hstack(votes), labels, count)))

    return best_by_silhouette(space, counts, fit, rng)


def _having(space: Space, part: int) -> Space:
    """The objects that have a part, seen through it alone."""
    return space.only(part).take(np.flatnonzero(space.batches[part].present))


def _squares(votes: Floats, centres: Floats) -> Floats:
    return np.nan_to_num(squared_distances(votes, centres), nan=1).astype(np.float32)


def _centres(votes: Floats, labels: Ints, count: int) -> Floats:
    """The clusters' mean votes. One that would attract nobody moves to the worst served object."""
    (sums, seen), overall = sums_of(votes, labels, count), np.nanmean(votes, axis=0)
    centres = np.where(seen > 0, sums / seen.clip(1), overall).astype(np.float32)
    for _ in range(2 * count):
        squares = _squares(votes, centres)
        unused = np.setdiff1d(np.arange(count), squares.argmin(axis=1))
        if not len(unused):
            break
        worst = votes[squares.min(axis=1).argmax()]
        centres[unused[0]] = np.where(np.isnan(worst), overall, worst)
    return centres
