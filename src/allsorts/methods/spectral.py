"""Spectral clustering on a locally scaled neighbour graph."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from allsorts.algorithms import graph, spectra
from allsorts.algorithms.graph import Graph
from allsorts.algorithms.spectra import Spectrum
from allsorts.core.settings import Count
from allsorts.methods.base import Counts, Fit
from allsorts.methods.kmedoids import NearestMedoid
from allsorts.methods.narrowing import CLEAN, Attempt, is_far_cleaner, narrowed
from allsorts.methods.neighbours import NeighbourAssigner, closeness_in_embedding
from allsorts.methods.nodes import USUAL_NODES, NodeCount, Nodes, affordable_size, jumps
from allsorts.space import Space

# A lesser eigenvalue is as good as 0. On the narrow graph the floor is over the number of nodes,
# because the cost of cutting a thin cluster falls as it grows.
_NARROW_FLOOR, _BROAD_FLOOR = 0.15, 0.1
_AMPLE_PER_CLUSTER = 250  # nodes of a broad graph
# A narrow graph's last eigenvalue over the broad clusters' leak on it. Thin shapes that more nodes
# can part give up to 0.03, and round groups that touch about 0.1 or more.
_THICK = 0.07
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


class _Narrow(NamedTuple):
    """The fit on a narrow graph."""

    assigner: NeighbourAssigner
    links: Graph
    eigenvalue: float  # the last that it uses

    @classmethod
    def fit(
        cls, nodes: Nodes, width: int, links: Graph, count: int, rng: np.random.Generator
    ) -> Self:
        spectrum = spectra.spectrum(links, count)
        return cls(_fit(nodes, width, spectrum, count, rng), links, spectrum.values[-1])

    @property
    def leak(self) -> float:
        return graph.leak(self.links, self.assigner.labels)


def _at_best_width(
    nodes: Nodes, dense: Callable[[], Nodes] | None, count: int, rng: np.random.Generator
) -> tuple[NeighbourAssigner, list[dict[str, Any]]]:
    """The fit on a broad graph or a narrow one, and the leaks that were compared.

    ``dense`` draws more nodes for the narrow graphs. They are spared if a trial on these decides.
    """
    trial = _trial(nodes, count, rng) if dense else None
    leaks = [{"n_neighbours": trial.assigner.width, "leak": trial.leak}] if trial else []
    if trial and is_far_cleaner(trial.assigner, trial.leak, CLEAN):
        return trial.assigner, leaks
    broad = _broad_fit(nodes, nodes.broad_width(count), count, rng)
    if trial and trial.eigenvalue > _THICK * (leak := graph.leak(trial.links, broad.labels)):
        return broad, [leaks[0] | {"broad_leak": leak}]
    more = dense() if dense else nodes
    labels = broad.memberships(more.space).argmax(axis=1) if dense else broad.labels

    def attempt(width: int, links: Graph) -> Attempt:
        narrow = _Narrow.fit(more, width, links, count, rng)
        return narrow.leak, lambda: narrow.assigner

    cleaner, leaks = narrowed(more, count, partial(graph.leak, labels=labels), attempt, "leak")
    return cleaner or broad, leaks


def _trial(nodes: Nodes, count: int, rng: np.random.Generator) -> _Narrow | None:
    """On the widest of the narrow graphs, unless that is in more pieces than there are clusters."""
    if not (widths := nodes.narrow_widths(count)):
        return None
    links = nodes.narrow_graph(widths[0])
    is_in_pieces = graph.components_of(links).max() >= count
    return None if is_in_pieces else _Narrow.fit(nodes, widths[0], links, count, rng)


def _broad_fit(nodes: Nodes, width: int, count: int, rng: np.random.Generator) -> NeighbourAssigner:
    return _fit(nodes, width, spectra.spectrum(_broad_graph(nodes, width), count), count, rng)


def _broad_graph(nodes: Nodes, width: int) -> Graph:
    return nodes.weighted(graph.neighbour_graph(*nodes.neighbours(width)))


def _fit(
    nodes: Nodes, width: int, spectrum: Spectrum, count: int, rng: np.random.Generator
) -> NeighbourAssigner:
    spectrum, found = nodes.cluster(spectrum, count, rng)
    spectrum = replace(spectrum, values=np.minimum(spectrum.values, _MOST_STRETCHED))
    distances = nodes.neighbours(width)[1]
    embedding = spectrum.nystrom(graph.local_scales(distances)), found.centres
    of_nodes = closeness_in_embedding(spectrum.vectors, found.centres)
    return NeighbourAssigner(nodes.space, of_nodes, distances.shape[1], embedding=embedding)


def _count(nodes: Nodes, counts: Counts, width: int | None) -> tuple[int, dict[str, Any]]:
    """The count after which the eigenvalues jump most, on a narrow and a broad graph together."""
    most = min(counts.most, len(nodes) - 1)
    if most <= counts.least:
        return min(counts.least, len(nodes)), {}
    graphs = (
        nodes.narrow_graph(width or nodes.counting_width),
        _broad_graph(nodes, width or nodes.broad_width()),
    )
    narrow, broad = (
        spectra.spectrum(links, most + 1).values[counts.least - 1 :] for links in graphs
    )
    scores = jumps(narrow, _NARROW_FLOOR / len(nodes)) * jumps(broad, _BROAD_FLOOR)
    curve = [
        {"n_clusters": k, "narrow_eigenvalue": n, "broad_eigenvalue": b, "jump": jump}
        for k, n, b, jump in zip(
            counts.each, narrow.tolist(), broad.tolist(), scores.tolist(), strict=False
        )
    ]
    return counts.least + int(scores.argmax()), {"counts": curve}
