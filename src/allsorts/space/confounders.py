"""What is adjusted for. Each confounder owns some rows of the tables of effects.

An object takes the effect in its level's row, or a blend of those at the two knots around its
number. The last row of each confounder is for a gap.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from scipy import sparse

from allsorts.core.arrays import Floats, Ints, zero_filled
from allsorts.core.errors import InputError, count_of
from allsorts.core.stored import Stored
from allsorts.core.values import Labels, Numbers
from allsorts.kinds.category import positions

_FEW_CODES = 12  # so few whole numbers are levels, whatever they do
_LEAST_REPEATS = 4  # of each whole number, on average, if they are to be codes
_OBJECTS_A_KNOT, _MOST_KNOTS = 40, 5
_OUTER_KNOT = 0.05  # the share of the objects beyond it, as Harrell (2015) advises


class Levels(Stored, tag="levels"):
    """A confounder such as a site. Whole numbers that are codes are spelled as its levels."""

    name: str
    levels: tuple[str, ...]
    rare: tuple[str, ...] = ()  # in the fitted data but not in its sample, so they count as gaps

    @property
    def n_rows(self) -> int:
        """How many effects it has."""
        return len(self.levels) + 1

    @property
    def reading(self) -> str:
        """How it was read, in a few words."""
        return count_of(len(self.levels) + len(self.rare), "level")

    def blend(self, values: Any) -> tuple[Ints, Floats]:
        """Each object's row, with a share of 1."""
        found = positions(_as_labels(values), self.levels)[:, None]
        return np.fmin(found, len(self.levels)).astype(np.int32), np.ones_like(found)

    def unknown(self, values: Any) -> dict[str, int]:
        """The levels that it has never met, each with the first object to have it."""
        labels = _as_labels(values)
        rows = np.flatnonzero(labels.present & np.isnan(positions(labels, self.levels + self.rare)))
        codes, firsts = np.unique(labels.codes[rows], return_index=True)
        return {labels.levels[code]: row for code, row in zip(codes, rows[firsts], strict=True)}


class Spline(Stored, tag="curve"):
    """A confounder such as age. Its effect is straight between knots, and for a way beyond them."""

    name: str
    knots: Floats
    lowest: float  # a number past these counts as at them
    highest: float

    @classmethod
    def fit(cls, name: str, known: Floats) -> Self:
        """Place more knots, the more objects there are. A few get a straight line."""
        count = min(2 + len(known) // _OBJECTS_A_KNOT, _MOST_KNOTS)
        shares = np.linspace(_OUTER_KNOT, 1 - _OUTER_KNOT, count)
        knots = np.unique(np.quantile(known, shares, method="nearest"))
        knots = knots if len(knots) > 1 else np.array([known.min(), known.max()])
        span = knots[-1] - knots[0]
        return cls(name, knots, float(knots[0] - span), float(knots[-1] + span))

    @property
    def n_rows(self) -> int:
        """How many effects it has."""
        return len(self.knots) + 1

    @property
    def reading(self) -> str:
        """How it was read, in a few words."""
        return "a number"

    def blend(self, values: Numbers) -> tuple[Ints, Floats]:
        """Each object's two rows, and its share in each."""
        numbers, known = values.values.clip(self.lowest, self.highest), values.present
        below = np.searchsorted(self.knots[1:-1], numbers, "right")
        along = zero_filled((numbers - self.knots[below]) / np.diff(self.knots)[below])
        rows = np.column_stack([np.where(known, below, len(self.knots)), below + 1])
        return rows.astype(np.int32), np.column_stack([1 - along, along]).astype(np.float32)


Confounder: TypeAlias = Levels | Spline


class Design(NamedTuple):
    """Some objects' shares in the rows of all the confounders."""

    matrix: Any  # sparse, so that an object's sum of effects is the same in any batch
    starts: Ints  # of each confounder's rows, and then the end

    @classmethod
    def of(cls, confounders: Sequence[Confounder], values: Mapping[str, Any]) -> Self:
        """From each confounder's parsed values."""
        starts = np.cumsum([0, *(each.n_rows for each in confounders)], dtype=np.int32)
        blends = [each.blend(values[each.name]) for each in confounders]
        rows = np.hstack([own + start for (own, _), start in zip(blends, starts, strict=False)])
        shares = np.hstack([own for _, own in blends])
        ends = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
        return cls(
            sparse.csr_array((shares.ravel(), rows.ravel(), ends), (len(rows), starts[-1])), starts
        )

    def take(self, rows: Any) -> "Design":
        """That of some of the objects."""
        return Design(self.matrix[rows], self.starts)


def fit_confounder(name: str, values: Any, coordinates: Callable[[], Floats]) -> Confounder:
    """Levels or a curve. The objects' coordinates tell whether many whole numbers are codes."""
    if not isinstance(values, Labels | Numbers):
        raise InputError(
            f"Cannot adjust for {name!r}, which is not one label or number for each object. "
            "Give it the kind category or number, or name another column."
        )
    if not values.present.any():
        raise InputError(f"Cannot adjust for {name!r}, which is empty. Name another column.")
    if isinstance(values, Numbers) and not _are_codes(values, coordinates):
        return Spline.fit(name, values.values[values.present])
    labels = _as_labels(values)
    used, n_known = np.unique(labels.codes[labels.present]), np.count_nonzero(labels.present)
    if len(used) > max(n_known / 2, 1):
        raise InputError(
            f"Cannot adjust for {name!r}: it has {len(used):,} levels among {n_known:,} objects, "
            "too few of each to show an effect. Join its levels into fewer, or leave it out."
        )
    return Levels(name, tuple(labels.levels[code] for code in used))


def _as_labels(values: Labels | Numbers) -> Labels:
    if isinstance(values, Labels):
        return values
    distinct = np.unique(values.values[values.present])
    codes = np.where(values.present, np.searchsorted(distinct, values.values), -1)
    return Labels(codes, tuple(f"{number:.16g}" for number in distinct))


def _are_codes(values: Numbers, coordinates: Callable[[], Floats]) -> bool:
    known = values.values[values.present]
    distinct, codes = np.unique(known, return_inverse=True)
    if len(distinct) == 1:
        return True
    if (distinct % 1).any() or len(known) < _LEAST_REPEATS * len(distinct):
        return False
    return len(distinct) <= _FEW_CODES or _is_jagged(coordinates()[values.present], codes)


def _is_jagged(coordinates: Floats, codes: Ints) -> bool:
    """Whether neighbouring numbers differ about as much as any two do (von Neumann, 1941).

    Sites 7 and 8 do, and ages 47 and 48 do not.
    """
    rows, sizes = zero_filled(coordinates), np.bincount(codes)
    members = sparse.csr_array((1 / sizes[codes], (codes, np.arange(len(codes)))))
    means = members @ rows
    noise = np.square(rows - means[codes]).sum() / (len(codes) - len(sizes))
    spread = sizes @ np.square(means - rows.mean(axis=0)).sum(axis=1) / len(codes)
    precisions = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
    steps = precisions @ np.square(np.diff(means, axis=0)).sum(axis=1)
    excess, by_chance = steps - noise * len(precisions), noise * np.sqrt(3 * len(precisions))
    return bool(excess > 4 * by_chance and excess / precisions.sum() > spread)
