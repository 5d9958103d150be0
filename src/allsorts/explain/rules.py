"""For each cluster, up to three conditions that together pick out its members."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from allsorts.core.arrays import Floats, Mask
from allsorts.core.codes import commonest_first
from allsorts.core.cuts import equal_frequency, number_text
from allsorts.core.values import Labels, Numbers
from allsorts.core.wording import clipped
from allsorts.explain.measures import FieldMeasure
from allsorts.explain.phrases import is_question, ticked_item, yes_among
from allsorts.explain.sample import Sample

_MOST_CONDITIONS, _BEAM = 3, 4
_BINS, _MOST_LEVELS = 16, 12
_LEAST_GAIN = 0.02  # in F1, for a condition to be worth reading
_TESTS = {
    "over": np.greater,
    "is": np.equal,
    "is not": np.not_equal,
    "at least": np.greater_equal,
    "at most": np.less_equal,
}


@dataclass(frozen=True)
class _Condition:
    """A test of one measure, which a gap never passes."""

    measure: FieldMeasure
    test: str
    value: Any  # a cut, or a level's code

    def holds(self, values: Numbers | Labels) -> Mask:
        if isinstance(values, Numbers):
            return _TESTS[self.test](values.values, self.value)
        return _TESTS[self.test](values.codes, self.value) & values.present

    def plain(self) -> dict[str, Any]:
        measure, test, value = self.measure, self.test, self.value
        subject = _subject(measure)
        if isinstance(measure.values, Labels):
            levels, value = measure.values.levels, measure.values.levels[value]
            words = value if measure.is_marker else f"{_verb(test)} {_quoted(value, subject)}"
            if measure.aspect == "gaps" and is_question(measure.title):
                words = "is answered" if self.value else "is not answered"
            elif item := ticked_item(levels):
                subject = f"“{item}” ({measure.label})"
                words = "is ticked" if self.value == yes_among(levels) else "is not ticked"
        elif measure.is_dated:
            words = f"is {'after' if test == 'over' else 'no later than'} {measure.figure(value)}"
        else:
            whole = measure.whole
            is_least = isinstance(whole, Numbers) and np.nanmin(whole.values) == value
            verb = "is" if is_least and test == "at most" else _verb(test)
            words = f"{verb} {number_text(value)}"
        text = f"{subject} {words}"
        return {"field": measure.field, "test": test, "value": value, "text": text}


def _subject(measure: FieldMeasure) -> str:
    return f"“{measure.label}”" if is_question(measure.title) else measure.label


def _quoted(level: str, subject: str) -> str:
    """A label, in quotes if it answers a question or would run into the rule's own words."""
    level = clipped(level, 56)
    needs_quotes = subject.startswith("“") or re.search(r",|\b(and|is|not)\b", level)
    return f"“{level}”" if needs_quotes else level


def _verb(test: str) -> str:
    return test if test.startswith("is") else f"is {test}"


def rules_for(measures: list[list[FieldMeasure]], sample: Sample) -> list[dict[str, Any] | None]:
    """Each cluster's rule over its telling measures, by a beam search for the best F1.

    Precision is the share of the objects that meet the rule which are members, and coverage the
    share of the members that meet it. Both count every object if the rule is on plain columns.
    """
    distinct = {id(measure): measure for each in measures for measure in each}
    conditions = {key: list(_conditions(measure)) for key, measure in distinct.items()}
    met = {key: [c.holds(c.measure.values) for c in each] for key, each in conditions.items()}
    rules: list[dict[str, Any] | None] = []
    for place, own in enumerate(measures):
        candidates = [condition for measure in own for condition in conditions[id(measure)]]
        table = np.array([row for measure in own for row in met[id(measure)]], np.float32)
        chosen = _search(table, sample.grouping.places == place, sample) if candidates else ()
        rules.append(
            _measured([candidates[at] for at in chosen], place, sample) if chosen else None
        )
    return rules


def _conditions(measure: FieldMeasure) -> Iterator[_Condition]:
    values = measure.values
    if isinstance(values, Numbers):
        cuts = equal_frequency(values.values, _BINS).tolist()
        yield from (_Condition(measure, test, cut) for test in ("over", "at most") for cut in cuts)
        return
    levels = commonest_first(np.bincount(values.codes[values.present]))[:_MOST_LEVELS].tolist()
    tests = ["is", "at least", "at most"] if measure.is_ordered else ["is", "is not"]
    for test in tests if len(values.levels) > 2 else ["is"]:
        yield from (_Condition(measure, test, level) for level in levels)


def _search(met: Floats, is_member: Mask, sample: Sample) -> tuple[int, ...]:
    weights = np.asarray(sample.grouping.weights, np.float32)
    size = weights[is_member].sum()
    best: tuple[int, ...] = ()
    beam, best_score = [best], 2 * size / (size + weights.sum())
    for _ in range(_MOST_CONDITIONS):
        passing = np.array([met[list(rule)].prod(axis=0) * weights for rule in beam])
        scores = 2 * ((passing * is_member) @ met.T) / (size + passing @ met.T)
        leaders = np.argsort(-scores, axis=None, kind="stable")[:_BEAM].tolist()
        beam = [(*beam[at // len(met)], at % len(met)) for at in leaders]
        if scores.max() > best_score + _LEAST_GAIN:
            best, best_score = beam[0], scores.max()
    return best


def _measured(rule: list[_Condition], place: int, sample: Sample) -> dict[str, Any]:
    wholes = [c.holds(c.measure.whole) for c in rule if c.measure.whole is not None]
    is_plain = len(wholes) == len(rule)
    groups = sample.held if is_plain else sample.grouping
    met = wholes if is_plain else [c.holds(c.measure.values) for c in rule]
    meeting = groups.totals(np.all(met, axis=0))
    labels = [condition.measure.label for condition in rule]
    rule = sorted(rule, key=lambda c: (labels.index(c.measure.label), c.test != "over"))
    conditions = [condition.plain() for condition in rule]
    texts = [conditions[0]["text"]]
    for (earlier, _), (condition, plain) in pairwise(zip(rule, conditions, strict=True)):
        is_same = condition.measure is earlier.measure
        said = f"{_subject(condition.measure)} is " if is_same else ""
        texts.append(plain["text"].removeprefix(said))
    return {
        "text": " and ".join(texts),
        "conditions": conditions,
        "precision": meeting[place] / meeting.sum(),
        "coverage": meeting[place] / groups.totals()[place],
        "exact": sample.is_whole or (is_plain and sample.holds_all),
    }
