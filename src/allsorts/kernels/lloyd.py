"""k-means by Lloyd's steps, over the columns that each row has.

A squared distance is a sum of products, ``Σ x² - 2 Σ x c + Σ c²`` over the row's columns, so those
of many rows and centres are one matrix product. It is taken in float64, in which nothing that
float32 can tell apart is lost by the subtraction.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.runner import blocks, run_each
from allsorts.kernels.jit import lean_kernel

_MOST_STEPS = 100
_SETTLED = 0.001  # the share of rows that may still be moving at the end
_TRIALS = 3  # candidates for each starting centre, as in greedy k-means++
_CANCELLATION = 1e-14  # of a row's squared norm; a squared distance below it is rounding error
_CACHED, _LEAST_ROWS = 32_768, 256  # distances taken at a time, and rows that pay for a product
_ONE, _NORM = -2, -1  # the last two terms of a row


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

    bests = run_each(best_of, blocks(n_init, len(rows) * points.row_work(count)))
    return min(bests, key=lambda run: run.inertia)


def settled(rows: Floats, centres: Floats) -> Centroids:
    """One run from the given centres."""
    points = _Points(rows)
    totals = np.ones((len(centres), points.terms.shape[1]))
    totals[:, : rows.shape[1]] = centres
    return points.settle(totals)


def means_of(rows: Floats, labels: Ints, count: int) -> Floats:
    """Each cluster's mean of the values that it has; 0 where it has none."""
    sums, counts = sums_of(rows, labels, count)
    return (sums / counts.clip(1)).astype(np.float32)


def sums_of(rows: Floats, labels: Ints, count: int) -> tuple[Floats, Floats]:
    """Clusters by columns: the sum of the values that are there, and how many they are."""
    sums, counts = np.zeros((2, count, rows.shape[1]))
    _add_up(np.ascontiguousarray(rows, np.float32), labels.astype(np.int32), sums, counts)
    return sums, counts


class _Points:
    """Rows as the terms of their squared distances.

    The terms are the values with 0 for a gap, an indicator for each column that has gaps, a 1, and
    the squared norm. So their totals over a cluster also hold the sums and counts of its mean.
    """

    def __init__(self, rows: Floats) -> None:
        rows, width = rows.astype(np.float32, copy=False), rows.shape[1]
        gaps = np.isnan(rows)
        gappy = np.flatnonzero(gaps.any(axis=0)) if gaps.any() else np.empty(0, int)
        self.terms = np.ones((len(rows), width + len(gappy) + 2))
        values = self.terms[:, :width]
        values[:] = rows
        self.counted_in = np.full(width, width + len(gappy))  # for each column, a term
        if len(gappy):
            values[gaps] = 0
            self.terms[:, width:_ONE] = ~gaps[:, gappy]
            self.counted_in[gappy] = width + np.arange(len(gappy))
        self.terms[:, _NORM] = np.einsum("ij,ij->i", values, values)

    def row_work(self, count: int) -> float:
        """Roughly how many nanoseconds it takes to find a row's nearest centre."""
        return count * (self.terms.shape[1] + 8) / 16

    def means(self, totals: Floats) -> tuple[Floats, Floats]:
        """The centres with these totals, and their factors for each term."""
        centres = np.empty((len(totals), len(self.counted_in)), np.float32)
        factors = np.zeros(totals.shape)
        _divide(totals, self.counted_in, centres, factors)
        return centres, factors

    def seeds(self, draws: Floats) -> Floats:
        """The terms of a row for each row of draws, each likelier the farther from those before."""
        nearest, chosen = np.full(len(self.terms), np.inf), []
        trials = (draws[0, :1] * len(self.terms)).astype(int)
        for slot in range(len(draws)):
            if slot:
                running = nearest.cumsum()
                trials = running[:-1].searchsorted(draws[slot] * running[-1], "right")
            squares = self.means(self.terms[trials])[1] @ self.terms.T
            np.minimum(squares, nearest, out=squares)
            best = squares.sum(axis=1).astype(np.float32).argmin()
            nearest = np.maximum(squares[best], 0)
            chosen.append(trials[best])
        return self.terms[chosen]

    def settle(self, start: Floats) -> Centroids:
        """Lloyd's steps from the centres whose totals are ``start``."""
        size, totals = len(self.terms), np.zeros(start.shape)
        labels, found = np.full(size, -1, np.int32), np.zeros(size, np.int32)
        nearest, row_blocks = np.empty(size, np.float32), blocks(size, self.row_work(len(start)))
        for _ in range(_MOST_STEPS):
            centres, factors = self.means(start)
            nearest.fill(np.inf)
            run_each(partial(self._search, factors, found, nearest), row_blocks)
            n_moved = _transfer(self.terms, found, labels, totals)
            start, is_full = totals, totals[:, _ONE].all()
            if is_full and n_moved <= _SETTLED * size:
                break
            if not is_full:
                start, empty = totals.copy(), np.flatnonzero(totals[:, _ONE] == 0)
                start[empty] = self.terms[np.resize(np.argsort(-nearest, kind="stable"), len(empty))]
        return Centroids(labels, centres, float(nearest.sum(dtype=np.float64)))

    def _search(self, factors: Floats, found: Ints, nearest: Floats, block: slice) -> None:
        step = max(_CACHED // len(factors), _LEAST_ROWS)
        for start in range(block.start, block.stop, step):
            rows = slice(start, min(start + step, block.stop))
            _take_least(factors @ self.terms[rows].T, found[rows], nearest[rows])


@lean_kernel
def _add_up(rows: Floats, labels: Ints, sums: Floats, counts: Floats) -> None:
    for row in range(len(rows)):
        label = labels[row]
        for column in range(rows.shape[1]):
            value = rows[row, column]
            if value == value:
                sums[label, column] += value
                counts[label, column] += 1


@lean_kernel
def _divide(totals: Floats, counted_in: Ints, centres: Floats, factors: Floats) -> None:
    for slot in range(len(totals)):
        factors[slot, _NORM] = 1 - _CANCELLATION
        for column in range(len(counted_in)):
            count = totals[slot, counted_in[column]]
            centres[slot, column] = totals[slot, column] / count if count else 0
            centre = np.float64(centres[slot, column])
            factors[slot, column] = -2 * centre
            factors[slot, counted_in[column]] += centre * centre


@lean_kernel
def _take_least(squares: Floats, found: Ints, nearest: Floats) -> None:
    """Squares are rounded first, so that ties are ties, and go to the first centre."""
    for slot in range(len(squares)):
        for at in range(len(nearest)):
            square = np.float32(squares[slot, at] if squares[slot, at] > 0 else 0)
            is_nearer = square < nearest[at]
            found[at] = np.int32(slot) if is_nearer else found[at]
            nearest[at] = square if is_nearer else nearest[at]


@lean_kernel
def _transfer(terms: Floats, found: Ints, labels: Ints, totals: Floats) -> int:
    """Only rows that change cluster touch the totals. Returns how many they are."""
    n_moved = 0
    for row in range(len(terms)):
        old, new = labels[row], found[row]
        if old != new:
            n_moved, labels[row] = n_moved + 1, new
            for term in range(terms.shape[1]):
                totals[new, term] += terms[row, term]
                if old >= 0:
                    totals[old, term] -= terms[row, term]
    return n_moved
