"""How many segments to make of objects that come with a log, where the user gave no count.

A log's measures mislead a method's own criterion in two ways. Counts and days come in steps, each
of which looks like a cluster. And they all rise with activity, so the best-scoring cut of a
continuum is into the more active half and the less, which segments nothing.
"""

from dataclasses import replace

from allsorts.methods import Fit
from allsorts.methods.base import merits_of
from allsorts.model.fitting import finished
from allsorts.model.groundwork import Groundwork
from allsorts.schema.dataset import Dataset
from allsorts.validation.judgement import Judgement

_SLICES = range(4, 7)  # as in the usual schemes by recency, frequency and spend
_LEAST_SIZE = 20  # of a slice, on average


def recounted(groundwork: Groundwork, learned: Fit) -> Fit:
    """The fit with no more clusters than real groups or, if there are none, with a few slices."""
    objects, search = groundwork.objects, learned.search
    if search is None or objects.spec.n_clusters:
        return learned
    held = replace(groundwork, dataset=Dataset.holding(objects.sheets))

    def judged(fit: Fit) -> Judgement:
        return Judgement(finished(held, fit))

    first = judged(learned)
    count, n_groups = first.clustering.stages.n_clusters, first.n_real_groups
    if 1 < n_groups < count:
        other = search.at(n_groups)
        other = other if other and all(judged(other).is_real) else None
    else:
        rows = learned.evidence.get("counts", ())
        merits = dict(zip((row["n_clusters"] for row in rows), merits_of(rows), strict=True))
        counts = [n for n in _SLICES if n in merits and n * _LEAST_SIZE <= len(groundwork.rows)]
        is_too_coarse = n_groups == 1 and counts and count < counts[0]
        other = search.at(max(counts, key=merits.__getitem__)) if is_too_coarse else None
    return replace(learned, assigner=other.assigner) if other else learned
