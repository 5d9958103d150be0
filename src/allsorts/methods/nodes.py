"""What the graph methods share: the objects that are nodes, and the widths of their graphs.

A graph's width is the number of neighbours that each node links to. A broad graph averages noise
away and is the better on most real data. Only a narrow one can follow a ring or a thread.
"""

from dataclasses import dataclass, field
from typing import Annotated, Self, TypeAlias

import msgspec
import numpy as np

from allsorts.algorithms import graph
from allsorts.algorithms.distinct import distinct_rows, fullest_first, leaders_of
from allsorts.algorithms.graph import Graph
from allsorts.algorithms.spectra import Spectrum
from allsorts.core.arrays import Floats, Ints, one_hot
from allsorts.kernels.euclidean import unit_rows
from allsorts.kernels.lloyd import Centroids, lloyd
from allsorts.kernels.nearest import nearest
from allsorts.methods.base import Counts
from allsorts.space import Space

NodeCount: TypeAlias = Annotated[int, msgspec.Meta(ge=2, le=10_000)]  # their distances: 400 MB
USUAL_NODES, _MANY_NODES = 1000, 2000
_CHEAP_WORK = 20  # nanoseconds a distance; placing an object takes one for each node
_NODES_PER_CLUSTER, _MOST_ADDED = 20, 4000  # more nodes are taken for many clusters
_NARROW_WIDTHS = 16, 11, 7
_LEAST_BROAD = 10  # neighbours, unless the clusters are smaller than that
_USUAL_COUNT = 5  # sets the broad width while the count is unknown
_STARTS = 5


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
        distances = node_distances(sample)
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


def node_distances(space: Space, nodes: Space | None = None) -> Floats:
    """Fused distances, over the root of the number of parts that each pair shares.

    A pair that shares few parts is more often near by chance, and would crowd out true neighbours.
    """
    distances = space.distances(nodes)
    if len(space.parts) > 1:
        other = space if nodes is None else nodes
        shared = space.present.astype(np.float32) @ other.present.T.astype(np.float32)
        distances /= np.sqrt(np.maximum(shared, 1))
    return distances
