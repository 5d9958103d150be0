"""k-means by Lloyd's steps, over the columns that each row has."""

from typing import NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Ints, zero_filled
from allsorts.core.runner import blocks, run_each
from allsorts.kernels.jit import lean_kernel

_MOST_STEPS = 100
_SETTLED = 0.001  # the share of rows that may still be moving at the end
_TRIALS = 3  # candidates for each starting centre, as in greedy k-means++
_AT_ONCE = 16  # differences in a nanosecond
_CACHED, _LEAST_ROWS, _MOST_ROWS = 65_536, 256, 2048  # values and rows in a tile


class Centroids(NamedTuple):
    """The outcome of k-means."""

    labels: Ints
    centres: Floats
    inertia: float


def lloyd(rows: Floats, count: int, rng: np.random.Generator, n_init: int = 10) -> Centroids:
    """The best of several runs from k-means++ starts (Arthur and Vassilvitskii, 2007).

    Rows may have NaN. No cluster is empty, as long as ``count`` rows are distinct.
    """
    points, draws = _Points(rows), rng.random((n_init, count, _TRIALS))

    def best_of(block: slice) -> Centroids:
        runs = (points.settle(points.seeds(each)) for each in draws[block])
        return min(runs, key=lambda run: run.inertia)

    return min(run_each(best_of, blocks(n_init, rows.size * count)), key=lambda run: run.inertia)


def settled(rows: Floats, centres: Floats) -> Centroids:
    """One run from the given centres."""
    return _Points(rows).settle(np.array(centres, np.float32, order="C"))


def means_of(rows: Floats, labels: Ints, count: int) -> Floats:
    """Each cluster's mean of the values that it has; 0 where it has none."""
    return _Totals.of(rows, labels, count).means


def sums_of(rows: Floats, labels: Ints, count: int) -> tuple[Floats, Floats]:
    """Clusters by columns: the sum of the values that are there, and how many they are."""
    totals = _Totals.of(rows, labels, count)
    return totals.sums, totals.counts


class _Totals(NamedTuple):
    """Each row's cluster, and what the clusters add up to."""

    labels: Ints
    sizes: Ints
    sums: Floats
    counts: Floats
    means: Floats

    @classmethod
    def empty(cls, n_rows: int, count: int, width: int) -> "_Totals":
        labels, sizes, shape = np.full(n_rows, -1, np.int32), np.zeros(count, int), (count, width)
        return cls(labels, sizes, np.zeros(shape), np.zeros(shape), np.empty(shape, np.float32))

    @classmethod
    def of(cls, rows: Floats, labels: Ints, count: int) -> "_Totals":
        totals = cls.empty(len(rows), count, rows.shape[1])
        _transfer(np.ascontiguousarray(rows, np.float32), labels.astype(np.int32), *totals)
        return totals


