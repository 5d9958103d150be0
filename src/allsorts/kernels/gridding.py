"""Put irregular readings on even steps."""

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.kernels.jit import kernel


def on_steps(offsets: Ints, positions: Floats, values: Floats, n_steps: int) -> Floats:
    """Readings as (objects, steps, channels), from their increasing positions counted in steps.

    The readings nearest to a step are averaged, and the steps between them interpolated. A channel
    keeps its first and last value out to the object's first and last step. Later steps, and a
    channel that was never read, are NaN. Readings outside the steps are dropped.
    """
    out = np.full((len(offsets) - 1, n_steps, values.shape[1]), np.nan, np.float32)
    _fill(
        offsets.astype(np.int64),
        np.ascontiguousarray(positions, np.float64),
        np.ascontiguousarray(values, np.float32),
        out,
    )
    return out


@kernel
def _fill(offsets: Ints, positions: Floats, values: Floats, out: Floats) -> None:
    _, n_steps, channels = out.shape
    counts, sums, places = np.empty(n_steps), np.empty(n_steps), np.empty(n_steps)
    for row in range(len(out)):
        length = 0
        for at in range(offsets[row], offsets[row + 1]):
            if positions[at] >= -0.5:
                length = int(min(positions[at] + 1.5, n_steps))
        for channel in range(channels):
            counts[:] = sums[:] = places[:] = 0
            for at in range(offsets[row], offsets[row + 1]):
                if -0.5 <= positions[at] < n_steps - 0.5 and not np.isnan(values[at, channel]):
                    step = int(positions[at] + 0.5)
                    counts[step] += 1
                    sums[step] += values[at, channel]
                    places[step] += positions[at]

            step, place, value = 0, -1.0, np.nan
            for knot in range(length):
                if counts[knot]:
                    next_place, next_value = places[knot] / counts[knot], sums[knot] / counts[knot]
                    slope = 0.0 if np.isnan(value) else (next_value - value) / (next_place - place)
                    place, value = next_place, next_value
                    while step <= place:
                        out[row, step, channel] = value - slope * (place - step)
                        step += 1
            for rest in range(step, length):
                out[row, rest, channel] = value


@kernel
def lengths_of(gridded: Floats) -> Ints:
    """How many steps each series has before its padding."""
    lengths = np.zeros(len(gridded), np.int64)
    for row in range(len(gridded)):
        for step in range(gridded.shape[1], 0, -1):
            for value in gridded[row, step - 1]:
                lengths[row] = step if value == value else lengths[row]
            if lengths[row]:
                break
    return lengths


@kernel
def pooled(gridded: Floats, stride: int) -> Floats:
    """The series with every ``stride`` steps as one: the mean of those that are known."""
    n_objects, n_steps, channels = gridded.shape
    out = np.empty((n_objects, -(-n_steps // stride), channels), np.float32)
    for row in range(n_objects):
        for pool in range(out.shape[1]):
            for channel in range(channels):
                total = count = np.float32(0)
                for step in range(pool * stride, min((pool + 1) * stride, n_steps)):
                    value = gridded[row, step, channel]
                    if value == value:
                        total, count = total + value, count + np.float32(1)
                out[row, pool, channel] = total / count
    return out
