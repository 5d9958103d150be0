"""The map: the flat view of the objects in which the clusters overlap least.

It is a linear projection, which cannot tear a continuum apart as neighbour embeddings do. It is
chosen among a few principal components only: with many, some view would separate any labels.
"""

import numpy as np

from allsorts.algorithms.gaussian import MultivariateNormal
from allsorts.core.arrays import Floats, Ints, column_means, one_hot, zero_filled
from allsorts.kernels.linalg import leading_directions, with_fixed_signs

_OBJECTS_A_COMPONENT, _MOST_COMPONENTS = 20, 24
_MOST_CLUSTERS = 40  # whose overlaps are weighed
_MOST_PATTERNS, _MOST_REGRESSED = 100, 500  # of gaps; columns. Other gaps stay at the mean
_STARTS, _STEPS = 12, 60
_RIDGE = 0.1  # of the mean variance, so that a field that is constant in clusters stays finite


def flat_view(points: Floats, places: Ints) -> Floats:
    """Two coordinates for each object. The second is 0 if the objects lie on a line."""
    filled = _filled(points)
    count = int(places.max()) + 1
    room = min(2 * count, len(filled) // _OBJECTS_A_COMPONENT, _MOST_COMPONENTS)
    scores = filled @ leading_directions(filled, max(room, 2))[0]
    if scores.shape[1] <= 2 or count == 1:
        return np.pad(scores, [(0, 0), (0, 2)])[:, :2]
    members = one_hot(places, count)
    sizes = members.sum(axis=0)
    centres = members.T @ scores / sizes[:, None]
    within = np.cov((scores - centres[places]).T)
    within += _RIDGE * scores.var(axis=0).mean() * np.eye(len(within))
    whitening = np.linalg.inv(np.linalg.cholesky(within)).T
    largest = np.argsort(-sizes, kind="stable")[:_MOST_CLUSTERS]
    whitened, centres = scores @ whitening, centres[largest] @ whitening
    if count == 2:  # one axis parts them; the other shows what else varies most
        first = (centres[0] - centres[1]) / (np.linalg.norm(centres[0] - centres[1]) or 1)
        rest = scores - np.outer(across := whitened @ first, across @ scores / (across @ across))
        second = rest @ leading_directions(rest, 1)[0][:, 0]
        return np.column_stack([across, second / second.std()])
    flat = whitened @ _least_overlapping(centres, sizes[largest])
    return flat @ with_fixed_signs(np.linalg.eigh(np.cov(flat.T))[1][:, ::-1])


def _filled(points: Floats) -> Floats:
    """Centred, with gaps regressed on what the object has. The labels have no say.

    Left at the mean, all who lack a part would form an island beside their cluster.
    """
    centred = points - column_means(points)
    gaps, filled = np.isnan(points), zero_filled(centred)
    if gaps.any() and filled.any() and filled.shape[1] <= _MOST_REGRESSED:
        normal = MultivariateNormal(np.zeros(filled.shape[1]), filled.T @ filled / len(filled))
        patterns = [row.tobytes() for row in np.packbits(gaps, axis=1)]
        _, codes, sizes = np.unique(patterns, return_inverse=True, return_counts=True)
        rows = np.isin(codes, np.argsort(-sizes, kind="stable")[:_MOST_PATTERNS])
        filled[rows] = normal.filled(centred[rows], _RIDGE * normal.covariance.diagonal().mean())
    return filled - filled.mean(axis=0)


def _least_overlapping(centres: Floats, sizes: Floats) -> Floats:
    """Two orthonormal axes, by descent from several starts on the overlap of all pairs."""
    first, second = np.triu_indices(len(centres), 1)
    gaps, stakes = centres[first] - centres[second], np.sqrt(sizes[first] * sizes[second])
    views = np.random.default_rng(0).standard_normal((_STARTS, centres.shape[1], 2))
    views = np.linalg.qr(gaps.T @ gaps @ views + 1e-6 * views)[0]
    for step in np.geomspace(0.5, 0.02, _STEPS):
        seen = gaps @ views
        closeness = 1 / (1 + np.square(seen).sum(axis=2) / 4)
        slope = gaps.T @ (seen * (stakes * closeness**2)[..., None])
        slope -= views @ (views.mT @ slope)
        slope /= np.linalg.norm(slope, axis=(1, 2), keepdims=True) + 1e-12
        views = np.linalg.qr(views + step * slope)[0]
    return views[(closeness @ stakes).argmin()]
