"""Place objects through the nodes of a graph."""

import numpy as np

from allsorts.algorithms import graph, spectra
from allsorts.algorithms.affinities import CosineKernel, GaussianKernel
from allsorts.algorithms.graph import Graph
from allsorts.core.arrays import Floats, Ints
from allsorts.core.runner import blocks, run_each
from allsorts.core.stored import Stored
from allsorts.kernels.euclidean import squared_distances, unit_rows
from allsorts.kernels.nearest import nearest
from allsorts.methods.base import by_closeness
from allsorts.methods.nodes import node_distances
from allsorts.space import Space

_APART = 1 - 1e-5  # a ratio of two distances that rounding cannot have made
_LEAST_ROWS = 256  # in a block: the nodes are laid out once for each


class NeighbourAssigner(Stored, tag="neighbours"):
    """An object is placed through the nodes of a graph.

    It is embedded by Nyström's formula and belongs to the nearest centre, or else it steps to a
    node and takes that node's memberships: ``q = Σ t(z, n) H[n]``. An object equal to some nodes
    has the mean of theirs, so a node keeps its cluster and no cluster comes out empty.
    """

    nodes: Space
    of_nodes: Floats  # their memberships
    width: int
    kernel: GaussianKernel | CosineKernel | None = None  # None for equal steps to the nearest
    embedding: tuple[spectra.Nystrom, Floats] | None = None  # with the centres
    emissions: Floats | None = None  # of a Markov chain: P(one object at the node | cluster)

    @property
    def labels(self) -> Ints:
        """Each node's cluster."""
        return self.of_nodes.argmax(axis=1)

    def memberships(self, space: Space) -> Floats:
        """By closeness to the centres, or the posterior of each cluster."""
        row_blocks = blocks(len(space), len(self.nodes) * self.nodes.pair_work, _LEAST_ROWS)
        return np.vstack(run_each(lambda rows: self._place(space.take(rows)), row_blocks))

    def _place(self, space: Space) -> Floats:
        indices, distances = _nearest_nodes(space, self.nodes, self.width)
        if self.embedding:
            nystrom, centres = self.embedding
            memberships = closeness_in_embedding(nystrom.extend(indices, distances), centres)
        elif self.kernel:
            memberships = self._after_step(self.kernel.weights(space.coordinates))
        else:
            memberships = self._after_step(
                graph.links(indices, np.ones(indices.shape), len(self.nodes))
            )
        if (repeats := distances[:, 0] == 0).any():
            equal = graph.links(indices[repeats], distances[repeats] == 0, len(self.nodes))
            memberships[repeats] = self._after_step(equal)
        return memberships

    def _after_step(self, weights: Graph) -> Floats:
        return graph.transitions(weights) @ self.of_nodes


def closeness_in_embedding(rows: Floats, centres: Floats) -> Floats:
    """Memberships from rows of eigenvectors."""
    return by_closeness(squared_distances(unit_rows(rows), centres).astype(np.float32))


def _nearest_nodes(space: Space, nodes: Space, count: int) -> tuple[Ints, Floats]:
    """Scaling keeps the order of a lone part's distances, so only the least need be scaled.

    That leaves out objects whose last neighbour ties, or is as far as one that shares no field.
    """
    if len(space.parts) > 1 or count >= len(nodes):
        return nearest(node_distances(space, nodes), count)
    indices, own = nearest(space.part_distances(nodes)[0], count + 1)
    distances = space.fuse([own]).fused
    beyond = np.minimum(distances[:, count], space.encoder.unknown_distance)
    is_settled = (distances[:, count - 1] < beyond * _APART) & np.isfinite(own[:, count])
    indices, distances = indices[:, :count], distances[:, :count]
    if len(rows := np.flatnonzero(~is_settled)):
        indices[rows], distances[rows] = nearest(node_distances(space.take(rows), nodes), count)
    return indices, distances
