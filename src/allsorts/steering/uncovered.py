"""Groups that no example covers. Their central members become examples of their own."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from allsorts.algorithms.variances import Anova
from allsorts.core.arrays import Floats, Ints, zero_filled
from allsorts.core.codes import commonest_first
from allsorts.kernels.lloyd import means_of
from allsorts.methods import Counts
from allsorts.methods.auto.ensemble import Ensemble
from allsorts.methods.auto.sample import SearchSample
from allsorts.space import Space
from allsorts.space.feature_weights import FeatureWeights
from allsorts.steering.relevance import sample_under, totals_by_group, variances_of
from allsorts.validation.groups import RealGroups
from allsorts.validation.points import Points

_STAND_INS = 5  # for each group: as many as a user would give
_LEAST_SHARE = 1e-4  # of its usual weight, for a field in which the examples agree no more than any
_BEYOND = 2  # times the examples' reach, from each named group to one that is not among them
_REACHED = 0.95  # the share of the examples that are within their reach
_FINER = 1.3  # from one count to the next, in looking for a cluster without examples


def with_uncovered(space: Space, known: Ints, counts: Counts, rng: np.random.Generator) -> Ints:
    """The labels with further groups: the real ones, and then any that the least count needs."""
    known, n_named = known.copy(), int(known.max()) + 1
    if counts.most <= n_named and counts.is_given:
        return known
    sample = sample_under(_where_examples_agree(space, known), space)
    points = zero_filled(sample.weighted(sample.rows))
    given = known.copy()
    least, most = (counts.least, counts.most) if counts.is_given else (2, len(space))
    for rows in _without_examples(_real_groups(sample, rng), known):
        if known.max() + 1 < most and _remoteness(points, given, rows) > _BEYOND:
            known[_central(points, rows)] = known.max() + 1
    partitions = _ever_finer(sample, least)
    while known.max() + 1 < least and (labels := next(partitions, None)) is not None:
        for rows in _without_examples(labels, known)[: least - known.max() - 1]:
            known[_central(points, rows)] = known.max() + 1
    return known


def _without_examples(labels: Ints, known: Ints) -> list[Ints]:
    """The members of each cluster that has none, from the largest."""
    sizes = np.bincount(labels)
    sizes[labels[known >= 0]] = 0
    largest = commonest_first(sizes)
    return [np.flatnonzero(labels == label) for label in largest]


def _remoteness(points: Floats, known: Ints, rows: Ints) -> float:
    """How far some objects lie from the nearest named group, in the examples' reach that way."""
    examples, labels = points[known >= 0], known[known >= 0]
    centres = means_of(examples, labels, labels.max() + 1)
    ways = points[rows].mean(axis=0) - centres
    along = np.abs((examples - centres[labels]) @ ways.T)
    reaches = np.quantile(along, _REACHED, axis=0, method="higher").astype(np.float64)
    return float(np.min(np.vecdot(ways, ways) / (reaches + 1e-30)))


def _where_examples_agree(space: Space, known: Ints) -> FeatureWeights:
    """Less weight where a group's examples are as spread out as all objects are.

    What parts the named groups would not do: a further one may differ in a field that they share.
    """
    found, groups = space.feature_weights, space.groups
    if not (freedom := np.count_nonzero(known >= 0) - known.max() - 1):
        return found
    within = totals_by_group(Anova.of(space.coordinates, known).within, groups)
    within *= 1 + np.sqrt(2 / freedom)  # a standard error more, as a few may agree by chance
    shares = (1 - within / variances_of(space.coordinates, groups)).clip(0)
    return replace(found, weights=found.weights * (np.square(shares) + _LEAST_SHARE))


def _real_groups(sample: SearchSample, rng: np.random.Generator) -> Ints:
    space = sample.space
    points = Points.of(space.coordinates, space.groups, space.feature_weights)
    return RealGroups.find(points, np.zeros(len(space), int), rng).finest.labels


def _ever_finer(sample: SearchSample, count: int) -> Iterator[Ints]:
    ensemble = Ensemble.prepare(sample, count)
    while count <= len(sample.rows):
        yield ensemble.consensus(count).labels
        count = int(np.ceil(count * _FINER))


def _central(points: Floats, rows: Ints) -> Ints:
    own = points[rows]
    squares = np.square(own - np.median(own, axis=0)).sum(axis=1)
    # Spread over the inner half, since near copies would claim that every field matters.
    inner = np.argsort(squares, kind="stable")[: len(rows) // 2 + 1]
    return rows[inner[:: -(-len(inner) // _STAND_INS)]]
