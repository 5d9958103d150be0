"""Curves on a shared grid, such as spectra."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError
from allsorts.core.settings import Count, Natural, Positive
from allsorts.core.values import Form, Wide
from allsorts.kernels.euclidean import euclidean, project
from allsorts.kinds import semimetrics
from allsorts.kinds.base import Batch, Composite
from allsorts.kinds.vector import in_fitted_order

_KNOTS = 20  # the authors' choice for their spectra; fewer where the grid is short
_MOST_TERMS, _COMPONENTS = 21, 5
_SETTINGS = {  # that each measure reads
    "level": (),
    "derivative": ("derivative", "knots", "quadrature"),
    "pca": ("components",),
    "fourier": ("derivative", "terms", "period"),
    "shift": (),
}
_SMOOTH = 0.01  # the most of a curve's own variation that a spline may miss
_PARALLEL = 0.1  # the most of the variation between curves that is more than an offset


@dataclass(frozen=True)
class Curve(Composite):
    """A curve, compared by one of the semimetrics of Ferraty and Vieu."""

    form: ClassVar[Form] = "wide"
    needs_landmarks: ClassVar[bool] = False
    columns: tuple[str, ...]
    grid: Floats  # scaled to run from 0 to 1
    measure: str
    order: int  # of the derivative that is compared
    is_chosen: bool  # whether the measure came from the data and not from the user
    linear_map: Floats  # a matrix or, for plain levels, its diagonal

    @classmethod
    def fit(
        cls,
        values: Wide,
        *,
        measure: Literal["auto", "level", "derivative", "pca", "fourier", "shift"] = "auto",
        derivative: Natural | None = None,
        knots: Natural | None = None,
        quadrature: Literal["exact", "gauss6"] | None = None,
        components: Count | None = None,
        terms: Count | None = None,
        period: Positive | None = None,
    ) -> Self:
        """Build the semimetric.

        Parameters
        ----------
        measure
            ``auto`` compares levels, unless the curves are smooth and differ almost only by an
            offset, as spectra with a drifting baseline do. It then compares second derivatives.
            Any other setting implies the measure that reads it.
        derivative
            The order, for ``derivative`` (default 2) and ``fourier`` (default 0).
        knots, quadrature
            The spline's interior knots, and how its derivative is integrated (default ``exact``).
        components
            How many directions ``pca`` keeps (default 5).
        terms, period
            The length of the Fourier series, and its period in the units of the headers.
        """
        if len(values.columns) < 2:
            raise InputError("A curve needs at least two points. Read it as a vector instead.")
        headers = (
            np.arange(len(values.columns), dtype=float) if values.grid is None else values.grid
        )
        span = headers[-1] - headers[0]
        grid = (headers - headers[0]) / span
        curves = _without_gaps(values.values, grid)[values.present]
        settings: dict[str, object] = {
            "derivative": derivative,
            "knots": knots,
            "quadrature": quadrature,
        }
        settings |= {"components": components, "terms": terms, "period": period}
        given = [name for name, value in settings.items() if value is not None]
        is_chosen = measure == "auto" and not given
        name = _measure_for(measure, given)
        if is_chosen:
            name = "derivative" if _differ_by_baseline(curves, grid) else "level"

        order = 2 if derivative is None and name == "derivative" else derivative or 0
        if name == "derivative":
            knots = _usual_knots(grid, order) if knots is None else knots
            linear_map = semimetrics.derivative_map(grid, order, knots, quadrature or "exact")
        elif name == "fourier":
            terms = terms or min(_MOST_TERMS, max(len(grid) // 3 - 1, 0) | 1)
            linear_map = semimetrics.fourier_map(grid, order, terms, (period or span) / span)
        elif name == "pca":
            linear_map = semimetrics.pca_map(curves, components or _COMPONENTS)
        else:
            linear_map = semimetrics.level_map(grid)
        return cls(values.columns, grid, name, order, is_chosen, linear_map)

    def alternatives(self) -> list[Self]:
        """Of levels, slopes and curvatures, the other semimetrics that the grid can support."""
        maps = {0: semimetrics.level_map(self.grid)}
        for order in (1, 2):
            if knots := _usual_knots(self.grid, order):
                maps[order] = semimetrics.derivative_map(self.grid, order, knots)
        return [
            replace(
                self, measure="derivative" if order else "level", order=order, linear_map=matrix
            )
            for order, matrix in maps.items()
            if order != self.order
        ]

    def prepare(self, values: Wide) -> Batch:
        """The curves, with gaps interpolated, and their features."""
        ordered = in_fitted_order(values.values, values.columns, self.columns)
        return self.batch(_without_gaps(ordered, self.grid))

    def batch(self, curves: Floats) -> Batch:
        """Whole curves with features, whose Euclidean distances are any measure but ``shift``."""
        present = ~np.isnan(curves[:, 0])
        if self.measure == "shift":
            return Batch(curves, present)
        if self.linear_map.ndim == 1:
            return Batch(curves, present, (curves * self.linear_map).astype(np.float32))
        return Batch(curves, present, project(curves, self.linear_map))

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """The semimetric."""
        if batch.features is None or other.features is None:
            return semimetrics.shift_distances(batch.values, other.values)
        return euclidean(batch.features, other.features)

    @property
    def pair_work(self) -> float:
        """A matrix product, or one for each shift."""
        return (10 + len(self.grid) / 20) * (0.4 * len(self.grid) if self.measure == "shift" else 1)


def _measure_for(measure: str, given: list[str]) -> str:
    """The measure named, or the first that reads the settings. None may go unread."""
    if measure == "auto":
        measure = max(_SETTINGS, key=lambda name: len(set(given) & set(_SETTINGS[name])))
    for setting in given:
        if setting not in _SETTINGS[measure]:
            raise InputError(
                f"The setting {setting!r} does not apply to curves compared by {measure!r}. "
                "Remove it, or choose another measure."
            )
    return measure


def _without_gaps(curves: Floats, grid: Floats) -> Floats:
    gaps = np.isnan(curves)
    filled = np.array(curves, np.float64)
    for row in np.flatnonzero(gaps.any(axis=1) & ~gaps.all(axis=1)):
        filled[row] = np.interp(grid, grid[~gaps[row]], curves[row, ~gaps[row]])
    return filled


def _usual_knots(grid: Floats, order: int) -> int:
    return int(np.clip(semimetrics.most_knots(len(grid), order), 0, _KNOTS))


def _differ_by_baseline(curves: Floats, grid: Floats) -> bool:
    if len(curves) < 2 or _usual_knots(grid, 2) < _KNOTS:
        return False
    differences = curves - curves.mean(axis=0)
    shapes = differences - differences.mean(axis=1, keepdims=True)
    noise = np.mean(np.diff(shapes, 2) ** 2) / 6  # the variance of independent errors
    variation = np.mean(shapes**2)
    return bool(noise < _SMOOTH * variation and variation < _PARALLEL * np.mean(differences**2))
