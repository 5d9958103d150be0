"""Other groupings of the same objects.

The ensemble votes from several viewpoints. The alternatives are the votes that best stand for all
those that the first grouping does not, so one must be found again and again to be offered.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from allsorts.algorithms import graph
from allsorts.algorithms.latent_classes import Estimate
from allsorts.algorithms.scores import adjusted_rand, contingency
from allsorts.core.arrays import Floats, Ints
from allsorts.core.runner import run_each
from allsorts.core.wording import basis_of
from allsorts.methods import Assigner, Counts, Fit
from allsorts.methods.auto.clear import is_clear
from allsorts.methods.auto.placing import temperature_for
from allsorts.methods.mixture import MixtureAssigner
from allsorts.model.groundwork import Groundwork
from allsorts.space import Space
from allsorts.space.table import TABLE
from allsorts.steering.facets import facets_of
from allsorts.steering.relevance import explained, sample_under, variances_of
from allsorts.steering.sampling import searched_rows
from allsorts.steering.viewpoints import Recipe, Viewpoint
from allsorts.validation.groups import RealGroups
from allsorts.validation.influence import influences
from allsorts.validation.points import Points
from allsorts.validation.verdict import verdict_on

_MOST_ALTERNATIVES = 2
_MOST_JUDGED = 6
_SAME = 0.7  # the adjusted Rand index from which two groupings are one, but for their borders
_LEAST_MERIT = 0.5  # of the best modularity from a viewpoint
_UNTOUCHED = 0.1  # the share of a facet's variance that the first may explain, if it is of others
_NEARLY_ALL = 0.9
_LEAST_SIZE = 3  # of a cluster, on average


class _Vote(NamedTuple):
    viewpoint: Viewpoint
    recipe: Recipe
    estimate: Estimate
    merit: float


@dataclass(frozen=True, eq=False)
class Alternative:
    """One other grouping, which can be cut at any count."""

    survey: "Survey"
    number: int  # from 1
    viewpoint: Viewpoint
    recipe: Recipe
    labels: Ints

    @property
    def basis(self) -> str:
        """What it rests on, in words."""
        influence = influences(self.viewpoint.sample.space, self.labels)
        return ", ".join(filter(None, [basis_of(influence), self.viewpoint.manner]))

    def at(self, count: int | None = None) -> Fit:
        """The fit at its own count, or at another."""
        viewpoint, sample = self.viewpoint, self.viewpoint.sample
        count = count or int(self.labels.max()) + 1
        self.survey.groundwork.feasible(Counts(count, count))
        estimate = viewpoint.cut(self.recipe, count)
        members = () if is_clear(sample.data, estimate) else viewpoint.ensemble.members
        votes = [member.vote(count) for member in members]
        temperature = temperature_for(estimate.classes.log_odds(sample.data), votes)
        assigner = MixtureAssigner(sample.layout, estimate.classes, temperature, sample.reduction)
        note = f"This is alternative {self.number}. {self.survey.overview}"
        return Fit(assigner, {}, (note,), self, sample.space.feature_weights)

    def partitions(self, counts: Sequence[int]) -> tuple[Space, dict[int, Ints]]:
        """None, since no other count was kept."""
        return self.viewpoint.sample.space, {}


@dataclass(frozen=True, eq=False)
class Survey:
    """The search for other groupings than a first one."""

    groundwork: Groundwork  # with the first's feature weights
    first: Assigner
    counts: Counts  # that the user asked for

    @cached_property
    def alternatives(self) -> list[Alternative]:
        """The best first."""
        votes = self._votes() if self._labels.any() else []
        likeness = _likeness([self._labels, *(vote.estimate.labels for vote in votes)])
        covered, likeness = likeness[0, 1:], likeness[1:, 1:]
        merits, is_open = np.array([vote.merit for vote in votes]), covered < _SAME
        found = list[Alternative]()
        for _ in range(_MOST_JUDGED):
            if len(found) == _MOST_ALTERNATIVES or not is_open.any():
                break
            gains = (likeness - covered).clip(0) @ merits
            best = int(np.where(is_open, gains, -1).argmax())
            viewpoint, recipe, estimate, _ = votes[best]
            is_open &= likeness[best] < _SAME
            if self._is_good(viewpoint, estimate.labels):
                found.append(Alternative(self, len(found) + 1, viewpoint, recipe, estimate.labels))
                covered = np.maximum(covered, likeness[best])
        return found

    @property
    def overview(self) -> str:
        """What each grouping rests on, in a sentence."""
        others = [f"alternative {each.number} is {each.basis}" for each in self.alternatives]
        first = f"The first grouping is {basis_of(influences(self._space, self._labels))}"
        return "; ".join([first, *others]) + "."

    @cached_property
    def _space(self) -> Space:
        count = self.groundwork.stages(self.first).n_clusters
        return self.groundwork.space.repeated(searched_rows(self.groundwork, count))

    @cached_property
    def _labels(self) -> Ints:
        columns = self.first.memberships(self._space).argmax(axis=1)
        return np.unique(columns, return_inverse=True)[1]

    def _votes(self) -> list[_Vote]:
        """A facet may have a count of its own. Other viewpoints have the first grouping's."""
        space, count = self._space, int(self._labels.max()) + 1
        most = min(self.counts.most, len(space) // _LEAST_SIZE)
        tried = range(max(self.counts.least, 2), most + 1) or [count]
        facets = facets_of(space, self.groundwork.zeros.as_gaps(space), self.groundwork.generator())
        usual = Viewpoint.of(sample_under(space.feature_weights, space), count)
        jobs = [(each, [count]) for each in (usual, *usual.looking_past(self._labels, count))]
        jobs += [(Viewpoint.of(sample_under(each, space), tried[-1]), tried) for each in facets]
        found = run_each(lambda job: _votes_from(*job), jobs, "Looking for other groupings")
        return [vote for votes in found for vote in votes]

    def _is_good(self, viewpoint: Viewpoint, labels: Ints) -> bool:
        """Real groups are. Slices must be of several fields and, beside real groups, of others."""
        space = viewpoint.sample.space
        groups = self._real_groups(space, labels)
        if verdict_on(space, groups.finest.n_groups) == "none":
            return False
        weights = space.feature_weights.weights * variances_of(space.coordinates, space.groups)
        leader = space.groups[int(weights.argmax())]
        is_one_field = leader.part == TABLE and weights.max() > _NEARLY_ALL * weights.sum()
        if _follows(groups, labels):
            return True
        if is_one_field or not self._is_first_real:
            return not is_one_field
        shares = explained(space.coordinates, self._labels, space.groups)
        return bool(np.average(shares, weights=weights) < _UNTOUCHED)

    @cached_property
    def _is_first_real(self) -> bool:
        return _follows(self._real_groups(self._space, self._labels), self._labels)

    def _real_groups(self, space: Space, labels: Ints) -> RealGroups:
        columns = self.groundwork.zeros.as_gaps(space)
        points = Points.of(columns, space.groups, space.feature_weights)
        return RealGroups.find(points, labels, self.groundwork.generator())


def _follows(groups: RealGroups, labels: Ints) -> bool:
    """Whether the clusters are made of real groups that were found without their help."""
    for joining in groups.others:
        owners = contingency(labels, joining.labels).argmax(axis=0)
        if adjusted_rand(labels, owners[joining.labels]) > _NEARLY_ALL:
            return True
    return False


def _votes_from(viewpoint: Viewpoint, counts: Sequence[int]) -> list[_Vote]:
    """Those that cut few links, at the count whose consensus scores best."""
    ensemble, count = viewpoint.ensemble, counts[0]
    if len(counts) > 1:
        count = max(counts, key=lambda count: ensemble.consensus(count).score)
    estimates = {recipe: viewpoint.cut(recipe, count) for recipe in viewpoint.recipes}
    votes = [
        _Vote(viewpoint, recipe, estimate, graph.modularity(ensemble.links, estimate.labels))
        for recipe, estimate in estimates.items()
        if estimate.is_full
    ]
    least = _LEAST_MERIT * max([0, *(vote.merit for vote in votes)])
    return [vote for vote in votes if vote.merit > least]


def _likeness(labelings: Sequence[Ints]) -> Floats:
    likeness = np.eye(len(labelings))
    for one, other in combinations(range(len(labelings)), 2):
        agreement = max(adjusted_rand(labelings[one], labelings[other]), 0)
        likeness[one, other] = likeness[other, one] = agreement
    return likeness
