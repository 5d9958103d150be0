"""The members of the ensemble: k-means on views of one sample, which have different blind spots."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import squareform

from allsorts.algorithms import graph
from allsorts.core.arrays import Floats, Ints, Mask, zero_filled
from allsorts.core.runner import run_each
from allsorts.kernels.euclidean import unit_rows
from allsorts.kernels.linalg import leading_directions
from allsorts.kernels.lloyd import means_of, settled
from allsorts.kernels.nearest import nearest
from allsorts.space.projection import typical_variance
from allsorts.space.reduction import COMPONENTS

_FEW_NEIGHBOURS, _NEIGHBOURS = 7, 15  # fewer let a group fall apart, and more cut across its bends
_DIFFUSION_STEPS = 6  # far more would shrink a whole continuum to a point
FINE_CELLS = 16  # more than there are clusters, so that a cell lies inside one
ON_OWN_TREE = 0, 4, 5  # the members whose tree was grown on their own view
_WHITENING_RIDGE = 0.3  # of a typical variance; without it, whitening magnifies noise


class Member(NamedTuple):
    """k-means on a view, from a cut of a tree. So it needs no random starts."""

    view: Floats
    tree: Floats

    def vote(self, count: int) -> Ints:
        """Each object's cluster."""
        return settled(self.view, means_of(self.view, cut(self.tree, count), count)).labels


def members_of(rows: Floats, most: int, is_copy: Mask) -> tuple[Sequence[Member], graph.Graph]:
    """The members for some weighted coordinates, and a neighbour graph to judge them by.

    The first member has the coordinates as they are, and their own tree. The graph is narrow
    enough for up to ``most`` clusters.
    """
    filled = zero_filled(rows)
    directions, evened = directions_of(filled), _half_whitened(filled)
    width = int(np.clip(np.sum(~is_copy) // max(most, FINE_CELLS), _FEW_NEIGHBOURS, _NEIGHBOURS))
    even_directions = directions_of(evened)
    linked = partial(_neighbour_graph, width, is_copy)
    links, plain_links = run_each(linked, [even_directions, directions])
    diffused = _diffused(even_directions, links)
    plain_tree, diffused_tree = run_each(ward_tree, [filled, diffused])
    whitened = _whitened(filled, plain_tree)
    whitened_tree = ward_tree(whitened)
    members = (
        Member(rows, plain_tree),
        Member(diffused, plain_tree),
        Member(directions, diffused_tree),
        Member(evened, diffused_tree),
        Member(diffused, diffused_tree),
        Member(whitened, whitened_tree),
        Member(evened, whitened_tree),
        Member(_diffused(directions, plain_links), whitened_tree),
    )
    return members, links


def ward_tree(rows: Floats) -> Floats:
    """Ward's tree, as SciPy gives it."""
    return ward(squareform(_distances(rows), checks=False))


def cut(tree: Floats, count: int) -> Ints:
    """Up to ``count`` branches, numbered from 0."""
    return fcluster(tree, count, "maxclust") - 1


def _distances(rows: Floats) -> Floats:
    """In float32, which is quicker than `euclidean` and exact enough for centred rows."""
    norms, squares = np.vecdot(rows, rows), (-2 * rows) @ rows.T
    squares += norms
    squares += norms[:, None]
    return np.sqrt(squares.clip(0, out=squares), out=squares)


def _neighbour_graph(width: int, is_copy: Mask, rows: Floats) -> graph.Graph:
    """A copy has neighbours but is nobody's, or a heavy object would be an island."""
    distances = _distances(rows)
    distances[:, np.flatnonzero(is_copy)] = np.inf
    return graph.neighbour_graph(*nearest(distances, min(1 + width, int(np.sum(~is_copy)))))


def directions_of(rows: Floats) -> Floats:
    """The rows at unit length, seen from above so that a few columns lose no dimension."""
    height = np.sqrt(2 * typical_variance(np.square(rows).mean(axis=0)))
    return unit_rows(np.pad(rows, [(0, 0), (0, 1)], constant_values=height))


def _diffused(rows: Floats, links: graph.Graph) -> Floats:
    """Each row averaged with its neighbours' several times, which draws curved groups together."""
    steps = graph.transitions(links).astype(np.float32)
    for _ in range(_DIFFUSION_STEPS):
        rows = steps @ rows
    return unit_rows(rows)


def _half_whitened(rows: Floats) -> Floats:
    """Principal components with their spreads evened, as the first is often only overall size."""
    centred = rows - rows.mean(axis=0)
    axes, squares = leading_directions(centred, COMPONENTS)
    return (centred @ (axes / squares**0.25)).astype(np.float32) if len(squares) else centred


def _whitened(rows: Floats, tree: Floats) -> Floats:
    """The rows, whitened within small cells, which separates long parallel clusters."""
    cells = cut(tree, np.clip(len(rows) // 8, 1, FINE_CELLS))
    residuals = rows - means_of(rows, cells, FINE_CELLS)[cells]
    axes, variances = leading_directions(residuals, rows.shape[1])
    if variances.sum() <= 1e-9 * np.square(rows).sum():
        return rows
    # Directions without spread stay as they are, so very wide rows need not have them found.
    shrinkage = 1 - (1 + variances / (typical_variance(variances) * _WHITENING_RIDGE)) ** -0.5
    return rows - (rows @ axes.astype(np.float32)) @ (axes * shrinkage).T.astype(np.float32)
