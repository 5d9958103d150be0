from pathlib import Path

import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.methods import METHODS


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    groups = np.repeat([0, 1, 2], [12, 28, 20])
    x, y = rng.normal([6 * groups, 6 * (groups == 1)])
    return pl.DataFrame({"id": [f"p{n}" for n in range(60)], "x": x, "y": y})


@pytest.mark.parametrize("method", METHODS)
def test_memberships_bear_out_the_labels_and_the_confidence(table, method):
    result = allsorts.cluster(table, 3, method=method)
    assert result.memberships.shape == (60, 3)
    assert np.allclose(result.memberships.sum(axis=1), 1)
    assert np.array_equal(result.memberships.argmax(axis=1), result.labels)
    assert np.allclose(result.memberships.max(axis=1), result.confidence)
    new = pl.concat([table[7], pl.DataFrame({"id": ["blank"]})], how="diagonal")
    assert np.allclose(result.assign(new).memberships, [result.memberships[7], np.zeros(3)])


def test_emissions_are_even_within_two_far_pairs():
    # Each point leads only to its partner.
    result = allsorts.cluster(
        {"x": [0.0, 1, 40, 41]}, 2, method="markov", kernel="gaussian", bandwidth=0.1
    )
    assert np.allclose(result.emissions, 0.5 * np.eye(2)[result.labels], atol=1e-3)


def test_emissions_favour_the_objects_that_a_walk_often_reaches(table):
    result = allsorts.cluster(table, 3, method="markov", n_neighbours=5)
    assert np.allclose(result.emissions.sum(axis=0), 1)
    own = result.emissions[result.labels == 0, 0]
    points = table.select("x", "y").to_numpy()[result.labels == 0]
    assert own.sum() > 0.99
    assert np.corrcoef(own, np.linalg.norm(points - points.mean(axis=0), axis=1))[0, 1] < -0.3
    assert allsorts.cluster(table, 3, method="spectral").emissions is None


def test_a_refit_says_who_moved(table):
    before = allsorts.cluster(table, 2, method="kmeans")
    after = allsorts.cluster(table, 3, method="kmeans", previous=before)
    frame = after.to_frame()
    assert frame["previous"].to_list() == before.labels.tolist()
    assert frame["moved"].to_list() == (before.labels != after.labels).tolist()
    assert frame["moved"].sum() == after.n_moved > 0
    assert "moved" not in before.to_frame().columns


@pytest.mark.parametrize(("id", "header"), [("id", "name"), ("Name", "cluster_name")])
def test_the_labels_end_with_names_that_a_spreadsheet_will_not_run(table, run, id, header):
    table.rename({"id": id}).write_csv("t.csv")
    result = allsorts.cluster("t.csv", 2, method="kmeans", id=id).renamed({0: "=1+1", 1: "b"})
    result.save("model")
    run("assign model t.csv -o labels.csv")
    found = pl.read_csv(Path("labels.csv"))
    assert (found.columns[0], found.columns[-1]) == (id, header)
    assert found[header].to_list() == [["'=1+1", "b"][label] for label in result.labels]
