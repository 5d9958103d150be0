"""The default's segments for objects that come with a log or a sequence.

A log's measures mislead the default's own criterion in two ways. Counts and days come in steps,
each of which looks like a cluster. And they all rise with activity, so that the best-scoring cut
of a continuum is into the more active half and the less, which segments nothing. So the verdict
has the last word. The lengths of a sequence's spells come in steps too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.methods import Counts, Fit, method_named
from allsorts.model.fitting import counts_of, finished
from allsorts.model.groundwork import Groundwork
from allsorts.schema.dataset import Dataset
from allsorts.space import Space
from allsorts.space.feature_weights import by_column
from allsorts.validation.judgement import Judgement

_SLICES = Counts(4, 6)  # as in the usual schemes by recency, frequency and spend
_LEAST_OBJECTS = 80
_COMPARED = 2000  # objects, on which cuts at several counts are set side by side
_NOTE = "The log's measures form no separate groups, so k-means cut them into slices."


def segmented(groundwork: Groundwork, learned: Fit) -> Fit:
    """The fit with no more clusters than real groups or, if there are none, with even slices."""
    objects, search = groundwork.objects, learned.search
    if search is None:
        return learned
    held = replace(groundwork, dataset=Dataset.holding(objects.sheets))

    def judged(fit: Fit) -> Judgement:
        return Judgement(finished(held, fit))

    first, asked = judged(learned), objects.spec.n_clusters
    if 1 < first.n_real_groups < first.clustering.stages.n_clusters and not asked:
        fewer = search.at(first.n_real_groups)
        if fewer and all(judged(fewer).is_real):
            return replace(learned, assigner=fewer.assigner)
    is_continuum = first.n_real_groups == 1 and not first.is_near_thing
    if is_continuum and len(groundwork.rows) >= _LEAST_OBJECTS and _rests_on_habits(groundwork):
        return _Slicing(groundwork).fit(counts_of(asked) if asked else _SLICES)
    return learned


def _rests_on_habits(groundwork: Groundwork) -> bool:
    """Whether such measures as frequency and spend have most of the weighted variance."""
    space, fields = groundwork.space, groundwork.objects.fields
    variances = by_column(space.feature_weights.weights, space.groups) * np.nanvar(
        space.coordinates, 0
    )
    is_habit = np.array([bool(fields[group.name].habit) for group in space.groups])
    return bool(variances[by_column(is_habit, space.groups)].sum() > variances.sum() / 2)


@dataclass(frozen=True)
class _Slicing:
    """k-means, whose slices are compact. A mixture would follow chance lumps in a continuum."""

    groundwork: Groundwork

    def fit(self, counts: Counts) -> Fit:
        learned = self.groundwork.learn(method_named("kmeans"), counts)
        return replace(learned, notes=(*learned.notes, _NOTE), search=self)

    def at(self, count: int) -> Fit:
        return self.fit(Counts(count, count))

    def partitions(self, counts: Sequence[int]) -> tuple[Space, dict[int, Ints]]:
        some = self.groundwork.core.take(slice(_COMPARED))
        return some, {n: self.at(n).assigner.memberships(some).argmax(axis=1) for n in counts}
