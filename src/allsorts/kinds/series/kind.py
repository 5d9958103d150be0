"""Time series: several variables, read at any times, for any length of time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal, Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, sample_rows, zero_filled
from allsorts.core.errors import InputError
from allsorts.core.grouping import Grouping
from allsorts.core.names import name_key
from allsorts.core.runner import blocks, run_each
from allsorts.core.settings import Count, Share
from allsorts.core.values import Long
from allsorts.kernels.clipping import CLIP, SoftClip
from allsorts.kernels.dtw import warping_costs
from allsorts.kernels.gridding import lengths_of, on_steps, pooled
from allsorts.kinds.base import Batch, Composite
from allsorts.kinds.description import Description
from allsorts.kinds.robust import RobustScale
from allsorts.kinds.series.description import described
from allsorts.kinds.series.detection import why_readings
from allsorts.kinds.series.dynamics import Dynamics, mean, moments
from allsorts.kinds.series.parser import LongParser, StepParser
from allsorts.parsing.base import Side
from allsorts.parsing.columns import Column

MOST_STEPS = 4096
_MOST_GRID_CELLS = 500_000_000  # objects times steps times variables: 2 GB
_DEFAULT_STEPS = 128  # a finer grid costs quadratically more, and readings are averaged, not lost
_DEFAULT_CELLS = 1024  # steps times variables
_ROUGH_STEPS = 32  # for coordinates; more gave no better clusters on ten public sets
_MOST_AVERAGED = 4000  # objects; more would not move the typical course
_HORIZON = 0.95  # the quantile of follow-up beyond which almost no pair has both objects
_TRIED_LENGTHS, _TRIED_OBJECTS = 10, 32
_READING_WORK = 30
_LEAST_VARIANCE = 0.25  # of the overall variance: a quiet start is not magnified past this


@dataclass(frozen=True)
class Series(Composite):
    """Banded dynamic time warping (DTW) on real time, over the time that a pair shares.

    Each pair is cut to the shorter follow-up, and its cost is divided by what a typical pair costs
    over that long. So a series is at distance 0 from its own beginning, and pairs that were
    followed briefly are on the same scale as pairs that were followed for years.
    """

    column_parser, input_parser = StepParser, LongParser
    why_unusable = "they have no reading of a fitted variable in the time compared"
    variables: tuple[str, ...]
    dated: bool
    scale: RobustScale
    align: str
    start: float
    end: float | None  # of the window, if the user gave one
    step: float
    n_steps: int
    band: int
    course: Floats  # steps x variables: the mean over the objects
    variances: Floats  # at each step, around the course
    usual_costs: Floats  # of a typical pair, for each variable, by the number of steps shared
    dynamics: Dynamics
    stride: int = 1  # steps that count as one in `rough_distances`
    clip: SoftClip = CLIP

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
        align: Literal["start", "clock", "stretch"] | None = None,
        window: tuple[float | str, float | str] | None = None,
        band: Share = 0.2,
        steps: Count | None = None,
    ) -> Self:
        """Learn the variables' scales and a grid of even steps.

        Parameters
        ----------
        align
            Time runs from each object's first reading (``start``), is the same for all objects
            (``clock``), or runs from 0 to 1 over each object's own span (``stretch``). The default
            is ``start``, unless the window is in dates.
        window
            The first and last aligned time to compare, in days if the times are dates. Or two
            dates, as in ``2024-01-31``.
        band
            How far DTW may shift a reading, as a share of the grid.
        steps
            The size of the grid. By default it follows the usual spacing of the readings.
        """
        align = align or ("clock" if window and isinstance(window[0], str) else "start")
        bounds = window and _bounds(window, values.dated and align == "clock")
        if steps and steps > MOST_STEPS:
            raise InputError(f"A series may have up to {MOST_STEPS:,} steps; got {steps:,}.")
        times = _aligned(values, align)
        start, end = bounds or _usual_span(values, times)
        n_steps = steps or _usual_steps(values, times, end - start)
        if (n_cells := len(values.present) * n_steps * len(values.variables)) > _MOST_GRID_CELLS:
            raise InputError(
                f"Objects times steps times variables come to {n_cells:,} in a series, and the "
                f"limit is {_MOST_GRID_CELLS:,}. Give it fewer steps, or fewer variables."
            )
        readings = values.values[(times >= start) & (times <= end)] if window else values.values
        draft = cls(
            variables=values.variables,
            dated=values.dated,
            scale=RobustScale.fit(readings),
            align=align,
            start=float(start),
            end=float(end) if window else None,
            step=float(end - start) / max(n_steps - 1, 1) or 1.0,
            n_steps=n_steps,
            band=int(np.ceil(band * n_steps)),
            course=np.empty(0),
            variances=np.empty(0),
            usual_costs=np.empty(0),
            dynamics=Dynamics(np.empty(0), (1, 1)),
            stride=1 if steps else -(-n_steps // _ROUGH_STEPS),
        )
        some = sample_rows(len(values.present), _MOST_AVERAGED, np.random.default_rng(0))
        gridded = draft._gridded(values.take(some))  # the empty fields are learned on the grid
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

    def drift_scores(self, name: str, values: Long, batch: Batch) -> Iterator[tuple[str, Floats]]:
        """Each object's mean, so that one with many readings does not speak for a batch."""
        scores, starts = (
            self.scale.scores(self._readings(values)),
            values.offsets[:-1][values.present],
        )
        counts = np.add.reduceat(~np.isnan(scores), starts, dtype=np.int32)
        means = np.add.reduceat(zero_filled(scores), starts) / np.where(counts, counts, np.nan)
        for variable, column in zip(self.variables, means.T, strict=True):
            yield f"{variable!r} of {name!r}", column

    def describe(self, name: str, values: Long, grouping: Grouping) -> Description:
        """Each variable's average, change, swing and course."""
        return described(name, values, grouping)

    @classmethod
    def as_readings(cls, values: Long) -> Long:
        """The readings as they are."""
        return values

    def _readings(self, values: Long) -> Floats:
        """A column for each fitted variable."""
        found = {name_key(variable): at for at, variable in enumerate(values.variables)}
        columns = np.array([found.get(name_key(variable), -1) for variable in self.variables])
        readings = values.values.T[columns].T
        readings[:, columns < 0] = np.nan
        return readings

    def _deviations(self, gridded: Floats) -> Floats:
        return (gridded - self.course) / np.sqrt(self.variances)[:, None]

    def _gridded(self, values: Long) -> Floats:
        count = len(values.present)
        pieces = blocks(count, _READING_WORK * values.values.size / max(count, 1))
        return np.concatenate(run_each(lambda rows: self._on_steps(values.cut(rows)), pieces))

    def _on_steps(self, values: Long) -> Floats:
        if values.dated != self.dated and len(values.times):
            then, now = ("dates", "numbers") if self.dated else ("numbers", "dates")
            raise InputError(f"The times were {then} in the fit but are {now} now.")
        readings = self._readings(values)
        times = _aligned(values, self.align)
        if self.end is not None:
            readings[(times < self.start) | (times > self.end)] = np.nan
        scores = self.clip.apply(self.scale.scores(readings))
        return on_steps(values.offsets, (times - self.start) / self.step, scores, self.n_steps)


