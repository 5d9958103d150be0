"""The groupings that the ensemble sees from each viewpoint, and how they relate."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from allsorts.algorithms import graph
from allsorts.core.arrays import Floats, Ints
from allsorts.core.runner import run_each
from allsorts.methods import Counts
from allsorts.space import Space
from allsorts.space.feature_weights import FeatureWeights
from allsorts.steering.facets import distinct_in, numbers_of
from allsorts.steering.relevance import sample_under
from allsorts.steering.viewpoints import CONSENSUS, Recipe, Viewpoint

_LEAST_MODULARITY = 0.5  # of the best from a viewpoint
_CLEAN = 0.1  # the share of a cluster's links that may lead out of it
_LEAST_MERIT = 0.01  # for a vote that is independent of the first grouping
_JOINED = 3  # a joined vote counts for so many, since there is one to three plain ones
_LEAST_SIZE = 3  # of a cluster, on average


class Vote(NamedTuple):
    """One grouping of the sample."""

    viewpoint: Viewpoint
    recipe: Recipe
    labels: Ints
    is_clean: bool  # whether it is a facet's consensus, and cuts few of its links


def all_votes(
    usual: Viewpoint, first: Ints, facets: Iterable[FeatureWeights], counts: Counts
) -> list[Vote]:
    """A facet may have a count of its own. Other viewpoints have the first grouping's."""
    space, count = usual.sample.space, int(first.max()) + 1
    seen = [usual, *usual.looking_past(first, count)]
    seen += [Viewpoint.of(sample_under(each, space), count) for each in numbers_of(space)]
    jobs = [partial(_votes_from, each, count) for each in seen]
    jobs += [partial(_votes_on_facet, each, space, counts) for each in facets]
    found = run_each(lambda job: job(), jobs, "Looking for other groupings")
    return [vote for votes in found for vote in votes]


def _votes_on_facet(weights: FeatureWeights, space: Space, counts: Counts) -> list[Vote]:
    """At the count whose consensus scores best. Copies are no evidence for that."""
    viewpoint = counter = Viewpoint.of(sample_under(weights, space), counts.most)
    if counts.least < counts.most and len(rows := distinct_in(weights, space)) < len(space):
        counter = Viewpoint.of(sample_under(weights, space.take(rows)), counts.most)
    most = min(counts.most, len(counter.sample.rows) // _LEAST_SIZE)
    tried = range(max(counts.least, 2), most + 1)
    scores = {n: counter.ensemble.consensus(n).score for n in tried if len(tried) > 1}
    count = max(scores, key=lambda count: scores[count], default=tried.start)
    return _votes_from(viewpoint, count, is_facet=True)


def _votes_from(viewpoint: Viewpoint, count: int, *, is_facet: bool = False) -> list[Vote]:
    """Those that cut few of the viewpoint's own links."""
    links = viewpoint.ensemble.links
    estimates = {recipe: viewpoint.cut(recipe, count) for recipe in viewpoint.recipes}
    labelings = {recipe: each.labels for recipe, each in estimates.items() if each.is_full}
    modularities = {recipe: graph.modularity(links, each) for recipe, each in labelings.items()}
    least = _LEAST_MODULARITY * max([0, *modularities.values()])
    agreed = labelings.get(CONSENSUS)
    is_clean = is_facet and agreed is not None and graph.leak(links, agreed) < _CLEAN
    return [
        Vote(viewpoint, recipe, labels, is_clean and recipe == CONSENSUS)
        for recipe, labels in labelings.items()
        if modularities[recipe] > least
    ]


def merits_by_links(votes: Sequence[Vote], usual: Viewpoint, first: Ints) -> Floats:
    """How likely each is to be what is meant, by how it keeps the usual neighbours together."""
    links = usual.ensemble.links
    modularities = np.array([graph.modularity(links, vote.labels) for vote in votes])
    shares = modularities.clip(0) / max(graph.modularity(links, first), 1e-9)
    return (shares**4 + _LEAST_MERIT) * [_JOINED if v.recipe.is_joined else 1 for v in votes]
