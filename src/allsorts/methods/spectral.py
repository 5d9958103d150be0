"""Spectral clustering on a locally scaled neighbour graph."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from allsorts.algorithms import graph
from allsorts.algorithms.graph import Graph
from allsorts.core.arrays import Floats, Ints
from allsorts.core.settings import Count
from allsorts.methods.base import Counts, Fit
from allsorts.methods.kmedoids import NearestMedoid
from allsorts.methods.nodes import (
    Attempt,
    NeighbourAssigner,
    NodeCount,
    Nodes,
    closeness_in_embedding,
    jumps,
    narrowed,
)
from allsorts.space import Space

# A lesser eigenvalue is as good as 0. On the narrow graph the floor is over the number of nodes,
# because the cost of cutting a thin cluster falls as it grows.
_NARROW_FLOOR, _BROAD_FLOOR = 0.15, 0.1
_MOST_STRETCHED = 0.5  # Nyström divides by 1 - λ, which on a tiny graph may be 0 or negative


def spectral(
    space: Space,
    counts: Counts,
    rng: np.random.Generator,
    *,
    n_neighbours: Count | None = None,
    n_nodes: NodeCount | None = None,
) -> Fit:
    """k-means on the least eigenvectors of a neighbour graph (Shi and Malik, 2000).

    Parameters
    ----------
    n_neighbours
        The width of the graph. By default a third of a cluster's size, unless a narrow graph
        finds a far cleaner cut.
    n_nodes
        How many objects are sampled for the graph: by default 1,000 to 2,000. The rest are placed
        by Nyström's formula.
    """
    nodes = Nodes.draw(space, n_nodes, counts, rng)
    if min(counts.most, len(nodes)) == 1:
        return Fit(NearestMedoid(space.take(slice(1))))
    count, evidence = _count(nodes, counts, n_neighbours)
    near = nodes.neighbours(n_neighbours or nodes.broad_width(count))
    assigner = _fit(nodes, near, nodes.weighted(graph.neighbour_graph(*near)), count, rng)

    def attempt(width: int, links: Graph) -> Attempt:
        narrow = _fit(nodes, nodes.neighbours(width), links, count, rng)
        return graph.leak(links, narrow.of_nodes.argmax(axis=1)), lambda: narrow

    if n_neighbours is None:
        broad_leak_on = partial(graph.leak, labels=assigner.of_nodes.argmax(axis=1))
        cleaner, evidence["neighbours"] = narrowed(nodes, count, broad_leak_on, attempt, "leak")
        assigner = cleaner or assigner
    return Fit(assigner, {"n_neighbours": assigner.width, "n_nodes": len(nodes), **evidence})


def _fit(
    nodes: Nodes, near: tuple[Ints, Floats], links: Graph, count: int, rng: np.random.Generator
) -> NeighbourAssigner:
    spectrum, found = nodes.cluster(graph.spectrum(links, count), count, rng)
    spectrum = replace(spectrum, values=np.minimum(spectrum.values, _MOST_STRETCHED))
    embedding = spectrum.nystrom(graph.local_scales(near[1])), found.centres
    of_nodes = closeness_in_embedding(spectrum.vectors, found.centres)
    return NeighbourAssigner(nodes.space, of_nodes, near[0].shape[1], embedding=embedding)


def _count(nodes: Nodes, counts: Counts, width: int | None) -> tuple[int, dict[str, Any]]:
    """The count after which the eigenvalues jump most, on a narrow and a broad graph together."""
    most = min(counts.most, len(nodes) - 1)
    if most <= counts.least:
        return min(counts.least, len(nodes)), {}
    graphs = (
        nodes.narrow_graph(width or nodes.counting_width),
        nodes.weighted(graph.neighbour_graph(*nodes.neighbours(width or nodes.broad_width()))),
    )
    narrow, broad = (graph.spectrum(links, most + 1).values[counts.least - 1 :] for links in graphs)
    scores = jumps(narrow, _NARROW_FLOOR / len(nodes)) * jumps(broad, _BROAD_FLOOR)
    curve = [
        {"n_clusters": k, "narrow_eigenvalue": n, "broad_eigenvalue": b, "jump": jump}
        for k, n, b, jump in zip(
            counts.each, narrow.tolist(), broad.tolist(), scores.tolist(), strict=False
        )
    ]
    return counts.least + int(scores.argmax()), {"counts": curve}
