"""Whether each of a model's clusters comes back in a second cohort.

A model puts any objects in its clusters, and those then look like the first by construction. So the
cohort is also clustered afresh, with the model's scales but not its feature weights or clusters.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from allsorts.algorithms.distinct import count_distinct
from allsorts.core.arrays import Array, Floats, Ints, Mask, sample_rows, zero_filled
from allsorts.core.grouping import Grouping
from allsorts.core.spec import Spec
from allsorts.methods import Counts
from allsorts.model.baseline import Baseline
from allsorts.model.cohort import Cohort
from allsorts.model.fitting import DEFAULT_COUNTS, method_of
from allsorts.model.redundancy import StructuralZeros
from allsorts.model.row_order import in_order_of_values
from allsorts.model.weighting import sampled_by_weight, weighted_method
from allsorts.space import Space
from allsorts.space.feature_weights import FeatureWeights, by_column, learn_weights
from allsorts.validation.groups import RealGroups
from allsorts.validation.in_group import in_group_proportions
from allsorts.validation.judged import Judged
from allsorts.validation.verdict import chance_association

ComesBack: TypeAlias = Literal["group", "slice", "no", "untested"]

LEAST_MEMBERS = 10
LEAST_OVERLAP = 0.6  # of the way from what chance gives to 1
LEAST_AGREEMENT = 0.8  # a cluster that keeps only half of what set it apart has 0.71
_CLUSTERED = 5000  # objects
_PLENTY = 3 * LEAST_MEMBERS
_SURELY = 3  # times chance, an association that neither cohort could miss or make up
_FAR_SMALLER = 0.2
_TELLING = 0.05  # of a squared profile; a field with less hardly sets a cluster apart
_SURE = 4  # standard errors, which hardly one of a thousand fields passes by chance
_LEAST_KEPT = 0.4  # of their difference, by the other fields, against what the leading one keeps


class Recurrence(NamedTuple):
    """What became of one cluster."""

    comes_back: ComesBack = "untested"
    why_not: str | None = None
    overlap: float = np.nan  # Jaccard's, of its members with the likest cluster found afresh
    null_overlap: float = np.nan  # that of two unrelated sets of those sizes
    profile_agreement: float = np.nan  # the cosine between what sets each of the two apart
    in_group_proportion: float = np.nan  # of members whose nearest neighbour is one too
    null_in_group_proportion: float = np.nan  # the same in a cloud without groups


@dataclass(frozen=True, repr=False, eq=False)
class Retrial:
    """A sample of the cohort, without outliers. Lists have an entry for each cluster."""

    cohort: Cohort
    baseline: Baseline | None

    @cached_property
    def _drawn(self) -> tuple[Ints, Floats | None]:
        objects, placement = self.cohort.objects, self.cohort.placement
        is_usual = (placement.cluster >= 0) & ~placement.outlier
        weights = objects.case_weights
        if weights is not None and (weights * is_usual).any():
            rows, weights = sampled_by_weight(weights * is_usual, _CLUSTERED, self._seed)
        else:
            rows, weights = np.flatnonzero(is_usual), None
            rows = rows[sample_rows(len(rows), _CLUSTERED, self._generator())]
        rows = in_order_of_values(objects, rows) if len(rows) else rows
        return rows, None if weights is None else weights[rows]

    @property
    def rows(self) -> Ints:
        """The sampled objects, among those in memory."""
        return self._drawn[0]

    @cached_property
    def placed(self) -> Grouping:
        """The clusters that the model gives them."""
        clusters = self.cohort.stages.clusters
        places = np.searchsorted(clusters, self.cohort.placement.cluster[self.rows])
        return Grouping(places, len(clusters), self._drawn[1])

    @cached_property
    def matches(self) -> list[Mask | None]:
        """Who is in the likest cluster that was found afresh. None if that was not tested."""
        if (is_tested := self._have_members).sum() < 2:
            return [None] * self.placed.count
        found = [labels == n for labels in self._afresh(is_tested.sum()) for n in np.unique(labels)]
        return [
            max(found, key=lambda match: _beyond_chance(*self._overlap(at, match)))
            if is_tested[at]
            else None
            for at in range(self.placed.count)
        ]

    @cached_property
    def recurrences(self) -> list[Recurrence]:
        """Whether each comes back, and on what evidence."""
        found = [
            Recurrence("no", "hardly anyone") if gone else Recurrence() for gone in self._are_gone
        ]
        if all(match is None for match in self.matches):
            return found
        zeros, labels = StructuralZeros.find(self._space), self._judged.labels
        points = self._judged.points(zeros)
        blurred = self._judged.blurred(self._generator()).points(zeros)
        are_whole = RealGroups.find(blurred, labels, self._generator()).are_whole(
            labels, self.placed.count
        )
        kept, by_chance = in_group_proportions(points, labels, self.placed.count, self._generator())
        for at, match in enumerate(self.matches):
            if match is not None and self._are_measured[at]:
                overlaps = self._overlap(at, match)
                agreement, rests_on_one = self._profiles(at, match)
                faults = {
                    "other members": _beyond_chance(*overlaps) < LEAST_OVERLAP,
                    "joined to another": self._joins(at, match),
                    "another profile": agreement < LEAST_AGREEMENT or rests_on_one,
                    "fields unrelated": self._is_as_if_shuffled,
                }
                fault = next(filter(faults.get, faults), None)
                is_group = are_whole[at] and kept[at] >= by_chance[at]
                word: ComesBack = "no" if fault else "group" if is_group else "slice"
                found[at] = Recurrence(word, fault, *overlaps, agreement, kept[at], by_chance[at])
        return found

    @cached_property
    def _are_measured(self) -> Mask:
        """The clusters for which this cohort has most of what set them apart."""
        if self.baseline is None or not len(self.rows):
            return np.full(self.placed.count, len(self.rows) > 0)
        first = self.baseline.centres
        squares = np.nan_to_num(np.square((first - _middle(first)) * self._scales))
        return squares @ ~np.isnan(self._centres).all(axis=0) >= squares.sum(axis=1) / 2

    @cached_property
    def _is_as_if_shuffled(self) -> bool:
        """Whether the fields were related at first, and are no more so here than by chance.

        An absent field or cluster could explain that too, and then this says nothing.
        """
        is_whole = self._have_members.all() and not np.isnan(self._centres).all(axis=0).any()
        if not (self.baseline and is_whole):
            return False
        first = self.cohort.stages.feature_weights.association
        here = self._feature_weights.association
        by_chance = chance_association(len(first), min(self._judged.size, self.baseline.size))
        return bool(here.max() < by_chance < first.max() / _SURELY)

    @property
    def _are_gone(self) -> Mask:
        """Those that have too few members to test, where their first share would give plenty."""
        expected = self.baseline.shares * len(self.rows) if self.baseline else 0
        return ~self._have_members & self._are_measured & (expected >= _PLENTY)

    @property
    def _have_members(self) -> Mask:
        return np.bincount(self.placed.places, minlength=self.placed.count) >= LEAST_MEMBERS

    @property
    def _scales(self) -> Floats:
        return by_column(np.sqrt(self.cohort.stages.feature_weights.weights), self._space.groups)

    @property
    def _seed(self) -> int:
        return self.cohort.objects.spec.seed

    def _generator(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)

    @cached_property
    def _space(self) -> Space:
        return Space.of(self.cohort.stages.encoder, self.cohort.objects.values_at(self.rows))

    @cached_property
    def _judged(self) -> Judged:
        space = self._space.weighted(self.cohort.stages.feature_weights)
        places, weights = list(range(self.placed.count)), self.placed.weights
        return Judged.among(space, self.placed.places, places, weights, self._generator())

    @property
    def _parts(self) -> list[int]:
        return np.flatnonzero(self._space.present.any(axis=0)).tolist()

    @cached_property
    def _feature_weights(self) -> FeatureWeights:
        """The cohort's own, for the parts that it has."""
        space, weighed = (
            each.only(*self._parts) for each in (self._space, self._judged.as_evidence)
        )
        return learn_weights(StructuralZeros.find(space).as_gaps(weighed), space.groups)

    def _afresh(self, count: int) -> list[Ints]:
        """The method's labels at the count, and at its own, as the cohort may hold a new group."""
        first, space = self.baseline, self._space
        method = method_of(
            Spec(method=first.method, method_settings=first.method_settings) if first else Spec()
        )
        if self.placed.weights is not None:
            method = weighted_method(method, self.placed.weights)
        space = space.only(*self._parts).weighted(self._feature_weights)
        most = min(count_distinct(space, max(count, DEFAULT_COUNTS.most)), len(space) - 1)
        own = Counts(2, min(DEFAULT_COUNTS.most, most), is_given=False)
        fits = (method(space, each, self._generator()) for each in (Counts(count, count), own))
        return [fit.assigner.memberships(space).argmax(axis=1) for fit in fits]

    def _overlap(self, at: int, match: Mask) -> tuple[float, float]:
        members = self.placed.places == at
        ours, theirs, both = np.average([members, match, members & match], 1, self.placed.weights)
        return both / (ours + theirs - both), ours * theirs / (ours + theirs - ours * theirs)

    def _joins(self, at: int, match: Mask) -> bool:
        """Whether the match also takes in most of another cluster that is not far smaller."""
        sizes = self.placed.totals()
        is_taken = (self.placed.totals(match) > sizes / 2) & (sizes > _FAR_SMALLER * sizes[at])
        return bool(np.delete(is_taken, at).any())

    @cached_property
    def _centres(self) -> Floats:
        return self.placed.centres(self._space.coordinates)

    def _profiles(self, at: int, match: Mask) -> tuple[float, bool]:
        """The profiles' agreement, and whether it is only such as shuffled fields would leave.

        Each side is set against the other clusters alike, so that their sizes do not matter.
        """
        if self.baseline is None:
            return np.nan, False
        others = [n for n, each in enumerate(self.matches) if each is not None and n != at]
        centre = Grouping(1 - match, 1, self.placed.weights).centres(self._space.coordinates)[0]
        first = self.baseline.centres
        apart = first[at] - _middle(first[others]), centre - _middle(self._centres[others])
        profiles = np.array(apart) * self._scales
        one, other = np.where(np.isnan(profiles).any(axis=0), 0, profiles)
        agreement = one @ other / (np.linalg.norm(one) * np.linalg.norm(other) or np.inf)
        share, spread = self.baseline.shares[at], zero_filled(self._space.coordinates).std(axis=0)
        errors = spread / np.sqrt(self.baseline.size * share * (1 - share))
        one = np.where(np.abs(apart[0]) > _SURE * errors, one, 0)
        fields = by_column(np.arange(len(self._space.groups)), self._space.groups)
        by_field = np.bincount(fields, one * one), np.bincount(fields, one * other)
        return float(agreement), _rests_on_one(*by_field)


def _rests_on_one(first: Array, kept: Array) -> bool:
    """Whether several fields set a cluster apart at first, and only one of them still does.

    Shuffling leaves each field's own lumps, and so a match on one field, but none on the others.
    """
    lead, others = kept.argmax(), first > _TELLING * first.sum()
    others[lead] = False
    return bool(kept[others].sum() * first[lead] < _LEAST_KEPT * kept[lead] * first[others].sum())


def _middle(centres: Floats) -> Floats:
    return np.ma.masked_invalid(centres).mean(axis=0).filled(np.nan)


def _beyond_chance(overlap: float, by_chance: float) -> float:
    return (overlap - by_chance) / (1 - by_chance)
