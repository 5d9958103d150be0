"""Which objects are most worth labelling next."""

from typing import Any

import numpy as np

from allsorts.core.arrays import Floats, Ints, zero_filled
from allsorts.kernels.lloyd import lloyd
from allsorts.methods import Assigner
from allsorts.model.groundwork import Groundwork
from allsorts.steering.relevance import sample_under
from allsorts.steering.sampling import searched_rows


def worth_labelling(groundwork: Groundwork, assigner: Assigner, count: int) -> list[Any]:
    """The ids of up to ``count`` objects that are no examples yet.

    First comes the centre of each cluster that has no example. Then the less sure half of the
    objects is cut into cells, and each offers its centre (after Zhdanov, 2019).
    """
    is_example = groundwork.objects.is_example[groundwork.rows]
    rows = np.union1d(searched_rows(groundwork, 0), np.flatnonzero(is_example & groundwork.is_core))
    space, is_example = groundwork.space.take(rows), is_example[rows]
    sample, memberships = sample_under(space.feature_weights, space), assigner.memberships(space)
    points, labels = zero_filled(sample.weighted(sample.rows)), memberships.argmax(axis=1)
    uncovered = np.flatnonzero(~np.isin(labels, labels[is_example]))
    found = _centres(points, uncovered, labels[uncovered])
    others = np.setdiff1d(np.flatnonzero(~is_example), found)
    if count > len(found) and len(others):
        ranked = np.sort(np.pad(memberships[others], [(0, 0), (1, 0)]), axis=1)
        by_margin = others[np.argsort(ranked[:, -1] - ranked[:, -2], kind="stable")]
        unsure = by_margin[: max(len(others) // 2, count)]
        n_cells = min(count - len(found), len(np.unique(points[unsure], axis=0)))
        cells = lloyd(points[unsure], n_cells, groundwork.generator(), n_init=1).labels
        found += _centres(points, unsure, cells)
    return groundwork.objects.ids.gather(groundwork.rows[rows[found[:count]]]).to_list()


def _centres(points: Floats, rows: Ints, labels: Ints) -> list[int]:
    """Of the rows with each label, the one nearest to their mean; the commonest label first."""
    used, sizes = np.unique(labels, return_counts=True)
    members = (rows[labels == label] for label in used[np.argsort(-sizes, kind="stable")])
    return [
        int(own[np.square(points[own] - points[own].mean(axis=0)).sum(axis=1).argmin()])
        for own in members
    ]
