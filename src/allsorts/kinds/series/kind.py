"""Time series: several variables, read at any times, for any length of time."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, rows_where, sample_rows
from allsorts.core.errors import InputError
from allsorts.core.grouping import Grouping
from allsorts.core.names import name_key
from allsorts.core.runner import blocks, run_each
from allsorts.core.settings import Count, Share
from allsorts.core.values import Long
from allsorts.kernels.clipping import CLIP, SoftClip
from allsorts.kernels.dtw import warping_costs
from allsorts.kernels.gridding import lengths_of, on_steps, pooled
from allsorts.kinds.base import Batch
from allsorts.kinds.description import Description
from allsorts.kinds.robust import RobustScale
from allsorts.kinds.series.base import Timed, joined_scales
from allsorts.kinds.series.description import described
from allsorts.kinds.series.detection import why_readings
from allsorts.kinds.series.dithering import dithered, levels_of
from allsorts.kinds.series.dynamics import Dynamics, mean, moments
from allsorts.kinds.series.growth import Growth
from allsorts.kinds.series.parser import LongParser
from allsorts.kinds.series.relative import Relative
from allsorts.kinds.series.steps import StepParser
from allsorts.kinds.series.timeline import aligned, bounds_of, check_dated, usual_span
from allsorts.parsing.base import Side
from allsorts.parsing.columns import Column

MOST_STEPS = 4096
_MOST_GRID_CELLS = 500_000_000  # objects times steps times variables: 2 GB
_DEFAULT_STEPS = 128  # a finer grid costs quadratically more, and readings are averaged, not lost
_DEFAULT_CELLS = 1024  # steps times variables
_ROUGH_STEPS = 32  # for coordinates; more gave no better clusters on ten public sets
_MOST_AVERAGED = 4000  # objects; more would not move the typical course
_BAND = 0.2
_TRIED_LENGTHS, _TRIED_OBJECTS = 10, 32
_READING_WORK = 30
_LEAST_FOR_SHARES = 12  # steps; a share of fewer has so few values that it makes lumps
_LEAST_VARIANCE = 0.25  # of the overall variance: a quiet start is not magnified past this


@dataclass(frozen=True)
class Series(Timed):
    """Banded dynamic time warping (DTW) on real time, over the time that a pair shares.

    Each pair is cut to the shorter follow-up, and its cost is divided by what a typical pair costs
    over that long. So a series is at distance 0 from its own beginning, and pairs that were
    followed briefly are on the same scale as pairs that were followed for years.
    """

    column_parser, input_parser = StepParser, LongParser
    variants: ClassVar = {"growth": Growth}
    spans_columns = True
    step: float
    n_steps: int
    band: int
    course: Floats  # steps x variables: the mean over the objects
    variances: Floats  # at each step, around the course
    usual_costs: Floats  # of a typical pair, for each variable, by the number of steps shared
    dynamics: Dynamics
    stride: int = 1  # steps that count as one in `rough_distances`
    clip: SoftClip = CLIP
    relative: Relative | None = None  # where change or shape is compared

    @classmethod
    def declared(cls, column: Column) -> str | None:
        """Cells that are lists of numbers, not all of one length."""
        is_list = column.holds_vectors and column.cells.dtype == pl.List
        is_ragged = is_list and column.cells.list.len().drop_nulls().n_unique() != 1
        return "lists of numbers, of unequal length" if is_ragged else None

    @classmethod
    def detect_input(cls, side: Side) -> str | None:
        """An input of numbers that were measured at times."""
        return why_readings(side)

    @classmethod
    def fit(
        cls,
        values: Long,
        *,
        compare: Literal["auto", "level", "change", "shape"] = "auto",
        align: Literal["start", "clock", "stretch"] | None = None,
        window: tuple[float | str, float | str] | None = None,
        band: Share | None = None,
        steps: Count | None = None,
    ) -> Self | Growth:
        """Learn the variables' scales and a grid of even steps.

        Parameters
        ----------
        compare
            The readings as they are (``level``), less each object's own level (``change``), or
            also divided by its own spread (``shape``). ``auto`` is ``level``, unless the series are
            lines whose slopes fall into classes: see `Growth`.
        align
            Time runs from each object's first reading (``start``), is the same for all objects
            (``clock``), or runs from 0 to 1 over each object's own span (``stretch``). The default
            is ``start``, unless the window is in dates.
        window
            The first and last aligned time to compare, in days if the times are dates. Or two
            dates, as in ``2024-01-31``.
        band
            How far DTW may shift a reading, as a share of the grid: 0.2 by default.
        steps
            The size of the grid. By default it follows the usual spacing of the readings.
        """
        align = align or ("clock" if window and isinstance(window[0], str) else "start")
        bounds = window and bounds_of(window, values.dated and align == "clock")
        if steps and steps > MOST_STEPS:
            raise InputError(f"A series may have up to {MOST_STEPS:,} steps; got {steps:,}.")
        times = aligned(values, align)
        start, end = bounds or usual_span(values, times)
        scale = _scale(replace(values, times=times), bounds)
        timed = (
            values.variables,
            values.dated,
            scale,
            align,
            float(start),
            float(end) if window else None,
        )
        wants_grid = compare == "shape" or steps or band is not None
        if not wants_grid and (growth := Growth.if_apt(timed, values, compare)):
            return growth
        n_steps = steps or _usual_steps(values, times, end - start)
        if (n_cells := len(values.present) * n_steps * len(values.variables)) > _MOST_GRID_CELLS:
            raise InputError(
                f"Objects times steps times variables come to {n_cells:,} in a series, and the "
                f"limit is {_MOST_GRID_CELLS:,}. Give it fewer steps, or fewer variables."
            )
        draft = cls(
            *timed,
            step=float(end - start) / max(n_steps - 1, 1) or 1.0,
            n_steps=n_steps,
            band=int(np.ceil((_BAND if band is None else band) * n_steps)),
            course=np.empty(0),
            variances=np.empty(0),
            usual_costs=np.empty(0),
            dynamics=Dynamics(np.empty(0), (1, 1)),
            stride=1 if steps else -(-n_steps // _ROUGH_STEPS),
        )
        some = values.take(
            sample_rows(len(values.present), _MOST_AVERAGED, np.random.default_rng(0))
        )
        if compare in ("change", "shape"):
            draft = replace(draft, relative=Relative.fit(compare, draft._compared(some)))
        gridded = draft._gridded(some)  # the empty fields are learned on the grid
        course, variances = moments(gridded, axis=0)
        variances = np.fmax(mean(variances, axis=1), np.float32(_LEAST_VARIANCE))
        draft = replace(draft, course=np.nan_to_num(course), variances=variances)
        # Two objects drawn at random differ, at each step, by twice the variance there.
        costs = 2 * np.cumsum(np.pad(variances, (1, 0))) * _left_by_warping(gridded, draft.band)
        dynamics = Dynamics.fit(gridded, draft._deviations(gridded))
        return replace(draft, usual_costs=costs, dynamics=dynamics)

    def prepare(self, values: Long) -> Batch:
        """The series on the grid, and features of how each variable moves."""
        return self._batch(self._gridded(values))

    def shortened(self, batch: Batch, length: int) -> Batch:
        """The series without their later steps."""
        gridded = batch.values.copy()
        gridded[:, length:] = np.nan
        return self._batch(gridded)

    def is_coarse(self, batch: Batch) -> bool:
        """Whether every variable is a count, a rating or the like."""
        return all(len(levels_of(readings)) for readings in batch.values.transpose(2, 0, 1))

    def blurred(self, batch: Batch, rng: np.random.Generator) -> Batch:
        """With counts and ratings dithered, and no shares of the time for short series."""
        if (gridded := dithered(batch.values, rng)) is not batch.values:
            batch = self._batch(gridded)
        is_short = batch.present & (lengths_of(gridded) < _LEAST_FOR_SHARES)
        if batch.features is None or not is_short.any():
            return batch
        return replace(batch, features=self.dynamics.without_shares(batch.features, is_short))

    def _batch(self, gridded: Floats) -> Batch:
        features = self.dynamics.features(gridded, self._deviations(gridded))
        return Batch(gridded, lengths_of(gridded) > 0, features)

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """The root of the warping cost for each shared variable, relative to a typical pair."""
        return self._warped(batch.values, other.values, 1)

    def rough_distances(self, batch: Batch, other: Batch) -> Floats:
        """The same on a coarser grid. It keeps the course, and the features have the texture."""
        return self._warped(batch.values, other.values, self.stride)

    def _warped(self, series: Floats, others: Floats, stride: int) -> Floats:
        read, other_read = (np.float32(1) - np.isnan(side[:, 0]) for side in (series, others))
        steps = np.arange(self.n_steps + 1)
        usual_costs = self.usual_costs * (-(-steps // stride) / steps.clip(1)).astype(np.float32)
        usual = usual_costs[np.minimum.outer(lengths_of(series), lengths_of(others))]
        usual *= read @ other_read.T
        if stride > 1:
            series, others = pooled(series, stride), pooled(others, stride)
        sides = series, lengths_of(series), others, lengths_of(others)
        costs = warping_costs(*sides, -(-self.band // stride), shared_span=True)
        return np.sqrt(costs / np.where(usual > 0, usual, np.float32(np.nan)))

    def observed_lengths(self, batch: Batch) -> Floats:
        """In steps of the grid."""
        return np.where(batch.present, lengths_of(batch.values), np.nan)

    @property
    def pair_work(self) -> float:
        """The cells in the band."""
        return 10 + self.n_steps * (2 * self.band + 1) * (1 + len(self.variables)) / 40

    @property
    def object_work(self) -> float:
        """A few dozen passes over the grid."""
        return 30 * self.n_steps * len(self.variables)

    def describe(self, name: str, values: Long, grouping: Grouping) -> Description:
        """The same for change and shape, but with each course as it was compared."""
        if not self.relative:
            return super().describe(name, values, grouping)
        units = self.relative.sizes if self.relative.compare == "change" else 1
        moves = self.relative.scores(self._compared(values)) * units
        relative = replace(values, held=moves, variables=self.variables)
        return described(name, values, grouping, self.align, relative)

    def _compared(self, values: Long) -> Long:
        """At aligned times, with a column for each fitted variable, and gaps outside the window."""
        check_dated(values, self.dated)
        found = {name_key(variable): at for at, variable in enumerate(values.variables)}
        columns = np.array([found.get(name_key(variable), -1) for variable in self.variables])
        readings, times = values.values.T[columns].T, aligned(values, self.align)
        readings[:, columns < 0] = np.nan
        readings[self.is_outside(times)] = np.nan
        return Long(values.offsets, times, readings, self.variables)

    def _deviations(self, gridded: Floats) -> Floats:
        return (gridded - self.course) / np.sqrt(self.variances)[:, None]

    def _gridded(self, values: Long) -> Floats:
        count = len(values.present)
        pieces = blocks(count, _READING_WORK * np.prod(values.held.shape) / max(count, 1))
        return np.concatenate(run_each(lambda rows: self._on_steps(values.cut(rows)), pieces))

    def _on_steps(self, values: Long) -> Floats:
        own = self._compared(values)
        scores = self.relative.scores(own) if self.relative else self.scale.scores(own.values)
        positions = (own.times - self.start) / self.step
        return on_steps(own.offsets, positions, self.clip.apply(scores), self.n_steps)


def _scale(values: Long, window: tuple[float, float] | None) -> RobustScale:
    """The scale of each variable, from its readings in a window of aligned time."""
    first, last = window or (-np.inf, np.inf)
    variables = map(values.variable, range(len(values.variables)))
    inside = (
        own.values[rows_where((own.times >= first) & (own.times <= last))] for own in variables
    )
    return joined_scales(map(RobustScale.fit, inside))


def _usual_steps(values: Long, times: Floats, span: float) -> int:
    spacings = np.delete(np.diff(times), values.offsets[:-1][values.present][1:] - 1)
    if not len(spacings):
        return 1
    most = np.clip(_DEFAULT_CELLS // len(values.variables), 16, _DEFAULT_STEPS)
    # At random times the median spacing is 0.7 of the mean, and gives more steps than readings.
    median = np.median(spacings)
    return int(min(np.rint(span / np.clip(spacings.mean(), median, 1.5 * median)) + 1, most))


def _left_by_warping(gridded: Floats, band: int) -> Floats:
    """By length, the share of a typical pair's cost that warping leaves, relative to the longest.

    Longer series have more room to warp, so they would otherwise seem more alike.
    """
    lengths, n_steps = lengths_of(gridded), gridded.shape[1]
    tried, shares = [], []
    for length in np.unique(np.rint(np.geomspace(1, n_steps, _TRIED_LENGTHS))).astype(int):
        rows = np.flatnonzero(lengths >= length)
        if len(rows) < _TRIED_OBJECTS // 4 or lengths[lengths > 0].min() == n_steps:
            break
        some = gridded[
            rows[sample_rows(len(rows), _TRIED_OBJECTS, np.random.default_rng(0))], :length
        ]
        cut = np.full(len(some), length)
        warped, plain = (warping_costs(some, cut, some, cut, reach).sum() for reach in (band, 0))
        if warped > 0:
            tried.append(length)
            shares.append(warped / plain)
    if not tried:
        return np.ones(n_steps + 1, np.float32)
    return (np.interp(np.arange(n_steps + 1), tried, shares) / shares[-1]).astype(np.float32)
