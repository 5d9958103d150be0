"""What sets a cluster apart in one measure.

The effect is Cliff's delta: how much more often a member is above an outsider than below. For a
label that is the difference of its shares, so one scale from -1 to 1 ranks every kind, and one
extreme value cannot move it.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.values import Labels, Numbers
from allsorts.core.wording import NO, YES, clipped, figure, percent, spread_of
from allsorts.explain.measures import Measure
from allsorts.explain.sample import Groups, Sample

Trait: TypeAlias = dict[str, Any]

_BINS, _MOST_LEVELS = 18, 4
_LEAST_KNOWN = 0.25  # of the members: what fewer have does not describe them
_LEAST_SHARE = 0.05  # of a level that is listed beside the telling one
_CLEARLY = 0.2  # how much better "middling" or "not this" must describe a cluster, to be said


def traits_of(measure: Measure, sample: Sample) -> Iterator[tuple[int, Trait]]:
    """The measure's trait for each cluster that has one, with the cluster's place."""
    exact = measure.whole is not None or sample.is_whole
    shared = {"field": measure.field, "subject": measure.subject, "aspect": measure.aspect}
    values, groups = (measure.values, sample.groups)
    if measure.whole is not None:
        values, groups = measure.whole, sample.everyone
    if isinstance(values, Labels):
        found = _of_labels(measure, values, groups)
    else:
        found = _of_numbers(measure, values, groups, sample.groups)
    known = groups.totals(values.present).round().astype(int)
    is_known = known >= _LEAST_KNOWN * groups.totals()
    for place, trait in found:
        if is_known[place]:
            counts = [known[place], known.sum() - known[place]]
            yield place, shared | {"label": measure.label, "exact": exact, "known": counts} | trait


def _of_numbers(
    measure: Measure, values: Numbers, groups: Groups, sampled: Groups
) -> Iterator[tuple[int, Trait]]:
    assert isinstance(measure.values, Numbers)
    column = measure.values.values
    if not (spread := spread_of(column)):
        return
    ranks = _ranks(column, sampled)
    effects = 2 * np.subtract(*sampled.means(ranks))
    central = -2 * np.subtract(*sampled.means(_ranks(np.abs(ranks - 0.5), sampled)))
    edges, bins = _binned(column)
    inside, outside = groups.usual.means(values.values)
    bars = sampled.shares(bins, len(edges) - 1)

    def spell(value: float) -> str:
        return figure(value, spread, dated=measure.kind == "date")

    ticks = [spell(edges[0]), spell(edges[-1])]
    for at in np.flatnonzero(~np.isnan(effects + inside + outside)).tolist():
        effect, phrase = effects[at], measure.ends[int(effects[at] > 0)]
        if measure.aspect in ("change", "shape") and inside[at] * effect <= 0:
            phrase = "flatter {}" + phrase.partition("{}")[2]  # it goes the other way, but less
        if central[at] > abs(effect) + _CLEARLY and measure.aspect == "value":
            effect, phrase = central[at], phrase.replace(phrase.split()[0], "middling", 1)
        yield at, {
            "effect": effect,
            "phrase": phrase.format(measure.subject),
            "inside": inside[at],
            "outside": outside[at],
            "figures": [spell(inside[at]), spell(outside[at])],
            "histogram": {"ticks": ticks, "inside": bars[0][at], "outside": bars[1][at]},
        }  # fmt: skip


def _ranks(column: Floats, groups: Groups) -> Floats:
    """The share of the objects below each value, and half of those equal to it."""
    known, ranks = ~np.isnan(column), np.full(len(column), np.nan)
    codes = np.unique(column[known], return_inverse=True)[1]
    sizes = np.bincount(codes, None if groups.weights is None else groups.weights[known])
    ranks[known] = ((np.cumsum(sizes) - sizes / 2) / sizes.sum())[codes]
    return ranks


def _binned(column: Floats) -> tuple[Floats, Any]:
    """Even bins, of which the two at the ends also take the tails. Whole numbers share evenly."""
    known = np.sort(column[~np.isnan(column)])
    low, high = known[len(known) // 50], known[-1 - len(known) // 50]
    low, high = (low, high) if low < high else (known[0], known[-1])
    edges = np.linspace(low, high, _BINS + 1)
    cuts = edges[1:-1]
    if (known == known.round()).all() and high - low < 10 * _BINS:
        cuts = np.arange(low, high + 1, (high - low) // _BINS + 1)[1:]
        edges = np.array([low, *cuts, high])
    return edges, np.where(np.isnan(column), -1, np.searchsorted(cuts, column, side="right"))


def _of_labels(measure: Measure, values: Labels, groups: Groups) -> Iterator[tuple[int, Trait]]:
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
            best, level = rarest, f"not {values.levels[rarest]}"
            inside_share, outside_share = 1 - ours[best], 1 - theirs[best]
        larger = np.maximum(ours, theirs) + (np.arange(len(ours)) == best)
        listed = np.argsort(-larger)[:_MOST_LEVELS]
        listed = listed[larger[listed] >= _LEAST_SHARE]
        listed = np.sort(listed) if measure.kind == "ordinal" else listed
        yield at, {
            "effect": inside_share - outside_share,
            "phrase": _phrase(measure, level, len(ours)),
            "level": level,
            "inside": inside_share,
            "outside": outside_share,
            "figures": [percent(inside_share), percent(outside_share)],
            "shares": [[values.levels[code], ours[code], theirs[code]] for code in listed],
        }  # fmt: skip


def _phrase(measure: Measure, level: str, n_levels: int) -> str:
    subject, level = measure.subject, clipped(level, 30)
    if measure.aspect != "value":
        return f"{subject} missing" if measure.aspect == "gaps" else f"mostly {level} {subject}"
    if n_levels == 2 and level.casefold() in YES | NO and not level.isdigit():
        return subject if level.casefold() in YES else f"no {subject}"
    speaks_for_itself = len(subject + level) > 22 and sum(map(str.isalpha, level)) > 7
    return level if speaks_for_itself else f"{subject}: {level}"
