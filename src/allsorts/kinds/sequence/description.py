"""Sequences in words and on a chart: the typical path, the time in each state, and their course."""

from dataclasses import replace

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.codes import commonest_first
from allsorts.core.disclosure import ADDRESS, LEAST_GROUP
from allsorts.core.grouping import Grouping
from allsorts.core.values import Numbers, States
from allsorts.core.wording import clipped
from allsorts.kinds.description import MOST_COLUMNS, Description, Measure, StateShares
from allsorts.kinds.sequence.paths import ARROW, typical_paths
from allsorts.kinds.sequence.spells import Spells

_MOST_NAMED = 40  # states, the commonest
_MOST_DRAWN, _POINTS = 9, 100
_LETTERS = 24  # of a state in a path


def described(name: str, values: States, grouping: Grouping) -> Description:
    """What can be said in terms of the states that several objects have."""
    if not values.present.any():
        return Description()
    ends, count = ("fewer {}", "more {}"), len(values.lengths)
    spells = Spells.of(values)
    totals = spells.totals(count)
    measures = [Measure("steps", f"steps in {name}", Numbers(totals), "length", ends)]
    if spells.are_lasting:  # otherwise they only count the steps again
        changes = np.where(values.present, np.bincount(spells.owners, minlength=count) - 1, np.nan)
        measures.append(Measure("changes", f"changes in {name}", Numbers(changes), "changes", ends))
    values = _with_named_states(values, grouping.hides_few)
    return Description(
        [*_shares(values, grouping), *measures],
        typical_paths(name, values, grouping),
        state_shares=_by_step(name, values, grouping),
    )


def spelled_out(values: States, most: int) -> list[str]:
    """Each object's spells, as in "school (24) → work (48)"."""
    spells = Spells.of(values)
    texts: list[list[str]] = [[] for _ in values.lengths]
    for owner, code, length in np.c_[spells.owners, spells.codes, spells.lengths].tolist():
        texts[owner].append(values.levels[code] + (f" ({length})" if length > 1 else ""))
    return [clipped(ARROW.join(each), most) for each in texts]


def _with_named_states(values: States, hides_few: bool) -> States:
    """The commonest states first, and last a level for all the others."""
    is_known, size = values.codes >= 0, len(values.levels)
    codes = values.codes[is_known]
    users = np.bincount(np.unique(values.owners[is_known] * size + codes) % size, None, size)
    named = [
        code
        for code in commonest_first(np.bincount(codes)).tolist()
        if users[code] >= LEAST_GROUP and not (hides_few and ADDRESS.search(values.levels[code]))
    ][:_MOST_NAMED]
    recoded = np.append(np.full(size, len(named)), -1)
    recoded[named] = np.arange(len(named))
    levels = (*(clipped(values.levels[code], _LETTERS) for code in named), "other states")
    return replace(values, codes=recoded[values.codes], levels=levels)


def _shares(values: States, grouping: Grouping) -> list[Measure]:
    """The share of an object's steps in each of the states that differ most by cluster."""
    spells, measures = Spells.of(values), []
    totals = spells.totals(len(values.lengths))
    what, ends = "% of time in", ("less time in {}", "more time in {}")
    if not spells.are_lasting:
        what, ends = "% of steps on", ("low share of {}", "high share of {}")
    for code, state in enumerate(values.levels[:-1]):
        steps = np.bincount(spells.owners, spells.lengths * (spells.codes == code), len(totals))
        shares = 100 * steps / totals
        measure = Measure(state, f"{what} {state}", Numbers(shares), ends=ends, unit="%")
        measures.append((-grouping.spread_between(shares), code, measure))
    return [measure for *_, measure in sorted(measures)[:MOST_COLUMNS]]


def _by_step(name: str, values: States, grouping: Grouping) -> StateShares:
    """The share of each cluster in each state, at up to `_POINTS` of the steps."""
    longest = int(np.quantile(values.lengths[values.present], 0.95, method="higher"))
    steps = np.unique(np.linspace(0, longest - 1, _POINTS).round().astype(int))
    n_levels = min(values.codes.max(), _MOST_DRAWN) + 1
    drawn: Ints = np.where(values.codes < 0, n_levels, values.codes.clip(None, n_levels - 1))
    shares = []
    for step in steps:
        codes, lasts = np.where(values.present, n_levels, -1), values.lengths > step
        codes[lasts] = drawn[values.offsets[:-1][lasts] + step]
        shares.append(grouping.shares(codes, n_levels + 1)[0][:, :-1])
    last = values.levels[-1 if values.codes.max() >= n_levels else n_levels - 1]
    ticks = (values.ticks[0], values.ticks[longest - 1]) if values.ticks else ("1", f"{longest:,}")
    states = (*values.levels[: n_levels - 1], last)
    return StateShares(name, states, np.stack(shares, axis=2), ticks, values.axis)
