"""Numbering clusters: from the largest, or as an earlier model did."""

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.errors import count_of
from allsorts.model.names import ClusterNames
from allsorts.model.totals import Totals


def largest_first(totals: Totals, clusters: list[int]) -> Ints:
    """A new number for each label, or -1 if it is unused. Equal sizes go by first appearance."""
    firsts = {label: at for at, label in enumerate(dict.fromkeys(totals.order))}
    by_size = sorted(clusters, key=lambda label: (-totals.weights[label], firsts.get(label, 0)))
    numbers = np.full(totals.n_numbers, -1)
    numbers[by_size] = np.arange(len(by_size))
    return numbers


def carried_over(numbers: Ints, totals: Totals, earlier: ClusterNames) -> Ints:
    """Other numbers, with which the fewest objects move.

    A new cluster gets a number that the earlier model did not use, and a lost one leaves its
    number unused, so that a number never comes to mean another group.
    """
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    n_taken, labels = len(earlier.settled), np.argsort(numbers)[np.count_nonzero(numbers < 0) :]
    shared = np.column_stack([totals.sums["earlier", n][labels] for n in range(n_taken)])
    ours, theirs = linear_sum_assignment(shared, maximize=True)
    kept = np.full(len(labels), -1)
    kept[ours] = np.where(shared[ours, theirs] > 0, theirs, -1)
    kept[kept < 0] = n_taken + np.arange(np.count_nonzero(kept < 0))
    return np.append(kept, -1)[numbers]


def moves_since(earlier: list[int], totals: Totals, clusters: list[int]) -> tuple[int, list[str]]:
    """How many objects have another number than an earlier model gives them, and notes on that."""
    n_compared = int(sum(totals.sums["earlier", n][:-1].sum() for n in earlier))
    n_moved = n_compared - int(sum(totals.sums["earlier", n][n] for n in earlier if n in clusters))
    return n_moved, [
        f"{n_moved:,} of {count_of(n_compared, 'object')} moved from the cluster that the earlier "
        "model gives them.",
        *(f"Cluster {number} is new." for number in clusters if number not in earlier),
        *(f"The earlier cluster {n} is gone." for n in earlier if n not in clusters),
    ]
