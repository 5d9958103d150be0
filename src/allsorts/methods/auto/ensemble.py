"""Several methods cluster one sample, and their votes become one partition."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import call
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import squareform

from allsorts.algorithms import graph
from allsorts.algorithms.latent_classes import Estimate, Layout, Observations, posterior, refine
from allsorts.algorithms.scores import adjusted_rand
from allsorts.core.arrays import Floats, Ints, zero_filled
from allsorts.core.runner import blocks, run_each
from allsorts.kernels.euclidean import euclidean, unit_rows
from allsorts.kernels.linalg import by_flatness, leading_directions
from allsorts.kernels.lloyd import lloyd
from allsorts.kernels.nearest import nearest
from allsorts.methods.auto.repair import is_clear, repaired
from allsorts.methods.base import one_hot
from allsorts.space import FeatureGroup
from allsorts.space.feature_weights import FeatureWeights, by_column, copies_among

_WIDE, _NARROW = 1 / 6, 1 / 25  # of the objects are neighbours: half a cluster at k = 3 and k = 12
_LEAST_NEIGHBOURS = 10
_FINE_CELLS = 16  # more than there are clusters, so that a cell lies inside one
_WHITENING_RIDGE = 0.3  # of a typical variance; without it, whitening magnifies noise
_RARE_LEVEL = 0.1  # rarer levels count no more than this, or each would be a cluster
_LEVEL_DAMPING = 1.5
_POLISH_STEPS = 5  # enough to move a boundary, too few to leave the member's idea
_STARTS = 3
# The weight of a vote before polishing, which keeps the mixture from ruling alone.
_FIRST_VOTE = 0.5
_WITHHELD = 6  # categories, those that differ most between the clusters
_MARGIN = 0.005  # of modularity: less is a few objects at a boundary


@dataclass(frozen=True)
class Proposal:
    """The ensemble's partition for one count, and the votes behind it."""

    estimate: Estimate
    votes: list[Ints]  # each member's labels after polishing
    agreement: float  # their mean adjusted Rand index with the partition
    distinctness: float
    modularity: float
    is_clear: bool  # every pair of clusters is far apart

    @property
    def count(self) -> int:
        """The number of clusters."""
        return self.estimate.memberships.shape[1]


