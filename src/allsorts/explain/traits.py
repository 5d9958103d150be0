"""What sets a cluster apart in one measure.

The effect is Cliff's delta: how much more often a member is above an outsider than below. For a
label that is the difference of its shares, so one scale from -1 to 1 ranks every kind, and one
extreme value cannot move it.
"""

import re
from collections.abc import Iterator
from typing import Any, TypedDict

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.disclosure import LEAST_GROUP
from allsorts.core.grouping import Grouping
from allsorts.core.values import Labels, Numbers
from allsorts.core.wording import (
    UNTICKED,
    YES,
    are_yes_or_no,
    clipped,
    percent,
    question_and_item,
    spread_of,
)
from allsorts.explain.measures import FieldMeasure
from allsorts.explain.sample import Sample
from allsorts.kinds.description import Marker

_BINS, _MOST_LEVELS = 18, 4
_LEAST_KNOWN = 0.25  # of the members: what fewer have does not describe them
_LEAST_SHARE = 0.05  # of a level that is listed beside the telling one
_CLEARLY = 0.2  # how much better "middling" or "not this" must describe a cluster, to be said
_STEADY = 0.15  # of the change in the other objects, or of its spread
_VAGUE = re.compile(r"(?i)(yes|no|not|none|never|neither|other)\b")  # alone, or after "no"


class Trait(TypedDict, total=False):
    """One way in which a cluster differs from the other objects."""

    field: str
    subject: str
    aspect: str
    label: str
    exact: bool  # whether every object was counted
    known: list[int]  # how many objects have the measure, inside and outside
    effect: float
    phrase: str
    habit: int  # of a log's measure: its place among those that a name lists together
    inside: float  # a mean, or the share of the level
    outside: float
    figures: list[str]  # those two as text
    histogram: dict[str, Any]  # of a number
    level: str  # of a label
    shares: list[tuple[str, float, float]]


def marker_trait(marker: Marker, measure: FieldMeasure, sample: Sample) -> Trait:
    """The trait of passing a test that was made for one cluster."""
    assert isinstance(measure.values, Labels)
    inside, outside = (s[marker.place, 1] for s in sample.grouping.shares(measure.values.codes, 2))
    trait = _of_level(marker.phrase, marker.level, inside, outside, marker.shares)
    known = sample.grouping.unweighted.totals(measure.values.present)
    return _named(measure, sample.is_whole, known, marker.place) | trait


def _named(measure: FieldMeasure, exact: bool, known: Floats, place: int) -> Trait:
    counts = [round(known[place]), round(known.sum() - known[place])]
    names = Trait(field=measure.field, subject=measure.subject, aspect=measure.aspect)
    return names | Trait(label=measure.label, exact=exact, known=counts)


def _of_level(phrase: str, level: str, inside: float, outside: float, shares: Any) -> Trait:
    trait = Trait(
        effect=inside - outside, phrase=phrase, level=level, inside=inside, outside=outside
    )
    return trait | Trait(figures=[percent(inside), percent(outside)], shares=shares)


def traits_of(measure: FieldMeasure, sample: Sample) -> Iterator[tuple[int, Trait]]:
    """The measure's trait for each cluster that has one, with the cluster's place."""
    exact = sample.is_whole or (measure.whole is not None and sample.holds_all)
    values, groups = (measure.values, sample.grouping)
    if measure.whole is not None:
        values, groups = measure.whole, sample.held
    if isinstance(values, Labels):
        found = _of_labels(measure, values, groups)
    else:
        found = _of_numbers(measure, values, groups, sample.grouping)
    known = groups.unweighted.totals(values.present).round()
    having = known if groups.n_rows is None else groups.totals(values.present)
    is_known = having >= _LEAST_KNOWN * groups.totals()
    for place, trait in found:
        if is_known[place]:
            yield place, _named(measure, exact, known, place) | trait


def _of_numbers(
    measure: FieldMeasure, values: Numbers, groups: Grouping, sampled: Grouping
) -> Iterator[tuple[int, Trait]]:
    assert isinstance(measure.values, Numbers)
    column = measure.values.values
    if not (spread := spread_of(column)):
        return
    ranks = _ranks(column, sampled)
    effects = 2 * np.subtract(*sampled.means(ranks))
    central = -2 * np.subtract(*sampled.means(_ranks(np.abs(ranks - 0.5), sampled)))
    edges, bins = _binned(column, n_beyond=LEAST_GROUP - 1 if sampled.hides_few else 0)
    inside, outside = groups.usual.means(values.values)
    bars = np.nan_to_num(sampled.shares(bins, len(edges) - 1))

    def spell(value: float) -> str:
        return measure.figure(value, spread)

    ticks = [spell(edges[0]), spell(edges[-1])]
    for at in np.flatnonzero(~np.isnan(effects + inside + outside)).tolist():
        effect, phrase = effects[at], measure.ends[int(effects[at] > 0)]
        if measure.aspect == "change":
            phrase = _of_change(measure.ends, inside[at], outside[at], effect, spread)
        if measure.aspect == "shape" and inside[at] * effect <= 0:
            phrase = "flatter {}" + phrase.partition("{}")[2]  # it goes the other way, but less
        is_middling = central[at] > abs(effect) + _CLEARLY and measure.aspect == "value"
        if is_middling:
            effect, phrase = central[at], phrase.replace(phrase.split()[0], "middling", 1)
        words = Trait(phrase=_of_amount(phrase, measure.subject))
        if habit := measure.habit:
            # Above most others, yet below their mean: the few beyond are the "high" ones.
            is_middling |= effect * (inside[at] - outside[at]) < 0
            phrase = habit.middle if is_middling else habit.high if effect > 0 else habit.low
            words = Trait(phrase=phrase, habit=habit.rank)
        yield at, words | {
            "effect": effect,
            "inside": inside[at],
            "outside": outside[at],
            "figures": [spell(inside[at]), spell(outside[at])],
            "histogram": {"ticks": ticks, "inside": bars[0][at], "outside": bars[1][at]},
        }  # fmt: skip


