"""All that is known about how far to trust a clustering."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from allsorts.core.arrays import Ints, sample_rows
from allsorts.judge.cloud import Cloud
from allsorts.judge.influence import influences, warnings_on
from allsorts.judge.stability import Recluster, space_of, stabilities
from allsorts.judge.verdict import NOISE, Verdict, verdict_on
from allsorts.methods.relevance import Relevance, relevance
from allsorts.space import Space

__all__ = ["Judgement", "Verdict", "judge"]

_JUDGED = 1000  # objects; the tests ask for a size of effect, so more would change little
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
    cloud = Cloud.fit(space.coordinates, space.groups, found.weights)

    verdict, evidence = _verdict(space, labels, found, cloud, rng)
    null = space_of(cloud.draw(rng), cloud.groups)
    stability, null_stability = stabilities(space, labels, null, count, recluster, rng)
    influence = influences(space, labels, found)
    notes = tuple(warnings_on(space, labels, influence))
    return Judgement(verdict, evidence, influence, tuple(stability.tolist()), null_stability, notes)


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
        cloud = Cloud.fit(space.coordinates, space.groups, found.weights)
    return verdict_on(space.coordinates, space.groups, labels, found, cloud, rng)
