"""Neighbour graphs, and how cleanly some clusters cut them.

Everything here works on plain arrays. Neighbours are given as `Space.neighbours` gives them: for
each object a row of indices and a row of distances, nearest first.
"""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from allsorts.core.arrays import Floats, Ints

Graph: TypeAlias = Any  # a SciPy CSR array of weights

_LEAST_WEIGHT = 1e-6  # a weaker link would be lost in the solver's tolerance


def links(indices: Ints, weights: Floats, n_nodes: int) -> Graph:
    """A row for each object, with the weights of its links to the nodes."""
    starts = np.arange(len(indices) + 1, dtype=np.int32) * indices.shape[1]
    entries = weights.astype(np.float64, copy=False).ravel(), indices.flatten(), starts
    return sparse.csr_array(entries, shape=(len(indices), n_nodes))


def local_scales(distances: Floats) -> Floats:
    """Each node's distance to its last neighbour. Zero becomes the least positive distance."""
    least = distances.min(where=distances > 0, initial=np.inf)
    return np.maximum(distances[:, -1], least if np.isfinite(least) else 1)


def local_links(indices: Ints, distances: Floats, scales: Floats) -> Graph:
    """Links of weight ``exp(-d² / (t_i t_j))`` (Zelnik-Manor and Perona, 2004).

    ``scales`` are the nodes' `local_scales`. The objects may be the nodes, or new ones.
    """
    own = np.maximum(distances[:, -1:], scales.min()).astype(np.float64)
    weights = distances / -own
    weights *= distances / scales.take(indices)
    np.exp(weights, out=weights)
    return links(indices, np.maximum(weights, _LEAST_WEIGHT, out=weights), len(scales))


def neighbour_graph(indices: Ints, distances: Floats) -> Graph:
    """The locally scaled graph, which links two nodes if either is a neighbour of the other."""
    directed = local_links(indices, distances, local_scales(distances))
    return directed.maximum(directed.T)


def connected_graph(indices: Ints) -> Graph:
    """The K-connected graph: weight 1 where two nodes are each other's neighbours, else a half."""
    directed = links(indices, np.ones(indices.shape), len(indices))
    return (directed + directed.T) / 2


def shared_neighbour_graph(indices: Ints, distances: Floats) -> Graph:
    """A locally scaled graph in which a link fades unless its ends have neighbours in common.

    A chance link across a gap has few, so that it weighs a thousandth of one within a cluster.
    """
    around = links(indices, np.ones(indices.shape), len(indices)) + sparse.eye_array(len(indices))
    shared = around @ around.T / (indices.shape[1] + 1)
    shared.data **= 3  # `power` would first sort each row
    weights = (neighbour_graph(indices, distances).power(2) * shared).tocsr()
    weights.data = np.maximum(weights.data, _LEAST_WEIGHT)
    return weights


def rescaled(graph: Graph, scales: Floats) -> Graph:
    """The graph with each link multiplied by the scales of both its ends."""
    data = graph.data * (np.repeat(scales, np.diff(graph.indptr)) * scales[graph.indices])
    return sparse.csr_array((data, graph.indices, graph.indptr), shape=graph.shape)


def leak(graph: Graph, labels: Ints) -> float:
    """The largest share of a cluster's links, by weight, that lead out of it."""
    starts = np.repeat(labels, np.diff(graph.indptr))
    leaving = np.bincount(starts, np.where(starts == labels[graph.indices], 0, graph.data))
    return float((leaving / np.maximum(np.bincount(starts, graph.data), 1e-300)).max())


def modularity(graph: Graph, labels: Ints) -> float:
    """The share of the links inside clusters, less that for random links (Newman, 2006)."""
    starts, shares = np.repeat(labels, np.diff(graph.indptr)), graph.data / graph.data.sum()
    volumes = np.bincount(starts, shares)
    return float(shares @ (starts == labels[graph.indices]) - volumes @ volumes)


def transitions(weights: Graph) -> Graph:
    """The weights with each row scaled to sum to 1. An empty row stays empty."""
    totals = np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
    shares = weights.data / np.where(totals > 0, totals, 1)
    return sparse.csr_array((shares, weights.indices, weights.indptr), shape=weights.shape)


def components_of(graph: Graph) -> Ints:
    """Each node's connected component, counted from the one with most weight."""
    labels = connected_components(graph, connection="strong")[1]  # symmetric, so no transposing
    volumes = np.bincount(labels, graph.sum(axis=1))
    return np.argsort(np.argsort(-volumes, kind="stable"))[labels]
