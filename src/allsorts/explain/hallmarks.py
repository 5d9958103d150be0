"""What set each cluster apart in the first cohort, and the same figures in a second."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from allsorts.core.grouping import Grouping
from allsorts.core.names import name_key
from allsorts.core.values import Labels
from allsorts.core.wording import clipped, percent, spread_of
from allsorts.explain.explanation import Explanation
from allsorts.explain.traits import Trait
from allsorts.kinds.description import Measure
from allsorts.model.baseline import Baseline, Hallmark
from allsorts.validation.recurrence import Retrial

_MOST_HALLMARKS = 6
_ANY_LABEL = ""


def baseline_of(explanation: Explanation) -> Baseline:
    """The figures of a fit that its model keeps."""
    fitted, sample = explanation.fitted, explanation.sample
    spec, weights = fitted.objects.spec, fitted.census.totals.weights
    settings = {k: v for k, v in spec.method_settings.items() if isinstance(v, int | float | str)}
    return Baseline(
        spec.noun,
        spec.method,
        settings,
        round(fitted.census.totals.effective_size),
        weights[explanation.clusters] / weights.sum(),
        sample.grouping.usual.centres(sample.space.coordinates),
        tuple(tuple(_hallmarks(traits))[:_MOST_HALLMARKS] for traits in explanation.traits),
    )


def _hallmarks(traits: list[Trait]) -> Iterator[Hallmark]:
    for trait in traits:
        if trait["statistic"] == "mean":
            level, inside, outside = None, trait["inside"], trait["outside"]
        elif trait["aspect"] == "value" and trait.get("shares"):
            level, inside, outside = max(trait["shares"], key=lambda s: round(s[1] - s[2], 9))
        else:
            continue
        yield Hallmark(trait["field"], trait["label"], level, float(inside), float(outside))


def compared_hallmarks(retrial: Retrial) -> list[list[dict[str, Any]]]:
    """For each cluster, its hallmarks' figures: at first, as placed, and as found afresh."""
    if retrial.baseline is None or not len(retrial.rows):
        return [[] for _ in retrial.matches]
    names = {each.field for own in retrial.baseline.hallmarks for each in own}
    measures = {name: _measures(name, retrial) for name in names}
    found = []
    for at, hallmarks in enumerate(retrial.baseline.hallmarks):
        sides = {"placed": retrial.placed.places == at, "afresh": retrial.matches[at]}
        groupings = {
            side: Grouping(1 - members, 2, retrial.placed.weights)
            for side, members in sides.items()
            if members is not None
        }
        pairs = ((each, _measure_of(each, measures[each.field])) for each in hallmarks)
        found.append([_compared(each, measure, groupings) for each, measure in pairs if measure])
    return found


def _measure_of(hallmark: Hallmark, measures: list[Measure]) -> Measure | None:
    """A plain column is its own measure, whatever label either cohort's file gives it."""
    return next((m for m in measures if m.label in (hallmark.label, _ANY_LABEL)), None)


def _measures(name: str, retrial: Retrial) -> list[Measure]:
    field, kind = retrial.cohort.objects.fields[name], retrial.cohort.stages.encoder.fields[name]
    if not (values := field.values.take(retrial.rows)).present.any():
        return []
    if description := kind.describe(clipped(name), values, retrial.placed):
        return list(description.measures)
    measure = field.kind_class.as_measure(_ANY_LABEL, values)
    return [measure] if measure else []


def _compared(hallmark: Hallmark, measure: Measure, sides: dict[str, Grouping]) -> dict[str, Any]:
    if isinstance(values := measure.values, Labels):
        is_level = [name_key(level) == name_key(hallmark.level or "") for level in values.levels]
        column = np.append(np.array(is_level, float), np.nan)[values.codes]
    else:
        column = values.values
    figures = {"first": (hallmark.inside, hallmark.outside)}
    figures |= {side: tuple(each.means(column)[0]) for side, each in sides.items()}
    spread = spread_of(column)
    return {
        "field": hallmark.field,
        "label": hallmark.label,
        "level": hallmark.level,
        **figures,
        "figures": {
            side: [percent(x) if hallmark.level else measure.figure(x, spread) for x in pair]
            for side, pair in figures.items()
        },
    }
