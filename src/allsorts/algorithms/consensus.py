"""Combine several labelings of the same objects into one.

``labelings`` has a row for each member and a column for each object, with -1 where the member has
no label for it. Two labels of -1 are not an agreement. ``weights`` has a positive entry for each
member. The combiners take time and memory linear in the number of objects. They give -1 to an
object with no label at all, and at most ``count`` clusters, numbered from 0 without a break.
"""

import numpy as np
from numpy.random import Generator
from scipy import sparse

from allsorts.core.arrays import Floats, Ints
from allsorts.core.runner import blocks
from allsorts.kernels.euclidean import unit_rows
from allsorts.kernels.linalg import leading_directions
from allsorts.kernels.lloyd import lloyd

_MOST_LINKED = 1000  # distinct patterns of labels; rarer ones join the nearest cluster afterwards
_MOST_REALIGNMENTS = 20


def co_association(labelings: Ints, others: Ints, weights: Floats) -> Floats:
    """For each pair of an object and another, the share of their members that put them together.

    A pair that shares no member gets the mean of the other pairs.
    """
    shape = labelings.shape[1], others.shape[1]
    together, shared = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    for own, other, weight in zip(labelings, others, weights, strict=True):
        is_shared = (own >= 0)[:, None] & (other >= 0)
        shared += is_shared * weight
        together += (is_shared & (own[:, None] == other)) * weight
    is_known = shared > 0
    shares = np.divide(together, shared, out=together, where=is_known)
    if is_known.any():
        shares[~is_known] = shares.sum() / is_known.sum()
    return shares


def by_co_association(labelings: Ints, count: int, rng: Generator, weights: Floats) -> Ints:
    """Average linkage on the co-association (Mojahed, 2016; the formulas are our reconstruction).

    Objects with the same labels throughout are linked first, so the work is on distinct patterns.
    """
    patterns, pattern_of = distinct_columns(labelings)
    sizes = np.where((patterns >= 0).any(axis=0), np.bincount(pattern_of), 0)
    order = np.lexsort([rng.random(len(sizes)), -sizes])[: np.count_nonzero(sizes)]
    linked, rare = np.split(order, [max(_MOST_LINKED, 2 * count)])
    linked, labels = np.sort(linked), np.full(len(sizes), -1)
    common = patterns[:, linked]
    distances = 1 - co_association(common, common, weights)
    labels[linked] = _average_linkage(distances, sizes[linked], count)
    if len(rare):
        shares = _indicators(labels[None, linked]).toarray() * sizes[linked, None]
        shares /= shares.sum(axis=0)
        for block in blocks(len(rare), len(linked) * len(labelings)):
            nearness = co_association(patterns[:, rare[block]], common, weights) @ shares
            labels[rare[block]] = nearness.argmax(axis=1)
    return labels[pattern_of]


def by_voting(labelings: Ints, count: int, rng: Generator, weights: Floats) -> Ints:
    """Match each member's clusters to the consensus, take the weighted majority, and repeat.

    The first consensus is the fullest of the members that are nearest to ``count`` clusters. A tie
    goes to the heavier member, and then to the earlier.
    """
    precedence = np.argsort(np.argsort(-weights, kind="stable"))
    votes = weights + 1e-7 * weights.min() * 0.5 ** precedence.astype(np.float64)
    members = [_indicators(labels[None]) for labels in labelings]
    first = min(members, key=lambda member: (abs(member.shape[1] - count), -member.nnz))
    tally = first.toarray()[:, np.argsort(-first.sum(axis=0), kind="stable")[:count]]
    labels = _winners(tally)
    for _ in range(_MOST_REALIGNMENTS):
        consensus = _indicators(labels[None])
        tally = np.zeros(consensus.shape)
        for member, vote in zip(members, votes, strict=True):
            tally += member @ (vote * _matches((member.T @ consensus).toarray()))
        previous, labels = labels, _winners(tally)
        if np.array_equal(previous, labels):
            break
    # What is left has labels only from members that share no object with the rest.
    return _renumbered(np.where((labelings >= 0).any(axis=0), labels.clip(0), -1))


