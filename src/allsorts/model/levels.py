"""The same objects at other counts: which are worth a look, and the clustering at any."""

from collections.abc import Mapping, Sequence
from typing import Any

from allsorts.core.settings import Count, checked_value
from allsorts.methods.base import merits_of
from allsorts.model.edits import as_specified
from allsorts.model.fitting import Clustering, counts_of, finished, method_of

_MOST_LEVELS, _MOST_OTHERS = 3, 11
_APART = 1.5  # times; a nearer count is mostly the same clusters again
_WORTH = 0.25  # of the best merit; on public data, counts with less were never the ones wanted


def levels_of(fitted: Clustering) -> tuple[int, ...]:
    """Its own count, and the best others that are well apart, from coarse to fine."""
    levels, rows = [fitted.stages.n_clusters], fitted.evidence.get("counts", ())
    merits = dict(zip((row["n_clusters"] for row in rows), merits_of(rows), strict=True))
    for count in sorted(merits, key=lambda count: -merits[count]):
        is_apart = all(max(count / level, level / count) >= _APART for level in levels)
        if is_apart and merits[count] >= _WORTH:
            levels.append(count)
    return tuple(sorted(levels[:_MOST_LEVELS]))


def other_counts(fitted: Clustering) -> list[int]:
    """The counts that were tried beside its own, in order: the levels, and the best of the rest."""
    ranked = by_merit(fitted.evidence.get("counts", ()))
    return sorted({*levels_of(fitted), *ranked[:_MOST_OTHERS]} - {fitted.stages.n_clusters})


def by_merit(rows: Sequence[Mapping[str, Any]]) -> list[int]:
    """The counts in some rows of evidence, the best first."""
    return [rows[at]["n_clusters"] for at in (-merits_of(rows)).argsort(kind="stable")]


def at_count(fitted: Clustering, count: int) -> Clustering:
    """What a run with that count gives. Merges, splits and names were for other clusters."""
    count = checked_value(count, Count, "number of clusters")
    if count == fitted.stages.n_clusters:
        return fitted
    counts, search = counts_of(count), fitted.learned.search
    options = fitted.objects.spec.at_count(count)
    groundwork = fitted.groundwork.respecified(**options, edits=(), names={})
    kept = search.at(count) if search else None
    learned = kept or groundwork.learn(method_of(groundwork.objects.spec), counts)
    return as_specified(finished(groundwork, learned, fitted.earlier))
