"""All that is known about how far to trust a clustering."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from allsorts.core.arrays import Ints, sample_rows
from allsorts.space import Space
from allsorts.space.feature_weights import Relevance, relevance
from allsorts.validation.influence import influences, warnings_on
from allsorts.validation.null_model import Cloud
from allsorts.validation.stability import Recluster, Refits
from allsorts.validation.verdict import NOISE, Verdict, verdict_on

__all__ = ["Judgement", "Verdict", "judge"]

_JUDGED = 1000  # objects; the tests ask for a size of effect, so more would change little
_LEAST_MEMBERS = 5  # of every cluster, however small, among those whose stability is measured


@dataclass(frozen=True)
class Judgement:
    """The verdict and what it rests on."""

    verdict: Verdict
    evidence: Mapping[str, Any]  # with the ``reason`` for the verdict as a sentence
    influence: Mapping[str, float]  # each field's and part's share in telling the clusters apart
    notes: tuple[str, ...]
    refits: Refits = field(repr=False, compare=False)
    order: tuple[int, ...]  # the label that each cluster had when it was judged

    @property
    def stability(self) -> tuple[float, ...]:
        """For each cluster: its overlap with itself in resampled data."""
        return tuple(self.refits.overlaps[0][list(self.order)].tolist())

    @property
    def null_stability(self) -> float:
        """The same for a cluster of data that has none."""
        return self.refits.overlaps[1]

    def reordered(self, places: Iterable[int]) -> Self:
        """A copy whose clusters are those at the given places in this one."""
        return replace(self, order=tuple(self.order[place] for place in places))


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
    cloud = Cloud.fit(space.coordinates, space.groups, found)

    verdict, evidence = _verdict(space, labels, found, cloud, rng)
    refits = Refits(space, labels, cloud, count, recluster, int(rng.integers(2**32)))
    influence = influences(space, labels, found)
    notes = tuple(warnings_on(space, labels, influence))
    return Judgement(verdict, evidence, influence, notes, refits, tuple(range(count)))


def _verdict(
    space: Space, labels: Ints, found: Relevance, cloud: Cloud, rng: np.random.Generator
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
        found = relevance(space.coordinates, space.groups)
        cloud = Cloud.fit(space.coordinates, space.groups, found)
    return verdict_on(space.coordinates, space.groups, labels, found, cloud, rng)
