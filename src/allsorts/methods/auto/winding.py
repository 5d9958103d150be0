"""Rings, crescents and other shapes that no mixture can draw a boundary around."""

import numpy as np

from allsorts.arrays import Floats, Ints
from allsorts.kernels.euclidean import euclidean
from allsorts.methods import graph
from allsorts.methods.base import one_hot
from allsorts.methods.latent_classes import Layout, refine
from allsorts.methods.scores import adjusted_rand

_MOST_COLUMNS = 6  # in more dimensions, a sample is too thin to trace a shape
_LEAST_OBJECTS, _LEAST_VALUES = 100, 25
_NEIGHBOURS = 8
_CLEAN = 0.015  # the share of a cluster's links to nearest neighbours that may lead out of it
_REDRAWN = 0.8  # the adjusted Rand index at which the mixture could have drawn it too


def may_wind(coordinates: Floats) -> bool:
    """Whether there are a few continuous columns. Repeated values alone would part a graph."""
    return (
        1 < coordinates.shape[1] <= _MOST_COLUMNS
        and len(coordinates) >= _LEAST_OBJECTS
        and min(len(np.unique(column)) for column in coordinates.T) >= _LEAST_VALUES
    )


def is_winding(coordinates: Floats, layout: Layout, labels: Ints) -> bool:
    """Whether a mixture cannot draw the clusters, though almost no neighbours link them."""
    if not may_wind(coordinates):
        return False
    redrawn = refine(layout.split(coordinates), one_hot(labels, labels.max() + 1), 8).labels
    if adjusted_rand(labels, redrawn) > _REDRAWN:
        return False
    filled = np.nan_to_num(coordinates)
    near = graph.neighbours_in(euclidean(filled, filled), _NEIGHBOURS + 1)
    return graph.leak(graph.neighbour_graph(*near), labels) < _CLEAN
