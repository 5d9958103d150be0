"""Objects as the nodes of a weighted, undirected graph."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from allsorts.core.arrays import Floats
from allsorts.core.settings import Dimensions
from allsorts.core.values import Links
from allsorts.kernels.euclidean import cosine, unit_rows
from allsorts.kernels.linalg import top_eigenpairs
from allsorts.kinds.base import Batch, Composite
from allsorts.kinds.graph.parser import EdgeParser, is_edges
from allsorts.kinds.roster import Roster
from allsorts.parsing.base import Side

_MOST_EXACT, _MOST_FINE = 1000, 20_000  # nodes
_FLOOR = 0.99  # of the weakest eigenvalue. Below 1, so that equal ones keep some weight.
_ROUNDING = 1e-6  # of the longest position: a shorter one has no direction to speak of
_WAY_OUT = "Give the edge list that was fitted, with the new objects' edges added at its end."


@dataclass(frozen=True)
class Graph(Composite):
    """Nodes are near when their links lead to the same communities.

    Positions come from the regularised adjacency matrix (Qin and Rohe, 2013). An object lies in the
    direction of its neighbours' weighted sum, which places fitted and new objects alike.
    """

    input_parser = EdgeParser
    needs_landmarks = False
    why_unusable = "they have no link to a community that was fitted"
    roster: Roster
    positions: Floats  # of every node, in the order of their ids
    has_communities: bool

    @classmethod
    def detect_input(cls, side: Side) -> str | None:
        """An edge list."""
        return "pairs of ids" if is_edges(side) else None

    @classmethod
    def fit(cls, values: Links, *, dimensions: Dimensions = 32) -> Self:
        """Learn the nodes' positions, from which up to ``dimensions`` communities can be told."""
        order = values.ids.arg_sort().to_numpy()
        links = values.matrix[order][:, order]
        degrees = links.sum(axis=1)
        scale = sparse.diags_array((degrees + degrees.mean()) ** -0.5)
        links = scale @ links @ scale
        strengths, vectors = _leading(links, dimensions + 1)
        by_chance = 2 * np.sqrt(np.square(links.data).sum() / len(order))  # Wigner's semicircle
        positions = scale @ vectors * _weights(strengths, by_chance, dimensions)
        lengths = np.linalg.norm(positions, axis=1)
        positions[lengths < _ROUNDING * lengths.max()] = 0
        positions = (positions / lengths.max()).astype(np.float32)
        return cls(Roster.of(values.ids), positions, bool((strengths[1:] > by_chance).any()))

    @property
    def is_chance(self) -> bool:
        """Even random links leave pockets in a sparse graph."""
        return not self.has_communities

    def prepare(self, values: Links) -> Batch:
        """Each object's direction. Links to nodes that were not fitted are passed over."""
        rows = np.zeros((len(values.rows), self.positions.shape[1]), np.float32)
        if (present := values.present).any():
            fitted = self.roster.columns_in(values, _WAY_OUT)
            links = values.matrix[values.rows[present]][:, fitted].sorted_indices()
            rows[present] = unit_rows(links.astype(np.float32) @ self.positions)
        return Batch(rows, rows.any(axis=1), rows)

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """One minus the cosine."""
        return cosine(batch.values, other.values)


def _weights(strengths: Floats, by_chance: float, dimensions: int) -> Floats:
    """How much each eigenvector counts.

    The eigenvalues of noise crowd together at the cut, which leaves them little weight. Those that
    random links could give count equally, or the first few would break up real communities.
    """
    weights = strengths - (_FLOOR * strengths[-1] if len(strengths) > dimensions else 0)
    if (is_noise := strengths < by_chance).any():
        weights[is_noise] = weights[is_noise].mean()
    return weights


def _leading(matrix: sparse.csr_array, count: int) -> tuple[Floats, Floats]:
    """Up to ``count`` positive eigenvalues, largest first, and their vectors."""
    size = matrix.shape[0]
    if size <= max(_MOST_EXACT, 2 * count):
        return top_eigenpairs(matrix.toarray(), count)
    from scipy.sparse.linalg import eigsh  # slow to import

    start = np.random.default_rng(0).standard_normal(size)
    # Communities converge at once. The steps go on the noise behind them, which crowds with size.
    dtype, tolerance = (np.float64, 1e-3) if size <= _MOST_FINE else (np.float32, 1e-2)
    values, vectors = eigsh(matrix.astype(dtype), count, which="LA", v0=start, tol=tolerance)
    kept = np.flatnonzero(values > _ROUNDING)[::-1]
    return values[kept], vectors[:, kept]
