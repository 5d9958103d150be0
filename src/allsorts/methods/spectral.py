"""Spectral clustering on a locally scaled neighbour graph."""

from dataclasses import dataclass

import numpy as np

from allsorts.arrays import Floats
from allsorts.kernels.euclidean import squared_distances, unit_rows
from allsorts.kernels.lloyd import lloyd
from allsorts.methods import graph
from allsorts.methods.base import Counts, Fit, by_closeness
from allsorts.settings import Count
from allsorts.space import Space

_MOST_NODES = 1000


@dataclass(frozen=True)
class NearestInEmbedding:
    """An object is embedded through its neighbours, and belongs to the nearest centre."""

    nodes: Space
    n_neighbours: int
    scales: Floats
    spectrum: graph.Spectrum
    centres: Floats

    def memberships(self, space: Space) -> Floats:
        """By closeness to the centres."""
        near = graph.neighbours_in(space.distances(self.nodes), self.n_neighbours)
        rows = unit_rows(self.spectrum.extend(graph.local_links(*near, self.scales)))
        return by_closeness(squared_distances(rows, self.centres).astype(np.float32))


def spectral(
    space: Space, counts: Counts, rng: np.random.Generator, *, n_neighbours: Count | None = None
) -> Fit:
    """k-means on the graph's least eigenvectors, with the count chosen by the eigengap."""
    nodes = space.sample(_MOST_NODES, rng)
    width = min(n_neighbours or max(2, len(nodes) // (counts.least + counts.most)), len(nodes) - 1)
    near = graph.neighbours_in(nodes.distances(), width + 1)
    spectrum = graph.spectrum(graph.neighbour_graph(*near), counts.most + 1)
    gaps = np.diff(spectrum.values, append=spectrum.values[-1])[counts.least - 1 : counts.most]
    spectrum = spectrum.first(counts.least + int(gaps.argmax()))
    centres = lloyd(unit_rows(spectrum.vectors), len(spectrum.values), rng).centres
    return Fit(NearestInEmbedding(nodes, width + 1, graph.local_scales(near[1]), spectrum, centres))
