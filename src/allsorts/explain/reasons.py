"""The measures that draw objects to their own cluster rather than to the next most likely one.

A field's pull is its share of the difference between the squared distances to the two centres. A
field such as a series passes its pull on to those of its measures that lean the same way.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.grouping import Grouping
from allsorts.core.runner import run_each
from allsorts.core.values import Labels
from allsorts.core.wording import spread_of
from allsorts.explain.explanation import Explanation
from allsorts.explain.measures import described, headings_of
from allsorts.explain.sample import Sample
from allsorts.kinds import Kind
from allsorts.kinds.description import Measure
from allsorts.schema.objects import Field
from allsorts.space import Space

_PER_FIELD = 3  # measures
_OBSCURE = 0.5  # a swing, or a height at one point, must say twice as much as an average
_TAIL = 0.02  # beyond which a value says no more
_BLOCK = 4096  # objects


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
    places = explanation.sample.held.places[rows]
    others, fields, by_field = _field_pulls(explanation, rows, most)
    cues, shape = list[Cue](), (*fields.shape, _PER_FIELD)
    chosen, pulls = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
    fields = np.where(by_field != 0, fields, -1)
    used, groups = (
        np.flatnonzero(np.bincount(fields.ravel() + 1)[1:]),
        explanation.geometry.space.groups,
    )
    telling = {at: explanation.fitted.objects.fields[groups[at].name] for at in used.tolist()}
    headings = headings_of(telling.values())
    for at, field in telling.items():
        field = replace(field, label=headings[field.name])
        asked, slots = np.nonzero(fields == at)
        pull = by_field[asked, slots]
        sides = np.array([places[asked], others[asked]])
        sides = np.where(pull > 0, sides, sides[::-1])
        own, picks, shares = _within(explanation, field, rows, asked, sides)
        chosen[asked, slots], pulls[asked, slots] = len(cues) + picks, pull[:, None] * shares
        cues += own
    chosen, pulls = chosen.reshape(len(rows), -1), pulls.reshape(len(rows), -1)
    order = np.argsort(-np.abs(pulls), axis=1, kind="stable")[:, :most]
    return Reasons(others, cues, *(np.take_along_axis(each, order, 1) for each in (chosen, pulls)))


def _field_pulls(explanation: Explanation, rows: Ints, most: int) -> tuple[Ints, Ints, Floats]:
    """Each object's next cluster, and the places and pulls of its strongest fields."""
    fitted, geometry = explanation.fitted, explanation.geometry
    encoded = np.full(len(fitted.objects), -1)
    encoded[fitted.rows] = np.arange(len(fitted.rows))

    def strongest(asked: Ints) -> tuple[Ints, Ints, Ints, Floats]:
        block = rows[asked]
        if encoded[block[0]] >= 0:
            space = fitted.space.take(encoded[block])
        else:
            values = {name: each.take(block) for name, each in fitted.objects.values().items()}
            space = Space.of(fitted.stages.encoder, values)
        places = explanation.sample.held.places[block]
        others = geometry.runners_up(space, places)
        pulls = geometry.pulls(space, places, others)
        fields = np.argsort(-np.abs(pulls), axis=1)[:, :most]
        return asked, others, fields, np.take_along_axis(pulls, fields, 1)

    alike = np.flatnonzero(encoded[rows] >= 0), np.flatnonzero(encoded[rows] < 0)
    blocks = [each[at : at + _BLOCK] for each in alike for at in range(0, len(each), _BLOCK)]
    asked, *found = map(np.concatenate, zip(*run_each(strongest, blocks), strict=True))
    order = np.argsort(asked)
    return found[0][order], found[1][order], found[2][order]


