"""The kernels: how strongly an object is drawn to each node. The formulas are reconstructed."""

from typing import Any

import numpy as np
from scipy import sparse

from allsorts.algorithms.graph import Graph
from allsorts.core.arrays import Floats
from allsorts.core.stored import Stored
from allsorts.kernels.euclidean import project, squared_distances, unit_rows

_TRIED = np.geomspace(0.05, 20, 53)  # bandwidths, in median distances to the nearest node
_MOST_KEPT = 0.5  # the mean chance of staying put, above which a walk finds no clusters
_FALLBACK_NEIGHBOUR = 10
_NEGLIGIBLE = 1e-6  # of the largest weight
_UNRELATED = 1e12  # the squared distance of a pair that shares no coordinate


class GaussianKernel(Stored, tag="gaussian"):
    """``exp(-d² / 2h²)`` on the coordinates, without the constant, which cancels."""

    coordinates: Floats
    bandwidth: float

    def weights(self, coordinates: Floats) -> Graph:
        """Objects by nodes. A row is relative to its largest, so that none underflows."""
        squares = _squares(coordinates, self.coordinates)
        return _sparse(np.exp((squares.min(axis=1)[:, None] - squares) / (2 * self.bandwidth**2)))


class CosineKernel(Stored, tag="cosine"):
    """The cosine of the coordinates, where it is positive."""

    coordinates: Floats

    def weights(self, coordinates: Floats) -> Graph:
        """Objects by nodes. An object that points at none is drawn to all alike."""
        rows, nodes = (unit_rows(np.nan_to_num(x)) for x in (coordinates, self.coordinates))
        cosines = project(rows, nodes.T)
        return _sparse(np.where(cosines.max(axis=1, keepdims=True) > _NEGLIGIBLE, cosines, 1))


def parzen_errors(squares: Floats, n_dimensions: int, bandwidths: Floats) -> Floats:
    """For each bandwidth, the mean of ``-ln p`` under the Gaussian Parzen density.

    ``squares`` are squared distances from held-out points to nodes; infinity leaves a node out.
    """
    nearest = squares.min(axis=1)
    beyond, sizes = squares - nearest[:, None], np.isfinite(squares).sum(axis=1)
    errors = [
        np.mean(nearest / spread - np.log(np.exp(-beyond / spread).sum(axis=1) / sizes))
        for spread in (2 * bandwidths**2).tolist()
    ]
    return np.array(errors) + n_dimensions * np.log(np.sqrt(2 * np.pi) * bandwidths)


def choose_bandwidth(coordinates: Floats) -> tuple[float, dict[str, Any]]:
    """The bandwidth with the least leave-one-out error, and the evidence.

    In many dimensions that one leaves each node talking to itself. Half the median distance to the
    tenth neighbour is then used.
    """
    squares = _squares(coordinates, coordinates)
    np.fill_diagonal(squares, np.inf)
    squares = squares[squares.min(axis=1) < _UNRELATED]
    if not squares.any(where=np.isfinite(squares)):
        return 1.0, {}
    apart = np.sqrt(np.sort(np.where(squares > 0, squares, _UNRELATED))[:, :_FALLBACK_NEIGHBOUR])
    tried = _TRIED * np.median(apart[:, 0])
    errors = parzen_errors(squares, coordinates.shape[1], tried)
    best = float(tried[errors.argmin()])
    kept = float(np.mean(1 / (1 + np.exp(-squares / (2 * best**2)).sum(axis=1))))
    tenth = np.max(apart, axis=1, where=apart < _UNRELATED**0.5 / 2, initial=best)
    curve = [
        {"bandwidth": h, "error": e} for h, e in zip(tried.tolist(), errors.tolist(), strict=True)
    ]
    bandwidth = best if kept <= _MOST_KEPT else float(np.median(tenth)) / 2
    return bandwidth, {"bandwidths": curve, "self_transition": kept}


def _squares(rows: Floats, nodes: Floats) -> Floats:
    return np.nan_to_num(squared_distances(rows, nodes), nan=_UNRELATED).astype(np.float32)


def _sparse(weights: Floats) -> Graph:
    return sparse.csr_array(np.where(weights > _NEGLIGIBLE, weights, 0), dtype=np.float64)