@dataclass(frozen=True)
class Ensemble:
    """Seven members with different blind spots, ready to vote on any count.

    Four run k-means on a view of the coordinates, two on the eigenvectors of a neighbour graph,
    and one cuts Ward's tree.
    """

    data: Observations
    views: tuple[Floats, ...]
    graphs: tuple[graph.Graph, ...]  # wide, then narrow
    spectra: tuple[graph.Spectrum, ...]
    tree: Floats
    flattened: Floats
    categories: Any  # a sparse row for each: which levels belong to it or to a copy of it

    @classmethod
    def prepare(
        cls,
        coordinates: Floats,
        groups: Sequence[FeatureGroup],
        weights: FeatureWeights,
        most: int,
        rng: np.random.Generator,
    ) -> Self:
        """Prepare the members, for up to ``most`` clusters."""
        layout = Layout.fit(coordinates, groups, weights)
        weighted = (coordinates * layout.scales).astype(np.float32)
        filled, size = zero_filled(weighted), len(weighted)
        views = weighted, unit_rows(filled), _whitened(filled, rng), _by_rarity(weighted, layout)

        least = max(min(_LEAST_NEIGHBOURS, size // 4), 1)
        widths = [1 + max(int(share * size), least) for share in (_WIDE, _NARROW)]
        distances, indices, near = _neighbourhoods(filled, widths[0])
        graphs = [graph.neighbour_graph(indices[:, :width], near[:, :width]) for width in widths]
        jobs = [partial(graph.spectrum, each, most) for each in graphs]
        *spectra, tree = run_each(call, [*jobs, partial(ward, squareform(distances, checks=False))])
        data = layout.split(coordinates)
        flattened, categories = by_flatness(data.numbers), _categories(coordinates, groups, layout)
        return cls(data, views, tuple(graphs), tuple(spectra), tree, flattened, categories)

    def propose(self, count: int, rng: np.random.Generator) -> Proposal:
        """Let the members vote, polish each vote by the mixture, and take their consensus."""
        embeddings = [unit_rows(spectrum.vectors[:, :count]) for spectrum in self.spectra]
        first = [lloyd(view, count, rng, _STARTS).labels for view in (*self.views, *embeddings)]
        first.append(fcluster(self.tree, count, "maxclust") - 1)
        starts = [one_hot(vote, count) for vote in first]
        polished = [refine(self.data, start, _POLISH_STEPS) for start in starts]
        votes = [estimate.labels for estimate in polished]

        # k-means on the ballots minimises the squared difference from the co-association.
        ballots = [one_hot(vote, count) for vote in votes] + [_FIRST_VOTE**0.5 * s for s in starts]
        start = one_hot(lloyd(np.hstack(ballots), count, rng, _STARTS + 1).labels, count)
        chosen = refine(self.data, start, _POLISH_STEPS)
        likeliest = max(polished, key=lambda estimate: (estimate.is_full, estimate.log_likelihood))
        if self._overrules(likeliest, chosen):
            chosen = likeliest
        chosen = repaired(self.data, chosen, rng, self.flattened)
        agreement = float(np.mean([adjusted_rand(vote, chosen.labels) for vote in votes]))
        return Proposal(
            chosen,
            votes,
            agreement=max(agreement, 0),
            distinctness=self._distinctness(chosen),
            modularity=max(modularity(self.graphs[1], chosen.labels), 0),
            is_clear=is_clear(self.data, chosen),
        )

    def _distinctness(self, estimate: Estimate) -> float:
        """How sure the vaguest cluster is of its members, with any one category withheld.

        A split on a single category is perfectly sharp, whether or not anything else agrees.
        """
        log_odds, levels = estimate.classes.log_odds(self.data), estimate.classes.log_levels
        strengths = self.categories @ (np.exp(levels).var(axis=0) * self.data.layout.powers)
        withheld = self.categories[np.argsort(-strengths)[:_WITHHELD]].toarray()
        guesses = [posterior(log_odds - self.data.hits @ (levels * each).T)[0] for each in withheld]
        own = estimate.memberships
        sureness = [np.vecdot(own.T, guess.T) / own.sum(axis=0) for guess in [own, *guesses]]
        return float(np.min(sureness)) if estimate.is_full else 0.0

    def _overrules(self, vote: Estimate, consensus: Estimate) -> bool:
        """A majority can share a blind spot, so it yields to a vote that two judges prefer."""
        if vote.is_full != consensus.is_full:
            return vote.is_full
        cuts = [modularity(self.graphs[1], each.labels) for each in (vote, consensus)]
        return vote.log_likelihood > consensus.log_likelihood and cuts[0] > cuts[1] + _MARGIN


def modularity(links: graph.Graph, labels: Ints) -> float:
    """The share of the links inside clusters, less that for random links (Newman, 2006)."""
    members = one_hot(labels, labels.max() + 1).astype(np.float64)
    between = members.T @ (links @ members)
    between /= between.sum()
    return float(between.trace() - (between.sum(axis=0) ** 2).sum())


def _neighbourhoods(rows: Floats, count: int) -> tuple[Floats, Ints, Floats]:
    """All distances, with each row's nearest and the distances to those."""
    distances = np.empty((len(rows), len(rows)), np.float32)

    def search(some: slice) -> tuple[Ints, Floats]:
        distances[some] = euclidean(rows[some], rows)
        return nearest(distances[some], count)

    indices, near = zip(*run_each(search, blocks(len(rows), 16 * len(rows))), strict=True)
    return distances, np.vstack(indices), np.vstack(near)


def _categories(coordinates: Floats, groups: Sequence[FeatureGroup], layout: Layout) -> Any:
    categories = [group for group in groups if group.is_categorical]
    if not categories:
        return sparse.csr_array((0, 0))
    copies = copies_among(coordinates[:, layout.is_level], categories)
    return copies[:, by_column(np.arange(len(categories)), categories)]


def _whitened(rows: Floats, rng: np.random.Generator) -> Floats:
    """The rows, whitened within small cells, which separates long parallel clusters."""
    cells = lloyd(rows, int(np.clip(len(rows) // 8, 1, _FINE_CELLS)), rng, 1)
    residuals = rows - cells.centres[cells.labels]
    axes, variances = leading_directions(residuals, rows.shape[1])
    if variances.sum() <= 1e-9 * np.square(rows).sum():
        return rows
    typical = variances @ variances / variances.sum()
    # Directions without spread stay as they are, so very wide rows need not have them found.
    shrinkage = 1 - (1 + variances / (typical * _WHITENING_RIDGE)) ** -0.5
    return rows - (rows @ axes.astype(np.float32)) @ (axes * shrinkage).T.astype(np.float32)


def _by_rarity(rows: Floats, layout: Layout) -> Floats:
    """Sharing a rare level counts for more, as in correspondence analysis."""
    shares = np.maximum((rows > 0).mean(axis=0), _RARE_LEVEL)
    return rows * np.where(layout.is_level, (_LEVEL_DAMPING * shares) ** -0.5, 1).astype(np.float32)
