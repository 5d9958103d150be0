"""Aggregate Markov clustering: model selection on held-out nodes, then the chain on all."""

from functools import partial
from typing import Any, Literal

import numpy as np
from scipy import sparse

from allsorts.algorithms import graph, spectra
from allsorts.algorithms.affinities import CosineKernel, GaussianKernel, choose_bandwidth
from allsorts.algorithms.graph import Graph
from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError
from allsorts.core.settings import Count, Positive
from allsorts.methods.base import Counts, Fit
from allsorts.methods.kmedoids import kmedoids
from allsorts.methods.markov.held_out import doubts_of, fit_chain, fit_folds
from allsorts.methods.narrowing import Attempt, narrowed
from allsorts.methods.neighbours import NeighbourAssigner
from allsorts.methods.nodes import NodeCount, Nodes, jumps
from allsorts.space import Space

_MOST_STEPS = 500
_COUNT_FOLDS, _WIDTH_FOLDS = 4, 8  # the narrowest graphs fall apart without a quarter of the nodes
_NARROW_FLOOR, _BROAD_FLOOR = 0.001, 0.03  # less doubt is as good as none
_LEAST_MEAN_SIZE = 2  # of clusters that are tested: a lone node cannot be held out
_FAINT = 1e-6  # the link of a node to its nearest, where the kernel gives it none


def markov(
    space: Space,
    counts: Counts,
    rng: np.random.Generator,
    *,
    kernel: Literal["neighbours", "gaussian", "cosine"] = "neighbours",
    n_neighbours: Count | None = None,
    bandwidth: Positive | None = None,
    n_nodes: NodeCount | None = None,
) -> Fit:
    """Explain a random walk among the objects as a step to a cluster and a step out of it.

    The model is that of Szymkowiak-Have, Girolami and Larsen (2006). The rules that choose K and
    the count are ours, because held-out likelihood only improves as clusters get smaller.

    Parameters
    ----------
    kernel
        ``"neighbours"`` is the K-connected graph of the fused distance. The others use the
        coordinates.
    n_neighbours
        K. By default a third of a cluster's size, unless a narrow graph leaves far less doubt.
    bandwidth
        Of the Gaussian kernel. By default the one with the least held-out error.
    n_nodes
        How many objects are sampled for the walk: by default 1,000 to 2,000. The rest are placed
        by their posterior.
    """
    if n_neighbours is not None and kernel != "neighbours":
        raise _unused("n_neighbours", kernel, "neighbours")
    if bandwidth is not None and kernel != "gaussian":
        raise _unused("bandwidth", kernel, "gaussian")
    nodes, seed = Nodes.draw(space, n_nodes, counts, rng), int(rng.integers(2**32))
    if counts.most == 1 or len(nodes) < _LEAST_MEAN_SIZE * counts.least:
        return kmedoids(space, counts, rng)  # a walk cannot stay in a cluster of one node
    if kernel == "neighbours":
        assigner, evidence = _on_neighbours(nodes, counts, n_neighbours, seed)
    elif kernel == "cosine":
        assigner, evidence = _on_kernel(nodes, counts, CosineKernel(nodes.space.coordinates), seed)
    else:
        coordinates = nodes.space.coordinates
        bandwidth, tried = (bandwidth, {}) if bandwidth else choose_bandwidth(coordinates)
        assigner, evidence = _on_kernel(nodes, counts, GaussianKernel(coordinates, bandwidth), seed)
        evidence |= {"bandwidth": bandwidth, **tried}
    return Fit(assigner, {"kernel": kernel, "n_nodes": len(nodes), **evidence})


def _unused(setting: str, kernel: str, owner: str) -> InputError:
    return InputError(
        f"The {setting} of markov has no meaning for the kernel {kernel!r}. "
        f"Leave it out, or set the kernel to {owner!r}."
    )


