"""The eigenvectors of a graph, and the place of new nodes among them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from allsorts.algorithms.graph import Graph, components_of, local_links, rescaled
from allsorts.core.arrays import Floats, Ints
from allsorts.core.stored import Stored
from allsorts.kernels.linalg import with_fixed_signs

_MOST_DENSE = 200  # nodes; for more, Lanczos is quicker than a full solve
_TOLERANCE = 1e-7
_POLE = 1 + 1e-5  # just past the largest eigenvalue
_THIN = 50  # a squared bandwidth over the number of nodes; a disc of points has about 25
_BARELY_LINKED = 1e-4  # a value of λ
_FLAT = 1e-6  # an eigenvalue this near 1 says that neighbours know nothing of the coordinate


@dataclass(frozen=True)
class Spectrum:
    """The least solutions of ``L y = λ A y``, where A holds the degrees and ``L = A - W``.

    The vectors are columns with ``yᵀ A y = 1``. The first is constant, so an embedding drops it.
    """

    values: Floats
    vectors: Floats
    components: Ints  # for each node, counted from the component with most weight

    def first(self, count: int) -> "Spectrum":
        """The least ``count`` solutions."""
        return Spectrum(self.values[:count], self.vectors[:, :count], self.components)

    def nystrom(self, scales: Floats) -> "Nystrom":
        """What places new nodes, given the `local_scales` of the graph. Where λ is 1 they get 0."""
        kept = np.where(np.abs(1 - self.values) < _FLAT, np.inf, 1 - self.values)
        return Nystrom(scales, self.vectors / kept)


class Nystrom(Stored):
    """New nodes' coordinates from their neighbours, by Nyström's formula (Bengio et al., 2004)."""

    scales: Floats
    stretched: Floats  # the nodes' coordinates over 1 - λ

    def extend(self, indices: Ints, distances: Floats) -> Floats:
        """A row for each new node."""
        weights = local_links(indices, distances, self.scales)
        return weights @ self.stretched / weights.sum(axis=1)[:, None]


def spectrum(graph: Graph, count: int) -> Spectrum:
    """Up to ``count`` least solutions for a symmetric graph in which every node has a link.

    With c components the first c solutions have λ = 0 and are written down exactly: the constant,
    then each component against all the lighter ones. Each component is solved alone for the rest.
    """
    degrees = graph.sum(axis=1)
    components = components_of(graph)
    contrasts = _contrasts(np.bincount(components, degrees).astype(float), count)[components]
    values, vectors = _within_components(graph, components, count - contrasts.shape[1])
    return Spectrum(
        np.concatenate([np.zeros(contrasts.shape[1]), values]),
        with_fixed_signs(np.hstack([contrasts, vectors])),
        components,
    )


def _contrasts(volumes: Floats, count: int) -> Floats:
    """A row for each component: orthonormal indicators, of which the first is the constant."""
    indicators = np.eye(len(volumes), min(count, len(volumes)), 1)
    indicators[:, 0] = 1
    roots = np.sqrt(volumes)[:, None]
    return np.linalg.qr(indicators * roots)[0] / roots


def _within_components(graph: Graph, components: Ints, count: int) -> tuple[Floats, Floats]:
    """The least solutions with λ > 0, each of which lives on one component."""
    found = []
    for component in range(components.max() + 1 if count else 0):
        nodes = np.flatnonzero(components == component)
        piece = graph if len(nodes) == len(components) else graph[nodes][:, nodes]
        values, vectors = _connected(piece, min(count + 1, len(nodes)))
        found += [(values[at], nodes, vectors[:, at]) for at in range(1, len(values))]
    least = sorted(found, key=lambda solution: solution[0])[:count]
    columns = np.zeros((len(components), len(least)))
    for at, (_, nodes, vector) in enumerate(least):
        columns[nodes, at] = vector
    return np.array([solution[0] for solution in least]), columns


def _connected(graph: Graph, count: int) -> tuple[Floats, Floats]:
    """Solve through the symmetric ``A^-1/2 W A^-1/2``, whose eigenvalues are ``1 - λ``."""
    roots = np.sqrt(graph.sum(axis=1))
    symmetric = rescaled(graph, 1 / roots)
    found = None
    if len(roots) > max(_MOST_DENSE, 8 * count):
        with suppress(ArpackError):  # very many all but equal eigenvalues can defeat it
            found = _by_lanczos(symmetric, roots / np.linalg.norm(roots), count)
    values, vectors = found or linalg.eigh(symmetric.toarray(), driver="evd")
    order = np.argsort(-values)[:count]
    return np.maximum(1 - values[order], 0), vectors[:, order] / roots[:, None]


def _by_lanczos(symmetric: Graph, first: Floats, count: int) -> tuple[Floats, Floats]:
    """At least the ``count`` largest eigenpairs, given the first, whose eigenvalue is 1.

    One run finds only one of several all but equal eigenvalues, and barely linked clusters have
    those. So then it is run again, on what is left, until it finds nothing that belongs.
    """
    rng, values, vectors = np.random.default_rng(0), np.ones(1), first[:, None]
    inverse = _inverse_if_thin(symmetric)

    def product(x: Floats) -> Floats:
        """What has been found is moved to 0. The shift by 1 is for the relative tolerance."""
        x = x - vectors @ (x @ vectors)
        x = inverse(x) if inverse else symmetric @ x + x
        return x - vectors @ (x @ vectors)

    rest = LinearOperator(symmetric.shape, product, dtype=np.float64)
    while True:
        wanted, start = max(count - len(values), 1), rng.random(len(first))
        basis = max(2 * wanted + 1, 12 if inverse else 32)
        mapped, found = eigsh(rest, wanted, which="LA", v0=start, ncv=basis, tol=_TOLERANCE)
        values = np.append(values, _POLE - 1 / mapped if inverse else mapped - 1)
        vectors = np.hstack([vectors, found])
        is_surplus = np.count_nonzero(values[:-1] > values[-1] - _TOLERANCE) >= count
        if is_surplus or values[1:].max() < 1 - _BARELY_LINKED:
            return values, vectors


def _inverse_if_thin(symmetric: Graph) -> Callable[[Floats], Floats] | None:
    """What multiplies by the inverse of ``_POLE I - symmetric``, if that fits in a narrow band.

    The graph of a thread or a sheet does. Its leading eigenvalues are so close together that
    Lanczos would take hundreds of steps, and inverting draws them apart.
    """
    size, order = symmetric.shape[0], reverse_cuthill_mckee(symmetric, symmetric_mode=True)
    places = np.argsort(order)
    columns = places[symmetric.indices]
    below = np.repeat(places, np.diff(symmetric.indptr)) - columns
    if below.max() ** 2 > _THIN * size:
        return None
    band, is_lower = np.zeros((below.max() + 1, size), order="F"), below >= 0
    band[below[is_lower], columns[is_lower]] = -symmetric.data[is_lower]
    band[0] += _POLE
    factor = linalg.cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False), True
    return lambda x: linalg.cho_solve_banded(factor, x[order], check_finite=False)[places]
