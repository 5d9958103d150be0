"""Spectral clustering, and what it shares with `markov`."""

import json

import numpy as np
import polars as pl
import pytest
from shapes import blobs, rings, table
from sklearn.metrics import adjusted_rand_score as agreement

import allsorts
from allsorts.methods.neighbours import _nearest_nodes
from allsorts.methods.nodes import Nodes
from allsorts.space import fit_space

both = pytest.mark.parametrize("method", ["spectral", "markov"])
every_kernel = pytest.mark.parametrize(
    "options",
    [
        {"method": "spectral"},
        {"method": "markov"},
        {"method": "markov", "kernel": "gaussian"},
        {"method": "markov", "kernel": "cosine"},
    ],
    ids=lambda options: options.get("kernel", options["method"]),
)


@both
@pytest.mark.parametrize("seed", range(3))
def test_rings_are_separated_and_new_points_join_them(method, seed):
    points, truth = rings(seed)
    result = allsorts.cluster(points, 3, method=method)
    new_points, new_truth = rings(seed + 50)
    labels = np.concatenate([result.labels, result.assign(new_points).labels])
    assert agreement(np.concatenate([truth, new_truth]), labels) > 0.95


@both
def test_objects_outside_the_sample_are_placed(method):
    points, truth = rings(0, sizes=(1000, 2000, 3000))
    result = allsorts.cluster(points, 3, method=method)
    assert result.evidence["n_nodes"] <= 2000
    assert agreement(truth, result.labels) > 0.95


def test_only_thin_shapes_are_given_more_nodes(monkeypatch):
    sizes, draw = [], Nodes.draw
    monkeypatch.setattr(Nodes, "draw", lambda *given: sizes.append(given[1]) or draw(*given))
    rng = np.random.default_rng(0)
    truth, noise = rng.integers(2, size=(10_000, 1)), rng.normal(size=(10_000, 2))
    allsorts.cluster(noise + [4, 0] * truth, 2, method="spectral")
    assert len(sizes) == 1
    circle = np.exp(1j * rng.uniform(0, 2 * np.pi, truth.shape)).view(float)
    result = allsorts.cluster((1 + truth) * circle + 0.16 * noise, 2, method="spectral")
    assert result.evidence["n_nodes"] == 2000
    assert agreement(truth.ravel(), result.labels) > 0.95


@pytest.mark.parametrize(("shape", "count"), [(rings, 3), (blobs, 5)])
def test_the_count_is_where_the_eigenvalues_jump(shape, count):
    result = allsorts.cluster(shape(0)[0], method="spectral")
    assert result.n_clusters == count
    assert [row["n_clusters"] for row in result.evidence["counts"]] == list(range(2, 13))


@both
@pytest.mark.parametrize("most_copies", [2, 40])
def test_repeated_rows_do_not_cut_the_graph(method, most_copies):
    points, truth = blobs(0, size=30)
    rows = np.repeat(range(150), np.random.default_rng(0).integers(1, most_copies + 1, 150))
    assert agreement(truth[rows], allsorts.cluster(points[rows], 5, method=method).labels) == 1


@both
def test_a_few_common_answers_among_rare_ones_are_the_clusters(method):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=2000)
    answers = np.where((rng.random((2000, 5)) < 0.07) ^ truth[:, None], "yes", "no")
    assert agreement(truth, allsorts.cluster(table(answers), 2, method=method).labels) > 0.95


@every_kernel
def test_rare_distinct_rows_are_found_outside_the_sample(options):
    values = table(np.array([["a"]] * 3000 + [["b"], ["c"], ["d"]]))
    assert allsorts.cluster(values, 4, n_nodes=50, **options).n_clusters == 4


@both
def test_a_graph_in_too_many_pieces_joins_the_nearest(method):
    x = np.concatenate([np.linspace(0, 1, 30) + at for at in (0, 30, 4, 34, 8)])
    labels = allsorts.cluster(table(np.c_[x]), 2, method=method, n_neighbours=5).labels
    assert agreement(x > 20, labels) == 1


@every_kernel
@pytest.mark.parametrize("count", [2, None])
def test_six_objects_split_into_low_and_high(options, count):
    result = allsorts.cluster(
        pl.DataFrame({"x": [0, 100, 200, 9000, 9100, 9200]}), count, **options
    )
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert result.assign(pl.DataFrame({"x": [9150, 40]})).labels.tolist() == [1, 0]


@every_kernel
@pytest.mark.parametrize("count", range(1, 9))
def test_eight_objects_fill_any_number_of_clusters(options, count):
    frame = pl.DataFrame({"x": [0, 1, 2, 3, 4, 5, 6, 10**6], "c": list("abababab")})
    assert set(allsorts.cluster(frame, count, **options).labels) == set(range(count))


@every_kernel
def test_parts_may_be_missing_and_a_saved_model_places_objects_alike(options, tmp_path):
    rng, truth = np.random.default_rng(0), np.arange(150) % 3
    words = [["red", "rose", "ruby"], ["sea", "sky", "sail"], ["fir", "fern", "frog"]]
    frame = table(6 * np.eye(3)[truth] + rng.normal(size=(150, 3))).with_columns(
        note=pl.Series([" ".join(rng.choice([*words[group], "thing"], 8)) for group in truth])
    )
    row = pl.int_range(150)
    frame = frame.with_columns(
        pl.when(row % 5 != 0).then(pl.exclude("note")), pl.when(row % 5 != 1).then("note")
    )
    result = allsorts.cluster(frame, kinds={"note": "text"}, **options)
    assert agreement(truth, result.labels) > 0.9
    json.dumps(dict(result.evidence), allow_nan=False)
    result.save(tmp_path / "model.allsorts")
    model = allsorts.load(tmp_path / "model.allsorts")
    np.testing.assert_array_equal(model.assign(frame).labels, result.labels)
    new = frame.with_columns(pl.exclude("note") + 0.5)
    alone = [model.assign(new[at]).confidence[0] for at in range(6)]
    np.testing.assert_array_equal(alone, result.assign(new).confidence[:6])


@pytest.mark.parametrize("scaling", ["rank", "max"])
@pytest.mark.parametrize("decimals", [0, 6])
def test_a_lone_parts_neighbours_are_those_by_fused_distance(scaling, decimals):
    rng = np.random.default_rng(0)
    points = rng.normal(0, 2, (300, 2)).round(decimals)
    points[rng.random(300) < 0.6, 0], points[:40, 1] = np.nan, np.nan
    objects = allsorts.read(points, scaling=scaling)
    space = fit_space(objects, np.arange(300), objects.spec)[0].comparable()
    nodes = space.take(slice(0, None, 3))
    indices, distances = _nearest_nodes(space, nodes, 15)
    fused = space.distances(nodes)
    expected = fused.argsort(axis=1, kind="stable")[:, :15]
    np.testing.assert_array_equal(np.sort(indices), np.sort(expected))
    np.testing.assert_array_equal(distances, np.sort(fused)[:, :15])


@both
def test_threads_do_not_change_the_answer(method):
    one, two = (allsorts.cluster(blobs(0, 3)[0], method=method, n_jobs=n) for n in (1, 2))
    np.testing.assert_array_equal(one.confidence, two.confidence)
