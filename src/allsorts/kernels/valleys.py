"""Whether numbers fall into modes with a valley between them."""

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.kernels.jit import lean_kernel, subroutine

_WINDOWS = (0.2, 0.4, 0.7)  # in standard deviations: narrow for many modes, wide for few objects
_NARROWEST = _WINDOWS[0]
_POSITIONS = 64
_COMMON = 0.15  # an end value with this share is a level, such as "none", and not a mode
_CHANCE = (4.2, 3.9, 3.5)  # standard errors that flat noise seldom reaches; narrow windows are more
_FEW_COLUMNS = 16  # among more, chance reaches further in one of them
_LEAST_MODE = 0.04  # of the objects, in one window; fewer are a lump in a tail
_LEAST_DEPTH = 0.4  # two equal normal modes have such a valley when 3.2 deviations apart


def valley_depths(columns: Floats, *, widest_only: bool = False) -> Floats:
    """How far each column's density falls between two modes: 1 for a gap, 0 for no sure valley."""
    ordered = np.array(columns.T, np.result_type(columns, np.float32), order="C")
    ordered.sort()
    depths, first = np.zeros(len(ordered)), len(_WINDOWS) - 1 if widest_only else 0
    chances = np.sqrt(np.square(_CHANCE) + 2 * np.log(max(len(ordered) / _FEW_COLUMNS, 1)))
    size, windows = ordered.shape[1], np.array(_WINDOWS)
    room = np.empty(size), np.empty(size), np.empty(size, np.int64)
    curves = np.empty(_POSITIONS), np.empty(_POSITIONS)
    ordered = ordered.astype(np.float64, copy=False)
    _measure(ordered, windows[first:], chances[first:], *room, *curves, depths)
    return np.where(depths >= _LEAST_DEPTH, depths, 0)


def valley_depth(values: Floats, *, widest_only: bool = False) -> float:
    """`valley_depths` of one column."""
    return float(valley_depths(values[:, None], widest_only=widest_only)[0])


@lean_kernel
def _measure(
    ordered: Floats,
    windows: Floats,
    chances: Floats,
    values: Floats,
    steps: Floats,
    tallies: Ints,
    inside: Floats,
    peaks: Floats,
    depths: Floats,
) -> None:
    size = ordered.shape[1]
    for column in range(len(ordered)):
        first, stop = _tally(ordered[column], values, tallies)
        if first == stop:
            continue
        distinct, counts = values[first:stop], tallies[first:stop]
        spread = _deviation(distinct, counts)
        spacing = _spacing(distinct, counts, _NARROWEST * spread / 2, steps)
        for window in range(len(windows)):
            reach = max(windows[window] * spread / 2, spacing)
            for at in range(len(inside)):
                inside[at] = 0
            _add_below(distinct, counts, reach, 1.0, inside)
            _add_below(distinct, counts, -reach, -1.0, inside)
            peak = 0.0
            for at in range(len(inside)):
                peaks[at] = peak = max(peak, inside[at])
            peak = 0.0
            for at in range(len(inside) - 1, -1, -1):
                peak = max(peak, inside[at])
                lower = min(peak, peaks[at])
                # The root of a count has a standard error of a half.
                errors = np.sqrt(2 * lower + 0.75) - np.sqrt(2 * inside[at] + 0.75)
                if errors > chances[window] and lower > _LEAST_MODE * size:
                    depths[column] = max(depths[column], 1 - inside[at] / lower)


@subroutine
def _tally(ordered: Floats, distinct: Floats, counts: Ints) -> tuple[int, int]:
    """Count each value, and give the span from the first rare one to the last, if four are rare."""
    last, total = -1, 0
    for at in range(len(ordered)):
        value = ordered[at]
        if value != value:
            break
        if last < 0 or value != distinct[last]:
            last += 1
            distinct[last], counts[last] = value, 0
        counts[last] += 1
        total += 1
    first = stop = n_rare = 0
    for at in range(last + 1):
        if counts[at] < max(_COMMON * total, 2.0):
            first, stop, n_rare = first if n_rare else at, at + 1, n_rare + 1
    return (first, stop) if n_rare >= 4 else (0, 0)


@subroutine
def _deviation(distinct: Floats, counts: Ints) -> float:
    total = mean = squares = 0.0
    for at in range(len(counts)):
        total, mean = total + counts[at], mean + counts[at] * distinct[at]
    for at in range(len(counts)):
        deviation = distinct[at] - mean / total
        squares += counts[at] * (deviation * deviation)
    return np.sqrt(squares / (total - 1))


@subroutine
def _spacing(distinct: Floats, counts: Ints, least: float, steps: Floats) -> float:
    """The median step between favourite values, or ``least`` if that is more.

    People's liking for round numbers must not make valleys, so a window spans two favourites. These
    are the values that are at least as common as the median object's.
    """
    usual = lead = n_favourites = 0  # the lead of the objects at most that common over the others
    while lead <= 0:
        usual, lead, n_favourites = usual + 1, 0, 0
        for at in range(len(counts)):
            lead += counts[at] if counts[at] <= usual else -counts[at]
            n_favourites += counts[at] >= usual
    n_steps, n_wide, before = 0, 0, np.nan
    for at in range(len(counts)):
        if counts[at] >= usual or n_favourites <= 3:
            step, before = distinct[at] - before, distinct[at]
            n_steps += step == step
            if step > least:  # only these need be in order, and they are few
                slot, n_wide = n_wide, n_wide + 1
                while slot and steps[slot - 1] < step:
                    steps[slot], slot = steps[slot - 1], slot - 1
                steps[slot] = step
    upper, lower = (n_steps - 1) >> 1, n_steps >> 1
    return (
        (steps[upper] if upper < n_wide else least) + (steps[lower] if lower < n_wide else least)
    ) / 2


@subroutine
def _add_below(distinct: Floats, counts: Ints, shift: float, sign: float, out: Floats) -> None:
    """Add the number of values below each of some even positions, once they are shifted.

    A rounded value is spread over the step that it stands for, or every step would be a valley.
    """
    last, at, passed = len(distinct) - 1, 0, 0.0
    for place in range(len(out)):
        position = distinct[0] + (distinct[last] - distinct[0]) * place / (len(out) - 1) + shift
        share = 0.0
        while at <= last:
            previous, following = at - (at > 0), at - (at == last)  # where the steps begin
            behind = distinct[previous + 1] - distinct[previous]
            ahead = distinct[following + 1] - distinct[following]
            before, after = min(behind / 2, ahead), min(ahead / 2, behind)
            if position < distinct[at] + after:
                share = counts[at] * max(position - distinct[at] + before, 0.0) / (before + after)
                break
            at, passed = at + 1, passed + counts[at]
        out[place] += sign * (passed + share)
