"""The objects on which explanations are worked out, so that their cost is bounded."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from allsorts.core.arrays import Ints, sample_rows
from allsorts.core.case_weights import normalised
from allsorts.core.grouping import Grouping
from allsorts.model.fitting import Clustering
from allsorts.space import Space

_LEAST_MEMBERS = 30  # of every cluster, however small its share


@dataclass(frozen=True)
class Sample:
    """Some of the objects that were learned from, of every cluster. Few objects are all in."""

    rows: Ints  # among the objects in memory
    space: Space
    grouping: Grouping
    held: Grouping  # of all the objects in memory
    holds_all: bool  # whether those are all the objects
    is_whole: bool  # whether every placed object is in the sample

    @classmethod
    def draw(cls, fitted: Clustering) -> Self:
        """Draw from each cluster in proportion to its size."""
        clusters, placement = fitted.stages.clusters, fitted.placement
        place_of = np.full(max(clusters) + 2, len(clusters))
        place_of[clusters] = np.arange(len(clusters))
        given, rng = fitted.objects.case_weights, np.random.default_rng(0)
        held = Grouping(place_of[placement.cluster], len(clusters), None, placement.outlier)
        if given is not None:
            held = replace(held, weights=normalised(given), n_rows=np.sign(given))
        most = min(kind.most_described for kind in fitted.stages.encoder.fields.values())
        sizes, least = held.unweighted.totals(), min(_LEAST_MEMBERS, 1 + most // len(clusters))
        quotas = np.maximum(np.round(sizes * most / sizes.sum()), least).astype(int)
        members = (np.flatnonzero(held.places[fitted.rows] == at) for at in range(len(clusters)))
        drawn = [r[sample_rows(len(r), q, rng)] for r, q in zip(members, quotas, strict=True)]
        chosen = np.concatenate(drawn)
        chosen = chosen[np.argsort(fitted.rows[chosen])]  # in the order of the input
        places = held.places[rows := fitted.rows[chosen]]
        n_rows = sizes[places] / np.bincount(places)[places]
        grouping = Grouping(places, len(clusters), n_rows, placement.outlier[rows])
        if given is not None:
            own = fitted.groundwork.case_weights
            own = np.ones(len(chosen)) if own is None else own[chosen]
            weights = own * held.totals()[places] / np.bincount(places, own)[places]
            grouping = replace(grouping, weights=weights, n_rows=n_rows)
        holds_all = len(fitted.objects) == fitted.census.totals.n_objects
        is_whole = holds_all and bool(len(rows) == sizes.sum())
        return cls(rows, fitted.space.take(chosen), grouping, held, holds_all, is_whole)

    def hiding_few(self) -> Self:
        """The same objects, whose means and shares give away none of them."""
        grouping, held = (replace(each, hides_few=True) for each in (self.grouping, self.held))
        return replace(self, grouping=grouping, held=held)
