"""Factor a sparse transition matrix as ``T ≈ H W`` by expectation-maximisation.

Rows of all three sum to 1. The model is that of Szymkowiak-Have, Girolami and Larsen (2006); the
update is our reconstruction, which is also that of NMF under the Kullback-Leibler divergence.
"""

from typing import Any, NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.kernels.jit import summing_kernel

_FLOOR = 1e-100  # an exact zero never recovers
_SETTLED = 1e-6  # the relative gain of a step


class Decomposition(NamedTuple):
    """The two factors, each with a row for a node and a column for a cluster."""

    memberships: Floats  # H: P(cluster | node)
    emissions: Floats  # W transposed: P(node | cluster)
    loss: float  # the mean cross-entropy between the rows of T and of HW


def decompose(transitions: Any, start: Floats, most_steps: int) -> Decomposition:
    """Improve the memberships ``start`` until the loss settles. The loss never rises."""
    rows = transitions.indptr.astype(np.int32), transitions.indices.astype(np.int32)
    memberships, emissions = np.ascontiguousarray(start, np.float64), transitions.T @ start
    loss = np.inf
    for step in range(most_steps + 1):
        emissions = np.maximum(emissions / emissions.sum(axis=0), _FLOOR)
        inward, outward = np.zeros((2, *start.shape))
        before = loss
        loss = _weigh(*rows, transitions.data, memberships, emissions, inward, outward)
        if step == most_steps or before - loss <= _SETTLED * loss:
            break
        memberships, emissions = np.maximum(memberships * inward, _FLOOR), emissions * outward
    return Decomposition(memberships, emissions, loss)


@summing_kernel
def _weigh(
    starts: Ints,
    columns: Ints,
    shares: Floats,
    memberships: Floats,
    emissions: Floats,
    inward: Floats,
    outward: Floats,
) -> float:
    """Return the loss. With ``R = T / HW``, add ``R Wᵀ`` to inward and ``Rᵀ H`` to outward."""
    loss = 0.0
    for row in range(len(memberships)):
        for at in range(starts[row], starts[row + 1]):
            column, predicted = columns[at], 0.0
            for cluster in range(memberships.shape[1]):
                predicted += memberships[row, cluster] * emissions[column, cluster]
            loss -= shares[at] * np.log(predicted)
            ratio = shares[at] / predicted
            for cluster in range(memberships.shape[1]):
                inward[row, cluster] += ratio * emissions[column, cluster]
                outward[column, cluster] += ratio * memberships[row, cluster]
    return loss / len(memberships)
