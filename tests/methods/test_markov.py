"""What is particular to `markov`. Tests that it shares are in test_spectral.py."""

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from shapes import blobs, rings, table
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score as agreement

import allsorts
from allsorts.algorithms.affinities import CosineKernel, GaussianKernel, parzen_errors
from allsorts.algorithms.graph import transitions
from allsorts.core.errors import InputError
from allsorts.kernels.decomposition import decompose
from allsorts.methods.markov import markov
from allsorts.methods.markov.held_out import doubt
from allsorts.model.fitting import DEFAULT_COUNTS
from allsorts.space import fit_space

X = np.c_[[0.0, 1, 4, 5]]
START = np.repeat([[0.95, 0.05], [0.05, 0.95]], 2, axis=0)


def steps_from(points):
    return transitions(GaussianKernel(X, 1.0).weights(points))


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_the_worked_transitions():
    expected = [[0.622328, 0.377461, 0.000209, 0.000002], [0.374870, 0.618056, 0.006866, 0.000207]]
    assert_close(steps_from(X).toarray()[:2], expected)


def test_the_worked_decomposition():
    start, one, last = (decompose(steps_from(X), START, steps) for steps in (0, 1, 200))
    assert_close(start.emissions[:, 0], [0.473674, 0.473048, 0.028248, 0.025030])
    assert_close(one.memberships[:2], [[0.996992, 0.003008], [0.993704, 0.006296]])
    assert_close(one.emissions[:, 0], [0.497269, 0.497856, 0.003440, 0.001435])
    assert_close([start.loss, one.loss, last.loss], [0.804215, 0.718491, 0.714862])
    assert_close(decompose(steps_from(X), np.ones((4, 1)), 200).loss, 1.386291)
    for fit in (one, last):
        arrivals = fit.emissions @ fit.memberships.mean(axis=0)
        assert_close(arrivals, [0.249352, 0.250648, 0.250648, 0.249352])


def test_the_worked_new_points():
    steps = steps_from(np.c_[[2.0, 2.5]])
    assert_close(steps.toarray()[0], [0.152351, 0.682791, 0.152351, 0.012506])
    posterior = steps @ decompose(steps_from(X), START, 200).memberships
    np.testing.assert_allclose(posterior, [[0.8332, 0.1668], [0.5, 0.5]], atol=2e-4)
    assert_close(parzen_errors((2 - X.T) ** 2, 1, np.ones(1)), [2.423667])


def test_the_loss_never_rises_and_rows_stay_distributions():
    rng = np.random.default_rng(0)
    walk = transitions(sparse.csr_array(rng.random((30, 30)) * (rng.random((30, 30)) < 0.3)))
    start = rng.dirichlet(np.ones(4), 30)
    fits = [decompose(walk, start, steps) for steps in range(20)]
    assert (np.diff([fit.loss for fit in fits]) < 0).all()
    assert_close(fits[-1].memberships.sum(axis=1), 1)


def test_the_parzen_error_is_that_of_a_mixture_of_normals():
    points, held_out = np.random.default_rng(0).normal(size=(2, 20, 3))
    logs = [multivariate_normal(point, 0.3**2).logpdf(held_out) for point in points]
    squares = ((held_out[:, None] - points) ** 2).sum(axis=2)
    expected = -logsumexp(logs, axis=0, b=1 / 20).mean()
    assert_close(parzen_errors(squares, 3, np.array([0.3])), [expected])


def test_negative_cosines_are_no_link():
    weights = CosineKernel(np.array([[2.0, 0], [3, 4], [-1, 0]])).weights(
        np.array([[5.0, 0], [0, 0]])
    )
    assert_close(weights.toarray(), [[1, 0.6, 0], [1, 1, 1]])


def test_doubt_is_the_share_of_held_out_links_that_go_astray_in_the_worst_cluster():
    links = np.zeros((5, 5))
    links[2:, :2] = [[3, 1], [4, 0], [1, 19]]
    assert doubt(sparse.csr_array(links), np.array([0, 1, -1, -1, -1])) == pytest.approx(1 / 8)


@pytest.mark.parametrize(("shape", "count"), [(rings, 3), (blobs, 5)])
def test_the_count_is_found_in_nine_draws_of_ten(shape, count):
    found = []
    for seed in range(10):  # without the judge, whose refits would take most of the time
        objects = allsorts.read(shape(seed)[0])
        space = fit_space(objects, np.arange(len(objects)), objects.spec)[0]
        fit = markov(space, DEFAULT_COUNTS, np.random.default_rng(0))
        found.append(len(set(fit.assigner.memberships(space).argmax(axis=1))))
    assert found.count(count) >= 9


def test_the_curves_show_why_the_count_and_the_width_were_chosen():
    evidence = allsorts.cluster(rings(0)[0], method="markov").evidence
    assert max(evidence["counts"], key=lambda row: row["jump"])["n_clusters"] == 3
    chosen = evidence["neighbours"][-1]
    assert chosen["n_neighbours"] == evidence["n_neighbours"]
    assert chosen["doubt"] < chosen["broad_doubt"] / 20


@pytest.mark.parametrize(("shape", "count"), [(rings, 3), (blobs, 5)])
def test_the_bandwidth_has_the_least_held_out_error(shape, count):
    points, truth = shape(0)
    result = allsorts.cluster(points, count, method="markov", kernel="gaussian")
    best = min(result.evidence["bandwidths"], key=lambda row: row["error"])
    assert result.evidence["bandwidth"] == best["bandwidth"]
    assert agreement(truth, result.labels) > 0.95


def test_in_many_dimensions_the_bandwidth_comes_from_the_neighbours():
    truth = np.arange(150) % 3
    points = table(np.random.default_rng(0).normal(np.tile(2 * np.eye(3), 10)[truth]))
    result = allsorts.cluster(points, 3, method="markov", kernel="gaussian")
    assert result.evidence["self_transition"] > 0.5
    assert agreement(truth, result.labels) > 0.95


@pytest.mark.parametrize("settings", [{"bandwidth": 1}, {"kernel": "cosine", "n_neighbours": 5}])
def test_a_setting_of_another_kernel_is_refused(settings):
    with pytest.raises(InputError, match="no meaning for the kernel"):
        allsorts.cluster(blobs(0)[0], 2, method="markov", **settings)


@pytest.mark.parametrize(
    ("name", "count", "least"), [("dermatology", 6, 0.85), ("newsgroups", 4, 0.75)]
)
def test_the_published_sets(data_folder, name, count, least):
    path = data_folder / name / "objects.csv"
    result = allsorts.cluster(allsorts.read(path, id="id", ignore="label"), count, method="markov")
    assert agreement(pl.read_csv(path)["label"], result.labels) >= least


def test_wine():
    values, truth = load_wine(return_X_y=True)
    assert agreement(truth, allsorts.cluster(table(values), 3, method="markov").labels) >= 0.8
