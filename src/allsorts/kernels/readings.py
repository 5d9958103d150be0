"""Passes over timed readings, of which object ``i`` owns rows ``offsets[i]:offsets[i + 1]``."""

from typing import NamedTuple

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Ints, Rows
from allsorts.kernels.jit import kernel


def order_of(owners: Ints, times: Floats) -> Rows:
    """The rows by object and then time. Most files are in that order, and need no sorting."""
    if _are_in_order(
        owners.astype(np.int32, copy=False), np.require(times, np.float64, ["C", "W"])
    ):
        return slice(None)
    keys = pl.DataFrame({"owner": owners, "time": times})
    return keys.select(pl.arg_sort_by("owner", "time")).to_series().to_numpy()


def merged(owners: Ints, times: Floats, values: Floats, count: int) -> tuple[Ints, Floats, Floats]:
    """The offsets, times and values of rows in order, with those that share both averaged.

    Rows with the owner -1, no time or no value are dropped. ``times`` and ``values`` are used up.
    """
    times, values = (np.require(each, np.float64, ["C", "W"]) for each in (times, values))
    sizes = np.zeros(count + 1, np.int64)
    n_kept = _merge(owners.astype(np.int32, copy=False), times, values, sizes[1:])
    return np.cumsum(sizes), times[:n_kept], values[:n_kept]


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
def _merge(owners: Ints, times: Floats, values: Floats, sizes: Ints) -> int:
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
                counts[column] += 1
                values[last, column] += (value - values[last, column]) / counts[column]
    return last + 1


class Trends(NamedTuple):
    """One variable of each object. NaN where there are too few readings to say."""

    start: Floats  # the time of the first reading
    end: Floats
    level: Floats  # their mean
    rise: Floats  # of the least-squares line, from start to end
    swing: Floats  # the root mean square about that line


def trends(offsets: Ints, times: Floats, values: Floats, variable: int) -> Trends:
    """The straight line through each object's readings of one variable."""
    out = np.full((len(Trends._fields), len(offsets) - 1), np.nan)
    _fit_lines(*_plain(offsets, times, values), variable, out)
    return Trends(*out)


@kernel
def _fit_lines(offsets: Ints, times: Floats, values: Floats, variable: int, out: Floats) -> None:
    for at in range(len(offsets) - 1):
        count, start, end, middle, level = 0, np.nan, np.nan, 0.0, 0.0
        for row in range(offsets[at], offsets[at + 1]):
            if values[row, variable] == values[row, variable]:
                start, end = start if count else times[row], times[row]
                count, middle, level = count + 1, middle + end, level + values[row, variable]
        middle, level = middle / count, level / count
        of_times, of_both, of_values = 0.0, 0.0, 0.0
        for row in range(offsets[at], offsets[at + 1]):
            time, value = times[row] - middle, values[row, variable] - level
            if value == value:
                of_times, of_both = of_times + time * time, of_both + time * value
                of_values += value * value
        out[0, at], out[1, at], out[2, at] = start, end, level
        if count > 1:
            out[3, at] = of_both / of_times * (end - start)
        if count > 2:
            left = of_values - of_both / of_times * of_both
            out[4, at] = np.sqrt(left / count) if left > 1e-12 * of_values else 0  # or rounding


def interpolated(
    offsets: Ints, times: Floats, values: Floats, variable: int, wanted: Floats
) -> Floats:
    """One variable at a row of rising times for each object; NaN outside its readings."""
    out = np.full(wanted.shape, np.nan)
    _join(*_plain(offsets, times, values), variable, np.ascontiguousarray(wanted), out)
    return out


@kernel
def _join(
    offsets: Ints, times: Floats, values: Floats, variable: int, wanted: Floats, out: Floats
) -> None:
    for at in range(len(out)):
        point, time, value = 0, np.nan, np.nan
        for row in range(offsets[at], offsets[at + 1]):
            next_time, next_value = times[row], values[row, variable]
            if next_value == next_value:
                while point < out.shape[1] and wanted[at, point] <= next_time:
                    ahead = next_time - wanted[at, point]
                    slope = (next_value - value) / (next_time - time) if ahead else 0.0
                    out[at, point] = next_value - slope * ahead
                    point += 1
                time, value = next_time, next_value


def _plain(offsets: Ints, times: Floats, values: Floats) -> tuple[Ints, Floats, Floats]:
    """With one type and layout, so that a kernel compiles once."""
    return (
        np.ascontiguousarray(offsets, np.int64),
        np.ascontiguousarray(times, np.float64),
        np.ascontiguousarray(values, np.float64),
    )
