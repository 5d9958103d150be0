"""Passes over timed readings, of which object ``i`` owns rows ``offsets[i]:offsets[i + 1]``."""

from typing import NamedTuple

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Ints, Mask, Rows
from allsorts.core.values import Long
from allsorts.kernels.jit import kernel


def order_of(owners: Ints, times: Floats) -> Rows:
    """The rows by object and then time. Most files are in that order, and need no sorting."""
    if _are_in_order(
        owners.astype(np.int32, copy=False), np.require(times, np.float64, ["C", "W"])
    ):
        return slice(None)
    keys = pl.DataFrame({"owner": owners, "time": times})
    return keys.select(pl.arg_sort_by("owner", "time")).to_series().to_numpy()


class Merged(NamedTuple):
    """Readings with one row for each object and time."""

    offsets: Ints
    times: Floats
    values: Floats
    is_repeat: Mask  # for each row given: whether it was averaged with an earlier one


def merged(owners: Ints, times: Floats, values: Floats, count: int) -> Merged:
    """Rows that are in order, with those that share an owner and a time as one.

    Rows with the owner -1, no time or no value are dropped. ``times`` and ``values`` are used up.
    """
    times, values = (np.require(each, np.float64, ["C", "W"]) for each in (times, values))
    sizes, is_repeat = np.zeros(count + 1, np.int64), np.zeros(len(times), bool)
    n_kept = _merge(owners.astype(np.int32, copy=False), times, values, sizes[1:], is_repeat)
    return Merged(np.cumsum(sizes), times[:n_kept], values[:n_kept], is_repeat)


@kernel
def _are_in_order(owners: Ints, times: Floats) -> bool:
    owner, time = -1, -np.inf
    for row in range(len(owners)):
        if owners[row] >= 0 and times[row] == times[row]:
            if owners[row] < owner or (owners[row] == owner and times[row] < time):
                return False
            owner, time = owners[row], times[row]
    return True


@kernel
def _merge(owners: Ints, times: Floats, values: Floats, sizes: Ints, is_repeat: Mask) -> int:
    """Move the rows that are kept to the front, count each object's, and say how many in all."""
    width = values.shape[1]
    last, owner, counts = -1, -1, np.zeros(width)
    for row in range(len(owners)):
        is_read = False
        for column in range(width):
            is_read |= values[row, column] == values[row, column]
        if not (is_read and owners[row] >= 0 and times[row] == times[row]):
            continue
        is_new = owners[row] != owner or times[row] != times[last]
        if is_new:
            last, owner = last + 1, owners[row]
            times[last] = times[row]
            sizes[owner] += 1
        for column in range(width):
            value = values[row, column]
            if is_new or not counts[column]:
                values[last, column], counts[column] = value, value == value
            elif value == value:
                counts[column], is_repeat[row] = counts[column] + 1, True
                values[last, column] += (value - values[last, column]) / counts[column]
    return last + 1


class Trends(NamedTuple):
    """One variable of each object. NaN where there are too few readings to say."""

    start: Floats  # the time of the first reading
    end: Floats
    level: Floats  # their mean
    rise: Floats  # of the least-squares line, from start to end
    swing: Floats  # the root mean square about that line
    n_readings: Floats
    middle: Floats  # their mean time
    leverage: Floats  # the sum of the squared times about it


def trends(own: Long) -> Trends:
    """The straight line through each object's readings of one variable, which have no gaps."""
    out = np.full((len(Trends._fields), len(own.offsets) - 1), np.nan)
    _fit_lines(*_plain(own), out)
    return Trends(*out)


@kernel
def _fit_lines(offsets: Ints, times: Floats, values: Floats, out: Floats) -> None:
    for at in range(len(offsets) - 1):
        rows = range(offsets[at], offsets[at + 1])
        count, middle, level = len(rows), 0.0, 0.0
        for row in rows:
            middle, level = middle + times[row], level + values[row]
        middle, level = middle / count, level / count
        start, end = (times[rows.start], times[rows.stop - 1]) if count else (np.nan, np.nan)
        of_times, of_both, of_values = 0.0, 0.0, 0.0
        for row in rows:
            time, value = times[row] - middle, values[row] - level
            of_times, of_both = of_times + time * time, of_both + time * value
            of_values += value * value
        out[0, at], out[1, at], out[2, at] = start, end, level
        out[5, at], out[6, at], out[7, at] = count, middle, of_times
        if count > 1:
            out[3, at] = of_both / of_times * (end - start)
        if count > 2:
            left = of_values - of_both / of_times * of_both
            out[4, at] = np.sqrt(left / count) if left > 1e-12 * of_values else 0  # or rounding


def interpolated(own: Long, origins: Floats, grid: Floats) -> Floats:
    """One variable at rising times from each object's origin; NaN outside its readings."""
    out = np.empty((len(origins), len(grid)))
    _join(*_plain(own), np.require(origins, np.float64, ["C", "W"]), grid, out)
    return out


@kernel
def _join(
    offsets: Ints, times: Floats, values: Floats, origins: Floats, grid: Floats, out: Floats
) -> None:
    for at in range(len(out)):
        point, time, value = 0, np.nan, np.nan
        for row in range(offsets[at], offsets[at + 1]):
            next_time, next_value = times[row], values[row]
            slope = (next_value - value) / (next_time - time)
            while point < len(grid) and origins[at] + grid[point] <= next_time:
                ahead = next_time - (origins[at] + grid[point])
                out[at, point] = next_value - slope * ahead if ahead else next_value
                point += 1
            time, value = next_time, next_value
        for rest in range(point, len(grid)):
            out[at, rest] = np.nan


def _plain(own: Long) -> tuple[Ints, Floats, Floats]:
    """With one type and layout, so that a kernel compiles once."""
    return (
        np.ascontiguousarray(own.offsets, np.int64),
        np.ascontiguousarray(own.times, np.float64),
        np.ascontiguousarray(own.values[:, 0], np.float64),
    )
