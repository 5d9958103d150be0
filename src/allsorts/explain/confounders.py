"""What adjusting means for explanations: traits hold like for like, and what is left is told."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeAlias, TypedDict

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.grouping import Grouping
from allsorts.core.values import Labels, Numbers
from allsorts.explain.measures import FieldMeasure
from allsorts.explain.sample import Sample
from allsorts.explain.significance import cramers_v
from allsorts.explain.traits import Trait, traits_of
from allsorts.model.fitting import Clustering
from allsorts.space.confounders import Design, Levels
from allsorts.space.effects import Effects

Found: TypeAlias = tuple[int, Trait, FieldMeasure]  # a trait, with its cluster's place

_BANDS = 5  # of equal size, in which a number is set against the clusters
_TAIL = 0.01  # of a measure at each end, which is pulled in before it is adjusted


class Adjusted(TypedDict):
    """One thing that was adjusted for."""

    read_as: str
    association: float  # Cramér's V with the clusters: 0 for none beyond chance, 1 for the same


def adjusted_for(fitted: Clustering) -> dict[str, Adjusted]:
    """How far the clusters still follow each confounder, among the objects that were fitted."""
    labels, found = fitted.placement.cluster[fitted.rows], {}
    for confounder in fitted.stages.encoder.confounders:
        values = fitted.objects.confounders[confounder.name].values.take(fitted.rows)
        codes = (
            confounder.blend(values)[0][:, 0] if isinstance(confounder, Levels) else _bands(values)
        )
        weights = fitted.groundwork.case_weights
        kept = values.present & (labels >= 0)
        weights = np.ones(kept.sum()) if weights is None else weights[kept]
        association = cramers_v(codes[kept], labels[kept], weights)
        found[confounder.name] = Adjusted(read_as=confounder.reading, association=association)
    return found


def _bands(values: object) -> Ints:
    assert isinstance(values, Numbers)
    cuts = np.nanquantile(values.values, np.arange(1, _BANDS) / _BANDS)
    # Both sides, so that a value that many share is a band of its own.
    return np.searchsorted(cuts, values.values) + np.searchsorted(cuts, values.values, "right")


def like_for_like(found: list[Found], fitted: Clustering, sample: Sample) -> list[Found]:
    """The traits that also hold among objects alike in the confounders, with their effects there.

    Their figures stay as recorded, so each is true of the data both ways.
    """
    if not fitted.stages.encoder.confounders:
        return found
    values = {n: f.values.take(sample.rows) for n, f in fitted.objects.confounders.items()}
    design, weights = Design.of(fitted.stages.encoder.confounders, values), sample.grouping.weights
    weights = np.ones(len(sample.rows)) if weights is None else weights
    labels = [each for each in found if isinstance(each[2].values, Labels)]
    numbers = [each for each in found if isinstance(each[2].values, Numbers)]
    effects = [
        *(_of_labels(labels, sample.grouping, design, weights) if labels else ()),
        *(_of_numbers(numbers, sample, design, weights) if numbers else ()),
    ]
    return [
        (place, trait | Trait(effect=effect), measure)
        for (place, trait, measure), effect in zip([*labels, *numbers], effects, strict=True)
        if effect * trait["effect"] > 0
    ]


def _of_numbers(
    found: list[Found], sample: Sample, design: Design, weights: Floats
) -> Iterator[float]:
    """Each trait's effect in the adjusted measure; 0 if something else is to be said of that."""
    measures: dict[int, Any] = {id(measure): measure for _, _, measure in found}
    columns = np.column_stack([_pulled_in(each.values.values) for each in measures.values()])
    centres, spreads = np.nanmean(columns, axis=0), np.nanstd(columns, axis=0)
    scores = (columns - centres) / spreads
    left = Effects.fit(scores, design, weights).removed(scores, design) * spreads + centres
    again = {
        (key, place, trait["phrase"]): trait["effect"]
        for (key, measure), column in zip(measures.items(), left.T, strict=True)
        for place, trait in traits_of(replace(measure, values=Numbers(column), whole=None), sample)
    }
    return (again.get((id(measure), place, t["phrase"]), 0.0) for place, t, measure in found)


def _pulled_in(column: Floats) -> Floats:
    low, high = np.nanquantile(column, [_TAIL, 1 - _TAIL])
    return column.clip(low, high) if low < high else column


def _of_labels(
    found: list[Found], grouping: Grouping, design: Design, weights: Floats
) -> Iterator[float]:
    """Each trait's difference of shares, less that which the confounders foretell."""
    grouping = replace(grouping, hides_few=False)
    having = np.column_stack([_having(trait, measure) for _, trait, measure in found])
    left = having - Effects.of_shares(having, design, weights).expected(design)
    for (place, _, _), column in zip(found, left.T, strict=True):
        yield float(np.subtract(*grouping.means(column))[place].clip(-1, 1))


def _having(trait: Trait, measure: FieldMeasure) -> Floats:
    """1 for the objects that have a trait, which is about having some levels or lacking them."""
    labels = measure.values
    assert isinstance(labels, Labels)
    counted = labels.levels[1:] if measure.is_marker else trait["levels"]
    counts = np.isin(labels.levels, counted) != trait.get("is_negated", False)
    return np.append(counts, np.nan)[labels.codes]
