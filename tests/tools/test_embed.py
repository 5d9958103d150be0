import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import allsorts
from allsorts.algorithms.spectra import spectrum
from allsorts.space.projection import Projection
from allsorts.tools import embedding
from allsorts.tools.waveforms import haar, sax

SERIES = np.array([[8.0, 6, 2, 3, 4, 6, 6, 5]])


def test_the_worked_example_of_a_path():
    found = spectrum(sparse.diags_array([[1, 0.1, 1]] * 2, offsets=[1, -1]).tocsr(), 4)
    assert_allclose(found.values, [0, 0.0909, 1.9091, 2], atol=1e-4)
    assert_allclose(abs(found.vectors[:, 1]), [0.5118, 0.4652, 0.4652, 0.5118], atol=1e-4)
    new = found.nystrom(np.ones(4)).extend(np.array([[0, 1]]), np.ones((1, 2)))
    assert abs(new[0, 1]) == pytest.approx(0.5374, abs=1e-4)


def test_the_worked_examples_of_scaling_and_components():
    triangle = np.array([[0, 3, 4], [3, 0, 5], [4, 5, 0.0]]) ** 2
    found = Projection.classical(triangle, 3)
    assert_allclose(3 * found.variances, [12.9641, 3.7025], atol=1e-4)
    assert_allclose(pdist(found.apply(triangle)), [3, 4, 5], 1e-5)
    star = np.array([[0, 1, 1, 1], [1, 0, 4, 4], [1, 4, 0, 4], [1, 4, 4, 0.0]])
    assert_allclose(4 * Projection.classical(star, 4).variances, [2, 2])
    variances = Projection.principal(load_iris().data, 4).variances
    assert_allclose(variances / variances.sum(), [0.9246, 0.0531, 0.0171, 0.0052], atol=1e-4)


def test_the_worked_examples_of_haar_and_sax():
    wanted = [14.1421, -0.7071, 4.5, -0.5, 1.4142, -0.7071, -1.4142, 0.7071]
    assert_allclose(haar(SERIES)[0], wanted, atol=1e-4)
    assert "".join("abcd"[int(symbol)] for symbol in sax(SERIES, 4, 4)[0]) == "dacc"
    assert sax(np.full((1, 7), 0.1), 3, 4).tolist() == [[2, 2, 2]]


def test_the_strongest_wavelets_of_a_side_file_are_kept(run):
    rows = "".join(f"a,{time},{value}\n" for time, value in enumerate(SERIES[0]))
    run("embed t.csv s.csv -o o.csv --method haar -d 3", t="id\na\nb\n", s="id,time,v\n" + rows)
    found = pl.read_csv("o.csv")
    assert found.row(1) == ("b", None, None, None)
    assert 226 - np.square(found.row(0)[1:]).sum() == pytest.approx(3.75)


@pytest.mark.parametrize("method", ["spectral", "mds", "pca", "lsa"])
def test_new_objects_land_among_their_like_alone_or_together(table, groups, method, monkeypatch):
    monkeypatch.setattr(embedding, "_MOST_ROWS", 150)
    monkeypatch.setattr(embedding, "_MOST_NODES", 100)
    embedder = allsorts.Embedder(4, method=method)
    fitted = embedder.fit_transform(allsorts.read(table[:200], kinds={"note": "text"}))
    placed = embedder.transform(table)
    assert_array_equal(placed[:200], fitted)
    assert_array_equal(embedder.transform(table[233:234]), placed[233:234])
    assert KNeighborsClassifier().fit(fitted, groups[:200]).score(placed[200:], groups[200:]) == 1


def test_objects_with_one_known_field_do_not_swallow_those_that_match_it(table):
    table.loc[table.index[:120], table.columns != "coin"] = np.nan
    assert len(allsorts.embed(table, 12)[120:].drop_duplicates()) == 120


def test_ids_are_kept_and_an_empty_object_has_no_place(table):
    table.iloc[0] = np.nan
    found = allsorts.embed(table, 2)
    assert found.index.equals(table.index)
    assert found.columns.tolist() == ["spectral1", "spectral2"]
    assert found.isna().any(axis=1).tolist() == [True] + [False] * 239


@pytest.mark.parametrize("method", ["lsa", "haar", "sax"])
def test_a_method_says_what_it_needs(method):
    with pytest.raises(allsorts.InputError, match=f"{method} needs"):
        allsorts.embed({"x": [1.5, 2, 3]}, method=method)


def test_neighbours_in_the_embedding_of_fashion_share_a_class(data_folder):
    objects = allsorts.read(data_folder / "fashion/objects.csv", ignore="label")
    points, labels = allsorts.embed(objects)[:, 1:], objects.sheets[0].frame["label"]
    assert cross_val_score(KNeighborsClassifier(5), points.to_numpy(), labels).mean() > 0.8
