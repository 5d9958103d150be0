"""Curves on a shared grid, such as spectra."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError
from allsorts.core.grouping import Grouping
from allsorts.core.settings import Count, Natural, Positive
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Long, Numbers, Wide
from allsorts.kernels.euclidean import euclidean
from allsorts.kinds.base import Batch, Composite, product_work
from allsorts.kinds.curve import maps
from allsorts.kinds.curve.runs import with_curves
from allsorts.kinds.curves import Curves
from allsorts.kinds.description import Description, Measure, by_columns, heights
from allsorts.kinds.semimetric import Semimetric, level_map
from allsorts.parsing.base import Side
from allsorts.parsing.columns import Column
from allsorts.parsing.wide import RowParser, WideParser, header_grid, is_wide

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
_DRAWN, _BUMPS = 100, 12  # points that a small chart can show; places where the shape is read


def _reason(grid: Floats) -> str:
    return f"numbers at {len(grid):,} points from {grid.min():g} to {grid.max():g}"


@dataclass(frozen=True)
class Curve(Composite):
    """A curve, compared by one of the semimetrics of Ferraty and Vieu."""

    column_parser, input_parser = RowParser, WideParser
    needs_landmarks = False
    columns: tuple[str, ...]
    grid: Floats  # scaled to run from 0 to 1
    semimetric: Semimetric

    @classmethod
    def combine(cls, sheets: Mapping[int, Sheet], spec: Spec) -> tuple[Mapping[int, Sheet], Spec]:
        """Join each run of the table's headers that are numbers."""
        return with_curves(sheets, spec), spec

    @classmethod
    def declared(cls, column: Column) -> str | None:
        """A run that was joined."""
        grid = header_grid(column.cells.struct.fields) if column.cells.dtype == pl.Struct else None
        return None if grid is None else _reason(grid)

    @classmethod
    def detect_input(cls, side: Side) -> str | None:
        """An input that is all numbers, under headers that are numbers too."""
        grid = header_grid(side.columns)
        if grid is None or len(grid) < 3 or not is_wide(side):
            return None
        return _reason(grid)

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
        settings: dict[str, object] = {"derivative": derivative, "knots": knots, "terms": terms}
        settings |= {"quadrature": quadrature, "components": components, "period": period}
        given = [key for key, value in settings.items() if value is not None]
        is_chosen = measure == "auto" and not given
        name = _measure_for(measure, given)
        if is_chosen:
            name = "derivative" if _differ_by_baseline(curves, grid) else "level"

        order = 2 if derivative is None and name == "derivative" else derivative or 0
        if name == "derivative":
            knots = _usual_knots(grid, order) if knots is None else knots
            linear_map = maps.derivative_map(grid, order, knots, quadrature or "exact")
        elif name == "fourier":
            terms = terms or min(_MOST_TERMS, max(len(grid) // 3 - 1, 0) | 1)
            linear_map = maps.fourier_map(grid, order, terms, (period or span) / span)
        elif name == "pca":
            linear_map = maps.pca_map(curves, components or _COMPONENTS)
        else:
            linear_map = level_map(grid)
        return cls(values.columns, grid, Semimetric(name, order, is_chosen, linear_map))

    def semimetrics(self) -> list[Semimetric]:
        """Its own then, if the user gave none, those of levels, slopes and curvatures."""
        if not self.semimetric.is_chosen:
            return [self.semimetric]
        others = [Semimetric("level", 0, True, level_map(self.grid))]
        for order in (1, 2):
            if knots := _usual_knots(self.grid, order):
                linear_map = maps.derivative_map(self.grid, order, knots)
                others.append(Semimetric("derivative", order, True, linear_map))
        return [self.semimetric, *(each for each in others if each.order != self.semimetric.order)]

    def prepare(self, values: Wide) -> Batch:
        """The curves, with gaps interpolated, and their features."""
        curves = _without_gaps(values.in_order_of(self.columns), self.grid)
        return Batch(curves, ~np.isnan(curves[:, 0]), self.semimetric.features(curves))

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """The semimetric."""
        if batch.features is None or other.features is None:
            return self.semimetric.between(batch.values, other.values)
        return euclidean(batch.features, other.features)

    @property
    def pair_work(self) -> float:
        """A matrix product, or one for each shift."""
        size, semimetric = len(self.grid), self.semimetric
        n_shifts = 2 * semimetric.most_shift * size if semimetric.measure == "shift" else 1
        return product_work(size) * n_shifts

    def describe(self, name: str, values: Wide, grouping: Grouping) -> Description:
        """The average, the heights at a few places, and each bump above the points nearby."""
        if values.grid is None:
            return by_columns(name, values, grouping)
        kept = np.unique(np.linspace(0, len(values.grid) - 1, _DRAWN).round().astype(int))
        curves = Curves(name, values.grid[kept], rows := values.values[:, kept])
        counts = (~np.isnan(rows)).sum(axis=1)
        level = np.nansum(rows, axis=1) / np.where(counts, counts, np.nan)
        measures = [Measure(name, f"average {name}", Numbers(level)), *heights(curves)]
        reach = max(1, len(kept) // (_BUMPS + 1))
        for at in range(reach, len(kept) - reach, reach):
            bump = Numbers(rows[:, at] - (rows[:, at - reach] + rows[:, at + reach]) / 2)
            place = f"near {curves.tick(at)}"
            ends = f"dip in {{}} {place}", f"bump in {{}} {place}"
            measures.append(Measure(name, f"bump in {name} {place}", bump, "shape", ends))
        return Description(measures, curves=[curves])

    @classmethod
    def as_readings(cls, values: Wide) -> Long:
        """Each curve, along its grid."""
        return values.as_long()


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
    return int(np.clip(maps.most_knots(len(grid), order), 0, _KNOTS))


def _differ_by_baseline(curves: Floats, grid: Floats) -> bool:
    if len(curves) < 2 or _usual_knots(grid, 2) < _KNOTS:
        return False
    differences = curves - curves.mean(axis=0)
    shapes = differences - differences.mean(axis=1, keepdims=True)
    noise = np.mean(np.diff(shapes, 2) ** 2) / 6  # the variance of independent errors
    variation = np.mean(shapes**2)
    return bool(noise < _SMOOTH * variation and variation < _PARALLEL * np.mean(differences**2))
