"""The measures that draw objects to their own cluster rather than to the next most likely one.

A field's pull is its share of the difference between the squared distances to the two centres. A
field such as a series passes its pull on to those of its measures that lean the same way.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.codes import places_by_code
from allsorts.core.grouping import Grouping
from allsorts.core.values import Labels
from allsorts.core.wording import spread_of
from allsorts.explain.explanation import Explanation
from allsorts.explain.measures import described, headings_of
from allsorts.explain.sample import Sample
from allsorts.kinds import Kind
from allsorts.kinds.description import Measure
from allsorts.schema.objects import Field
from allsorts.space.blocks import EncodedBlock, by_blocks

_PER_FIELD = 3  # measures
_OBSCURE = 0.5  # a swing, or a height at one point, must say twice as much as an average
_TAIL = 0.02  # beyond which a value says no more


@dataclass(frozen=True)
class Cue:
    """A measure that is a reason for some objects, or else a field that has none to give."""

    field: str
    label: str
    measure: Measure | None = None  # with a value for each object that was asked about
    usual: tuple[str, ...] = ()  # the mean or the commonest label in each cluster
    spread: float = 0  # of numbers
    shares: Floats | None = None  # of labels: clusters x levels


class Reasons(NamedTuple):
    """For each object, the strongest reasons first, whichever way they pull."""

    others: Ints  # the place of the next most likely cluster
    cues: list[Cue]
    chosen: Ints  # objects x reasons: places among the cues
    pulls: Floats  # the same shape. Negative is towards the other cluster, and 0 is no reason


def reasons_for(explanation: Explanation, rows: Ints, most: int) -> Reasons:
    """Up to so many reasons for each of some placed objects."""
    others, strongest, pulls = _field_pulls(explanation, rows, most)
    (n_objects, n_slots), pulls = pulls.shape, pulls.ravel()
    sides = np.array([explanation.sample.held.places[rows], others])
    slots = dict(places_by_code(np.where(pulls != 0, strongest.ravel(), -1)))
    groups, fields = explanation.geometry.space.groups, explanation.fitted.objects.fields
    headings = headings_of(fields[groups[at].name] for at in slots)
    cues, layers = list[Cue](), list[tuple[Ints, Floats]]()  # a layer for each measure of a field
    for at, own in slots.items():
        field = replace(fields[groups[at].name], label=headings[groups[at].name])
        found, ranked = _within(explanation, field, rows, own // n_slots, sides, pulls[own] > 0)
        for depth, (picks, shares) in enumerate(ranked):
            if depth == len(layers):
                layers.append((np.zeros(len(pulls), np.int32), np.zeros_like(pulls)))
            layers[depth][0][own], layers[depth][1][own] = len(cues) + picks, pulls[own] * shares
        cues += found
    layers = layers or [(np.zeros(len(pulls), np.int32), pulls)]
    chosen, pulls = (
        np.hstack([layer.reshape(n_objects, -1) for layer in each])
        for each in zip(*layers, strict=True)
    )
    if len(layers) > 1:
        order = np.argsort(-np.abs(pulls), axis=1, kind="stable")[:, :most]
        chosen, pulls = (np.take_along_axis(each, order, 1) for each in (chosen, pulls))
    return Reasons(others, cues, chosen, pulls)


def _field_pulls(explanation: Explanation, rows: Ints, most: int) -> tuple[Ints, Ints, Floats]:
    """Each object's next cluster, and the places and pulls of its strongest fields."""
    fitted, geometry = explanation.fitted, explanation.geometry

    def strongest(block: EncodedBlock) -> tuple[Ints, Ints, Floats]:
        places = explanation.sample.held.places[block.rows]
        others = geometry.runners_up(block.space, places)
        pulls = geometry.pulls(block.space, places, others)
        fields = np.argsort(-np.abs(pulls), axis=1)[:, :most]
        return others, geometry.used[fields], np.take_along_axis(pulls, fields, 1)

    encoder, values = fitted.stages.encoder, fitted.objects.values()
    answers, order = by_blocks(strongest, encoder, values, fitted.groundwork.encoded, rows)
    others, fields, pulls = (np.concatenate(each)[order] for each in zip(*answers, strict=True))
    return others, fields, pulls


