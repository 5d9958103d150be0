"""Moving cuts, one at a time, to where they keep most of the association between fields.

Two things are asked of a binning: that much association is left, and that the pairs of fields keep
their order from weakest to strongest. Neither brings the other, so each is held against what equal
frequency or equal width would give, and a shortfall costs much more than a lead gains.
"""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from allsorts.algorithms.crosstabs import association_of
from allsorts.core import cuts as single
from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.runner import run_each
from allsorts.tools.association import (
    binned_association,
    correlations,
    crossed,
    ranks,
    side_by_side,
    standardised,
)
from allsorts.tools.components import k_means_cuts

Cuts: TypeAlias = list[Floats]  # of each column

_PLACES = 32  # quantiles at which a cut may stand
_MOST_NUMBERS, _MOST_CATEGORIES = 40, 16  # refined together; a wider table is taken in pieces
_MOST_LEVELS = 12  # of a category; rarer ones count as one
_LEAST_BIN = 0.15  # of an even share of the values
_MOST_SWEEPS, _WORK = 4, 500_000  # a very wide table gets fewer sweeps
MOST_BINS = 12  # more leave a cut little room to move, and little to gain
_MARGIN = 0.01  # a lead of a few times this is worth no more


def refined(numbers: Floats, categories: list[Ints], cuts: Cuts, n_bins: int) -> Cuts:
    """Better cuts for the columns of numbers, starting from these. The zeros' own cuts stay."""
    levels = [_commonest_first(codes) for codes in categories[:_MOST_CATEGORIES]]
    if len(cuts) + len(levels) < 2:
        return cuts
    pieces = np.array_split(np.arange(len(cuts)), -(-len(cuts) // _MOST_NUMBERS))
    sweep_work = len(cuts) * (n_bins - 1) * len(pieces[0]) ** 2
    sweeps = int(np.clip(_WORK // sweep_work, 1, _MOST_SWEEPS))

    def refine(piece: Ints) -> Cuts:
        part, start = numbers[:, piece], [cuts[at] for at in piece]
        cutters = single.equal_frequency, single.equal_width
        plain = [[cut(column, n_bins) for column in part.T] for cut in cutters]
        goals = _Goals.of(part, levels)
        left = (binned_association(_coded(part, each, levels)) for each in plain)
        bar = np.max(list(map(goals.measured, left)), axis=0)
        columns = [_Column.of(*each) for each in zip(part.T, start, *plain, strict=True)]
        return _climbed(columns, start, _coded(part, start, levels), goals, bar, sweeps)

    return [column for found in run_each(refine, pieces) for column in found]


def _coded(numbers: Floats, cuts: Cuts, levels: list[Ints]) -> Ints:
    return np.column_stack([*map(single.bin_codes, numbers.T, cuts), *levels])


def _cost(leads: Floats) -> Floats:
    return np.logaddexp(0, -leads / _MARGIN).sum(axis=(-2, -1))


@dataclass(frozen=True)
class _Goals:
    """What a binning is measured by: over the pairs of numbers, and with the categories too."""

    pairs: tuple[Ints, Ints]
    summed: list[Mask]  # sets of pairs, whose association should be large
    ordered: list[tuple[Mask, Floats]]  # sets of pairs, with their ranks by Pearson and Spearman

    @classmethod
    def of(cls, numbers: Floats, levels: list[Ints]) -> Self:
        values = side_by_side(numbers, levels)
        first, second = np.triu_indices(values.shape[1], 1)
        has_order = np.array([True] * numbers.shape[1] + [codes.max() < 2 for codes in levels])
        before = np.abs([correlations(c)[first, second] for c in (values, ranks(values))])
        are_numbers = second < numbers.shape[1]
        summed = [chosen for chosen in (are_numbers, first < numbers.shape[1]) if chosen.any()]
        sets = are_numbers, has_order[first] & has_order[second]
        ordered = [
            (s, standardised(ranks(before[:, s].T.round(12)))[0] / s.sum() ** 0.5)
            for s in sets
            if s.sum() > 2
        ]
        return cls((first, second), summed, ordered)

    def measured(self, after: Floats) -> Floats:
        """The logarithms of the totals, and the rank correlations, along a new last axis."""
        totals = [np.log(after[..., s].sum(axis=-1, keepdims=True) + 1e-9) for s in self.summed]
        orders = [_unit_ranks(after[..., s]) @ before for s, before in self.ordered]
        return np.concatenate([*totals, *orders], axis=-1)


@dataclass(frozen=True)
class _Column:
    """The readable places at which a column may be cut."""

    places: Floats
    cells: Ints  # each value's interval between the places
    below: Floats  # the share of the values up to each place
    fixed: Ints  # the places around a mass of zeros

    @classmethod
    def of(cls, column: Floats, *known_cuts: Floats) -> Self:
        ordered = single.known_in_order(column)
        natural = single.readable(k_means_cuts(ordered, len(known_cuts[0]) + 1), ordered)
        places = np.unique(
            np.concatenate([single.equal_frequency(column, _PLACES), natural, *known_cuts])
        )
        counts = np.searchsorted(ordered, places, "right")
        fixed = np.isin(counts, np.searchsorted(ordered, single.zero_cuts(ordered), "right"))
        below = counts / max(len(ordered), 1)
        return cls(places, single.bin_codes(column, places), below, np.flatnonzero(fixed))

    def moves(self, chosen: Ints, place: int) -> Ints:
        """The cuts as they are, then with one moved to each place that leaves no small bin."""
        others = chosen[chosen != place]
        room = np.abs(self.below[:, None] - np.append(self.below[others], [0, 1])).min(axis=1)
        free = np.flatnonzero(room >= _LEAST_BIN / (len(chosen) + 1))
        moved = np.column_stack([np.tile(others, (len(free), 1)), free])
        return np.vstack([chosen, np.sort(moved)])


def _climbed(
    columns: list[_Column], cuts: Cuts, codes: Ints, goals: _Goals, bar: Floats, sweeps: int
) -> Cuts:
    """The cuts after some sweeps of the best single moves."""
    after, width = binned_association(codes), max(int(codes.max()), *map(len, cuts)) + 1
    chosen = [np.searchsorted(c.places, own) for c, own in zip(columns, cuts, strict=True)]
    for at, column in list(enumerate(columns)) * sweeps:
        own = np.flatnonzero((goals.pairs[0] == at) | (goals.pairs[1] == at))
        counts = crossed(column.cells, len(column.places) + 1, np.delete(codes, at, 1), width)
        running = np.pad(counts.cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
        for place in np.setdiff1d(chosen[at], column.fixed):
            moves = column.moves(chosen[at], place)
            edges = np.pad(moves + 1, ((0, 0), (1, 1)), constant_values=(0, counts.shape[1]))
            tables = np.diff(running[:, edges], axis=2)  # partners x moves x bins x their bins
            tried = np.tile(after, (len(moves), 1, 1))
            tried[..., own] = np.transpose(association_of(tables), (2, 0, 1))
            best = _cost(goals.measured(tried) - bar).argmin()
            chosen[at], after = moves[best], tried[best]
        bin_of_cell = np.append(np.searchsorted(chosen[at], range(counts.shape[1])), -1)
        codes[:, at] = bin_of_cell[column.cells]
    return [column.places[own] for column, own in zip(columns, chosen, strict=True)]


def _commonest_first(codes: Ints) -> Ints:
    order = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")
    return np.append(np.minimum(np.argsort(order), _MOST_LEVELS - 1), -1)[codes]


def _unit_ranks(values: Floats) -> Floats:
    """Ranks along the last axis, centred and of unit length."""
    steps = np.linspace(-1, 1, values.shape[-1])
    ranked = np.empty_like(values)
    np.put_along_axis(ranked, values.argsort(axis=-1), steps / np.linalg.norm(steps), axis=-1)
    return ranked