class _Points:
    """Rows in both layouts: they are compared by column, and added up by row."""

    def __init__(self, rows: Floats) -> None:
        self.rows = np.ascontiguousarray(rows, np.float32)
        self.by_column = np.ascontiguousarray(rows.T, np.float32)
        self.tile = min(max(_CACHED // max(rows.shape[1], 1), _LEAST_ROWS), _MOST_ROWS)

    def seeds(self, draws: Floats) -> Floats:
        """A centre for each row of draws: a row that is likelier the farther from those before."""
        size, chosen = len(self.rows), np.zeros(len(draws), np.int64)
        nearest = np.full(size, np.inf, np.float32)
        room = np.empty(self.tile, np.float32), np.empty(size, np.int32), np.empty_like(nearest)
        _seed(self.rows, self.by_column, draws, *room, nearest, chosen)
        return zero_filled(self.rows[chosen])

    def settle(self, centres: Floats) -> Centroids:
        """Lloyd's steps, which overwrite the centres."""
        size, totals = len(self.rows), _Totals.empty(len(self.rows), *centres.shape)
        found, nearest = np.zeros(size, np.int32), np.empty(size, np.float32)
        row_blocks = blocks(size, centres.size / _AT_ONCE, self.tile)

        def search(block: slice) -> None:
            squares = np.empty(self.tile, np.float32)
            _search(self.by_column, centres, block.start, block.stop, squares, found, nearest)

        for step in range(_MOST_STEPS):
            nearest.fill(np.inf)
            if len(row_blocks) == 1:  # a small step takes less time than the runner would
                search(row_blocks[0])
            else:
                run_each(search, row_blocks)
            n_moved, n_empty = _transfer(self.rows, found, *totals)
            if (n_moved <= _SETTLED * size and not n_empty) or step == _MOST_STEPS - 1:
                break
            centres[:] = totals.means
            for slot in np.flatnonzero(totals.sizes == 0) if n_empty else ():
                farthest = nearest.argmax()
                centres[slot], nearest[farthest] = zero_filled(self.rows[farthest]), 0
        return Centroids(totals.labels, centres, float(nearest.sum()))


@lean_kernel
def _search(
    by_column: Floats,
    centres: Floats,
    start: int,
    stop: int,
    squares: Floats,
    found: Ints,
    nearest: Floats,
) -> None:
    """Note any centre that is nearer to a row than ``nearest``. A centre's gap counts as 0."""
    zero = np.float32(0)
    while start < stop:
        first, size = np.uint64(start), len(squares)
        size = size if size < stop - start else stop - start
        for slot in range(len(centres)):
            for at in range(size):
                squares[at] = zero
            for column in range(len(by_column)):
                middle = centres[slot, column]
                middle = middle if middle == middle else zero
                for at in range(size):
                    difference = by_column[column, first + np.uint64(at)] - middle
                    square = difference * difference
                    squares[at] += square if square > 0 else zero
            for at in range(size):
                row = first + np.uint64(at)  # unsigned, so not checked for being negative
                is_nearer = squares[at] < nearest[row]
                found[row] = np.int32(slot) if is_nearer else found[row]
                nearest[row] = squares[at] if is_nearer else nearest[row]
        start += size


@lean_kernel
def _seed(
    rows: Floats,
    by_column: Floats,
    draws: Floats,
    squares: Floats,
    found: Ints,
    trial: Floats,
    nearest: Floats,
    chosen: Ints,
) -> None:
    """Each slot tries a row for each of its draws, and then goes over the best again to keep it."""
    size, total = len(rows), 0.0
    start = size - len(nearest)  # 0, for which as a literal `_search` would be compiled again
    for slot in range(len(draws)):
        least, chosen[slot] = np.inf, np.int64(draws[0, 0] * size)
        for turn in range(0 if slot else _TRIALS, _TRIALS + 1):
            row, out = chosen[slot], nearest
            if turn < _TRIALS:
                row, left, out = 0, draws[slot, turn] * total - nearest[0], trial
                while left >= 0 and row < size - 1:
                    row += 1
                    left -= nearest[row]
                for at in range(size):
                    trial[at] = nearest[at]
            _search(by_column, rows[row : row + 1], start, size, squares, found, out)
            loss = 0.0
            for at in range(size):
                loss += out[at]
            if loss < least:
                least, chosen[slot] = loss, row
        total = least


@lean_kernel
def _transfer(
    rows: Floats,
    found: Ints,
    labels: Ints,
    sizes: Ints,
    sums: Floats,
    counts: Floats,
    means: Floats,
) -> tuple[int, int]:
    """Only rows that change cluster touch the totals. Counts them, and the empty clusters."""
    n_moved = n_empty = 0
    for row in range(len(rows)):
        old, new = labels[row], found[row]
        if old != new:
            n_moved, labels[row] = n_moved + 1, new
            for side in range(1 if old < 0 else 2):
                slot, sign = (old, -1) if side else (new, 1)
                sizes[slot] += sign
                for column in range(rows.shape[1]):
                    value = rows[row, column]
                    sums[slot, column] += sign * value if value == value else 0.0
                    counts[slot, column] += sign if value == value else 0
    for slot in range(len(sizes)):
        n_empty += sizes[slot] == 0
        for column in range(rows.shape[1]):
            count = counts[slot, column]
            means[slot, column] = sums[slot, column] / count if count else 0.0
    return n_moved, n_empty
