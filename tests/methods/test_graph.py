from functools import partial

import numpy as np
import pytest
from scipy import linalg, sparse
from scipy.spatial.distance import cdist

from allsorts.algorithms import graph, spectra
from allsorts.kernels.nearest import nearest


def path(*weights):
    return sparse.diags_array([weights, weights], offsets=[-1, 1], format="csr")


def neighbours(points, count):
    distances = cdist(points, points).astype(np.float32)
    np.fill_diagonal(distances, np.inf)
    return nearest(distances, count)


def clouds(*sizes):
    rng = np.random.default_rng(0)
    return np.vstack([rng.normal(size=(size, 3)) + 100 * at for at, size in enumerate(sizes)])


def extended(found, weights):
    return graph.transitions(weights) @ found.nystrom(None).stretched


def test_the_worked_path_of_four_nodes():
    found = spectra.spectrum(path(1, 0.1, 1), 4)
    np.testing.assert_allclose(found.values, [0, 0.0909, 1.9091, 2], atol=1e-4)
    sign = np.sign(found.vectors[0, 1])
    second = sign * found.vectors[:, 1]
    np.testing.assert_allclose(second, [0.5118, 0.4652, -0.4652, -0.5118], atol=1e-4)
    new = extended(found, sparse.csr_array([[1.0, 1, 0, 0]]))
    assert sign * new[0, 1] == pytest.approx(0.5374, abs=1e-4)


@pytest.mark.parametrize("sizes", [(40,), (400,), (30, 250, 12), (12,) * 9])
def test_the_spectrum_solves_the_generalised_problem_as_a_dense_solver_does(sizes):
    weights = graph.neighbour_graph(*neighbours(clouds(*sizes), 8))
    found = spectra.spectrum(weights, 7)
    degrees = np.diag(weights.sum(axis=1))
    laplacian, vectors = degrees - weights.toarray(), found.vectors
    np.testing.assert_allclose(found.values, linalg.eigvalsh(laplacian, degrees)[:7], atol=1e-7)
    np.testing.assert_allclose(laplacian @ vectors, degrees @ vectors * found.values, atol=1e-5)
    np.testing.assert_allclose(vectors.T @ degrees @ vectors, np.eye(7), atol=1e-7)
    np.testing.assert_allclose(vectors[:, 0], degrees.sum() ** -0.5)
    assert np.count_nonzero(found.values == 0) == min(len(sizes), 7)
    assert np.bincount(found.components).tolist() == sorted(sizes, reverse=True)


@pytest.mark.parametrize(("width", "is_thin"), [(2, True), (20, False)])
def test_thin_and_thick_graphs_get_a_dense_solvers_eigenvalues(width, is_thin):
    points = np.random.default_rng(0).normal(size=(500, width))
    weights = graph.neighbour_graph(*neighbours(points, 10))
    degrees = weights.sum(axis=1)
    assert bool(spectra._inverse_if_thin(graph.rescaled(weights, degrees**-0.5))) == is_thin
    expected = linalg.eigvalsh(np.diag(degrees) - weights.toarray(), np.diag(degrees))[:5]
    np.testing.assert_allclose(spectra.spectrum(weights, 5).values, expected, atol=1e-7)


@pytest.mark.parametrize("count", [2, 4, 6])
def test_barely_linked_pieces_each_have_their_eigenvector(count):
    weights = np.random.default_rng(0).uniform(0.5, 1, 399)
    weights[[69, 159, 279]] = 1e-6
    chain = path(*weights)
    degrees = np.diag(chain.sum(axis=1))
    expected = linalg.eigvalsh(degrees - chain.toarray(), degrees)[:count]
    np.testing.assert_allclose(spectra.spectrum(chain, count).values, expected, atol=1e-7)


def test_a_nodes_own_links_give_its_coordinates_back():
    weights = graph.neighbour_graph(*neighbours(clouds(60, 20), 8))
    found = spectra.spectrum(weights, 5)
    np.testing.assert_allclose(extended(found, weights), found.vectors, atol=1e-9)


def test_a_coordinate_that_neighbours_cannot_predict_extends_to_zero():
    weights = path(1.0, 1.0)
    assert not extended(spectra.spectrum(weights, 3), weights)[:, 1].any()


@pytest.mark.parametrize("count", [1, 32, 33, 100, 500])
def test_neighbours_match_a_stable_sort(count):
    distances = np.random.default_rng(0).integers(0, 30, (20, 100)).astype(np.float32) / 7
    indices, values = nearest(distances, count)
    np.testing.assert_array_equal(indices, distances.argsort(kind="stable")[:, :count])
    np.testing.assert_array_equal(values, np.sort(distances)[:, :count])


def test_the_graphs_match_their_definitions():
    points = clouds(30)
    indices, distances = neighbours(points, 5)
    linked = np.zeros((30, 30))
    np.put_along_axis(linked, indices, 1, axis=1)
    scales = np.outer(distances[:, -1], distances[:, -1])
    local = np.maximum(linked, linked.T) * np.exp(-(cdist(points, points) ** 2) / scales)
    around = [{node, *row} for node, row in enumerate(indices.tolist())]
    shared = np.array([[len(a & b) / 6 for a in around] for b in around])
    for found, expected in [
        (graph.connected_graph(indices), (linked + linked.T) / 2),
        (graph.neighbour_graph(indices, distances), local),
        (graph.shared_neighbour_graph(indices, distances), local**2 * shared**3),
    ]:
        np.testing.assert_allclose(found.toarray(), expected, atol=2e-6)


@pytest.mark.parametrize("values", [[0, 0, 0, 0], [0, 0, 0, 0, 1, 2, 1e9]])
def test_repeated_and_remote_points_keep_finite_links(values):
    weights = graph.neighbour_graph(*neighbours(np.c_[values], 2))
    assert (weights.sum(axis=1) > 0).all()
    assert np.isfinite(spectra.spectrum(weights, 3).vectors).all()


def test_the_leak_is_that_of_the_worst_cluster():
    assert graph.leak(path(1, 0.1, 3), np.array([0, 0, 1, 1])) == pytest.approx(0.1 / 2.1)


def test_the_spectrum_is_found_even_if_lanczos_gives_up(monkeypatch):
    points = np.random.default_rng(0).normal(size=(300, 2))
    links = graph.neighbour_graph(*neighbours(points, 12))
    expected = spectra.spectrum(links, 4).values
    monkeypatch.setattr(spectra, "eigsh", partial(spectra.eigsh, maxiter=1))
    assert spectra.spectrum(links, 4).values == pytest.approx(expected, abs=1e-6)
