"""Rings, crescents and other shapes that no mixture can draw a boundary around."""

from dataclasses import replace

import numpy as np

from allsorts.algorithms import graph
from allsorts.algorithms.latent_classes import Layout, refine
from allsorts.algorithms.scores import adjusted_rand
from allsorts.core.arrays import Floats, Ints, zero_filled
from allsorts.kernels.euclidean import euclidean
from allsorts.kernels.nearest import nearest
from allsorts.methods.base import Counts, Fit, one_hot
from allsorts.methods.spectral import spectral
from allsorts.space import Space

_MOST_COLUMNS = 6  # in more dimensions, a sample is too thin to trace a shape
_LEAST_OBJECTS, _LEAST_VALUES = 100, 25
_NEIGHBOURS = 8
_CLEAN = 0.015  # the share of a cluster's links to nearest neighbours that may lead out of it
_REDRAWN = 0.8  # the adjusted Rand index at which the mixture could have drawn it too


def nonconvex_fit(
    space: Space, rows: Ints, layout: Layout, counts: Counts, rng: np.random.Generator
) -> Fit | None:
    """The spectral method's fit, if its clusters are non-convex on the given rows.

    Its count errs upwards on thin shapes, which it can cut across, so the least is tried too.
    """
    sample = space.take(rows)
    if not _may_be_nonconvex(sample.coordinates):
        return None
    for each in dict.fromkeys([counts, replace(counts, most=counts.least)]):
        fit = spectral(space, each, rng)
        labels = fit.assigner.memberships(sample).argmax(axis=1)
        if is_nonconvex(sample.coordinates, layout, labels):
            return fit
    return None


def _may_be_nonconvex(coordinates: Floats) -> bool:
    """Whether there are a few continuous columns. Repeated values alone would part a graph."""
    return (
        1 < coordinates.shape[1] <= _MOST_COLUMNS
        and len(coordinates) >= _LEAST_OBJECTS
        and min(len(np.unique(column)) for column in coordinates.T) >= _LEAST_VALUES
    )


def is_nonconvex(coordinates: Floats, layout: Layout, labels: Ints) -> bool:
    """Whether a mixture cannot draw the clusters, though almost no neighbours link them."""
    if not _may_be_nonconvex(coordinates):
        return False
    redrawn = refine(layout.split(coordinates), one_hot(labels, labels.max() + 1), 8).labels
    if adjusted_rand(labels, redrawn) > _REDRAWN:
        return False
    filled = zero_filled(coordinates)
    near = nearest(euclidean(filled, filled), _NEIGHBOURS + 1)
    return graph.leak(graph.neighbour_graph(*near), labels) < _CLEAN
