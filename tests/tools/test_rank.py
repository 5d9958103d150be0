import numpy as np
import polars as pl
import pytest
from scipy import sparse

import allsorts
from allsorts.tools.ranking import entropy, hopkins, laplacian_score


@pytest.mark.parametrize(
    ("field", "score"), [([0, 0, 1, 1], 0.0952), ([0, 1, 0, 1], 2), ([3, 3, 3, 3], np.nan)]
)
def test_the_worked_example_of_the_laplacian_score(field, score):
    path = sparse.diags_array([[1, 0.1, 1]] * 2, offsets=[1, -1]).tocsr()
    found = laplacian_score(path, np.array(field, float)[:, None])
    assert found == pytest.approx(score, abs=1e-4, nan_ok=True)


def test_two_equal_heaps_of_distances_have_the_entropy_of_two_coins():
    assert entropy(np.array([1.0, 1, 5, 5])) == pytest.approx(2 * np.log(2))


def test_hopkins_reaches_its_acceptance_values():
    rng = np.random.default_rng(0)

    def sets():
        blobs = (
            rng.normal(size=(500, 2)) + 10 * np.array([[0, 0], [1, 0], [0, 1]])[np.arange(500) % 3]
        )
        return rng.random((500, 2)), rng.normal(size=(500, 2)), rng.normal(size=(500, 10)), blobs

    found = np.mean([[hopkins(points, rng) for points in sets()] for _ in range(5)], axis=0)
    assert found == pytest.approx([0.5, 0.92, 1, 0.99], abs=0.05)


@pytest.mark.parametrize("method", ["laplacian", "entropy"])
def test_noise_comes_last_whatever_its_kind(table, method):
    table.iloc[::7, 0] = np.nan
    found = allsorts.rank(table.assign(same=1), method=method, kinds={"same": "number"})
    assert set(found["name"][:4]) == {"x", "y", "colour", "note"}


def test_a_lone_field_with_humps_comes_first():
    columns = np.random.default_rng(0).normal(size=(300, 6))
    columns[::2, 4] += 8
    assert allsorts.rank(columns)["name"][0] == "x4"


def test_the_command_writes_names_first_and_states_hopkinss_limits(run, table):
    run("rank t.csv -o o.csv", t=table.to_csv())
    assert pl.read_csv("o.csv").columns == ["name", "score", "kind"]
    assert "no proof of clusters" in run("rank t.csv --method hopkins").err