def _within(
    explanation: Explanation, field: Field, rows: Ints, asked: Ints, sides: Ints
) -> tuple[list[Cue], Ints, Floats]:
    """A field's cues, each asked object's best of them, and their shares of the field's pull.

    ``sides`` has the cluster that the field pulls each object to, and then the other.
    """
    measures, grouping, place_of = _measures_of(explanation, field, rows[asked])
    at, sampled = place_of[rows[asked]], place_of[explanation.sample.rows]
    best: dict[tuple[str, str], tuple[Floats, Ints]] = {}
    for index, measure in enumerate(measures):
        own = replace(measure, values=measure.values.take(sampled))
        leans = _leans(own, explanation.sample.grouping, measure, at, sides) * (at >= 0)
        most, pick = best.get(key := (measure.subject, measure.aspect), (0 * leans, 0 * asked))
        best[key] = np.maximum(most, leans), np.where(leans > most, index, pick)
    # The field itself comes last, and has the whole pull where no measure leans its way.
    itself = np.full(len(asked), 1e-30), np.full(len(asked), len(measures))
    nothing = [(0 * itself[0], itself[1])] * (_PER_FIELD - 1)
    leans, picks = map(np.column_stack, zip(*best.values(), itself, *nothing, strict=True))
    if best:
        order = np.argsort(-leans, axis=1)[:, :_PER_FIELD]
        leans, picks = (np.take_along_axis(each, order, 1) for each in (leans, picks))
        leans[leans < 1e-9 * leans[:, :1]] = 0
    used = np.flatnonzero(np.bincount(picks[leans > 0]))
    column = field.kind_class.as_measure(field.title, field.values)
    cues = [
        _cue(field, measures[index], grouping, place_of[rows], sampled)
        if index < len(measures)
        else _cue(field, column, explanation.sample.held, rows, explanation.sample.rows)
        for index in used.tolist()
    ]
    picks = np.searchsorted(used, picks).clip(max=len(used) - 1)
    return cues, picks, leans / leans.sum(axis=1, keepdims=True)


def _measures_of(
    explanation: Explanation, field: Field, rows: Ints
) -> tuple[list[Measure], Grouping, Ints]:
    """What the kind says of the sample and these rows, and where each object is in that, or -1."""
    sample, kind = explanation.sample, explanation.fitted.stages.encoder.fields[field.name]
    description, place_of = (
        explanation.descriptions.get(field.name),
        np.full(len(field.values.present), -1),
    )
    is_plain = description is not None and not (description.measures or description.markers)
    # A kind that asks for a small sample is slow to describe, as pictures are.
    is_slow = kind.most_described < min(len(rows), Kind.most_described)
    if not (is_plain or is_slow):
        sample = _with_weightless(sample, rows)
    if description is None or sample is not explanation.sample:
        description = described(field, field.title, kind, sample)[0]
    place_of[sample.rows] = np.arange(len(sample.rows))
    markers = [marker.measure for marker in description.markers]
    return [*description.measures, *markers], sample.grouping, place_of


def _with_weightless(sample: Sample, rows: Ints) -> Sample:
    """With more objects to measure, which move no mean or share."""
    if not len(more := np.setdiff1d(rows, sample.rows, assume_unique=True)):
        return sample
    rows, own = np.concatenate([sample.rows, more]), sample.grouping
    weights, n_rows = (
        None if each is None else np.pad(each, (0, len(more))) for each in (own.weights, own.n_rows)
    )
    outlier = None if sample.held.outlier is None else sample.held.outlier[rows]
    grouping = Grouping(sample.held.places[rows], own.count, weights, outlier, n_rows=n_rows)
    return replace(sample, rows=rows, grouping=grouping)


def _leans(sampled: Measure, groups: Grouping, measure: Measure, at: Ints, sides: Ints) -> Floats:
    """How much nearer each value is to one cluster's mean than to the other's, in variances."""
    values, known = measure.values.take(at), sampled.values.present
    if not known.any():
        return np.zeros(len(at))
    if isinstance(values, Labels):
        assert isinstance(sampled.values, Labels)
        shares = groups.shares(sampled.values.codes, len(values.levels))[0]
        distances = np.square(shares).sum(axis=1)[sides] - 2 * shares[sides, values.codes]
        variance = 1 - np.square(np.bincount(sampled.values.codes[known]) / known.sum()).sum()
    else:
        assert not isinstance(sampled.values, Labels)
        ordered = np.sort(sampled.values.values[known])
        ends = ordered[[tail := int(_TAIL * len(ordered)), -1 - tail]]
        means = groups.means(sampled.values.values.clip(*ends))[0]
        distances = np.square(values.values.clip(*ends) - means[sides])
        variance = ordered.clip(*ends).var()
    leans = np.where(values.present, distances[1] - distances[0], 0) / (variance or np.inf)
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
