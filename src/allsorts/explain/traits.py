"""What sets a cluster apart in one measure.

The effect is Cliff's delta: how much more often a member is above an outsider than below. For a
label that is the difference of its shares, so one scale from -1 to 1 ranks every kind, and one
extreme value cannot move it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Literal, TypedDict

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.disclosure import LEAST_GROUP
from allsorts.core.grouping import Grouping
from allsorts.core.values import Labels, Numbers
from allsorts.core.wording import percent, spread_of
from allsorts.explain import phrases
from allsorts.explain.measures import FieldMeasure
from allsorts.explain.quantiles import median, midranks
from allsorts.explain.sample import Sample
from allsorts.kinds.description import MOST, Marker

LEAST_EFFECT = 0.1  # of a trait that is listed
_BINS, _MOST_LEVELS = 18, 4
LEAST_KNOWN = 0.25  # of the members: what fewer have does not describe them
_LEAST_SHARE = 0.05  # of a level that is listed beside the telling one
_CLEARLY = 0.2  # how much better "middling" or several labels must describe a cluster, to be said
_STEADY = 0.15  # of the change in the other objects, or of its spread


class Trait(TypedDict, total=False):
    """One way in which a cluster differs from the other objects."""

    field: str
    subject: str
    aspect: str
    label: str
    exact: bool  # whether every object was counted
    known: list[int]  # how many objects have the measure, inside and outside: a share's base
    effect: float
    phrase: str
    true_of: float  # the share of the members that the phrase is true of. It is not, of a gap
    habit: int  # of a log's measure: its place among those that a name lists together
    statistic: Literal["mean", "median", "share"]
    inside: float  # that statistic
    outside: float
    figures: list[str]  # those two as text
    histogram: dict[str, Any]  # of a number
    middle: dict[str, Any]  # if it is middling: the ends of the middle half, and who is in it
    level: str  # of a label: what the share is of
    levels: list[str]  # the labels that it counts or, if `is_negated`, those that it does not
    is_negated: bool
    shares: list[tuple[str, float, float]]


def marker_traits(
    marker: Marker, measure: FieldMeasure, sample: Sample
) -> Iterator[tuple[int, Trait]]:
    """The trait of passing a test that was made for one cluster, as `traits_of` gives it."""
    assert isinstance(measure.values, Labels)
    inside, outside = (s[marker.place, 1] for s in sample.grouping.shares(measure.values.codes, 2))
    found = [(marker.place, _of_level(marker.phrase, marker.level, inside, outside, marker.shares))]
    return _with_bases(found, measure, measure.values.present, sample.grouping, sample.is_whole)


def traits_of(measure: FieldMeasure, sample: Sample) -> Iterator[tuple[int, Trait]]:
    """The measure's trait for each cluster that has one, with the cluster's place."""
    values, groups = measure.counted(sample)
    if isinstance(values, Labels):
        found = _of_labels(measure, values, groups)
    else:
        found = _of_numbers(measure, values, groups, sample)
    return _with_bases(found, measure, values.present, groups, measure.is_exact(sample))


def _with_bases(
    found: Iterable[tuple[int, Trait]],
    measure: FieldMeasure,
    present: Mask,
    groups: Grouping,
    exact: bool,
) -> Iterator[tuple[int, Trait]]:
    """The traits of the clusters in which enough members have the measure, and how many do."""
    known = groups.unweighted.totals(present)
    having, sizes = known if groups.n_rows is None else groups.totals(present), groups.totals()
    names = Trait(field=measure.field, subject=measure.subject, aspect=measure.aspect)
    for at, trait in found:
        if having[at] >= LEAST_KNOWN * sizes[at] > 0:
            counts = [round(known[at]), round(known.sum() - known[at])]
            trait["true_of"] *= having[at] / sizes[at]
            yield at, names | Trait(label=measure.label, exact=exact, known=counts) | trait


def _of_numbers(
    measure: FieldMeasure, values: Numbers, groups: Grouping, sample: Sample
) -> Iterator[tuple[int, Trait]]:
    assert isinstance(measure.values, Numbers)
    column, sampled = measure.values.values, sample.grouping
    if not (spread := spread_of(column)):
        return
    ranks, codes = _ranks(column, sampled)
    lower, higher = _beyond_the_others(codes, sampled)
    effects = 2 * np.subtract(*sampled.means(ranks))
    central = -2 * np.subtract(*sampled.means(_ranks(np.abs(ranks - 0.5), sampled)[0]))
    edges, bins = _binned(column, n_beyond=LEAST_GROUP - 1 if sampled.hides_few else 0)
    inside, outside = groups.usual.means(values.values)
    bars = np.nan_to_num(sampled.shares(bins, len(edges) - 1))

    def spell(value: float) -> str:
        return measure.figure(value, spread)

    def passing(test: Mask, at: int) -> list[float]:
        codes = np.where(np.isnan(column), -1, test)
        return [float(side[at, 1]) for side in sampled.shares(codes, 2)]

    def bears_out(effect: float, ours: float, theirs: float) -> bool:
        return effect * (ours - theirs) > 0 and spell(ours) != spell(theirs)

    ticks, is_middle = [spell(edges[0]), spell(edges[-1])], np.abs(ranks - 0.5) <= 0.25
    for at in np.flatnonzero(~np.isnan(effects + inside + outside)).tolist():
        effect, pair, end = effects[at], (inside[at], outside[at]), 2 * int(effects[at] > 0)
        trait = Trait(statistic="mean", true_of=(higher if effect > 0 else lower)[at])
        phrase = measure.ends[end // 2]
        # The effect goes by ranks, and a long tail can pull the means the other way.
        is_belied = abs(effect) >= LEAST_EFFECT and not bears_out(effect, *pair)
        is_central = central[at] > (_CLEARLY if is_belied else abs(effect) + _CLEARLY)
        if is_central and measure.aspect == "value" and is_middle.any():
            effect, end, phrase = central[at], 1, phrase.replace(phrase.split()[0], "middling", 1)
            shares, ends = passing(is_middle, at), np.sort(column[is_middle])[[0, -1]]
            middle = {"ends": [*map(spell, ends)], "inside": shares[0], "outside": shares[1]}
            middle["exact"] = sample.is_whole and not sampled.hides_few
            trait |= Trait(middle=middle, true_of=shares[0])
        elif is_belied:
            medians = _medians(values, groups, at)
            if bears_out(effect, *medians) and not groups.hides_few:
                pair, trait["statistic"] = medians, "median"
            else:
                effect = 0.0
        if measure.aspect == "change":
            phrase, is_steady = _of_change(measure.ends, *pair, effect, spread)
            is_small = np.abs(column) <= max(abs(pair[1]), spread) / 2
            trait["true_of"] = passing(is_small if is_steady else column * pair[0] > 0, at)[0]
        elif measure.aspect == "shape" and pair[0] * effect <= 0:  # the other way, but less so
            phrase = ("shallower ", "smaller ")[int(effect < 0)] + measure.ends[int(effect < 0)]
        elif measure.aspect == "shape":
            trait["true_of"] = passing(column * effect > 0, at)[0]
        trait["phrase"] = phrases.of_amount(measure, phrase)
        if habit := measure.habit:
            trait |= Trait(phrase=(habit.low, habit.middle, habit.high)[end], habit=habit.rank)
        yield at, trait | {
            "effect": effect,
            "inside": pair[0],
            "outside": pair[1],
            "figures": [*map(spell, pair)],
            "histogram": {"ticks": ticks, "inside": bars[0][at], "outside": bars[1][at]},
        }  # fmt: skip


def _medians(values: Numbers, groups: Grouping, place: int) -> tuple[float, float]:
    """That of a cluster, and that of the other clusters together."""
    is_member, weights = groups.places == place, groups.weights
    is_known = values.present & (groups.places < groups.count)
    ours, theirs = (
        median(values.values[rows], None if weights is None else weights[rows])
        for rows in (is_known & is_member, is_known & ~is_member)
    )
    return ours, theirs


def _of_change(
    ends: tuple[str, str], inside: float, outside: float, effect: float, spread: float
) -> tuple[str, bool]:
    """The way that a cluster itself moves, and how fast beside others; and if it is steady."""
    if abs(inside) <= _STEADY * max(abs(outside), spread):
        return "steady {}", True
    phrase = ends[int(inside > 0)]
    if inside * effect < 0:
        return f"slow-{phrase}", False
    return f"fast-{phrase}" if _STEADY / 2 < outside / inside < 0.5 else phrase, False


def _ranks(column: Floats, groups: Grouping) -> tuple[Floats, Ints]:
    """The share of the objects below each value, with half of its equals; and codes in order."""
    known, codes = ~np.isnan(column), np.full(len(column), -1)
    codes[known] = np.unique(column[known], return_inverse=True)[1]
    sizes = np.bincount(codes[known], None if groups.weights is None else groups.weights[known])
    return np.append(midranks(sizes) / sizes.sum(), np.nan)[codes], codes


def _beyond_the_others(codes: Ints, groups: Grouping) -> tuple[Floats, Floats]:
    """The share of each cluster that is below most of the other objects, and that above most."""
    inside, outside = replace(groups, hides_few=False).shares(codes, codes.max() + 1)
    lead = np.cumsum(outside, axis=1) - outside / 2 - 0.5
    return (inside * (lead < -1e-9)).sum(axis=1), (inside * (lead > 1e-9)).sum(axis=1)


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
    if len(levels := values.levels) < 2:
        return
    inside, outside = groups.shares(values.codes, len(levels))
    for at in np.flatnonzero(~np.isnan(inside + outside).any(axis=1)).tolist():
        ours, theirs = inside[at], outside[at]
        codes, is_negated = _telling(measure, ours, theirs)
        pair = [abs(is_negated - side[codes].sum()) for side in (ours, theirs)]
        if pair[0] <= pair[1]:
            continue
        chosen = [levels[code] for code in codes]
        is_run = measure.is_ordered and bool((np.diff(codes) == 1).all())
        level = phrases.other_than(chosen[0]) if is_negated else phrases.any_of(chosen, is_run)
        larger = np.maximum(ours, theirs) + np.isin(np.arange(len(ours)), codes)
        listed = np.argsort(-larger)[:_MOST_LEVELS]
        listed = listed[larger[listed] >= _LEAST_SHARE]
        listed = np.sort(listed) if measure.is_ordered else listed
        shares = [(levels[code], ours[code], theirs[code]) for code in listed]
        phrase = phrases.of_level(measure, level, levels, pair[0])
        trait = _of_level(phrase, level, pair[0], pair[1], shares)
        yield at, trait | Trait(levels=chosen, is_negated=is_negated)


def _telling(measure: FieldMeasure, ours: Floats, theirs: Floats) -> tuple[Ints, bool]:
    """The levels that a cluster has most in excess, or the one that it lacks; and if the latter."""
    excess, codes = ours - theirs, np.arange(len(ours))
    best = 0 if measure.aspect == "gaps" else int(excess.argmax())
    if measure.aspect != "value":
        return codes[[best]], False
    if measure.is_ordered:
        up_to = np.cumsum(excess)[:-1]
        cut = int(np.abs(up_to).argmax()) + 1
        run = codes[:cut] if up_to[cut - 1] > 0 else codes[cut:]
        margin = 0 if ours[best] < MOST <= ours[run].sum() else _CLEARLY
        if excess[run].sum() > excess[best] + margin:
            is_all_but_one = len(run) == len(codes) - 1 > 2
            return (np.setdiff1d(codes, run), True) if is_all_but_one else (run, False)
    chosen = codes[(excess > _CLEARLY) | (codes == best)]
    if -excess[rarest := int(excess.argmin())] > excess[chosen].sum() + _CLEARLY:
        return codes[[rarest]], True
    return chosen, False


def _of_level(phrase: str, level: str, inside: float, outside: float, shares: Any) -> Trait:
    return Trait(
        effect=inside - outside,
        phrase=phrase,
        true_of=inside,
        level=level,
        statistic="share",
        inside=inside,
        outside=outside,
        figures=[percent(inside), percent(outside)],
        shares=shares,
    )
