"""Dynamic time warping between every pair of series."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from allsorts.core.arrays import Floats, Ints, spans
from allsorts.core.errors import InputError, count_of
from allsorts.core.runner import blocks, run_each, running
from allsorts.core.settings import Natural, checked_value
from allsorts.kernels.dtw import LANES, warping_costs
from allsorts.kernels.pairwise import empty_matrices

MOST_STEPS = 100_000
MOST_PAIR_CELLS = 100_000_000  # one series against a set of lanes then takes about a second
_CELL_WORK = 0.05
_FLOAT32_REACH = 1000  # values within this many of a series' range keep four digits of its shape


def dtw(
    series: Any, other: Any = None, window: int | None = 12, *, n_jobs: int | None = None
) -> Floats:
    """The dynamic time warping distance between every pair of series (Sakoe and Chiba, 1978).

    It is the root of the least sum of squared differences along a path that pairs the steps of
    two series in order. Channels share one path and are not rescaled.

    Parameters
    ----------
    series : array of shape (objects, steps) or (objects, steps, channels), or a list of series
        Lengths may differ, up to 100,000 steps. Steps that are all NaN are dropped from both ends,
        and any other NaN is interpolated within its channel.
    other : the same, optional
        Series to measure against.
    window : int or None
        The path keeps ``|i - j| <= window``, widened for a pair to their difference in length.
        None lets it go anywhere.
    n_jobs : int, optional
        The number of threads. The default is every core.

    Returns
    -------
    float32 array of shape (len(series), len(other))

    Examples
    --------
    >>> dtw([[0, 1, 2, 3]], [[0, 2, 2, 4, 3], [0, 0, 1, 2, 3, 3]])
    array([[1.4142135, 0.       ]], dtype=float32)
    """
    band = MOST_STEPS if window is None else checked_value(window, Natural, "window")
    first = _Series.of(series, "series")
    second = first if other is None else _Series.of(other, "other")
    pair_work = _CELL_WORK * _pair_cells(first, second, band)
    [matrix] = empty_matrices(1, len(first.lengths), len(second.lengths))
    centre, unit, dtype = _frame_of_reference([first] if other is None else [first, second])
    out = matrix
    if len(second.lengths) < min(LANES, len(first.lengths)):  # too few to fill the lanes
        first, second, out = second, first, matrix.T

    def fill(tile: tuple[Ints, Ints]) -> None:
        rows, columns = tile
        costs = warping_costs(
            *first.padded(rows, centre, unit),
            *second.padded(columns, centre, unit),
            min(band, MOST_STEPS),
            dtype=dtype,
        )
        out[np.ix_(rows, columns)] = distances = np.sqrt(costs, dtype=np.float64) * unit
        if other is None:
            out[np.ix_(columns, rows)] = distances.T

    # Lanes of like length keep the band narrow. A tile may be one row, so Ctrl-C stays prompt.
    rows, columns = np.argsort(first.lengths), np.argsort(second.lengths)
    tiles = []
    for stop in range(len(columns), 0, -LANES):
        needed, lanes = rows[:stop] if other is None else rows, columns[max(stop - LANES, 0) : stop]
        tiles += [(needed[some], lanes) for some in blocks(len(needed), LANES * pair_work)]
    with running(n_jobs, needs_polars=False):
        run_each(fill, tiles, "Warping series")
    return matrix


@dataclass(frozen=True)
class _Series:
    """Series without gaps, one after another."""

    values: Floats  # steps by channels
    starts: Ints
    lengths: Ints

    @classmethod
    def of(cls, source: Any, name: str) -> Self:
        if hasattr(source, "columns"):  # iterating over a frame would give its columns
            source = source.to_numpy()
        if not np.iterable(source) or (hasattr(source, "keys") and not hasattr(source, "ndim")):
            raise InputError(f"{name} is a {type(source).__name__}. Give an array or a list.")
        if np.ma.isMaskedArray(source):
            source = np.ma.filled(source.astype(np.float64), np.nan)
        if _is_whole_array(source):  # which needs no step for each series
            count, steps = source.shape[:2]
            values = source.reshape(count * steps, -1).astype(np.float64, copy=False)
            return cls(values, np.arange(count) * steps, np.full(count, steps))
        each = [_steps(one, f"{name}[{at}]") for at, one in enumerate(source)]
        if not each:
            raise InputError(f"{name} is empty. Give at least one series.")
        for at, steps in enumerate(each):
            if steps.shape[1] != each[0].shape[1]:
                raise InputError(
                    f"{name}[{at}] has {count_of(steps.shape[1], 'channel')}, but {name}[0] has "
                    f"{each[0].shape[1]}. Give each series as steps by the same channels."
                )
        lengths = np.array([len(steps) for steps in each])
        return cls(np.concatenate(each), np.cumsum(lengths) - lengths, lengths)

    def padded(self, rows: Ints, centre: Floats, unit: float) -> tuple[Floats, Ints]:
        """Some of the series as the kernel takes them, and their lengths."""
        lengths = self.lengths[rows]
        out = np.zeros((len(rows), lengths.max(), len(centre)))
        values = self.values.take(spans(self.starts[rows], lengths), axis=0)
        out[np.arange(lengths.max()) < lengths[:, None]] = (values - centre) / unit
        return out, lengths


def _is_whole_array(source: Any) -> bool:
    if type(source) is not np.ndarray or source.dtype.kind not in "iuf":
        return False
    return source.ndim in (2, 3) and source.size > 0 and bool(np.isfinite(source).all())


def _steps(series: Any, name: str) -> Floats:
    """One series as steps by channels, without gaps."""
    try:
        steps = np.asarray(series, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers, with NaN for a gap: {error}.") from None
    if steps.ndim not in (1, 2):
        raise InputError(
            f"{name} has {count_of(steps.ndim, 'dimension')}; a series is steps, or steps by "
            "channels. To compare two series, write dtw([a], [b])."
        )
    steps = steps[:, None] if steps.ndim == 1 else steps
    is_read = np.isfinite(steps)
    if steps.size and is_read.all():
        return steps
    if np.isinf(steps).any():
        raise InputError(f"{name} holds an infinite value. Replace it with NaN to mark a gap.")
    if not steps.size or not is_read.any(axis=0).all():
        raise InputError(f"{name}, or a channel of it, has no values. Leave it out.")
    read = np.flatnonzero(is_read.any(axis=1))
    kept = np.arange(read[0], read[-1] + 1)
    channels = zip(steps.T, is_read.T, strict=True)
    return np.stack([np.interp(kept, np.flatnonzero(at), one[at]) for one, at in channels], axis=1)


def _pair_cells(first: _Series, second: _Series, window: int) -> int:
    """The most cells in the warping table of a pair, unless that is past the limit."""
    channels, other_channels = first.values.shape[1], second.values.shape[1]
    if channels != other_channels:
        raise InputError(
            f"series has {count_of(channels, 'channel')} and other has {other_channels}. "
            "Give both as objects by steps by the same channels."
        )
    lengths = np.concatenate([first.lengths, second.lengths])
    steps, other_steps = int(first.lengths.max()), int(second.lengths.max())
    band = max(window, int(np.ptp(lengths)))
    cells = channels * min(steps * other_steps, int(lengths.max()) * (2 * band + 1))
    if lengths.max() > MOST_STEPS or cells > MOST_PAIR_CELLS:
        raise InputError(
            f"Series of up to {lengths.max():,} steps take {cells:,} comparisons a pair; the "
            f"limits are {MOST_STEPS:,} steps and {MOST_PAIR_CELLS:,} comparisons. Average "
            "neighbouring steps, or narrow the window."
        )
    return cells


def _frame_of_reference(sides: list[_Series]) -> tuple[Floats, float, type]:
    """A centre and a unit that keep squares in range, and the float type that keeps the shapes."""
    lows = np.vstack([np.minimum.reduceat(side.values, side.starts) for side in sides])
    highs = np.vstack([np.maximum.reduceat(side.values, side.starts) for side in sides])
    low, high = lows.min(axis=0), highs.max(axis=0)
    reach, ranges = (high - low).max(), (highs - lows).max(axis=1)
    fits = ranges.any() and reach <= _FLOAT32_REACH * ranges[ranges > 0].min()
    # Values that straddle zero gain nothing from a shift, and whole numbers stay exact without it.
    return np.clip(0, low, high), 2.0 ** np.frexp(reach)[1], np.float32 if fits else np.float64
