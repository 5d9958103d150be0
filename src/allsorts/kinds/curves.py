"""Series and curves on a common grid, and the central curves of a group."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from allsorts.core.arrays import Floats, Mask
from allsorts.core.case_weights import as_repeated
from allsorts.core.wording import figure

_LEAST_CURVES = 5  # at a point, or the band there would be one or two objects
_MODE_CANDIDATES, _MOST_REPEATED = 150, 4000


@dataclass(frozen=True)
class Curves:
    """One variable of the sampled objects: a row for each, NaN where it was not observed."""

    subject: str
    grid: Floats
    values: Floats
    axis: str = ""
    unit: str = ""  # what goes before a point of the grid, as "day " does
    dated: bool = False

    def tick(self, at: int) -> str:
        """A point of the grid, as text."""
        return figure(self.grid[at], float(np.ptp(self.grid)) / 5, dated=self.dated)

    def profile(self, inside: Mask, weights: Floats | None = None) -> dict[str, Any]:
        """The mean and median at each point, the band of the middle half, and the modal member."""
        members = self.values[inside]
        ours, theirs = (None, None) if weights is None else (weights[inside], weights[~inside])
        most = (~np.isnan(members)).sum(axis=0).max()
        least = max(min(_LEAST_CURVES, len(members)), most // 7)
        low, median, high = _quartiles(members, least, ours)
        shares = ~np.isnan(members) * (1 if ours is None else ours[:, None])
        mean = np.nansum(members * shares, axis=0) / shares.sum(axis=0).clip(1e-300)
        return {
            "label": self.subject,
            "axis": self.axis,
            "ticks": [self.tick(at) for at in (0, -1)],
            "grid": self.grid,
            "mean": np.where(np.isnan(median), np.nan, mean),
            "median": median,
            "low": low,
            "high": high,
            "mode": _modal(members),
            "others": _quartiles(self.values[~inside], _LEAST_CURVES, theirs)[1],
        }


def _quartiles(rows: Floats, least: int, weights: Floats | None = None) -> Floats:
    """As `np.nanquantile`, which is a hundred times slower."""
    if not len(rows):
        return np.full((3, rows.shape[1]), np.nan)
    is_shown = (~np.isnan(rows)).sum(axis=0) >= least
    if weights is not None:
        rows = rows[as_repeated(weights, max(_MOST_REPEATED, len(rows)))]
    ordered, known = np.sort(rows, axis=0), (~np.isnan(rows)).sum(axis=0)
    places = np.outer([0.25, 0.5, 0.75], np.maximum(known - 1, 0))
    below, above = (
        np.take_along_axis(ordered, whole(places).astype(int), 0) for whole in (np.floor, np.ceil)
    )
    return np.where(is_shown, below + (above - below) * (places % 1), np.nan)


def _modal(members: Floats) -> Floats:
    """Of the longer curves, the one in the densest place: nearest to a fifth of the others."""
    lengths = (~np.isnan(members)).sum(axis=1)
    rows = members[lengths >= max(np.median(lengths), 1)][:_MODE_CANDIDATES]
    if not len(rows):
        return members[0]
    known, filled = 1.0 * ~np.isnan(rows), np.nan_to_num(rows - np.nanmean(rows))
    own, shared = filled**2 @ known.T, known @ known.T
    squares = np.where(shared, (own + own.T - 2 * filled @ filled.T) / shared.clip(1), np.inf)
    return rows[np.sort(squares, axis=1)[:, : 2 + len(rows) // 5].mean(axis=1).argmin()]
