import subprocess
import sys
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from PIL import Image
from reading.readers import cells, contents, read

import allsorts
from allsorts.core.errors import InputError
from allsorts.schema.arguments import as_sources


@pytest.mark.parametrize("gap", [None, float("nan"), pd.NA, ""])
@pytest.mark.parametrize("make", [dict, pd.DataFrame, lambda d: pd.DataFrame(d, dtype=object)])
def test_every_gap_is_the_same_gap(gap, make):
    objects = read(make({"c": ["a", gap, "b", "a"], "x": [1, 2, gap, 4.5]}))
    assert (cells(objects, "c"), cells(objects, "x")) == (["a", None, "b", "a"], [1, 2, None, 4.5])


def test_pandas_types():
    frame = pd.DataFrame(
        {
            "grade": pd.Categorical(["z", None, "a"], categories=["z", "m", "a"], ordered=True),
            "colour": pd.Categorical(["red", "blue", None]),
            "count": pd.array([1, None, 3], dtype="Int64"),
            "flag": pd.array([True, None, False], dtype="boolean"),
            "seen": pd.to_datetime(["1970-01-02", None, "1970-01-03"]).tz_localize("UTC"),
            "wait": pd.to_timedelta(["12h", None, "2D"]),
            7: np.array([0.5, 1, 2], dtype=np.float32),
            "tags": [["a", "b"], np.nan, {"b"}],
        },
        index=pd.Index(["p", "q", "r"], name="who"),
    )
    objects = read(frame)
    assert objects.ids.name == "who"
    assert objects.fields["grade"].values.levels == ("z", "m", "a")
    assert contents(objects) == {
        "ids": ["p", "q", "r"],
        "grade": ("ordinal", ["z", None, "a"]),
        "colour": ("category", ["red", "blue", None]),
        "count": ("number", [1, None, 3]),
        "flag": ("category", ["yes", None, "no"]),
        "seen": ("date", [1, None, 2]),
        "wait": ("number", [0.5, None, 2]),
        "7": ("number", [0.5, 1, 2]),
        "tags": ("tags", [["a", "b"], None, ["b"]]),
    }


def test_pandas_is_not_imported_and_pyarrow_is_not_needed():
    script = """
import sys
sys.modules["pyarrow"] = None
from allsorts.io.sources import load_sheets
from allsorts.core.spec import Spec
load_sheets([{"x": [1, 2]}], {}, Spec())
assert "pandas" not in sys.modules
import pandas as pd
frame = pd.DataFrame({"c": ["a", None], "d": pd.Categorical(["u", "v"])})
assert load_sheets([frame], {}, Spec())[0].frame.rows() == [("a", "u"), (None, "v")]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_polars_types():
    frame = pl.LazyFrame(
        {
            "day": [date(1970, 1, 2), None, date(1970, 1, 9)],
            "c": pl.Series(["b", "a", "b"], dtype=pl.Categorical),
            "point": pl.Series([[1, 2], None, [3, 4]], dtype=pl.Array(pl.Int8, 2)),
            "trace": [[1.0], [2.0, 3.0], None],
            "box": [{"w": 1.5}, {"w": 2.5}, {"w": 3.0}],
        }
    )
    assert contents(read(frame)) == {
        "ids": ["0", "1", "2"],
        "day": ("date", [1, None, 8]),
        "c": ("category", ["b", "a", "b"]),
        "point": ("vector", [[1, 2], [None, None], [3, 4]]),
        "trace": ("series", [[(0, [1])], [(0, [2]), (1, [3])], []]),
        "box.w": ("number", [1.5, 2.5, 3]),
    }


def test_odd_headers_and_cells():
    assert list(read({"*": [1, 2], "^a$": [3, 5]}).fields) == ["(*)", "(^a$)"]
    assert cells(read({"c": ["a\ud83d", "b"]}), "c") == ["a?", "b"]
    assert cells(read(np.ma.array([[2.0], [9], [3]], mask=[0, 1, 0])), "x0") == [2, None, 3]


def test_arrays_as_the_table():
    assert read(np.array([[1.5, 2], [3, 4]])).kinds == {"x0": "number", "x1": "number"}
    rows = [[1.5, "a"], [None, "b"], [2, "a"]]
    assert read(rows).kinds == {"x0": "number", "x1": "category"}
    assert contents(read(rows)) == contents(read(np.array(rows, dtype=object)))
    assert read([[0, 0], [0, 0, 1]]).kinds == {"series": "series"}
    assert read(np.zeros((3, 4, 4))).kinds == {"image": "image"}


def test_arrays_as_side_inputs_align_by_position():
    pictures = [Image.new("RGB", (2, 2)), None]
    objects = read(
        {"id": ["a", "b"]},
        np.eye(2),
        named={"scan": np.zeros((2, 3, 3)), "photo": pictures, "shape": [[1, 2, 3], [4, 5, 6]]},
        kinds={"shape": "curve"},
    )
    assert objects.kinds == {"part2": "vector", "scan": "image", "photo": "image", "shape": "curve"}
    assert cells(objects, "part2") == [[1, 0], [0, 1]]
    assert cells(objects, "photo") == pictures


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ([], "nothing to read"),
        ([3], "of type int"),
        ([[]], "is empty"),
        ([{}], "is empty"),
        ([pd.DataFrame({"x": []})], "no rows"),
        ([{"x": [1, 2], "y": [1]}], "'y'.*1 cell"),
        ([{"x": 1}], "must be a list"),
        ([{"x": [1, 2]}, np.eye(3)], "3 rows and the table has 2"),
    ],
)
def test_bad_inputs(sources, message):
    with pytest.raises(InputError, match=message):
        read(*sources)


def test_a_list_of_inputs_may_start_with_a_dict_or_an_array():
    table, more = {"id": list("abcde"), "x": [1, 2, 3, 50, 51]}, {"y": [2, 1, 3, 70, 72]}
    vectors = np.array([[0, 1], [1, 1], [1, 0], [9, 8], [8, 9.0]])
    assert allsorts.cluster([table, vectors], 2).labels.tolist() == [0, 0, 0, 1, 1]
    for inputs in [table, {"id": table["id"], **more}], [vectors, pl.DataFrame(more)]:
        assert as_sources(inputs) is inputs
    for rows in [{"x": 1}, {"y": 2}], [{"a": [1, 2], "b": [3, 4]}, {"a": [5, 6]}], list(vectors):
        assert as_sources(rows)[0] is rows