def by_bipartite_graph(labelings: Ints, count: int, rng: Generator, weights: Floats) -> Ints:
    """Spectral clustering of the graph from objects to their clusters (Fern and Brodley, 2004)."""
    labelled = (labelings >= 0).any(axis=0)
    edges = _indicators(labelings[:, labelled], weights)
    edges = edges * edges.sum(axis=1)[:, None] ** -0.5 * edges.sum(axis=0) ** -0.5
    directions, squares = leading_directions(edges.tocsr(), count)
    rows = unit_rows(edges @ (directions / np.sqrt(squares)))
    labels = np.full(labelings.shape[1], -1)
    labels[labelled] = lloyd(rows, count, rng).labels
    return _renumbered(labels)


def distinct_columns(labelings: Ints) -> tuple[Ints, Ints]:
    """The distinct patterns of labels, and each object's. Quicker than `np.unique` by an axis."""
    pattern_of = np.zeros(labelings.shape[1], np.int64)
    for labels in labelings:
        keys = pattern_of * (int(labels.max()) + 2) + labels + 1
        _, firsts, pattern_of = np.unique(keys, return_index=True, return_inverse=True)
    return labelings[:, firsts], pattern_of


def _renumbered(labels: Ints) -> Ints:
    is_used = np.bincount(labels[labels >= 0], minlength=1) > 0
    return np.where(labels >= 0, np.cumsum(is_used)[labels] - 1, -1)


def _indicators(labelings: Ints, weights: Floats | None = None) -> sparse.csr_array:
    """Objects by the clusters of every member: the member's weight where the object is in one."""
    labelings = np.array([_renumbered(labels) for labels in labelings])
    starts = np.concatenate([[0], np.cumsum(labelings.max(axis=1) + 1)])
    objects, members = np.nonzero(labelings.T >= 0)
    entries = np.ones(len(members)) if weights is None else weights.astype(np.float64)[members]
    columns = starts[members] + labelings[members, objects]
    return sparse.csr_array((entries, (objects, columns)), (labelings.shape[1], starts[-1]))


def _winners(tally: Floats) -> Ints:
    return np.where(tally.any(axis=1), tally.argmax(axis=1), -1)


def _matches(overlaps: Floats) -> Floats:
    """Which consensus cluster each of a member's votes for: one each, as far as they go round."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and only voting needs it

    if not overlaps.any():
        return np.zeros(overlaps.shape)
    targets = overlaps.argmax(axis=1)
    matched, partners = linear_sum_assignment(overlaps, maximize=True)
    targets[matched] = partners
    return np.eye(overlaps.shape[1])[targets]


def _average_linkage(distances: Floats, sizes: Ints, count: int) -> Ints:
    """Nearest-neighbour chains, as in SciPy, whose points cannot stand for several objects."""
    distances, masses = distances.astype(np.float64), sizes.astype(np.float64)
    np.fill_diagonal(distances, np.inf)
    merges: list[tuple[float, int, int]] = []
    chain: list[int] = []
    while len(merges) < len(sizes) - 1:
        chain = chain or [int(masses.argmax())]
        row = distances[chain[-1]]
        nearest = int(row.argmin())
        if len(chain) == 1 or row[nearest] < row[chain[-2]]:
            chain.append(nearest)
            continue
        gone, kept = chain.pop(), chain.pop()
        merges.append((row[kept], gone, kept))
        total = masses[kept] + masses[gone]
        merged = (masses[kept] * distances[kept] + masses[gone] * row) / total
        distances[kept] = distances[:, kept] = merged
        distances[:, gone], masses[kept], masses[gone] = np.inf, total, 0
    labels = np.arange(len(sizes))
    for _, gone, kept in sorted(merges, key=lambda merge: merge[0])[: max(len(sizes) - count, 0)]:
        labels[labels == labels[gone]] = labels[kept]
    return _renumbered(labels)