def _on_neighbours(
    nodes: Nodes, counts: Counts, width: int | None, seed: int
) -> tuple[NeighbourAssigner, dict[str, Any]]:
    narrow = nodes.narrow_graph(width or nodes.counting_width), _NARROW_FLOOR
    broad = _connected(nodes, width or nodes.broad_width()), _BROAD_FLOOR
    count, evidence = _count(nodes, counts, seed, narrow_doubt=narrow, broad_doubt=broad)
    broad_width = min(width or nodes.broad_width(count), len(nodes) - 1)
    broad_links, assigner = _connected(nodes, broad_width), None

    def fit(width: int, links: Graph) -> NeighbourAssigner:
        return _assigner(nodes, links, count, seed, width)

    def attempt(width: int, links: Graph) -> Attempt:
        folds = fit_folds(nodes, links, [count], _WIDTH_FOLDS, seed)
        return _median_doubt(folds, links), partial(fit, width, links)

    if width is None and nodes.narrow_widths(count):
        broad_folds = fit_folds(nodes, broad_links, [count], _WIDTH_FOLDS, seed)
        doubt_on = partial(_median_doubt, broad_folds)
        assigner, evidence["neighbours"] = narrowed(nodes, count, doubt_on, attempt, "doubt")
    assigner = assigner or fit(broad_width, broad_links)
    return assigner, {"n_neighbours": assigner.width, **evidence}


def _median_doubt(folds: Ints, links: Graph) -> float:
    """Not the mean, because a fold may have broken a thin cluster."""
    return float(np.median(doubts_of(links, folds)))


def _on_kernel(
    nodes: Nodes, counts: Counts, kernel: GaussianKernel | CosineKernel, seed: int
) -> tuple[NeighbourAssigner, dict[str, Any]]:
    links = kernel.weights(kernel.coordinates)
    # Without steps from a node to itself, one that lies apart cannot become a cluster.
    links = sparse.triu(links.minimum(links.T), 1, format="csr")
    links = nodes.weighted(links + links.T) + _FAINT * _connected(nodes, 1)
    count, evidence = _count(nodes, counts, seed, doubt=(links, _BROAD_FLOOR))
    return _assigner(nodes, links, count, seed, 1, kernel), evidence


def _connected(nodes: Nodes, width: int) -> Graph:
    return nodes.weighted(graph.connected_graph(nodes.neighbours(width)[0]))


def _assigner(
    nodes: Nodes,
    links: Graph,
    count: int,
    seed: int,
    width: int,
    kernel: GaussianKernel | CosineKernel | None = None,
) -> NeighbourAssigner:
    chain = fit_chain(nodes, links, spectra.spectrum(links, count), count, _MOST_STEPS, seed)
    emissions = chain.emissions / nodes.masses[:, None]
    return NeighbourAssigner(nodes.space, chain.memberships, width, kernel, emissions=emissions)


def _count(
    nodes: Nodes, counts: Counts, seed: int, **graphs: tuple[Graph, float]
) -> tuple[int, dict[str, Any]]:
    """The count after which held-out doubt jumps most: one cluster more must cut through one."""
    most = min(counts.most, len(nodes) // _LEAST_MEAN_SIZE - 1)
    if most <= counts.least:
        return min(counts.least, len(nodes)), {}
    tried = range(counts.least, most + 2)
    doubts = {
        name: doubts_of(links, fit_folds(nodes, links, tried, _COUNT_FOLDS, seed)).mean(axis=0)
        for name, (links, _) in graphs.items()
    }
    scores = np.prod([jumps(doubts[name], floor) for name, (_, floor) in graphs.items()], axis=0)
    curve = [
        {"n_clusters": count, **{name: float(doubts[name][at]) for name in doubts}, "jump": jump}
        for at, (count, jump) in enumerate(zip(tried, scores.tolist(), strict=False))
    ]
    best, runner_up = (tried[at] for at in np.argsort(-scores, kind="stable")[:2])
    return best, {"counts": curve, "runner_up": runner_up}
