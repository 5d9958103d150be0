"""Other groupings of the same objects.

The ensemble votes from several viewpoints. The alternatives are the votes that best stand for all
those that the first grouping does not, so one must be found again and again to be offered.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from allsorts.algorithms.scores import adjusted_rand, contingency, likeness_of
from allsorts.core.arrays import Ints
from allsorts.core.questions import basis_of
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
from allsorts.steering.votes import all_votes, merits_by_links
from allsorts.validation.groups import RealGroups
from allsorts.validation.influence import influences
from allsorts.validation.points import Points
from allsorts.validation.verdict import verdict_on

_MOST_ALTERNATIVES = 2
_MOST_JUDGED = 8
_SAME = 0.7  # the adjusted Rand index from which two groupings are one, but for their borders
_UNTOUCHED = 0.1  # the share of a facet's variance that the first may explain, if it is of others
_NEARLY_ALL = 0.9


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
        """No labels, since no other count was kept."""
        return self.viewpoint.sample.space, {}


@dataclass(frozen=True, eq=False)
class Survey:
    """The search for other groupings than a first one."""

    groundwork: Groundwork  # with the first's feature weights
    first: Assigner
    counts: Counts  # that the user asked for

    @cached_property
    def alternatives(self) -> list[Alternative]:
        """Real groups in other fields come first, and then the votes that stand for most others."""
        if not self._labels.any():
            return []
        space, found = self._space, list[Alternative]()
        usual = Viewpoint.of(sample_under(space.feature_weights, space), self._count)
        facets = facets_of(space, self.groundwork.zeros.as_gaps(space), self.groundwork.generator())
        votes = all_votes(usual, self._labels, facets, self.counts)
        likeness = likeness_of([self._labels, *(vote.labels for vote in votes)]).clip(0)
        # How far each vote is stood for already, and how far by each other vote.
        covered, likeness = likeness[0, 1:], likeness[1:, 1:]
        is_open, merits = covered < _SAME, merits_by_links(votes, usual, self._labels)
        is_clean = np.array([vote.is_clean for vote in votes], bool)
        for _ in range(_MOST_JUDGED):
            if len(found) == _MOST_ALTERNATIVES or not is_open.any():
                break
            wants_clean = (is_open & is_clean).any()
            gains = (likeness - covered).clip(0) @ (is_clean if wants_clean else merits)
            best = int(np.where(is_open & (is_clean == wants_clean), gains, -1).argmax())
            viewpoint, recipe, labels, _ = votes[best]
            is_same_view = np.array([vote.viewpoint is viewpoint for vote in votes])
            groups = self._real_groups(viewpoint.sample.space, labels)
            if wants_clean and not _follows(groups, labels):
                is_clean &= ~is_same_view
                continue
            is_open &= (likeness[best] < _SAME) & ~(is_same_view & wants_clean)
            if wants_clean or self._is_good(viewpoint.sample.space, labels, groups):
                found.append(Alternative(self, len(found) + 1, viewpoint, recipe, labels))
                covered = np.maximum(covered, likeness[best])
                if wants_clean and _follows(self._first_groups, self._labels):
                    is_open &= is_clean  # the rest would only be mixtures of the two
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

    @property
    def _count(self) -> int:
        return int(self._labels.max()) + 1

    def _is_good(self, space: Space, labels: Ints, groups: RealGroups) -> bool:
        """Real groups are. Slices must be of several fields and, beside real groups, of others."""
        if _follows(groups, labels):
            return True
        weights = space.feature_weights.weights * variances_of(space.coordinates, space.groups)
        is_one_field = weights.max() > _NEARLY_ALL * weights.sum()
        if is_one_field and space.groups[int(weights.argmax())].part == TABLE:
            return False
        if verdict_on(space, groups.finest.n_groups) == "none":
            return False
        shares = explained(space.coordinates, self._labels, space.groups)
        return bool(np.average(shares, weights=weights) < _UNTOUCHED) or not self._is_first_whole

    @cached_property
    def _first_groups(self) -> RealGroups:
        return self._real_groups(self._space, self._labels)

    @property
    def _is_first_whole(self) -> bool:
        """Whether the first grouping's clusters are the real groups, and there are no more."""
        groups = self._first_groups
        return groups.finest.n_groups <= self._count and _follows(groups, self._labels)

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
