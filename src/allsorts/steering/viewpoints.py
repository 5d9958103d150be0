"""Other ways to look at the same objects, and the groupings that the ensemble sees from each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from allsorts.algorithms import graph
from allsorts.algorithms.latent_classes import Estimate, refine
from allsorts.core.arrays import Floats, Ints, one_hot, zero_filled
from allsorts.kernels.linalg import leading_directions
from allsorts.kernels.lloyd import means_of
from allsorts.methods.auto.ensemble import Ensemble
from allsorts.methods.auto.members import ON_OWN_TREE, members_of
from allsorts.methods.auto.sample import SearchSample

_TAKEN_OUT = 0.6  # of the first grouping; to take out all of it would rule out any that overlap it


class Recipe(NamedTuple):
    """How a viewpoint is cut, at any count."""

    member: int | None  # of the ensemble; None for the consensus
    is_joined: bool = False  # cut finer and joined again, which allows for unequal sizes


CONSENSUS = Recipe(None)


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """The default's ensemble, on coordinates that are weighted or seen in some way."""

    sample: SearchSample
    ensemble: Ensemble
    manner: str = ""  # how it differs from the first, other than by its feature weights

    @classmethod
    def of(cls, sample: SearchSample, most: int) -> Self:
        """The sample as its feature weights show it."""
        return cls(sample, Ensemble.prepare(sample, most))

    def looking_past(self, first: Ints, most: int) -> Iterator["Viewpoint"]:
        """The same fields, without what draws the eye. So a lone part has other groupings too."""
        rows = zero_filled(self.sample.weighted(self.sample.rows))
        centres = means_of(rows, first, first.max() + 1)[first]
        yield self._seeing(rows - _TAKEN_OUT * centres, most, "with the first grouping played down")
        axes = leading_directions(rows, 2)[0].astype(np.float32)
        if axes.shape[1] > 1:
            trend = np.outer(rows @ axes[:, 0], axes[:, 0])
            yield self._seeing(rows - trend, most, "with their main trend taken out")

    def _seeing(self, rows: Floats, most: int, manner: str) -> "Viewpoint":
        members, links = members_of(rows, most, self.sample.space.is_copy)
        ensemble = replace(self.ensemble, members=members, links=links)
        return replace(self, ensemble=ensemble, manner=manner)

    @property
    def recipes(self) -> list[Recipe]:
        """The consensus, each member's vote, and the joined vote of one member on each tree."""
        plain = map(Recipe, range(len(self.ensemble.members)))
        return [CONSENSUS, *plain, *(Recipe(at, is_joined=True) for at in ON_OWN_TREE)]

    def cut(self, recipe: Recipe, count: int) -> Estimate:
        """The mixture that draws a recipe's partition. More steps of EM would leave its idea."""
        if recipe.member is None:
            fitted = self.ensemble.consensus(count).fitted
            assert isinstance(fitted, Estimate)
            return fitted
        member = self.ensemble.members[recipe.member]
        if recipe.is_joined:
            cells = member.vote(min(2 * count + 1, len(member.view)))
            labels = _joined(cells, self.ensemble.links, count)
        else:
            labels = member.vote(count)
        return refine(self.sample.data, one_hot(labels, count), 1)


def _joined(labels: Ints, links: graph.Graph, count: int) -> Ints:
    """Join the two cells that share most of the smaller one's links, until ``count`` are left."""
    used, labels = np.unique(labels, return_inverse=True)
    members = one_hot(labels, len(used))
    shared = members.T @ (links @ members)
    while len(shared) > count:
        volumes = shared.sum(axis=1)
        shares = shared / np.minimum.outer(volumes, volumes)
        np.fill_diagonal(shares, -1)
        kept, lost = sorted(np.unravel_index(shares.argmax(), shares.shape))
        labels = np.where(labels == lost, kept, labels - (labels > lost))
        shared[kept] += shared[lost]
        shared[:, kept] += shared[:, lost]
        shared = np.delete(np.delete(shared, lost, 0), lost, 1)
    return labels
