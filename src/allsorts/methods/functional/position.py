"""Our addition: split a group by where its members lie, at a gap along some axis.

The original compares only how crowded objects are, so it cannot part groups of equal size and
spread. Cutting at a valley along a principal direction follows Tasoulis et al. (2010).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from allsorts.arrays import Floats, sample_rows
from allsorts.kernels.euclidean import project
from allsorts.kernels.linalg import leading_directions
from allsorts.kernels.lloyd import lloyd
from allsorts.space.projection import column_means

_MOST_FITTED = 2000  # objects that set the axes
_MOST_DIRECTIONS = 5
_OBJECTS_PER_DIRECTION = 10  # with fewer, 2-means finds a gap in pure noise
_WINDOWS = 0.35, 0.7, 1.4  # in standard deviations along the axis
_STEPS = 4  # positions of a window within its own width
_DEEPEST = 0.5  # a valley holds at most this share of the lower peak
_LEAST_SHARE = 0.25  # of an axis, for a position to be scaled up in full


@dataclass(frozen=True)
class Axis:
    """A line through the coordinates."""

    origin: Floats
    direction: Floats  # of unit length

    def positions(self, rows: Floats) -> Floats:
        """Where each row lies along it, judged by the columns that the row has."""
        shares = project(~np.isnan(rows), self.direction**2).clip(_LEAST_SHARE)
        return (project(np.nan_to_num(rows - self.origin), self.direction) / shares).astype(float)


class Halving(NamedTuple):
    """A cut across an axis."""

    axis: Axis
    cut: float
    strength: float  # of a gap, in standard errors; of a forced cut, the sum of squares explained


def clearest_gap(rows: Floats, least: int, rng: np.random.Generator) -> Halving | None:
    """The most significant valley that leaves more than ``least`` objects on each side."""
    gaps = [
        Halving(axis, *gap)
        for axis in _axes(rows, rng)
        for gap in _valleys(np.sort(axis.positions(rows)), least)
    ]
    return max(gaps, key=lambda gap: gap.strength, default=None)


def best_halving(rows: Floats, rng: np.random.Generator) -> Halving | None:
    """The cut that explains most variance, gap or no gap; None if the rows are all the same."""
    halvings = []
    for axis in _axes(rows, rng):
        ordered = np.sort(axis.positions(rows))
        if ordered[0] < ordered[-1]:
            below = np.arange(1, len(rows))
            sums = np.cumsum(ordered - ordered.mean())[:-1]
            gains = sums**2 * len(rows) / (below * below[::-1]) * (np.diff(ordered) > 0)
            at = gains.argmax()
            halvings.append(Halving(axis, ordered[at : at + 2].mean(), gains[at]))
    return max(halvings, key=lambda halving: halving.strength, default=None)


def _axes(rows: Floats, rng: np.random.Generator) -> list[Axis]:
    """The leading principal directions, and the line between the two means that they give."""
    origin = column_means(rows)
    centred = np.nan_to_num(rows - origin)
    count = int(np.clip(len(rows) // _OBJECTS_PER_DIRECTION, 1, _MOST_DIRECTIONS))
    directions = leading_directions(centred, count)[0]
    axes = [Axis(origin, direction) for direction in directions.T]
    if len(axes) > 1:
        scores = centred[sample_rows(len(rows), _MOST_FITTED, rng)] @ directions
        first, second = lloyd(scores, 2, rng).centres @ directions.T
        if length := np.linalg.norm(second - first):
            axes.append(Axis(origin + (first + second) / 2, (second - first) / length))
    return axes


def _valleys(ordered: Floats, least: int) -> Iterator[tuple[float, float]]:
    """For each width of window, the best valley's place and strength.

    Were there one mode, a window would hold at least as many as the lower of the fullest windows
    on its two sides. The strength is the shortfall, with both counts taken as Poisson.
    """
    if len(ordered) < 2 * least + 2 or ordered[least] == ordered[-least - 1]:
        return
    for width in ordered.std() * np.array(_WINDOWS):
        middles = np.arange(ordered[0], ordered[-1] + width / _STEPS, width / _STEPS)
        starts, stops = np.searchsorted(ordered, [middles - width / 2, middles + width / 2])
        counts = stops - starts
        peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
        is_valley = (counts <= _DEEPEST * peaks) & (starts > least) & (stops < len(ordered) - least)
        if is_valley.any():
            strengths = is_valley * (peaks - counts) / np.sqrt(np.maximum(peaks + counts, 1))
            at = strengths.argmax()
            around = ordered[starts[at] - 1 : stops[at] + 1]
            widest = np.diff(around).argmax()
            yield float(around[widest : widest + 2].mean()), float(strengths[at])