def _of_change(
    ends: tuple[str, str], inside: float, outside: float, effect: float, spread: float
) -> str:
    """The way that a cluster itself moves, and how fast beside others that move that way too."""
    if abs(inside) <= _STEADY * max(abs(outside), spread):
        return "steady {}"
    phrase = ends[int(inside > 0)]
    if inside * effect < 0:
        return f"slow-{phrase}"
    return f"fast-{phrase}" if _STEADY / 2 < outside / inside < 0.5 else phrase


def _ranks(column: Floats, groups: Grouping) -> Floats:
    """The share of the objects below each value, and half of those equal to it."""
    known, ranks = ~np.isnan(column), np.full(len(column), np.nan)
    codes = np.unique(column[known], return_inverse=True)[1]
    sizes = np.bincount(codes, None if groups.weights is None else groups.weights[known])
    ranks[known] = ((np.cumsum(sizes) - sizes / 2) / sizes.sum())[codes]
    return ranks


def _binned(column: Floats, n_beyond: int) -> tuple[Floats, Any]:
    """Even bins, of which the two at the ends also take the tails. Whole numbers share evenly."""
    known = np.sort(column[~np.isnan(column)])
    n_beyond = min(max(len(known) // 50, n_beyond), (len(known) - 1) // 2)
    low, high = known[n_beyond], known[-1 - n_beyond]
    low, high = (low, high) if low < high else (known[0], known[-1])
    edges = np.linspace(low, high, _BINS + 1)
    cuts = edges[1:-1]
    if (known == known.round()).all() and high - low < 10 * _BINS:
        cuts = np.arange(low, high + 1, (high - low) // _BINS + 1)[1:]
        edges = np.array([low, *cuts, high])
    return edges, np.where(np.isnan(column), -1, np.searchsorted(cuts, column, side="right"))


def _of_labels(
    measure: FieldMeasure, values: Labels, groups: Grouping
) -> Iterator[tuple[int, Trait]]:
    if len(values.levels) < 2:
        return
    inside, outside = groups.shares(values.codes, len(values.levels))
    for at in np.flatnonzero(~np.isnan(inside + outside).any(axis=1)).tolist():
        ours, theirs = inside[at], outside[at]
        best = 0 if measure.aspect == "gaps" else int((ours - theirs).argmax())
        if ours[best] <= theirs[best]:
            continue
        inside_share, outside_share, level = ours[best], theirs[best], values.levels[best]
        rarest = int((ours - theirs).argmin())
        is_negated = theirs[rarest] - ours[rarest] > inside_share - outside_share + _CLEARLY
        if is_negated and measure.aspect == "value":
            best, level = rarest, _negated(values.levels[rarest])
            inside_share, outside_share = 1 - ours[best], 1 - theirs[best]
        larger = np.maximum(ours, theirs) + (np.arange(len(ours)) == best)
        listed = np.argsort(-larger)[:_MOST_LEVELS]
        listed = listed[larger[listed] >= _LEAST_SHARE]
        listed = np.sort(listed) if measure.is_ordered else listed
        shares = [(values.levels[code], ours[code], theirs[code]) for code in listed]
        phrase = _phrase(measure, level, values.levels)
        yield at, _of_level(phrase, level, inside_share, outside_share, shares)


def _phrase(measure: FieldMeasure, level: str, levels: tuple[str, ...]) -> str:
    subject, key, keys = measure.subject, level.casefold(), {each.casefold() for each in levels}
    if measure.aspect == "gaps":
        return f"{subject} missing"
    if measure.aspect != "value":
        return f"mostly {clipped(level, 30)} {subject}"
    question, item = question_and_item(subject)
    # 0 and 1 may as well be two sexes or two arms, so they stay as they are.
    is_answer = (are_yes_or_no(keys) and not key.isdigit()) or keys == {"present", "absent"}
    if len(levels) == 2 and is_answer and (item or not _is_question(question)):
        is_yes = key in (*YES, "present")
        if _VAGUE.match(item):
            return subject if is_yes else f"{subject.removesuffix(item)}not {item}"
        return (item or subject) if is_yes else f"no {item or subject}"
    if len(levels) == 2 and key in UNTICKED:
        return _negated(clipped(next(other for other in levels if other != level), 30))
    is_long = len(subject + level) > 22 and sum(map(str.isalpha, level)) > 7
    if is_long and not measure.is_ordered:  # "strongly agree" says nothing without its question
        return clipped(level, 30)
    topic = item if item and _is_question(question) and not _VAGUE.match(item) else subject
    return f"{topic}{'' if topic.endswith('?') else ':'} {clipped(level, 30)}"


def _of_amount(phrase: str, subject: str) -> str:
    """A question comes before its answer, as in "How tall are you? low"."""
    if subject.endswith("?") and phrase.endswith(" {}"):
        return f"{subject} {phrase.removesuffix(' {}')}"
    return phrase.format(subject)


def _negated(level: str) -> str:
    return f"other than {level}" if _VAGUE.match(level) else f"not {level}"


def _is_question(header: str) -> bool:
    return "?" in header or header.endswith("…")
