"""The columns that were kept out of the fit, cluster by cluster, over every object."""

from typing import Any

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.disclosure import LEAST_GROUP, blurred, is_few, is_identifying
from allsorts.core.names import name_key
from allsorts.core.values import Labels
from allsorts.model.fitting import Clustering
from allsorts.schema.objects import Field

_MOST_LEVELS = 20


def outcome_by_cluster(field: Field, fitted: Clustering, records: bool) -> list[dict[str, Any]]:
    """How many have the outcome, and its shares or its mean. A median is of those in memory."""
    sums, measure, clusters = fitted.census.totals.sums, field.measure, fitted.stages.clusters
    known = sums["known", field.name]
    found: dict[int, dict[str, Any]] = {n: {"known": int(known[n])} for n in clusters}
    having = [number for number in clusters if known[number] >= (1 if records else LEAST_GROUP)]
    if measure and isinstance(measure.values, Labels):
        levels = {name_key(level): level for level in measure.values.levels}
        others = (str(what[2]) for what in sums if what[:2] == ("level", field.name))
        levels |= {key: key for key in sorted(others) if key not in levels}
        counts, names = (
            np.array([sums["level", field.name, key] for key in levels]),
            [*levels.values()],
        )
        for number in having:
            if records:
                found[number]["shares"] = _commonest(names, counts[:, number] / known[number])
            elif not is_identifying(names):
                found[number] |= _in_aggregate(names, counts[:, number])
    elif measure and not isinstance(measure.values, Labels):
        for number in having:
            held = measure.values.values[
                (fitted.placement.cluster == number) & field.values.present
            ]
            mean = sums["sum", field.name][number] / known[number]
            centres = {"mean": mean, "median": np.median(held) if len(held) else np.nan}
            # Where all but a few have the median, the mean gives away what those few have.
            if records or not is_few(np.sum(held != centres["median"])):
                found[number] |= {
                    k: measure.figure(v) if measure.is_dated else v for k, v in centres.items()
                }
    return list(found.values())


def _commonest(names: list[str], shares: Floats) -> dict[str, float]:
    commonest = np.argsort(-shares, kind="stable")[:_MOST_LEVELS]
    return {names[at]: shares[at] for at in commonest if shares[at]}


def _in_aggregate(names: list[str], counts: Floats) -> dict[str, dict[str, float]]:
    """The ``shares`` of common labels. One that would give away the rest is only ``at_least``."""
    safe = np.where(counts < LEAST_GROUP, 0, blurred(counts[None])[0])
    parts = {"shares": safe == counts, "at_least": safe < counts}
    found = {k: _commonest(names, np.where(at, safe / counts.sum(), 0)) for k, at in parts.items()}
    return {key: shares for key, shares in found.items() if shares}
