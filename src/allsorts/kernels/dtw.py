"""Banded dynamic time warping, vectorised across pairs.

One cell of the warping table depends on its neighbours, so a single pair cannot use the vector
unit. One series is therefore warped against `LANES` others at once, stored step by step.
"""

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.kernels.jit import kernel

LANES = 64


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
    found: Floats = np.empty((len(series), LANES), dtype)
    for start in range(0, len(others), LANES):
        members = by_length[start : start + LANES]
        lane_lengths = np.zeros(LANES, np.int64)
        lane_lengths[: len(members)] = other_lengths[members]
        steps = lane_lengths.max()
        lanes: Floats = np.zeros((steps, others.shape[2], LANES), dtype)
        lanes[:, :, : len(members)] = others[members, :steps].transpose(1, 2, 0)
        _warp(series, lengths, lanes, lane_lengths, int(window), shared_span, found)
        costs[:, members] = found[:, : len(members)]
    return costs


@kernel
def _warp(
    series: Floats,
    lengths: Ints,
    lanes: Floats,
    lane_lengths: Ints,
    window: int,
    shared_span: bool,
    out: Floats,
) -> None:
    steps, channels, _ = lanes.shape
    zero, never = lanes.dtype.type(0), lanes.dtype.type(np.inf)
    table = np.empty((2, steps + 2, LANES), lanes.dtype)  # two rows; cell j is stored at j + 1
    rest = np.zeros(LANES, lanes.dtype)  # the cost of the channels after the first
    bands = np.empty(LANES, np.int64)
    for row in range(len(series)):
        length = min(lengths[row], steps) if shared_span else lengths[row]
        band = window
        for lane in range(LANES):
            out[row, lane] = np.nan
            stretched = not shared_span and lane_lengths[lane] > 0
            bands[lane] = max(window, abs(length - lane_lengths[lane])) if stretched else window
            band = max(band, bands[lane])
        for j in range(min(steps, band + 1) + 1):
            for lane in range(LANES):
                table[1, j, lane] = never if j else zero

        for i in range(length):
            now, before = i & 1, 1 - (i & 1)
            first, stop = max(0, i - band), min(steps, i + band + 1)
            for lane in range(LANES):
                table[now, min(first, steps), lane] = never
                table[now, stop + 1, lane] = never
            for j in range(first, stop):
                for channel in range(1, channels):
                    value, others = series[row, i, channel], lanes[j, channel]
                    for lane in range(LANES):
                        square = (value - others[lane]) * (value - others[lane])
                        so_far = rest[lane] if channel > 1 else zero
                        rest[lane] = so_far + (square if square > 0 else zero)
                value, others = series[row, i, 0], lanes[j, 0]
                diagonal, above = table[before, j], table[before, j + 1]
                left, cell = table[now, j], table[now, j + 1]
                for lane in range(LANES):
                    square = (value - others[lane]) * (value - others[lane])
                    best = diagonal[lane] if diagonal[lane] < above[lane] else above[lane]
                    best = best if best < left[lane] else left[lane]
                    cell[lane] = best + (rest[lane] + (square if square > 0 else zero))
                if abs(i - j) > window:
                    for lane in range(LANES):
                        cell[lane] = never if abs(i - j) > bands[lane] else cell[lane]

            if shared_span or i == length - 1:
                for lane in range(LANES):
                    if shared_span and i < lane_lengths[lane]:
                        out[row, lane] = table[now, i + 1, lane]
                    elif not shared_span and lane_lengths[lane]:
                        out[row, lane] = table[now, lane_lengths[lane], lane]
