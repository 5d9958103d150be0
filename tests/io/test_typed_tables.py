"""What frames, Arrow tables and Parquet files declare."""

from datetime import date
from uuid import UUID

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

import allsorts
from allsorts.core.errors import InputError
from allsorts.core.spec import Spec
from allsorts.io.pieces import read_in_order, stacked
from allsorts.io.sources import open_inputs

GRADES = ["zinc", "tin", "gold", "iron"]
FRAME = pd.DataFrame(
    {
        "grade": pd.Categorical(["iron", "zinc", "gold"], GRADES, ordered=True),
        "size": pd.Categorical([10, 2, 10], ordered=True),
        "site": pd.Categorical([3, 1, 3]),
        "month": pd.period_range("2020-12", periods=3, freq="M"),
        "band": pd.interval_range(0, 3),
    },
    index=pd.RangeIndex(10, 16, 2, name="who"),
)


@pytest.mark.parametrize("form", ["pandas", "arrow", "parquet"])
def test_an_index_and_categories_arrive_however_they_travel(load, tmp_path, form):
    FRAME.to_parquet(tmp_path / "t.parquet")
    sources = {"pandas": FRAME, "arrow": pa.table(FRAME), "parquet": tmp_path / "t.parquet"}
    sheet = load(sources[form])
    assert (sheet.key, sheet.frame["who"].to_list()) == ("who", [10, 12, 14])
    assert sheet.frame.dtypes[1:4] == [pl.Enum(GRADES), pl.Enum(["2", "10"]), pl.Categorical]
    assert sheet.frame.drop("month").row(1) == (12, "zinc", "2", "1", "(1, 2]")
    assert sheet.frame["month"].cast(pl.Date)[1] == date(2021, 1, 1)


def test_a_range_index_goes_on_through_the_pieces(load, tmp_path):
    FRAME.to_parquet(tmp_path / "t.parquet")
    pieces = open_inputs([tmp_path / "t.parquet"], {}, Spec())[0].pieces(1)
    assert len(pieces) == 3
    assert stacked(list(read_in_order(pieces))).frame.equals(load(tmp_path / "t.parquet").frame)


def test_parquet_files_join_by_their_range_indexes(tmp_path):
    pd.DataFrame({"x": [1, 2, 4]}, pd.RangeIndex(3, name="who")).to_parquet(tmp_path / "a.pq")
    backwards = pd.RangeIndex(2, -1, -1, name="who")
    pd.DataFrame({"c": ["u", "u", "v"]}, backwards).to_parquet(tmp_path / "b.pq")
    labels = allsorts.read(tmp_path / "a.pq", tmp_path / "b.pq").fields["c"].values
    assert [labels.levels[code] for code in labels.codes] == ["v", "u", "u"]


def test_a_feather_file(load, tmp_path):
    FRAME[["grade", "site"]].to_feather(tmp_path / "t.feather")
    assert load(tmp_path / "t.feather").frame.dtypes[1:] == [pl.Enum(GRADES), pl.Categorical]


def test_odd_types_become_plain_ones(load, tmp_path):
    ids = [UUID(int=2**127 + n) for n in range(2)]
    table = {
        "id": pa.array([each.bytes for each in ids], pa.uuid()),
        "json": pa.array(['{"a": 1}', "2"], pa.json_()),
        "bytes": [b"tea", b"milk"],
        "items": [[{"a": 1}], []],
        "pairs": pa.array([[("k", 1)], []], pa.map_(pa.string(), pa.int8())),
    }
    pq.write_table(pa.table(table), tmp_path / "t.parquet")
    first = (str(ids[0]), '{"a": 1}', "tea", ["{'a': 1}"], ["{'k': 1}"])
    assert load(tmp_path / "t.parquet").frame.row(0) == load(pa.table(table)).frame.row(0) == first
    assert "image" not in allsorts.read(tmp_path / "t.parquet").kinds.values()


def test_a_sparse_matrix_is_a_table_or_a_vector(load):
    matrix = sparse.csr_array([[0, 1.5], [2, 0], [0, 4]])
    assert load(matrix).frame.rows() == [(0, 1.5), (2, 0), (0, 4)]
    assert allsorts.read({"x": [1, 5, 2]}, words=matrix).kinds["words"] == "vector"
    with pytest.raises(InputError, match="100,000 by 100,000 cells"):
        load(sparse.eye(100_000))
