"""k-means by Lloyd's steps, over the columns that each row has."""

from typing import NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.kernels.jit import summing_kernel

_MOST_STEPS = 100
_SETTLED = 0.001  # the share of rows that may still be moving at the end
_TRIALS = 3  # candidates for each starting centre, as in greedy k-means++


class Centroids(NamedTuple):
    """The outcome of k-means."""

    labels: Ints
    centres: Floats
    inertia: float


def lloyd(rows: Floats, count: int, rng: np.random.Generator, n_init: int = 10) -> Centroids:
    """The best of several runs from k-means++ starts (Arthur and Vassilvitskii, 2007).

    Rows may have NaN. No cluster is empty, as long as ``count`` rows are distinct.
    """
    by_column = np.ascontiguousarray(rows.T, np.float32)
    runs = []
    for _ in range(n_init):
        centres = np.empty((count, len(by_column)), np.float32)
        labels = np.full(len(rows), -1, np.int32)
        _seed(by_column, rng.random((count, _TRIALS)), centres)
        runs.append(Centroids(labels, centres, _settle(by_column, centres, labels)))
    return min(runs, key=lambda run: run.inertia)


def settled(rows: Floats, centres: Floats) -> Centroids:
    """One run from the given centres."""
    centres, labels = np.array(centres, np.float32), np.full(len(rows), -1, np.int32)
    inertia = _settle(np.ascontiguousarray(rows.T, np.float32), centres, labels)
    return Centroids(labels, centres, inertia)


def means_of(rows: Floats, labels: Ints, count: int) -> Floats:
    """Each cluster's mean of the values that it has; 0 where it has none."""
    sums, counts = sums_of(rows, labels, count)
    return (sums / counts.clip(1)).astype(np.float32)


@summing_kernel
def sums_of(rows: Floats, labels: Ints, count: int) -> tuple[Floats, Floats]:
    """Clusters by columns: the sum of the values that are there, and how many they are."""
    sums, counts = np.zeros((count, rows.shape[1])), np.zeros((count, rows.shape[1]))
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            if rows[row, column] == rows[row, column]:
                sums[labels[row], column] += rows[row, column]
                counts[labels[row], column] += 1
    return sums, counts


@summing_kernel
def _squares(by_column: Floats, centre: Floats, out: Floats) -> None:
    zero = np.float32(0)
    out[:] = 0
    for column in range(len(by_column)):
        values, middle = by_column[column], centre[column]
        for at in range(len(out)):
            square = (values[at] - middle) * (values[at] - middle)
            out[at] += square if square > 0 else zero


@summing_kernel
def _move_to(by_column: Floats, row: int, centre: Floats) -> None:
    for column in range(len(by_column)):
        value = by_column[column, row]
        centre[column] = value if value == value else 0


@summing_kernel
def _seed(by_column: Floats, draws: Floats, centres: Floats) -> None:
    n_rows = by_column.shape[1]
    nearest, squares = np.empty(n_rows, np.float32), np.empty(n_rows, np.float32)
    _move_to(by_column, int(draws[0, 0] * n_rows), centres[0])
    _squares(by_column, centres[0], nearest)
    total = nearest.sum()
    for slot in range(1, len(centres)):
        best, least = 0, np.float32(np.inf)
        for draw in draws[slot]:
            row, left = 0, draw * total - nearest[0]
            while left >= 0 and row < n_rows - 1:
                row += 1
                left -= nearest[row]
            _move_to(by_column, row, centres[slot])
            _squares(by_column, centres[slot], squares)
            loss = np.float32(0)
            for at in range(n_rows):
                loss += squares[at] if squares[at] < nearest[at] else nearest[at]
            if loss < least:
                best, least = row, loss
        _move_to(by_column, best, centres[slot])
        _squares(by_column, centres[slot], squares)
        for at in range(n_rows):
            nearest[at] = squares[at] if squares[at] < nearest[at] else nearest[at]
        total = least


@summing_kernel
def _settle(by_column: Floats, centres: Floats, labels: Ints) -> float:
    """Only rows that change cluster touch the sums, so a late step is little more than a scan."""
    n_columns, n_rows = by_column.shape
    sums, counts = np.zeros(centres.shape), np.zeros(centres.shape)
    sizes = np.zeros(len(centres), np.int64)
    nearest, squares = np.empty(n_rows, np.float32), np.empty(n_rows, np.float32)
    found = np.zeros(n_rows, np.int32)
    for step in range(_MOST_STEPS):
        nearest[:] = np.inf
        for slot in range(len(centres)):
            _squares(by_column, centres[slot], squares)
            for at in range(n_rows):
                is_nearer = squares[at] < nearest[at]
                found[at] = np.int32(slot) if is_nearer else found[at]
                nearest[at] = squares[at] if is_nearer else nearest[at]
        moved = 0
        for at in range(n_rows):
            old, new = labels[at], found[at]
            if old != new:
                moved += 1
                labels[at] = new
                sizes[new] += 1
                if old >= 0:
                    sizes[old] -= 1
                for column in range(n_columns):
                    value = by_column[column, at]
                    if value == value:
                        sums[new, column] += value
                        counts[new, column] += 1
                        if old >= 0:
                            sums[old, column] -= value
                            counts[old, column] -= 1
        if (moved <= _SETTLED * n_rows and sizes.min() > 0) or step == _MOST_STEPS - 1:
            break
        for slot in range(len(centres)):
            for column in range(n_columns):
                centres[slot, column] = sums[slot, column] / max(counts[slot, column], 1)
            if not sizes[slot]:
                farthest = int(nearest.argmax())
                _move_to(by_column, farthest, centres[slot])
                nearest[farthest] = 0
    return float(nearest.sum())
