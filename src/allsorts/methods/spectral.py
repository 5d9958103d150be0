"""Spectral clustering on a locally scaled neighbour graph."""

from collections.abc import Callable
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
    CLEAN,
    USUAL_NODES,
    Attempt,
    NeighbourAssigner,
    NodeCount,
    Nodes,
    affordable_size,
    closeness_in_embedding,
    is_far_cleaner,
    jumps,
    narrowed,
)
from allsorts.space import Space

# A lesser eigenvalue is as good as 0. On the narrow graph the floor is over the number of nodes,
# because the cost of cutting a thin cluster falls as it grows.
_NARROW_FLOOR, _BROAD_FLOOR = 0.15, 0.1
_AMPLE_PER_CLUSTER = 250  # nodes of a broad graph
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
    # More nodes help a narrow graph to follow a thread, but tell a broad one little.
    ample = max(USUAL_NODES, _AMPLE_PER_CLUSTER * counts.most)
    is_plain = counts.least == counts.most and not (n_nodes or n_neighbours)
    has_more = is_plain and ample < affordable_size(space)
    nodes = Nodes.draw(space, ample if has_more else n_nodes, counts, rng)
    if min(counts.most, len(nodes)) == 1:
        return Fit(NearestMedoid(space.take(slice(1))))
    count, evidence = _count(nodes, counts, n_neighbours)
    if n_neighbours:
        assigner = _broad_fit(nodes, n_neighbours, count, rng)
    else:
        dense = partial(Nodes.draw, space, None, counts, rng) if has_more else None
        assigner, evidence["neighbours"] = _at_best_width(nodes, dense, count, rng)
    sizes = {"n_neighbours": assigner.width, "n_nodes": len(assigner.nodes)}
    return Fit(assigner, sizes | evidence)


def _at_best_width(
    nodes: Nodes, dense: Callable[[], Nodes] | None, count: int, rng: np.random.Generator
) -> tuple[NeighbourAssigner, list[dict[str, Any]]]:
    """The fit on a broad graph or a narrow one, and the leaks that were compared."""

    def attempt_on(some: Nodes, width: int, links: Graph) -> Attempt:
        narrow = _fit(some, some.neighbours(width), links, count, rng)
        return graph.leak(links, narrow.of_nodes.argmax(axis=1)), lambda: narrow

    # A cut that would beat any broad one with something to improve spares the larger graphs.
    for width in nodes.narrow_widths(count)[:1] if dense else ():
        links = nodes.narrow_graph(width)
        if graph.components_of(links).max() < count:
            leak, finish = attempt_on(nodes, width, links)
            if is_far_cleaner(width, finish().of_nodes.argmax(axis=1), leak, CLEAN):
                return finish(), [{"n_neighbours": width, "leak": leak}]
    broad = _broad_fit(nodes, nodes.broad_width(count), count, rng)
    more = dense() if dense else nodes
    memberships = broad.of_nodes if more is nodes else broad.memberships(more.space)
    broad_leak_on = partial(graph.leak, labels=memberships.argmax(axis=1))
    cleaner, leaks = narrowed(more, count, broad_leak_on, partial(attempt_on, more), "leak")
    return cleaner or broad, leaks


def _broad_fit(nodes: Nodes, width: int, count: int, rng: np.random.Generator) -> NeighbourAssigner:
    near = nodes.neighbours(width)
    return _fit(nodes, near, nodes.weighted(graph.neighbour_graph(*near)), count, rng)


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
