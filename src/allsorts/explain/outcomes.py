"""The columns that were kept out of the fit, cluster by cluster, over every object."""

from typing import Any

import numpy as np

from allsorts.core.names import name_key
from allsorts.core.values import Labels
from allsorts.model.fitting import Clustering
from allsorts.schema.objects import Field

_MOST_LEVELS = 20


def outcome_by_cluster(field: Field, fitted: Clustering) -> list[dict[str, Any]]:
    """How many have the outcome, and its shares or its mean. A median is of those in memory."""
    sums, measure, clusters = fitted.census.totals.sums, field.measure, fitted.stages.clusters
    known = sums["known", field.name]
    found: dict[int, dict[str, Any]] = {n: {"known": int(known[n])} for n in clusters}
    having = [number for number in clusters if known[number]]
    if measure and isinstance(measure.values, Labels):
        levels = {name_key(level): level for level in measure.values.levels}
        others = (str(what[2]) for what in sums if what[:2] == ("level", field.name))
        levels |= {key: key for key in sorted(others) if key not in levels}
        counts, names = (
            np.array([sums["level", field.name, key] for key in levels]),
            [*levels.values()],
        )
        for number in having:
            shares = counts[:, number] / known[number]
            commonest = np.argsort(-shares, kind="stable")[:_MOST_LEVELS]
            found[number]["shares"] = {names[at]: shares[at] for at in commonest if shares[at]}
    elif measure and not isinstance(measure.values, Labels):
        for number in having:
            held = measure.values.values[
                (fitted.placement.cluster == number) & field.values.present
            ]
            mean = sums["sum", field.name][number] / known[number]
            centres = {"mean": mean, "median": np.median(held) if len(held) else np.nan}
            found[number] |= {
                k: measure.figure(v) if measure.is_dated else v for k, v in centres.items()
            }
    return list(found.values())
