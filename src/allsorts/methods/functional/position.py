"""Our addition: split a group by where its members lie, at a gap along some axis.

The original compares only how crowded objects are, so it cannot part groups of equal size and
spread.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Mask, column_means, sample_rows, zero_filled
from allsorts.core.stored import Stored
from allsorts.kernels.euclidean import project
from allsorts.kernels.linalg import leading_directions
from allsorts.kernels.lloyd import lloyd
from allsorts.kernels.valleys import lower_peaks

_MOST_FITTED = 2000  # objects that set the axes
_MOST_DIRECTIONS = 8
_OBJECTS_PER_DIRECTION, _OBJECTS_PER_MEAN = 15, 25  # with fewer, k-means finds gaps in pure noise
_WINDOWS = 0.35, 0.7, 1.4  # in standard deviations along the axis
_STEPS = 4  # positions of a window within its own width
_DEEPEST = 0.5  # a valley holds at most this share of the lower peak
_CLEAR = 3.5  # standard errors, which the best valley in one cloud seldom reaches
_MOST_MOVED = 1 / 3  # of the smaller part's size, for a straight cut to be the same split


class Axis(Stored):
    """A line through the coordinates."""

    origin: Floats
    direction: Floats  # of unit length
    least_share: float = 0.25  # of the axis, for a position to be scaled up in full

    def positions(self, rows: Floats) -> Floats:
        """Where each row lies along it, judged by the columns that the row has."""
        shares = project(~np.isnan(rows), self.direction**2).clip(self.least_share)
        return (project(zero_filled(rows - self.origin), self.direction) / shares).astype(float)


class Halving(NamedTuple):
    """A cut across an axis."""

    axis: Axis
    cut: float
    gain: float  # the sum of squares along the axis that it explains
    clarity: float = 0  # of the gap that it lies in, in standard errors


def best_gap(rows: Floats, least: int, rng: np.random.Generator) -> Halving | None:
    """Of the clear gaps with more than ``least`` objects on each side, the one explaining most."""
    gaps = []
    for axis in _axes(rows, rng):
        ordered = np.sort(axis.positions(rows))
        for cut, clarity in clear_valleys(ordered, least):
            gain = _gains(ordered)[np.searchsorted(ordered, cut) - 1]
            gaps.append(Halving(axis, cut, gain, clarity))
    return max(gaps, key=lambda gap: (gap.gain, gap.clarity), default=None)


def best_halving(rows: Floats, rng: np.random.Generator) -> Halving | None:
    """The cut that explains most, gap or no gap; None if the rows are all the same."""
    halvings = []
    for axis in _axes(rows, rng):
        ordered = np.sort(axis.positions(rows))
        if ordered[0] < ordered[-1]:
            gains = _gains(ordered)
            at = gains.argmax()
            halvings.append(Halving(axis, ordered[at : at + 2].mean(), gains[at]))
    return max(halvings, key=lambda halving: halving.gain, default=None)


def straightened(rows: Floats, is_first: Mask) -> Halving | None:
    """The straight cut nearest to a given split, if it moves few objects.

    Crowding puts the outskirts of a dense group with the sparse one, even those on its far side.
    """
    first, second = column_means(rows[is_first]), column_means(rows[~is_first])
    direction = np.subtract(first, second)
    axis = Axis((first + second) / 2, direction / (np.linalg.norm(direction) or 1))
    positions = axis.positions(rows)
    order = np.argsort(positions, kind="stable")
    ordered, sizes = positions[order], np.bincount(is_first)
    moved = sizes[0] + np.cumsum(np.where(is_first[order], 1, -1))[:-1]
    moved[np.diff(ordered) == 0] = len(rows)
    at = moved.argmin()
    if moved[at] > _MOST_MOVED * sizes.min():
        return None
    return Halving(axis, ordered[at : at + 2].mean(), _gains(ordered)[at])


def _gains(ordered: Floats) -> Floats:
    """The sum of squares explained by a cut after each value; 0 between equal ones."""
    below, sums = np.arange(1, len(ordered)), np.cumsum(ordered - ordered.mean())[:-1]
    return np.where(np.diff(ordered) > 0, sums**2 * len(ordered) / (below * below[::-1]), 0)


def _axes(rows: Floats, rng: np.random.Generator) -> list[Axis]:
    """The leading principal directions, and lines that k-means finds among them.

    Two means give the line between them. Where many groups lie evenly apart no such line has a gap,
    so more means each give a line from the rest to itself.
    """
    origin = column_means(rows)
    centred = zero_filled(rows - origin)
    count = int(np.clip(len(rows) // _OBJECTS_PER_DIRECTION, 2, _MOST_DIRECTIONS))
    directions = leading_directions(centred, count)[0]
    axes = [Axis(origin, direction) for direction in directions.T]
    if len(axes) < 2:
        return axes
    scores = centred[sample_rows(len(rows), _MOST_FITTED, rng)] @ directions
    for n_means in sorted({2, int(np.clip(len(rows) // _OBJECTS_PER_MEAN, 2, len(axes) + 1))}):
        means = lloyd(scores, n_means, rng).centres @ directions.T
        for own in means[: 1 if n_means == 2 else None]:
            rest = (means.sum(axis=0) - own) / (n_means - 1)
            if length := np.linalg.norm(own - rest):
                axes.append(Axis(origin + (own + rest) / 2, (own - rest) / length))
    return axes


def clear_valleys(ordered: Floats, least: int) -> Iterator[tuple[float, float]]:
    """For each width of window, the place and the clarity of the best valley, if it is clear.

    Were there one mode, a window would hold at least as many as the lower of the fullest windows
    on its two sides. The clarity is the shortfall, with both counts taken as Poisson.
    """
    if len(ordered) < 2 * least + 2 or ordered[least] == ordered[-least - 1]:
        return
    for width in ordered.std() * np.array(_WINDOWS):
        middles = np.arange(ordered[0], ordered[-1] + width / _STEPS, width / _STEPS)
        starts, stops = np.searchsorted(ordered, [middles - width / 2, middles + width / 2])
        counts = stops - starts
        peaks = lower_peaks(counts)
        is_valley = (counts <= _DEEPEST * peaks) & (starts > least) & (stops < len(ordered) - least)
        clarities = np.where(is_valley, peaks - counts, 0) / np.sqrt(np.maximum(peaks + counts, 1))
        at = clarities.argmax()
        if clarities[at] >= _CLEAR:
            around = ordered[starts[at] - 1 : stops[at] + 1]
            widest = np.diff(around).argmax()
            yield float(around[widest : widest + 2].mean()), float(clarities[at])
