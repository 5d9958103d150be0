"""Which objects are most worth labelling next."""

from typing import Any

import numpy as np

from allsorts.core.arrays import zero_filled
from allsorts.kernels.lloyd import lloyd
from allsorts.methods import Assigner
from allsorts.model.groundwork import Groundwork
from allsorts.steering.relevance import sample_under
from allsorts.steering.sampling import searched_rows

_MOST_CELLS = 200
_LEAST_DOUBT = 0.05  # so that, where all is sure, the largest cell comes first


def worth_labelling(groundwork: Groundwork, assigner: Assigner, count: int) -> list[Any]:
    """The ids of up to ``count`` objects, each typical of many that are in doubt.

    The objects are cut into more cells than there are examples, and the cells without one offer
    their central member (after Hacohen, Dekel and Weinshall, 2022).
    """
    is_example = groundwork.objects.is_example[groundwork.rows]
    rows = np.union1d(searched_rows(groundwork, 0), np.flatnonzero(is_example & groundwork.is_core))
    space, is_example = groundwork.space.take(rows), is_example[rows]
    sample = sample_under(space.feature_weights, space)
    points = zero_filled(sample.weighted(sample.rows))
    n_cells = min(np.count_nonzero(is_example), _MOST_CELLS) + count
    n_cells = min(n_cells, len(np.unique(points, axis=0)))
    cells = lloyd(points, n_cells, groundwork.generator(), n_init=1)
    doubt = 1 - assigner.memberships(space).max(axis=1) + _LEAST_DOUBT
    worth = np.bincount(cells.labels, doubt, n_cells)
    n_examples = np.bincount(cells.labels, is_example, n_cells)
    remoteness = np.square(points - cells.centres[cells.labels]).sum(axis=1)
    found = []
    for cell in np.lexsort([-worth, n_examples]):
        if len(members := np.flatnonzero((cells.labels == cell) & ~is_example)):
            found.append(rows[members[remoteness[members].argmin()]])
    return groundwork.objects.ids.gather(groundwork.rows[found[:count]]).to_list()
