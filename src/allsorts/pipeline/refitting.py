"""Give a new clustering the numbers and names of an earlier one."""

from dataclasses import replace

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.errors import count_of
from allsorts.core.notes import Moved
from allsorts.model.placement import Assignment
from allsorts.pipeline.result import Result


def carried_over(result: Result, before: Assignment, given_names: tuple[str, ...]) -> Result:
    """The result renumbered so that the fewest objects move from where ``before`` puts them.

    A new cluster gets a number that the earlier model did not use, and a lost one leaves its
    number unused, so that a number never comes to mean another group.
    """
    model, earlier = result.explanation.model, before.labels  # no names are made for it
    n_taken = max(max(before.names) + 1, len(given_names))
    numbers = _matching(result.labels, earlier, model.n_clusters, n_taken)
    renumber = np.append(numbers, -1)
    labels = renumber[result.labels]
    compared = (labels >= 0) & (earlier >= 0)
    n_moved = int(np.count_nonzero(labels[compared] != earlier[compared]))
    notes = [
        moves_note(n_moved, int(compared.sum())),
        *(f"Cluster {number} is new." for number in numbers if number not in before.names),
        *(f"The earlier cluster {n} is gone." for n in before.names if n not in numbers),
    ]
    given_names += ("",) * (n_taken - len(given_names))  # the length remembers lost numbers
    return replace(
        result,
        model=replace(model, numbers=renumber[model.numbers], given_names=given_names),
        placement=replace(result.placement, labels=labels),
        judgement=result.judgement.reordered(np.argsort(numbers)),
        notes=(*result.notes, *notes),
        n_moved=n_moved,
    )


def moves_note(n_moved: int, n_compared: int) -> Moved:
    """The note on how many objects changed cluster."""
    return Moved(
        f"{n_moved:,} of {count_of(n_compared, 'object')} moved from the cluster that the earlier "
        "model gives them."
    )


def _matching(labels: Ints, earlier: Ints, n_clusters: int, n_taken: int) -> Ints:
    """The number for each cluster: an earlier one's, or else the next that is not taken."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    pairs = (labels * n_taken + earlier)[(labels >= 0) & (earlier >= 0)]
    shared = np.bincount(pairs, minlength=n_clusters * n_taken).reshape(n_clusters, n_taken)
    ours, theirs = linear_sum_assignment(shared, maximize=True)
    numbers = np.full(n_clusters, -1)
    numbers[ours] = np.where(shared[ours, theirs] > 0, theirs, -1)
    numbers[numbers < 0] = n_taken + np.arange(np.count_nonzero(numbers < 0))
    return numbers
