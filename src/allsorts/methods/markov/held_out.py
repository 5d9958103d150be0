"""Fit the chain, and measure how unsure it is of nodes that it has not seen."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from allsorts.algorithms import graph, spectra
from allsorts.algorithms.graph import Graph
from allsorts.algorithms.spectra import Spectrum
from allsorts.core.arrays import Floats, Ints, one_hot
from allsorts.core.runner import run_each
from allsorts.kernels.decomposition import Decomposition, decompose
from allsorts.methods.nodes import Nodes

_SOFTENED = 0.1  # of each starting membership is spread over all clusters
_FOLD_STEPS = 10  # few labels change after these
_FAINT = 1e-9  # a link to itself, which keeps a node in the graph when all its neighbours are out


def fit_chain(
    nodes: Nodes, links: Graph, spectrum: Spectrum, count: int, steps: int, seed: int
) -> Decomposition:
    """The chain's two factors, from a spectral start: random starts end in poor optima."""
    labels = nodes.cluster(spectrum, count, np.random.default_rng([seed, count]))[1].labels
    count = int(labels.max()) + 1
    start = (1 - _SOFTENED) * one_hot(labels, count).astype(np.float64) + _SOFTENED / count
    chain = decompose(transitions := graph.transitions(links), start, steps)
    # The chain may leave a cluster that is no node's likeliest.
    is_full = len(np.unique(chain.memberships.argmax(axis=1))) == count
    return chain if is_full else decompose(transitions, start, 0)


def fit_folds(nodes: Nodes, links: Graph, counts: Sequence[int], n_folds: int, seed: int) -> Ints:
    """Folds by counts by nodes: the labels of fits that each left out some nodes, which get -1."""
    folds = np.random.default_rng(seed).permutation(len(nodes)) % n_folds

    def fit_fold(fold: int) -> Ints:
        kept = np.flatnonzero(folds != fold)
        seen, among = nodes.take(kept), links[kept][:, kept]
        among = among + sparse.diags_array(np.where(among.sum(axis=1) == 0, _FAINT, 0))
        spectrum = spectra.spectrum(among, max(counts))
        labels = np.full((len(counts), len(nodes)), -1)
        for row, count in zip(labels, counts, strict=True):
            chain = fit_chain(seen, among, spectrum, count, _FOLD_STEPS, seed)
            row[kept] = chain.memberships.argmax(axis=1)
        return labels

    tried = range(min(n_folds, len(nodes)))
    return np.stack(run_each(fit_fold, tried, "Testing on held-out objects"))


def doubts_of(links: Graph, folds: Ints) -> Floats:
    """Folds by counts: the `doubt` of each of those fits, on the given graph."""
    return np.array([[doubt(links, labels) for labels in fold] for fold in folds])


def doubt(links: Graph, labels: Ints) -> float:
    """The largest share of links, among the held-out nodes of a cluster, that lead to another.

    A held-out node has the label -1, and joins the cluster that most of its weight leads to.
    """
    weights = links[np.flatnonzero(labels < 0)] @ one_hot(labels, labels.max() + 1)
    joined, totals = weights.argmax(axis=1), weights.sum(axis=1)
    astray = np.bincount(joined, totals - weights.max(axis=1))
    return float((astray / np.maximum(np.bincount(joined, totals), 1e-300)).max())
