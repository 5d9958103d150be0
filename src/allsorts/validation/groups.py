"""The real groups: cut the objects into pieces, and join the pieces that no valley parts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from allsorts.algorithms.scores import contingency
from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.kernels.euclidean import squared_distances
from allsorts.kernels.lloyd import lloyd
from allsorts.validation.points import Points, centres_of, whitened
from allsorts.validation.valley import Valley, ValleyTest

_SURE = 2.8  # standard errors, which an even spread passes once in 400 tries
_SURE_OF_A_PIECE = 3.5  # once in 4,000, since there are ten times as many pieces to try
_COUNTS = 2, 3, 4, 6, 8, 11, 15, 20, 40, 80  # few pieces have power, and many follow any shape
_USUAL = 20  # beyond this count, the search goes on only while most pieces prove to be groups
_LEAST_SIZE = 5  # of a piece, on average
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

    @classmethod
    def find(cls, points: Points, labels: Ints, rng: np.random.Generator) -> "RealGroups":
        """Join the pieces of each partition."""
        if not points.scores.size:
            return cls(Joining(len(np.unique(labels)), np.zeros_like(labels), 0.0), [])
        test, others = ValleyTest(points), list[Joining]()
        for count in (count for count in _COUNTS if count * _LEAST_SIZE <= len(labels)):
            if count > _USUAL and others[-1].n_groups <= others[-1].n_pieces * 2 / 3:
                break
            others.append(_Joiner(test, points.scores, _pieces(points.scores, count, rng)).run())
        return cls(_Joiner(test, points.scores, labels).run(), others)

    @property
    def finest(self) -> Joining:
        """The partition that proves most groups, and most strongly."""
        return max([self.in_hand, *self.others], key=lambda each: (each.n_groups, each.strength))

    @property
    def strength(self) -> float:
        """The best evidence for any groups. It is at least 1 if there are some."""
        return max(joining.strength for joining in (self.in_hand, *self.others))

    def are_whole(self, labels: Ints, count: int) -> Mask:
        """Which clusters consist of whole groups, and so have a valley all round them."""
        found = (_are_whole(labels, each.labels, count) for each in (self.in_hand, self.finest))
        return max(found, key=np.count_nonzero)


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


class _Joiner:
    """Joins the nearest two sets that are not apart, until all are. Sets go by their numbers."""

    def __init__(self, test: ValleyTest, scores: Floats, labels: Ints) -> None:
        labels = np.unique(labels, return_inverse=True)[1]
        centres = centres_of(scores, labels)
        self._test, self._n_pieces = test, len(centres)
        self._rows = [np.flatnonzero(labels == piece) for piece in range(len(centres))]
        self._halves: dict[int, tuple[int, int]] = {}
        self._valleys: dict[tuple[int, int], Valley] = {}
        self._distances = np.zeros((2 * len(centres), 2 * len(centres)))  # of the nearest pieces
        self._distances[: len(centres), : len(centres)] = squared_distances(centres, centres)

    def run(self) -> Joining:
        sets, strength = list(range(self._n_pieces)), 0.0
        while len(sets) > 1:
            strength = np.inf
            for pair in self._near_pairs(sets):
                if (strength := min(strength, self._strength(*pair, _SURE))) < 1:
                    sets = [*(each for each in sets if each not in pair), self._join(*pair)]
                    break
            else:
                break
        labels = np.empty(sum(len(self._rows[each]) for each in sets), int)
        for group, each in enumerate(sets):
            labels[self._rows[each]] = group
        return Joining(self._n_pieces, labels, strength)

    def _near_pairs(self, sets: list[int]) -> Iterator[tuple[int, int]]:
        firsts, seconds = np.array(sets)[np.array(np.triu_indices(len(sets), 1))]
        order = np.argsort(self._distances[firsts, seconds], kind="stable")
        order = order[: _NEAR_PAIRS * len(sets)]
        return zip(firsts[order].tolist(), seconds[order].tolist(), strict=True)

    def _strength(self, one: int, other: int, sure: float) -> float:
        """No line parts a ring from its core, but each arc of the ring is apart from the core."""
        older, newer = sorted((one, other))
        if (older, newer) not in self._valleys:
            self._valleys[older, newer] = self._test.between(self._rows[older], self._rows[newer])
        whole = self._valleys[older, newer].strength(sure)
        if whole >= 1 or newer not in self._halves:
            return whole
        nearer, further = sorted(self._halves[newer], key=self._distances[older].__getitem__)
        if (by_halves := self._strength(older, nearer, _SURE_OF_A_PIECE)) < 1:
            return whole
        return max(whole, min(by_halves, self._strength(older, further, _SURE_OF_A_PIECE)))

    def _join(self, one: int, other: int) -> int:
        joined = len(self._rows)
        self._rows.append(np.sort(np.concatenate([self._rows[one], self._rows[other]])))
        self._halves[joined] = one, other
        nearest = self._distances[[one, other]].min(axis=0)
        self._distances[joined] = self._distances[:, joined] = nearest
        return joined
