"""Banded dynamic time warping, vectorised across pairs.

One cell of the warping table depends on its neighbours, so a single pair cannot use the vector
unit. One series is therefore warped against `LANES` others at once, stored step by step.
"""

from typing import Any

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.kernels.jit import kernel

LANES = 64
_LINE = 64  # bytes


def warping_costs(
    series: Floats,
    lengths: Ints,
    others: Floats,
    other_lengths: Ints,
    window: int,
    *,
    shared_span: bool = False,
    dtype: type = np.float32,
) -> Floats:
    """The least sum of squared differences along a warping path, for each pair.

    Series are (objects, steps, channels), padded past their lengths. A NaN adds no cost. The path
    keeps ``|i - j| <= max(window, difference in length)``. With ``shared_span`` the longer of a
    pair is cut to the length of the shorter. A pair with an empty series gets NaN.
    """
    if len(others) < min(LANES, len(series)):  # the cost is symmetric, and idle lanes are waste
        swapped = others, other_lengths, series, lengths, window
        return warping_costs(*swapped, shared_span=shared_span, dtype=dtype).T.copy()
    costs: Floats = np.empty((len(series), len(others)), dtype)
    series, lengths = np.ascontiguousarray(series, dtype), lengths.astype(np.int64)
    by_length = np.argsort(other_lengths, kind="stable")
    lane_lengths = np.zeros((-(-len(others) // LANES), LANES), np.int64)
    lane_lengths.flat[: len(others)] = other_lengths[by_length]
    most_steps, channels = int(other_lengths.max(initial=0)), others.shape[2]
    longest = max(most_steps, int(lengths.max(initial=0)))
    [room] = _aligned(1, channels * most_steps * LANES, dtype)
    cells, walls, rest = _aligned(3, (2 * longest + 3) * LANES, dtype)
    found: Floats = np.empty((len(series), LANES), dtype)
    reach = int(min(window, longest))
    for group, steps in enumerate(lane_lengths.max(axis=1).tolist()):
        members, own = by_length[group * LANES : (group + 1) * LANES], lane_lengths[group]
        lanes = room[: channels * steps * LANES].reshape(channels, steps * LANES)
        lanes.reshape(channels, steps, LANES)[:, :, : len(members)] = others[members, :steps].T
        _warp(series, lengths, lanes, own, reach, shared_span, cells, walls, rest, found)
        costs[:, members] = found[:, : len(members)]
    return costs


def _aligned(n_rows: int, n_columns: int, dtype: type) -> Floats:
    """Zeros that start on a cache line. A vector that straddles two is loaded at half the speed."""
    room: Floats = np.zeros(n_rows * n_columns + _LINE, dtype)
    skipped = -room.ctypes.data % _LINE // room.itemsize
    return room[skipped : skipped + n_rows * n_columns].reshape(n_rows, n_columns)


@kernel
def _square(value: Any, other: Any) -> Any:
    square = (value - other) * (value - other)
    return square if square > 0 else type(square)(0)


@kernel
def _warp(
    series: Floats,
    lengths: Ints,
    lanes: Floats,
    lane_lengths: Ints,
    window: int,
    shared_span: bool,
    cells: Floats,
    walls: Floats,
    rest: Floats,
    out: Floats,
) -> None:
    """One row of the table is kept, by its cells' distance from the diagonal, and renewed in place.

    A cell's place then holds its diagonal neighbour, with the left one before it and the upper one
    after it, and a whole row of all lanes is a single loop. Indices are unsigned, so that none is
    checked for being negative.
    """
    channels, steps, width = len(lanes), lanes.shape[1] // LANES, np.uint64(LANES)
    zero, never = lanes.dtype.type(0), lanes.dtype.type(np.inf)
    bands = np.full(LANES, window)
    added = rest if channels > 2 else walls  # infinite outside a lane's own band
    # Even a read that is never made must be in bounds, or it may seem to overlap `cells`, and
    # the loop is then not vectorised.
    second = min(1, channels - 1)
    for row in range(len(series)):
        length, band = min(lengths[row], steps) if shared_span else lengths[row], window
        for lane in range(LANES):
            out[row, lane] = np.nan
            if not shared_span and lane_lengths[lane]:
                bands[lane] = max(window, abs(length - lane_lengths[lane]))
                band = max(band, bands[lane])
        for place in range(2 * band + 3):
            for lane in range(width):
                here = np.uint64(place) * width + lane
                cells[here] = zero if place == band + 1 else never
                walls[here] = never if abs(place - band) > bands[lane] else zero

        for i in range(length if steps else 0):
            first, stop = max(0, i - band), min(steps, i + band + 1)
            source, size = np.uint64(first * LANES), np.uint64((stop - first) * LANES)
            left = np.uint64((first - i + band) * LANES)
            if channels > 2:
                for at in range(size):
                    rest[left + at] = walls[left + at]
            for channel in range(2, channels):
                value = series[row, i, channel]
                for at in range(size):
                    rest[left + at] += _square(value, lanes[channel, source + at])
            value, next_value = series[row, i, 0], series[row, i, second]
            for at in range(size):
                cost = added[left + at] + _square(value, lanes[0, source + at])
                if channels > 1:
                    cost += _square(next_value, lanes[second, source + at])
                here = left + at + width
                best = cells[here] if cells[here] < cells[here + width] else cells[here + width]
                cells[here] = cost + (best if best < cells[left + at] else cells[left + at])

            if shared_span:
                diagonal = np.uint64((band + 1) * LANES)
                for lane in range(width):
                    is_inside = i < lane_lengths[lane]
                    out[row, lane] = cells[diagonal + lane] if is_inside else out[row, lane]
        for lane in range(LANES if length and not shared_span else 0):
            if lane_lengths[lane]:
                out[row, lane] = cells[(lane_lengths[lane] - length + band + 1) * LANES + lane]
