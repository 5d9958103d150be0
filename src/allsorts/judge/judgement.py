"""All that is known about how far to trust a clustering."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np

from allsorts.core.arrays import Floats, Ints, sample_rows
from allsorts.judge.cloud import Cloud
from allsorts.judge.influence import influences, warnings_on
from allsorts.judge.stability import Recluster, space_of, stabilities
from allsorts.judge.verdict import NOISE, Verdict, verdict_on
from allsorts.methods.relevance import Relevance, by_column, relevance
from allsorts.space import Group, Space
from allsorts.space.table import TABLE

__all__ = ["Judgement", "Verdict", "judge"]

_JUDGED = 1000  # objects; the tests ask for a size of effect, so more would change little
_MOST_TESTED = 600  # coordinates of the table; a cloud costs the cube of their number
_LEAST_MEMBERS = 5  # of every cluster, however small, among those whose stability is measured


@dataclass(frozen=True)
class Judgement:
    """The verdict and what it rests on, in values that JSON can hold."""

    verdict: Verdict
    evidence: Mapping[str, Any]  # with the ``reason`` for the verdict as a sentence
    influence: Mapping[str, float]  # each field's and part's share in telling the clusters apart
    stability: tuple[float, ...]  # for each cluster: its overlap with itself in resampled data
    null_stability: float  # the same for a cluster of data that has none
    notes: tuple[str, ...] = ()


def judge(
    space: Space, labels: Ints, count: int, recluster: Recluster, rng: np.random.Generator
) -> Judgement:
    """Judge the labels that a method gave to the objects of a space. Those with -1 are left out."""
    placed = np.flatnonzero(labels >= 0)
    rows = placed[sample_rows(len(placed), _JUDGED, rng)]
    for cluster in np.flatnonzero(np.bincount(labels[rows], minlength=count) < _LEAST_MEMBERS):
        rows = np.union1d(rows, np.flatnonzero(labels == cluster)[:_LEAST_MEMBERS])
    space, labels = space.take(rows), labels[rows]
    found = relevance(space.coordinates, space.groups)
    tested = _Tested.of(space, found)

    verdict, evidence = _verdict(space, labels, tested, rng)
    null = space_of(tested.cloud.draw(rng), tested.groups)
    stability, null_stability = stabilities(space, labels, null, count, recluster, rng)
    influence = influences(space, labels, found)
    notes = tuple(warnings_on(space, labels, influence))
    return Judgement(verdict, evidence, influence, tuple(stability.tolist()), null_stability, notes)


class _Tested(NamedTuple):
    """What is set against a cloud: everything but the weaker fields of a very wide table."""

    coordinates: Floats
    groups: list[Group]
    found: Relevance
    cloud: Cloud

    @classmethod
    def of(cls, space: Space, found: Relevance) -> Self:
        groups = space.groups
        order = np.argsort(-found.weights, kind="stable")
        widths = np.array([group.width * (group.part == TABLE) for group in groups])
        is_kept = widths == 0
        is_kept[order[np.cumsum(widths[order]) <= _MOST_TESTED]] = True
        coordinates = space.coordinates[:, by_column(is_kept, groups)]
        kept = list(compress(groups, is_kept))
        return cls(coordinates, kept, found.take(is_kept), Cloud.fit(coordinates, kept))


def _verdict(
    space: Space, labels: Ints, tested: _Tested, rng: np.random.Generator
) -> tuple[Verdict, dict[str, Any]]:
    """The verdict on the parts that are not known to be noise."""
    pairs = [
        pair for pair in zip(space.parts, space.batches, strict=True) if not pair[0].kind.is_chance
    ]
    if not pairs:
        return "none", {"reason": NOISE, "against_one_cloud": []}
    if len(pairs) < len(space.parts):
        parts, batches = zip(*pairs, strict=True)
        space = replace(space, parts=parts, batches=batches)
        tested = _Tested.of(space, relevance(space.coordinates, space.groups))
    return verdict_on(tested.coordinates, tested.groups, labels, tested.found, tested.cloud, rng)