def _bounds(window: tuple[float | str, float | str], takes_dates: bool) -> tuple[float, float]:
    if not takes_dates and any(isinstance(bound, str) for bound in window):
        raise InputError(
            f"The time window {list(window)} needs a series with dates, aligned by the clock. "
            "Give it as two numbers."
        )
    start, end = (_days(bound) if isinstance(bound, str) else bound for bound in window)
    if isinstance(window[1], str) and ":" not in window[1]:  # all of the last day
        end += 1 - 1 / 86_400
    if start >= end:
        raise InputError(f"A time window must end after it starts; got {list(window)}.")
    return start, end


def _days(date: str) -> float:
    try:
        moment = datetime.fromisoformat(date)
    except ValueError:
        raise InputError(f"A time window cannot hold {date!r}. Write it as 2024-01-31.") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86_400


def _aligned(values: Long, align: str) -> Floats:
    if align == "clock":
        return values.times
    counts = np.diff(values.offsets)
    elapsed = values.times - np.repeat(
        values.times[values.offsets[:-1][counts > 0]], counts[counts > 0]
    )
    if align == "start":
        return elapsed
    spans = elapsed[np.repeat(values.offsets[1:] - 1, counts)]
    return elapsed / np.where(spans > 0, spans, 1)


def _usual_span(values: Long, times: Floats) -> tuple[float, float]:
    if not len(times):
        return 0.0, 0.0
    firsts, lasts = values.offsets[:-1][values.present], values.offsets[1:][values.present] - 1
    start = np.quantile(times[firsts], 1 - _HORIZON, method="lower")
    return float(start), float(np.quantile(times[lasts], _HORIZON, method="higher"))


def _usual_steps(values: Long, times: Floats, span: float) -> int:
    spacings = np.delete(np.diff(times), values.offsets[:-1][values.present][1:] - 1)
    if not len(spacings):
        return 1
    most = np.clip(_DEFAULT_CELLS // len(values.variables), 16, _DEFAULT_STEPS)
    return int(min(np.rint(span / np.median(spacings)) + 1, most))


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