def _within(
    explanation: Explanation, field: Field, rows: Ints, asked: Ints, sides: Ints, is_for: Mask
) -> tuple[list[Cue], list[tuple[Ints, Floats]]]:
    """A field's cues; and the best, second and third for each object, with shares of the pull."""
    sample = explanation.sample
    measures, grouping, place_of = _measures_of(explanation, field, rows[asked])

    def itself() -> Cue:
        column = field.kind_class.as_measure(field.title, field.values)
        return _cue(field, column, sample.held, rows, sample.rows)

    if not measures:
        return [itself()], [(np.zeros(1, int), np.ones(1))]
    at, sampled = place_of[rows[asked]], place_of[sample.rows]
    sides = np.where(is_for, sides[:, asked], sides[::-1, asked])
    best: dict[tuple[str, str], tuple[Floats, Ints]] = {}  # of measures that say the same
    for index, measure in enumerate(measures):
        leans = _leans(measure, sampled, sample.grouping, at, sides) * (at >= 0)
        most, pick = best.get(key := (measure.subject, measure.aspect), (0 * leans, 0 * asked))
        best[key] = np.maximum(most, leans), np.where(leans > most, index, pick)
    leans, picks = map(np.column_stack, zip(*best.values(), strict=True))
    order = np.argsort(-leans, axis=1)[:, :_PER_FIELD]
    leans, picks = (np.take_along_axis(each, order, 1) for each in (leans, picks))
    has_none = leans[:, 0] == 0  # so the field itself keeps its pull
    leans[has_none, 0], picks[has_none, 0] = 1, len(measures)
    used = np.flatnonzero(np.bincount(picks[leans > 0]))
    cues = [
        _cue(field, measures[index], grouping, place_of[rows], sampled)
        if index < len(measures)
        else itself()
        for index in used.tolist()
    ]
    picks = np.searchsorted(used, picks).clip(max=len(used) - 1)
    return cues, list(zip(picks.T, leans.T / leans.sum(axis=1), strict=True))


def _measures_of(
    explanation: Explanation, field: Field, rows: Ints
) -> tuple[list[Measure], Grouping, Ints]:
    """What the kind says of the sample and these rows, and where each object is in that, or -1."""
    sample, kind = explanation.sample, explanation.fitted.stages.encoder.fields[field.name]
    description = explanation.descriptions.get(field.name)
    if field.measure:  # which says more of one object than any test made for a cluster
        return [], sample.grouping, rows[:0]
    # A kind that asks for a small sample is slow to describe, as pictures are.
    if kind.most_described >= min(len(rows), Kind.most_described):
        sample = _with_weightless(sample, rows)
    if description is None or sample is not explanation.sample:
        description = described(field, field.title, kind, sample)[0]
    place_of = np.full(len(sample.held.places), -1)
    place_of[sample.rows] = np.arange(len(sample.rows))
    markers = [marker.measure for marker in description.markers]
    return [*description.measures, *markers], sample.grouping, place_of


def _with_weightless(sample: Sample, rows: Ints) -> Sample:
    """With more objects to measure, which move no mean or share."""
    if not len(more := np.setdiff1d(rows, sample.rows, assume_unique=True)):
        return sample
    rows, own = np.concatenate([sample.rows, more]), sample.grouping
    rows = rows[order := np.argsort(rows)]  # so that, if they are all, no values are copied
    weights, n_rows = (
        None if each is None else np.pad(each, (0, len(more)))[order]
        for each in (own.weights, own.n_rows)
    )
    outlier = None if sample.held.outlier is None else sample.held.outlier[rows]
    grouping = Grouping(sample.held.places[rows], own.count, weights, outlier, n_rows=n_rows)
    return replace(sample, rows=rows, grouping=grouping)


def _leans(measure: Measure, sampled: Ints, groups: Grouping, at: Ints, sides: Ints) -> Floats:
    """How much nearer each value is to one cluster's mean than to the other's, in variances."""
    values = measure.values
    if not (known := values.present[sampled]).any():
        return np.zeros(len(at))
    if isinstance(values, Labels):
        codes = values.codes[sampled]
        shares = groups.shares(codes, len(values.levels))[0]
        distances = np.square(shares).sum(axis=1)[sides] - 2 * shares[sides, values.codes[at]]
        variance = 1 - np.square(np.bincount(codes[known]) / known.sum()).sum()
    else:
        ordered = np.sort(values.values[sampled][known])
        tail = int(_TAIL * len(ordered))
        column = values.values.clip(ordered[tail], ordered[-1 - tail])
        distances = np.square(column[at] - groups.means(column[sampled])[0][sides])
        variance = column[sampled][known].var()
    leans = np.where(values.present[at], distances[1] - distances[0], 0) / (variance or np.inf)
    return np.fmax(leans, 0) * (_OBSCURE if measure.is_obscure else 1)


def _cue(
    field: Field, measure: Measure | None, groups: Grouping, asked: Ints, sampled: Ints
) -> Cue:
    if measure is None:
        return Cue(field.name, field.title)
    values, spread, shares = measure.values, 0.0, None
    if isinstance(values, Labels):
        shares = groups.shares(values.codes, len(values.levels))[0]
        usual = ["" if np.isnan(own).all() else values.levels[own.argmax()] for own in shares]
    else:
        spread = spread_of(values.values[sampled])
        usual = [measure.figure(mean, spread) for mean in groups.usual.means(values.values)[0]]
    own = replace(measure, values=values.take(asked))
    return Cue(field.name, measure.label, own, tuple(usual), spread, shares)
