"""The centres of a group, and how far apart they lie (Ferraty and Vieu, 2006, chapters 8 and 9)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.methods.functional.view import TreeView

_FUSED_SUBSAMPLES = 50


def median_of(distances: Floats) -> int:
    """The member with the least summed distance to the others."""
    return int(distances.sum(axis=1, dtype=np.float64).argmin())


def mode_scores(distances: Floats, bandwidth: float) -> Floats:
    """How crowded each member's surroundings are, by a quadratic kernel."""
    return np.maximum(1 - (distances / bandwidth) ** 2, 0).sum(axis=1, dtype=np.float64) - 1


def mode_of(distances: Floats, bandwidth: float) -> int:
    """The member in the most crowded place. As in the authors' routines, the last wins a tie."""
    return len(distances) - 1 - int(mode_scores(distances, bandwidth)[::-1].argmax())


def splitting_score(whole: float, parts: list[float], sizes: list[int]) -> float:
    """SC: the share of a group's SHI that is gone from PHI, the weighted mean of its parts'."""
    return 1 - float(np.average(parts, weights=sizes)) / whole


@dataclass(frozen=True)
class Heterogeneity:
    """Measures groups of the references, which are given by their rows."""

    view: TreeView
    distances: Floats
    curves: Floats | None
    centre: Literal["mean", "median"]
    subsamples: int | None

    def index(self, members: Ints, bandwidth: float) -> float:
        """HI: the distance from the modal curve to the central one, over their summed sizes.

        Other objects have no mean and no zero, so ours is then the distance from the mode to the
        median, over the mean distance.
        """
        distances = self.distances[np.ix_(members, members)]
        mode = mode_of(distances, bandwidth)
        if self.curves is None or self.view.semimetric is None:
            return float(distances[mode, median_of(distances)] / (distances.mean() or 1))
        curves = self.curves[members]
        centre = curves.mean(axis=0) if self.centre == "mean" else curves[median_of(distances)]
        corners = np.array([curves[mode], centre, np.zeros_like(centre)])
        sides = self.view.semimetric.between(corners, corners)
        return float(sides[0, 1] / (sides[2].sum() or 1))

    def subsampled(self, members: Ints, bandwidth: float, rng: np.random.Generator) -> float:
        """SHI: the mean HI of random halves. A median is too often the mode to do without them."""
        count = self.subsamples
        if count is None:
            count = _FUSED_SUBSAMPLES if self.curves is None or self.centre == "median" else 0
        halves = [rng.choice(members, (len(members) + 1) // 2, replace=False) for _ in range(count)]
        return float(np.mean([self.index(half, bandwidth) for half in halves or [members]]))

    def central_curves(self, members: Ints, bandwidth: float) -> dict[str, list[float]]:
        """The mean, median and modal curves, where the objects are curves."""
        if self.curves is None or not len(members):
            return {}
        curves, distances = self.curves[members], self.distances[np.ix_(members, members)]
        return {
            "mean": curves.mean(axis=0).tolist(),
            "median": curves[median_of(distances)].tolist(),
            "mode": curves[mode_of(distances, bandwidth)].tolist(),
        }
