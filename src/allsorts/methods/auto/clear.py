"""Candidates whose groups are clearly apart, though most members miss them.

They are long parallel groups, groups that lie close beside far wider gaps, and rings or crescents.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from allsorts.algorithms import graph
from allsorts.algorithms.latent_classes import Estimate, Layout, Observations, refine
from allsorts.algorithms.scores import adjusted_rand
from allsorts.core.arrays import Floats, Ints, one_hot, zero_filled
from allsorts.kernels.euclidean import euclidean
from allsorts.kernels.linalg import by_flatness
from allsorts.kernels.lloyd import lloyd, means_of
from allsorts.kernels.nearest import nearest
from allsorts.methods.auto.candidate import Candidate
from allsorts.methods.auto.sample import SearchSample
from allsorts.methods.auto.split_merge import LEAST_MEMBERS, split_and_merge
from allsorts.methods.base import Counts
from allsorts.methods.spectral import spectral

_MOST_FLAT, _MOST_TRACED = 10, 6  # columns; in more, a sample is too thin to show such a shape
_CLEAR = 5.0  # deviations between two centres: under 1% of their members are on the wrong side
_STEPS = 10  # of EM, which has far to go from a rough start
_LEAST_OBJECTS, _LEAST_VALUES = 100, 25  # to trace a shape by
_NEIGHBOURS = 8  # so few do not reach across a gap
_CLEAN = 0.015  # the share of a cluster's links to nearest neighbours that may lead out of it
_REDRAWN = 0.8  # the adjusted Rand index at which the mixture could have drawn it too


def parallel_groups(
    sample: SearchSample, counts: Sequence[int], rng: np.random.Generator
) -> list[Candidate]:
    """The clear partitions that k-means finds where the numbers are flatter than a normal curve."""
    data = sample.data
    if not 0 < data.numbers.shape[1] <= _MOST_FLAT or not (flat := by_flatness(data.numbers)).size:
        return []
    starts = (one_hot(lloyd(flat, count, deepcopy(rng), 2).labels, count) for count in counts)
    found = (refine(data, start, _STEPS) for start in starts)
    return [Candidate.clear("parallel", fit, fit.labels) for fit in found if is_clear(data, fit)]


def finer_groups(sample: SearchSample, leader: Candidate, counts: Counts) -> list[Candidate]:
    """The leader with its clusters split across any valley, if all are then clear."""
    if not isinstance(leader.fitted, Estimate) or counts.least == counts.most:
        return []
    finer = split_and_merge(sample.data, leader.fitted)
    found = Candidate.clear("split", finer, finer.labels)
    is_allowed = found.count > leader.count and (found.count <= counts.most or not counts.is_given)
    return [found] if is_allowed and is_clear(sample.data, finer) else []


def is_clear(data: Observations, estimate: Estimate) -> bool:
    """Whether every pair of clusters is clearly apart, along its discriminant in the numbers.

    A deviation is no less than the grain, or any split on a repeated value would look clear.
    So would one on a town or a stock phrase, so a side part does not count.
    """
    labels, centres, precision = estimate.labels, estimate.classes.means, estimate.classes.precision
    if precision is None or np.bincount(labels, minlength=len(centres)).min() < LEAST_MEMBERS:
        return False
    axes = np.where(data.layout.is_side, 0, centres @ precision)
    along = np.where(data.gaps, 0, data.numbers - centres[labels]) @ axes.T
    along -= along[np.arange(len(labels)), labels, None]
    directions = axes[:, None] - axes
    variances = means_of(np.square(along), labels, len(centres))
    deviations = np.sqrt(variances + np.square(directions) @ data.layout.grains)
    lengths = np.vecdot(directions, centres[:, None] - centres)
    is_apart = 2 * lengths > _CLEAR * (deviations + deviations.T)
    return bool((is_apart | np.eye(len(centres), dtype=bool)).all())


def traced_groups(
    sample: SearchSample, leader: Candidate, counts: Counts, rng: np.random.Generator
) -> list[Candidate]:
    """The spectral method's partition, if it is clean and not convex.

    Its count errs upwards on thin shapes, which it can cut across, so the least is tried too.
    """
    some = sample.space.take(sample.rows)
    if sample.reduction or not _may_be_nonconvex(some.coordinates):
        return []
    if isinstance(leader.fitted, Estimate) and is_clear(sample.data, leader.fitted):
        return []  # clear groups, joined at random, would pass too
    for each in dict.fromkeys([counts, replace(counts, most=counts.least)]):
        fit = spectral(sample.space, each, deepcopy(rng))
        labels = fit.assigner.memberships(some).argmax(axis=1)
        if _is_nonconvex(some.coordinates, sample.layout, labels):
            return [Candidate.clear("spectral", fit, labels)]
    return []


def _may_be_nonconvex(coordinates: Floats) -> bool:
    """Whether there are a few continuous columns. Repeated values alone would part a graph."""
    return (
        1 < coordinates.shape[1] <= _MOST_TRACED
        and len(coordinates) >= _LEAST_OBJECTS
        and min(len(np.unique(column)) for column in coordinates.T) >= _LEAST_VALUES
    )


def _is_nonconvex(coordinates: Floats, layout: Layout, labels: Ints) -> bool:
    """Whether a mixture cannot draw the clusters, though almost no neighbours link them."""
    redrawn = refine(layout.split(coordinates), one_hot(labels, labels.max() + 1), _STEPS).labels
    if adjusted_rand(labels, redrawn) > _REDRAWN:
        return False
    filled = zero_filled(coordinates)
    near = nearest(euclidean(filled, filled), _NEIGHBOURS + 1)
    return graph.leak(graph.neighbour_graph(*near), labels) < _CLEAN
