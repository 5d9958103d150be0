import numpy as np
import pandas as pd
import polars as pl
import pytest

import allsorts
from allsorts import InputError

POINTS, IDS = np.array([0, 1, 2, 10, 11, 13.5]), list("abcdef")
MATRIX, LABELS = np.abs(POINTS[:, None] - POINTS), [0, 0, 0, 1, 1, 1]
TABLE = {"id": IDS}


def headed(matrix, rows=IDS, columns=IDS):
    return pl.DataFrame({"id": rows} | dict(zip(columns, matrix.T, strict=True)))


@pytest.mark.parametrize(
    "side",
    [
        MATRIX,
        headed(MATRIX),
        headed(MATRIX).reverse().select("id", *"cafebd"),
        headed(MATRIX).drop("id"),
        headed(np.where(np.tri(6, k=-1), MATRIX, np.nan)),
        pd.DataFrame(MATRIX, IDS, IDS),
    ],
    ids=["array", "headers", "shuffled", "no row labels", "triangle", "pandas"],
)
def test_a_matrix_is_recognised_and_used_as_given(own, side):
    np.testing.assert_array_equal(own(TABLE, side), MATRIX)
    result = allsorts.cluster(allsorts.read(TABLE, side), 2)
    assert result.labels.tolist() == result.model.assign(TABLE, side).labels.tolist() == LABELS


@pytest.mark.parametrize("ids", [IDS, [7, 3, 12, 5, 1, 9], range(6)])
def test_a_file_from_pandas_may_be_the_only_input(tmp_path, ids):
    pd.DataFrame(MATRIX, ids, ids).to_csv(path := tmp_path / "apart.csv")
    objects = allsorts.read(path)
    assert objects.kinds == allsorts.read({"id": ids}, path).kinds == {"apart": "distances"}
    assert objects.ids.to_list() == list(map(str, ids))
    result = allsorts.cluster(objects, 2)
    assert result.labels.tolist() == result.model.assign(path).labels.tolist() == LABELS


def test_an_array_alone_is_distances_only_if_it_looks_like_them():
    assert allsorts.read(MATRIX).kinds == {"distances": "distances"}
    assert set(allsorts.read(MATRIX + np.tri(6)).kinds.values()) == {"number"}
    assert allsorts.read(TABLE, m=MATRIX + np.tri(6)).kinds == {"m": "vector"}
    assert allsorts.read(TABLE, m=headed(1 / (1 + MATRIX))).kinds == {"m": "vector"}
    assert allsorts.read(TABLE, m=MATRIX, kinds={"m": "vector"}).kinds == {"m": "vector"}


def test_the_matrix_may_have_more_objects_than_the_table_or_fewer(own):
    found = own({"id": list("fazb")}, headed(MATRIX))
    np.testing.assert_array_equal(found[0], [0, 13.5, np.nan, 12.5])


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (MATRIX + np.tri(6, k=-1), r"from '\w' to '\w' is \d+, not \d+"),
        (1 / (1 + MATRIX), r"from ('\w') to \1 is 1, not 0.*similarities"),
        (-MATRIX, "negative"),
    ],
)
def test_what_is_no_distance_is_refused(matrix, message):
    with pytest.raises(InputError, match=message):
        allsorts.cluster(allsorts.read(TABLE, m=headed(matrix), kinds={"m": "distances"}), 2)


@pytest.mark.parametrize("method", ["auto", "kmedoids", "spectral"])
def test_new_objects_are_placed_from_their_distances_to_the_fitted_ones(method):
    new, table = np.abs(np.array([[12], [0.5]]) - POINTS), {"id": ["x", "y"]}
    model = allsorts.cluster(allsorts.read(TABLE, headed(MATRIX)), 2, method=method).model
    side = headed(new, table["id"])
    for same in (side, side.select("id", *"fbdace"), side.with_columns(x=pl.lit(0), y=pl.lit(0))):
        assert model.assign(table, same).labels.tolist() == [1, 0]
    with pytest.raises(InputError, match=r"holds no ids.*a column for each fitted one"):
        model.assign(table, side.drop("c"))
    model = allsorts.cluster(MATRIX, 2, method=method).model
    assert model.assign(new).labels.tolist() == [1, 0]
    assert model.assign(MATRIX[::-1]).labels.tolist() == LABELS[::-1]
