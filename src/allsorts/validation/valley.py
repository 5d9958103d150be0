"""Whether two sets of objects have a valley between them (after Hennig, 2010).

Each object is placed on the line that parts the two sets best, as learned without that object. The
sets are apart if the density falls between them: surely, deeply, and on every way across.
"""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask, zero_filled
from allsorts.kernels.valleys import lower_peaks
from allsorts.space.feature_weights import by_column
from allsorts.space.table import TABLE
from allsorts.validation.points import Points, ridge_unit

_LEAST_MEMBERS = 3
_ALONG = np.linspace(0, 1, 11)  # from one set's median to the other's
_ACROSS = np.linspace(-2.5, 2.5, 17)  # in deviations
_WINDOW = 0.135  # of the way between the medians; a narrower one finds dips in bent continua
_LEAST_WIDTH = 0.3  # of the window across the line, in deviations
_PLANES = 2  # in which a bend is sought, since an unrelated field may be wider than the bend
_BLUR = 0.55  # of a field's step; at a half, the valley between two values only just closes
_UNAIDED = 0.5  # of a valley's depth, that must be left without the leading category
_KNOWN = 0.6  # of what parts the sets; objects that lack more would gather in the valley
_LEAST_RIDGE = 0.002  # of a typical variance


class Valley(NamedTuple):
    """How the density falls between two sets."""

    depth: float = 0.0  # as a share of the lower peak: 1 for an empty gap
    certainty: float = 0.0  # the fall, in standard errors
    overlap: float = 0.0  # Jaccard's, of the worse set with the objects on its side of the valley

    def strength(self, bar: "Valley") -> float:
        """At least 1 if it is as deep and as certain as the bar, and as near the sets' edge."""
        if self.overlap < bar.overlap:
            return 0.0
        return min(self.depth / bar.depth, self.certainty / bar.certainty)


class _Side(NamedTuple):
    """What one set is like in each column."""

    means: Floats
    is_known: Mask
    ties: Floats  # the largest share of the set that has one value; 1 for a category


class ValleyTest:
    """Measures the valley between any two sets of some points."""

    def __init__(self, points: Points) -> None:
        self._points, groups = points, points.groups
        self._filled, self._known = zero_filled(points.columns), ~np.isnan(points.columns)
        self._has_gaps = not self._known.all()
        self._starts = np.cumsum([0, *(group.width for group in groups[:-1])])
        self._fields = by_column(np.arange(len(groups)), groups)
        self._is_level = by_column(np.array([group.is_categorical for group in groups]), groups)
        is_number = [group.part == TABLE and not group.is_categorical for group in groups]
        self._numbers = np.flatnonzero(by_column(np.array(is_number), groups))
        self._sides: dict[bytes, _Side] = {}
        self._valleys: dict[frozenset[bytes], Valley] = {}

    def copy(self) -> "ValleyTest":
        """The test with what it has measured so far. What either measures later is its own."""
        other = copy(self)
        other._sides, other._valleys = self._sides.copy(), self._valleys.copy()
        return other

    def between(self, first: Ints, second: Ints) -> Valley:
        """The valley between the objects in two sets of rows. Each is measured once."""
        if (key := frozenset([first.tobytes(), second.tobytes()])) not in self._valleys:
            self._valleys[key] = self._measure(first, second)
        return self._valleys[key]

    def _measure(self, first: Ints, second: Ints) -> Valley:
        if min(len(first), len(second)) < _LEAST_MEMBERS:
            return Valley()
        one, other, axes = self._side(first), self._side(second), self._points.axes
        rows, is_shared = np.concatenate([first, second]), one.is_known & other.is_known
        is_second, step = np.arange(len(rows)) >= len(first), (other.means - one.means) * is_shared
        if self._has_gaps:
            centre = one.means + is_second.mean() * step
            centred = ((self._filled[rows] - centre) * (self._known[rows] & is_shared)) @ axes
        else:
            centred = self._points.scores[rows] - self._points.scores[rows].mean(axis=0)

        # Any category, count or heap of zeros has gaps between its values. So each such field is
        # blurred until it would make no valley by itself.
        steps = step * np.maximum(one.ties, other.ties)
        blurs = np.add.reduceat(_BLUR * steps[:, None] * axes, self._starts)
        places, direction = _held_out_places(centred, is_second, blurs)

        if self._has_gaps:
            pulls = (axes @ direction) * step
            known = self._known[rows] @ pulls / (pulls.sum() or 1)
            kept = known > _KNOWN
            places, is_second, centred = places[kept] / known[kept], is_second[kept], centred[kept]
            rows = rows[kept]
        if min(is_second.sum(), (~is_second).sum()) < _LEAST_MEMBERS:
            return Valley()
        low, high = np.median(places[~is_second]), np.median(places[is_second])
        if high - low < 1e-9:
            return Valley()
        distance = float(np.linalg.norm(step @ axes))
        # The two coarsest fields set the window, since the steps of many fill each other's gaps.
        coarseness = np.square(blurs @ direction / (high - low))
        window = max(_WINDOW, np.sqrt(np.sort(coarseness)[-2:].sum()))
        weights = None if (every := self._points.case_weights) is None else every[rows]
        along = (places - low) / (high - low)
        valley = _valley_in(along, is_second, window, centred, distance, weights)
        coarseness[~self._is_level[self._starts]] = 0
        if not valley.depth or not coarseness.any():
            return valley

        # A band that follows a number adds its step to a smooth slope, which no blur would fill.
        # So without the leading category, the beginning of the valley must still show.
        coarsest = self._fields == coarseness.argmax()
        values = self._points.columns[np.ix_(rows, coarsest)] - one.means[coarsest]
        places = places - zero_filled(values) @ (axes @ direction)[coarsest]
        low, high = np.median(places[~is_second]), np.median(places[is_second])
        if high - low < 1e-9:
            return Valley()
        along = (places - low) / (high - low)
        rest = _valley_in(along, is_second, _WINDOW, centred, distance, weights)
        return valley._replace(depth=min(valley.depth, rest.depth / _UNAIDED))

    def _side(self, rows: Ints) -> _Side:
        if (key := rows.tobytes()) not in self._sides:
            n_known, ties = self._known[rows].sum(axis=0), self._is_level.astype(float)
            ordered = np.sort(self._points.recorded[np.ix_(rows, self._numbers)].T)
            ties[self._numbers] = _most_repeats(ordered) / np.maximum(n_known[self._numbers], 1)
            means = self._filled[rows].sum(axis=0) / np.maximum(n_known, 1)
            self._sides[key] = _Side(means, n_known >= _LEAST_MEMBERS, ties)
        return self._sides[key]


