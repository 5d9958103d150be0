"""The real groups: cut the objects into pieces, and join the pieces that no valley parts."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from allsorts.algorithms.scores import contingency
from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.kernels.euclidean import squared_distances
from allsorts.kernels.lloyd import lloyd
from allsorts.validation.points import Points, centres_of, whitened
from allsorts.validation.valley import Valley, ValleyTest

# Two equal normal groups have this depth when 3.7 deviations apart, and an even spread passes
# this many standard errors once in 400 tries.
_BAR = Valley(depth=0.4, certainty=2.8)
# A valley that most partitions miss must be plain, or the verdict would turn on one lucky cut.
_BAR_OF_FEW = _BAR._replace(depth=0.6)
_SURE_OF_A_PIECE = 3.5  # once in 4,000, since there are ten times as many pieces to try
_COUNTS = 2, 3, 4, 6, 8, 11, 15, 20, 40, 80  # few pieces have power, and many follow any shape
_USUAL = 20  # beyond this count, the search goes on only while most pieces prove to be groups
_LEAST_SIZE = 5  # of a piece, on average
_LEAST_HALVED = 20  # objects; the halves of fewer could not show a sure valley
_NEAR_PAIRS = 3  # for each group; pairs that are further apart have other groups between them
_SAME = 0.8  # the Jaccard overlap at which a cluster is a group, but for a few at its edge


@dataclass(frozen=True)
class Joining:
    """What is left of one partition."""

    n_pieces: int
    labels: Ints  # each object's group
    strength: float  # of the weakest valley between groups; if there is none, of the last to fail

    @property
    def n_groups(self) -> int:
        """How many groups there are."""
        return int(self.labels.max()) + 1


@dataclass(frozen=True)
class RealGroups:
    """The outcome for the clusters in hand, and for partitions that owe nothing to them."""

    in_hand: Joining
    others: list[Joining]
    at_edges: Joining  # in hand too, but a valley counts only if the clusters part there

    @classmethod
    def find(cls, points: Points, labels: Ints, rng: np.random.Generator) -> "RealGroups":
        """Join the pieces of each partition."""
        return Partitions.of(points, rng).beside(labels)

    @property
    def finest(self) -> Joining:
        """The partition that proves most groups, and most strongly."""
        return _finest([self.in_hand, *self.others])

    @property
    def strength(self) -> float:
        """The best evidence for any groups. It is at least 1 if there are some."""
        return max(joining.strength for joining in (self.in_hand, *self.others))

    def are_whole(self, labels: Ints, count: int) -> Mask:
        """Which clusters consist of whole groups, and so have a valley all round them."""
        joinings = self.at_edges, _finest([self.at_edges, *self.others])
        found = (_are_whole(labels, each.labels, count) for each in joinings)
        return max(found, key=np.count_nonzero)


@dataclass(frozen=True)
class Partitions:
    """Those that owe nothing to a clustering, and so serve every clustering of the same points."""

    points: Points
    test: ValleyTest | None  # none, if the points are all in one place
    joinings: list[Joining]
    bar: Valley
    rng: np.random.Generator

    @classmethod
    def of(cls, points: Points, rng: np.random.Generator) -> "Partitions":
        """Cut the points into more and more pieces, and join those of each cut."""
        if not points.scores.size:
            return cls(points, None, [], _BAR, rng)
        test, scores, joinings = ValleyTest(points), points.scores, list[Joining]()
        pieces = []
        for count in (count for count in _COUNTS if count * _LEAST_SIZE <= len(scores)):
            if count > _USUAL and joinings[-1].n_groups <= joinings[-1].n_pieces * 2 / 3:
                break
            pieces.append(_sets(_pieces(scores, count, rng), scores))
            joinings.append(_join(test, pieces[-1], _BAR))
        if 2 * sum(each.n_groups > 1 for each in joinings) >= len(joinings):
            return cls(points, test, joinings, _BAR, rng)
        return cls(points, test, [_join(test, p, _BAR_OF_FEW) for p in pieces], _BAR_OF_FEW, rng)

    def beside(self, labels: Ints) -> RealGroups:
        """The outcome with some clusters in hand."""
        if self.test is None:
            one = Joining(len(np.unique(labels)), np.zeros_like(labels), 0.0)
            return RealGroups(one, [], one)
        # Copies, so that no clustering's outcome depends on which was judged before it.
        test, own = self.test.copy(), _sets(labels, self.points.scores, deepcopy(self.rng))
        in_hand = _join(test, own, self.bar)
        at_edges = _join(test, own, self.bar._replace(overlap=_SAME))
        return RealGroups(in_hand, self.joinings, at_edges)


def _finest(joinings: list[Joining]) -> Joining:
    return max(joinings, key=lambda each: (each.n_groups, each.strength))


def _are_whole(labels: Ints, groups: Ints, count: int) -> Mask:
    both = contingency(labels, groups)
    owns = both > both.sum(axis=0) / 2
    shared = (both * owns).sum(axis=1)
    either = both.sum(axis=1) + owns @ both.sum(axis=0) - shared
    return np.pad((shared > _SAME * either) & ~owns.all(axis=1), (0, count - len(both)))


def _pieces(scores: Floats, count: int, rng: np.random.Generator) -> Ints:
    """k-means, and then two steps that allow for long clusters."""
    labels = lloyd(scores, count, rng, n_init=2).labels
    for _ in range(2):
        labels = np.unique(labels, return_inverse=True)[1]
        rows = whitened(scores, labels)
        labels = squared_distances(rows, centres_of(rows, labels)).argmin(axis=1)
    return labels


@dataclass(frozen=True, eq=False)
class _Set:
    """Some objects, with the two sets that they make up, if those are known."""

    rows: Ints
    centres: Floats  # of its pieces
    halves: tuple["_Set", ...] = ()

    @classmethod
    def of(cls, rows: Ints, scores: Floats, rng: np.random.Generator | None) -> "_Set":
        """A piece. With a generator, it is halved again and again, so it may have any shape."""
        centre = scores[rows].mean(axis=0, keepdims=True)
        if rng is None or len(rows) < _LEAST_HALVED:
            return cls(rows, centre)
        is_first = lloyd(scores[rows], 2, rng, n_init=1).labels == 0
        if is_first.all() or not is_first.any():
            return cls(rows, centre)
        return cls(rows, centre, tuple(cls.of(rows[m], scores, rng) for m in (is_first, ~is_first)))

    def joined(self, other: "_Set") -> "_Set":
        rows = np.sort(np.concatenate([self.rows, other.rows]))
        return _Set(rows, np.vstack([self.centres, other.centres]), (self, other))

    def distance(self, other: "_Set") -> float:
        return float(np.square(self.centres[:, None] - other.centres).sum(axis=2).min())


def _sets(labels: Ints, scores: Floats, halving: np.random.Generator | None = None) -> list[_Set]:
    return [_Set.of(np.flatnonzero(labels == n), scores, halving) for n in np.unique(labels)]


def _join(test: ValleyTest, sets: list[_Set], bar: Valley) -> Joining:
    """Join the nearest two sets that are not apart, until all are."""
    n_pieces, centres, strength = len(sets), np.vstack([each.centres for each in sets]), 0.0
    sets, distances = list(sets), squared_distances(centres, centres)
    while len(sets) > 1:
        pairs, strength = np.triu_indices(len(sets), 1), np.inf
        nearest = np.argsort(distances[pairs], kind="stable")[: _NEAR_PAIRS * len(sets)]
        for one, other in np.transpose(pairs)[nearest]:
            if (strength := min(strength, _strength(test, sets[one], sets[other], bar))) < 1:
                break
        else:
            break
        sets[one] = sets[one].joined(sets.pop(other))
        distances[one] = distances[:, one] = distances[[one, other]].min(axis=0)
        distances = np.delete(np.delete(distances, other, 0), other, 1)
    labels = np.empty(sum(len(each.rows) for each in sets), int)
    for group, each in enumerate(sets):
        labels[each.rows] = group
    return Joining(n_pieces, labels, strength)


def _strength(test: ValleyTest, one: _Set, other: _Set, bar: Valley) -> float:
    """No line parts a ring from its core, but each arc of the ring is apart from the core."""
    whole = test.between(one.rows, other.rows).strength(bar)
    kept, halved = sorted((one, other), key=lambda each: (bool(each.halves), len(each.rows)))
    if whole >= 1 or not halved.halves:
        return whole
    bar = bar._replace(certainty=_SURE_OF_A_PIECE)
    nearer, further = sorted(halved.halves, key=kept.distance)
    if (by_halves := _strength(test, kept, nearer, bar)) < 1:
        return whole
    return max(whole, min(by_halves, _strength(test, kept, further, bar)))
