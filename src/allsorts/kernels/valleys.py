"""Whether numbers fall into modes with a valley between them.

Every run asks this, so it is left to NumPy: as a kernel it takes over a second to compile.
"""

import numpy as np

from allsorts.core.arrays import Array, Floats, Ints

_WINDOWS = (0.2, 0.4, 0.7)  # in standard deviations: narrow for many modes, wide for few objects
_POSITIONS = np.linspace(0, 1, 64)  # of a window, from the lowest rare value to the highest
_COMMON = 0.15  # an end value with this share is a level, such as "none", and not a mode
_LEAST_VALUES = 4  # rare ones to show a valley, and favourites to show a step
_CHANCE = (4.2, 3.9, 3.5)  # standard errors that flat noise seldom reaches; narrow windows are more
_FEW_COLUMNS = 16  # among more, chance reaches further in one of them
_LEAST_MODE = 0.04  # of the objects, in one window; fewer are a lump in a tail
_LEAST_DEPTH = 0.4  # two equal normal modes have such a valley when 3.2 deviations apart


def valley_depths(columns: Floats, *, widest_only: bool = False) -> Floats:
    """How far each column's density falls between two modes: 1 for a gap, 0 for no sure valley."""
    ordered = np.array(columns.T, np.result_type(columns, np.float32), order="C")
    ordered.sort()
    tried = slice(-1 if widest_only else 0, None)
    windows = np.array(_WINDOWS)[tried, None]
    inside = np.zeros((len(ordered), len(windows), len(_POSITIONS)))
    for column, out in zip(ordered, inside, strict=True):
        _count_in_windows(column[: column.searchsorted(column.dtype.type(np.nan))], windows, out)
    peaks = lower_peaks(inside)
    # The root of a count has a standard error of a half.
    errors = np.sqrt(2 * peaks + 0.75) - np.sqrt(2 * inside + 0.75)
    chances = np.sqrt(np.square(_CHANCE) + 2 * np.log(max(len(ordered) / _FEW_COLUMNS, 1)))
    is_sure = (errors > chances[tried, None]) & (peaks > _LEAST_MODE * len(columns))
    left = np.divide(inside, peaks, out=np.ones_like(peaks), where=is_sure)
    depths = 1 - left.min(axis=(1, 2))
    return np.where(depths >= _LEAST_DEPTH, depths, 0)


def valley_depth(values: Floats, *, widest_only: bool = False) -> float:
    """`valley_depths` of one column."""
    return float(valley_depths(values[:, None], widest_only=widest_only)[0])


def lower_peaks(heights: Array) -> Array:
    """At each place along the last axis, the lower of the highest points on its two sides."""
    from_right = np.maximum.accumulate(heights[..., ::-1], axis=-1)[..., ::-1]
    return np.minimum(np.maximum.accumulate(heights, axis=-1), from_right)


def _count_in_windows(ordered: Floats, windows: Floats, out: Floats) -> None:
    """For each width and position, how many values are in the window, if enough are rare."""
    is_edge = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_edge[1:-1])
    starts = is_edge.nonzero()[0]
    rare = (starts[1:] - starts[:-1] < max(_COMMON * len(ordered), 2)).nonzero()[0]
    if len(rare) < _LEAST_VALUES:
        return
    starts = starts[rare[0] : rare[-1] + 2]
    distinct, counts = ordered[starts[:-1]].astype(np.float64), starts[1:] - starts[:-1]
    total = starts[-1] - starts[0]
    centred = distinct - distinct @ counts / total
    half_spread = np.sqrt((centred * centred) @ counts / (total - 1)) / 2
    spacing = _spacing(distinct, counts, total, _WINDOWS[0] * half_spread)
    reaches = np.maximum(windows * half_spread, spacing)
    middles = distinct[0] + (distinct[-1] - distinct[0]) * _POSITIONS
    ends = [middles - reaches, middles + reaches]
    below = np.interp(ends, _spans(distinct), starts.repeat(2)[1:-1])
    np.subtract(below[1], below[0], out=out)


def _spacing(distinct: Floats, counts: Ints, total: int, least: float) -> float:
    """The median step between favourite values, each step counting as no less than ``least``.

    People's liking for round numbers must not make valleys, so a window spans two favourites. These
    are the values that are at least as common as the median object's.
    """
    usual = np.bincount(counts, counts).cumsum().searchsorted(total / 2, "right")
    favourites = distinct[counts >= usual]
    favourites = favourites if len(favourites) >= _LEAST_VALUES else distinct
    steps = np.maximum(favourites[1:] - favourites[:-1], least)
    steps.sort()
    return (steps[(len(steps) - 1) // 2] + steps[len(steps) // 2]) / 2


def _spans(distinct: Floats) -> Floats:
    """Where each value begins and ends. A rounded one fills its step, which is no valley."""
    steps = np.empty(len(distinct) + 1)
    steps[1:-1] = distinct[1:] - distinct[:-1]
    steps[0], steps[-1] = steps[1], steps[-2]
    spans, halves = np.empty(2 * len(distinct)), steps / 2
    np.subtract(distinct, np.minimum(halves[:-1], steps[1:]), out=spans[::2])
    np.add(distinct, np.minimum(halves[1:], steps[:-1]), out=spans[1::2])
    return spans