def _most_repeats(ordered: Floats) -> Ints:
    """In each sorted row, how many objects have the commonest value; 0 if no two agree."""
    places = np.arange(1, ordered.shape[1])
    run_starts = np.maximum.accumulate(np.where(ordered[:, 1:] == ordered[:, :-1], 0, places), 1)
    longest = (places - run_starts).max(axis=1)
    return np.where(longest > 0, longest + 1, 0)


def _held_out_places(centred: Floats, is_second: Mask, blurs: Floats) -> tuple[Floats, Floats]:
    """Each object's place on Fisher's discriminant of all the others, and the discriminant.

    That is a ridge regression on the set, so leaving an object out takes no refit (Allen, 1974).
    """
    (size, width), target = centred.shape, is_second - is_second.mean()
    total, pull = centred.T @ centred, centred.T @ target
    within = (total - np.outer(pull, pull) / (target @ target)) / size
    ridge = (width / size + _LEAST_RIDGE) * ridge_unit(np.linalg.eigvalsh(within), centred)
    solved = centred @ np.linalg.inv(total + size * (blurs.T @ blurs + ridge * np.eye(width)))
    direction, leverage = solved.T @ target, np.vecdot(solved, centred)
    return (centred @ direction - leverage * target) / (1 - leverage), direction


def _valley_in(
    places: Floats,
    is_second: Mask,
    window: float,
    centred: Floats,
    distance: float,
    weights: Floats | None,
) -> Valley:
    """From each object's place, with the two medians at 0 and 1."""
    windows = np.exp(-np.square(places[:, None] - _ALONG) / (2 * window**2))
    if weights is not None:
        windows *= weights[:, None]
    counts = windows.sum(axis=0)
    peaks = lower_peaks(counts)
    lowest = np.argmin((counts + 1e-9) / (peaks + 1e-9))
    if counts[lowest] >= peaks[lowest]:
        return Valley()
    # The root of a count has a variance of a quarter; normal weights divide that by root 2.
    certainty = 2**0.75 * (np.sqrt(peaks[lowest]) - np.sqrt(counts[lowest]))
    if weights is not None:  # by the effective size of the two windows that are compared
        compared = windows[:, lowest] + windows[:, np.argmax(counts == peaks[lowest])]
        certainty *= np.sqrt(compared.sum() / (weights @ compared))

    # Seen from the side, a bent continuum piles up at both ends. Along its own ridge it does not.
    left = counts[lowest] / peaks[lowest]
    for across in _windows_across(places, centred, distance):
        ridge = (across @ windows).max(axis=0) + 1e-9
        left = max(left, ridge[lowest] / lower_peaks(ridge)[lowest])
    both = np.bincount(2 * is_second + (places > _ALONG[lowest]), weights, 4)
    shared = min(both[0], both[3])
    return Valley(float(1 - left), float(certainty), float(shared / (shared + both[1] + both[2])))


def _windows_across(places: Floats, centred: Floats, distance: float) -> Iterator[Floats]:
    """Each object's weight in some windows, along each of the widest directions off the line."""
    places, rest = places - places.mean(), centred - centred.mean(axis=0)
    rest -= np.outer(places, places @ rest / (places @ places))
    variances, axes = np.linalg.eigh(rest.T @ rest / len(rest))
    for variance, axis in zip(variances[-_PLANES:], axes.T[-_PLANES:], strict=True):
        deviation = np.sqrt(max(variance, 1e-12))
        width = max(_WINDOW * distance / deviation, _LEAST_WIDTH)
        yield np.exp(-np.square(_ACROSS[:, None] - rest @ axis / deviation) / (2 * width**2))
