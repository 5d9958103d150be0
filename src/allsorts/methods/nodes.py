"""What the graph methods share: the objects that are nodes, and the widths of their graphs.

A graph's width is the number of neighbours that each node links to. A broad graph averages noise
away and is the better on most real data. Only a narrow one can follow a ring or a thread.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, Self, TypeAlias

import msgspec
import numpy as np

from allsorts.algorithms import graph
from allsorts.algorithms.affinities import CosineKernel, GaussianKernel
from allsorts.algorithms.distinct import distinct_rows, fullest_first, leaders_of
from allsorts.algorithms.graph import Graph, Spectrum
from allsorts.core.arrays import Floats, Ints
from allsorts.core.runner import blocks, run_each
from allsorts.core.stored import Stored
from allsorts.kernels.euclidean import squared_distances, unit_rows
from allsorts.kernels.lloyd import Centroids, lloyd
from allsorts.kernels.nearest import nearest
from allsorts.methods.base import Counts, by_closeness, one_hot
from allsorts.space import Space

NodeCount: TypeAlias = Annotated[int, msgspec.Meta(ge=2, le=10_000)]  # their distances: 400 MB
USUAL_NODES, _MANY_NODES = 1000, 2000
_CHEAP_WORK = 20  # nanoseconds a distance; placing an object takes one for each node
_NODES_PER_CLUSTER, _MOST_ADDED = 20, 4000  # more nodes are taken for many clusters
_NARROW_WIDTHS = 16, 11, 7
_LEAST_BROAD = 10  # neighbours, unless the clusters are smaller than that
_USUAL_COUNT = 5  # sets the broad width while the count is unknown
CLEAN = 0.001  # a leak that leaves nothing to improve
_MARGIN = 320  # over the width: how many times less a narrow graph's clusters must leak
_STARTS = 5
_APART = 1 - 1e-5  # a ratio of two distances that rounding cannot have made
_LEAST_ROWS = 256  # in a block: the nodes are laid out once for each


@dataclass(frozen=True)
class Nodes:
    """A sample of objects, with one node for each set of repeats.

    Repeats would otherwise fill each other's neighbour lists, and cut the graph to pieces.
    """

    space: Space
    masses: Ints  # how many of the sampled objects each node stands for
    distances: Floats  # with infinity on the diagonal
    _neighbours: dict[int, tuple[Ints, Floats]] = field(default_factory=dict, init=False)

    @classmethod
    def draw(cls, space: Space, size: int | None, counts: Counts, rng: np.random.Generator) -> Self:
        """Sample ``size`` objects, and as many more as it takes to have a node for each cluster."""
        size = max(
            size or affordable_size(space), min(_NODES_PER_CLUSTER * counts.most, _MOST_ADDED)
        )
        order = rng.permutation(len(space))
        drawn = np.sort(order[:size])
        order[:size] = drawn[fullest_first(space.take(drawn))]
        sample = space.take(np.union1d(drawn, distinct_rows(space, order, counts.most)))
        sample = sample.take(fullest_first(sample))
        distances = _distances(sample)
        leaders, masses = np.unique(leaders_of(distances), return_counts=True)
        if len(leaders) < len(sample):
            distances = distances[np.ix_(leaders, leaders)]
        np.fill_diagonal(distances, np.inf)
        return cls(sample.take(leaders), masses, distances)

    def __len__(self) -> int:
        return len(self.masses)

    def take(self, rows: Ints) -> "Nodes":
        """Some of the nodes."""
        return Nodes(self.space.take(rows), self.masses[rows], self.distances[np.ix_(rows, rows)])

    def neighbours(self, width: int) -> tuple[Ints, Floats]:
        """Each node's nearest others, and the distances to them."""
        if width not in self._neighbours:
            self._neighbours[width] = nearest(self.distances, min(width, len(self) - 1))
        return self._neighbours[width]

    def weighted(self, links: Graph) -> Graph:
        """The graph with repeats counted, by their square root so that none captures a cluster."""
        return graph.rescaled(links, np.sqrt(self.masses))

    def broad_width(self, count: int | None = None) -> int:
        """A third of the mean size of a cluster."""
        size = len(self) // (count or _USUAL_COUNT)
        return max(size // 3, min(_LEAST_BROAD, size - 1), 1 if count else min(2, len(self) - 1))

    @property
    def counting_width(self) -> int:
        """The width of the narrow graph that helps to count the clusters."""
        return min(_NARROW_WIDTHS[0], max(2, len(self) // 5))

    def narrow_widths(self, count: int) -> list[int]:
        """The widths to try in place of the broad one, widest first."""
        return [width for width in _NARROW_WIDTHS if 2 * width * count <= len(self)]

    def narrow_graph(self, width: int) -> Graph:
        """The graph that follows thin shapes."""
        return self.weighted(graph.shared_neighbour_graph(*self.neighbours(width)))

    def cluster(
        self, spectrum: Spectrum, count: int, rng: np.random.Generator
    ) -> tuple[Spectrum, Centroids]:
        """k-means on the first eigenvectors, with rows at unit length (Ng, Jordan and Weiss, 2002).

        A graph in too many pieces cannot say which belong together, so the distances do.
        """
        spectrum = spectrum.first(count)
        if spectrum.components.max() >= count:
            groups = self._joined(spectrum.components, count)
            spectrum = Spectrum(np.zeros(count), one_hot(groups, count), groups)
        rows = np.repeat(unit_rows(spectrum.vectors), self.masses, axis=0)
        found = lloyd(rows, spectrum.vectors.shape[1], rng, _STARTS)
        return spectrum, found._replace(labels=found.labels[np.cumsum(self.masses) - 1])

    def _joined(self, components: Ints, count: int) -> Ints:
        """Join the pair of pieces that are nearest for their size, until ``count`` are left."""
        members = one_hot(components, components.max() + 1) * self.masses[:, None]
        totals = members.T @ np.nan_to_num(self.distances, posinf=0) @ members
        sizes, groups = members.sum(axis=0), np.arange(members.shape[1])
        while len(alive := np.unique(groups)) > count:
            costs = totals[np.ix_(alive, alive)] / np.add.outer(sizes[alive], sizes[alive])
            np.fill_diagonal(costs, np.inf)
            kept, lost = alive[list(np.unravel_index(costs.argmin(), costs.shape))]
            totals[kept] += totals[lost]
            totals[:, kept] += totals[:, lost]
            sizes[kept] += sizes[lost]
            groups[groups == lost] = kept
        return np.unique(groups, return_inverse=True)[1][components]


def affordable_size(space: Space) -> int:
    """How many nodes to draw: more than usual if objects are many and distances cheap."""
    most = _MANY_NODES if space.pair_work < _CHEAP_WORK else USUAL_NODES
    return int(np.clip(len(space) // 5, USUAL_NODES, most))


def jumps(curve: Floats, floor: float) -> Floats:
    """How many times each value is exceeded by the next, after adding a floor to both."""
    return (curve[1:] + floor) / (curve[:-1] + floor)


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
    embedding: tuple[graph.Nystrom, Floats] | None = None  # with the centres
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


# The leak of the clusters on a narrow graph, and what finishes their fit if it is worth it.
Attempt: TypeAlias = tuple[float, Callable[[], NeighbourAssigner]]


def narrowed(
    nodes: Nodes,
    count: int,
    broad_leak_on: Callable[[Graph], float],
    attempt: Callable[[int, Graph], Attempt],
    leak_name: str,
) -> tuple[NeighbourAssigner | None, list[dict[str, Any]]]:
    """The fit on the widest narrow graph that is far cleaner, if any, and the leaks compared."""
    curve: list[dict[str, Any]] = []
    for width in nodes.narrow_widths(count):
        links = nodes.narrow_graph(width)
        broad_leak = broad_leak_on(links)
        if broad_leak < CLEAN or graph.components_of(links).max() >= count:
            break
        leak, finish = attempt(width, links)
        curve.append({"n_neighbours": width, leak_name: leak, f"broad_{leak_name}": broad_leak})
        if 2 * leak >= broad_leak:  # too little gain for this graph, or a narrower, to win
            break
        narrow = finish()
        if is_far_cleaner(narrow, leak, broad_leak):
            return narrow, curve
    return None, curve


def is_far_cleaner(narrow: NeighbourAssigner, leak: float, broad_leak: float) -> bool:
    """Whether a narrow graph's clusters should replace the broad graph's, by the leaks on it.

    A narrow graph always finds some cheaper cut, often round a knot of a few nodes. So it must win
    by a margin, which grows as it narrows, and with no such knot for a cluster.
    """
    sizes, width = np.bincount(narrow.labels), narrow.width
    is_knot = sizes.min() <= max(2 * width, sizes.mean() / 4)
    return not is_knot and leak * _MARGIN / width < broad_leak


def closeness_in_embedding(rows: Floats, centres: Floats) -> Floats:
    """Memberships from rows of eigenvectors."""
    return by_closeness(squared_distances(unit_rows(rows), centres).astype(np.float32))


def _nearest_nodes(space: Space, nodes: Space, count: int) -> tuple[Ints, Floats]:
    """Scaling keeps the order of a lone part's distances, so only the least need be scaled.

    That leaves out objects whose last neighbour ties, or is as far as one that shares no field.
    """
    if len(space.parts) > 1 or count >= len(nodes):
        return nearest(_distances(space, nodes), count)
    indices, own = nearest(space.part_distances(nodes)[0], count + 1)
    distances = space.fuse([own]).fused
    beyond = np.minimum(distances[:, count], space.encoder.unknown_distance)
    is_settled = (distances[:, count - 1] < beyond * _APART) & np.isfinite(own[:, count])
    indices, distances = indices[:, :count], distances[:, :count]
    if len(rows := np.flatnonzero(~is_settled)):
        indices[rows], distances[rows] = nearest(_distances(space.take(rows), nodes), count)
    return indices, distances


def _distances(space: Space, nodes: Space | None = None) -> Floats:
    """Fused distances, over the root of the number of parts that each pair shares.

    A pair that shares few parts is more often near by chance, and would crowd out true neighbours.
    """
    distances = space.distances(nodes)
    if len(space.parts) > 1:
        other = space if nodes is None else nodes
        shared = space.present.astype(np.float32) @ other.present.T.astype(np.float32)
        distances /= np.sqrt(np.maximum(shared, 1))
    return distances
