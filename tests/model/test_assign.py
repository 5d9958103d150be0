import pickle
import shutil
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from model_fixture import OPTIONS, write_every_kind

import allsorts
from allsorts import InputError
from allsorts.schema.arguments import read_like

cluster = partial(allsorts.cluster, method="kmedoids")
SMALL = pl.DataFrame({"x": [1, 2, 8, 9], "c": ["a", "a", "b", "c"]})


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_every_kind(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def fitted(files):
    return cluster(files, 2, **OPTIONS)


def notes(assigned):
    return " ".join(assigned.notes)


@pytest.mark.parametrize("row", [0, 4, 5])  # whole, without a picture, without a series
def test_an_object_alone_gets_what_it_gets_in_a_batch(files, fitted, row):
    alone = files[0].with_name("alone.csv")
    pl.read_csv(files[0])[row].write_csv(alone)
    assert fitted.assign(alone, *files[1:]).to_frame().equals(fitted.to_frame()[row])


def test_one_row_that_was_read_by_itself_is_read_again_with_the_fitted_kinds():
    result = cluster(SMALL, 2)
    assigned = result.assign(allsorts.read(SMALL[0]))
    assert assigned.to_frame().equals(result.assign(SMALL).to_frame()[0])


def test_columns_may_be_reordered_respelled_or_extra():
    result = cluster(SMALL, 2)
    other = SMALL.select(pl.lit("?!").alias("extra"), pl.col("c").alias(" C"), "x")
    assert result.assign(other).labels.tolist() == result.labels.tolist()


def test_an_unseen_level_is_a_gap_with_a_note():
    result = cluster(SMALL, 2)
    assigned = result.assign({"x": [9], "c": ["z"]})
    assert assigned.labels[0] == result.labels[3]
    assert "'c' is a gap for 1 object" in notes(assigned)


def test_an_object_with_nothing_gets_no_cluster():
    assert cluster(SMALL, 2).assign({"x": [None, 1], "c": [None, "a"]}).labels.tolist() == [-1, 0]


def test_a_missing_column_is_named(files, fitted):
    with pytest.raises(InputError, match=r"lacks 1 column .*'c'"):
        cluster(SMALL, 2).assign(SMALL.drop("c"))
    with pytest.raises(InputError, match="'gene b'"):
        fitted.assign(files[0], panel=pl.read_csv(files[3]).drop("gene b"))
    assert "has no 'salt'" in notes(fitted.assign(files[0], pl.read_csv(files[1]).drop("salt")))


def test_absent_side_files_are_absent_parts(files, fitted):
    assigned = fitted.assign(files[0])
    assert assigned.labels.tolist() == fitted.labels.tolist()
    assert assigned.column("completeness").max() == pytest.approx(5 / 8)
    assert all(
        f"No object has {part!r}" in notes(assigned) for part in ("labs", "spectra", "panel")
    )


def test_a_side_input_without_rows_is_an_absent_part(files, fitted, tmp_path):
    empty = pl.read_csv(files[1]).clear()
    empty.write_csv(tmp_path / "labs.csv")
    for side in (empty, tmp_path / "labs.csv"):
        assert fitted.assign(files[0], side).to_frame().equals(fitted.assign(files[0]).to_frame())


def test_side_inputs_are_known_by_their_columns_under_any_name_and_order(files, fitted):
    labs, spectra, panel = (pl.read_csv(file) for file in files[1:])
    long = labs.unpivot(index=["person", "day"])
    stranger = panel.select("person", other=1)
    assigned = fitted.assign(files[0], panel, stranger, spectra.with_columns(by=pl.lit("me")), long)
    assert assigned.to_frame().equals(fitted.to_frame())
    assert "'part3' is not used" in notes(assigned)


def test_a_side_file_with_none_of_a_large_batchs_ids_is_an_error(files, fitted):
    with pytest.raises(InputError, match="shares no id"):
        fitted.assign(files[0], pl.read_csv(files[1]).with_columns(person=pl.lit("nobody")))


def test_a_second_table_may_be_renamed_merged_or_absent():
    table = pl.DataFrame({"id": list("pqrs"), "x": [1, 2, 8, 9]})
    more = pl.DataFrame({"id": list("srqp"), "c": list("bbaa"), "x": [5, 6, 1, 0]})
    result = cluster(allsorts.read(table, more=more), 2)
    assert result.assign(table, later=more).to_frame().equals(result.to_frame())
    assert result.assign(table).labels.tolist() == result.labels.tolist()
    result = cluster(allsorts.read(table, more=more.drop("x")), 2)
    assert (
        result.assign(table.with_columns(c=more["c"].reverse()))
        .to_frame()
        .equals(result.to_frame())
    )


def test_a_series_or_a_folder_alone_under_another_name(files, tmp_path):
    result = cluster(files[1], 2, id="person")
    last = pl.read_csv(files[1]).filter(person="secret-id-35")
    assert result.assign(last).to_frame().equals(result.to_frame()[-1])
    assert result.assign(last[0]).labels == result.labels[-1]
    result = cluster(files[0].with_name("secret_photos"), 2)
    copy = shutil.copytree(files[0].with_name("secret_photos"), tmp_path / "new")
    assert result.assign(copy).to_frame().equals(result.to_frame())


def test_a_long_file_keeps_its_layout_beside_ignored_columns_and_for_one_reading():
    table = pl.DataFrame({"id": list("pqrs"), "x": [1, 2, 8, 9]})
    readings = pl.DataFrame({"id": list("pqrs") * 4, "day": [0] * 8 + [5] * 8})
    readings = readings.with_columns(
        what=pl.Series(list("aaaabbbb") * 2), v=pl.Series([1, 2, 7, 9] * 4), time=pl.row_index()
    )
    result = cluster(allsorts.read(table, series=readings, ignore="time"), 2)
    assert result.assign(table, readings).to_frame().equals(result.to_frame())
    assert result.assign(table[0], readings[0]).column("completeness") == 1


def test_arrays_are_told_apart_by_what_they_hold():
    table, vectors = {"x": [1, 2, 8, 9]}, np.arange(12.0).reshape(4, 3)
    pictures = np.arange(4 * 64, dtype=np.uint8).reshape(4, 8, 8)
    result = cluster(allsorts.read(table, vectors, pictures), 2)
    assert result.assign(table, pictures, vectors).to_frame().equals(result.to_frame())


def test_a_longer_series_joins_the_cluster_of_its_level():
    result = cluster({"s": [[0, 0], [0, 0, 1], [9, 9], [9, 9, 8]]}, 2, kinds={"s": "series"})
    assert result.assign({"s": [[9, 9, 9, 9, 9]]}).labels[0] == result.labels[2] != result.labels[0]


def test_six_short_texts_keep_their_labels(tmp_path):
    texts = {"t": ["red apple", "red ripe apple", "an apple", "fast car", "fast old car", "a car"]}
    result = cluster(texts, 2, kinds={"t": "text"})
    result.save(tmp_path / "model")
    assert allsorts.load(tmp_path / "model").assign(texts).labels.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    "cells",
    [
        ["01/02/2020", "25/01/2020", "13/11/2020", "02/12/2020"],
        ["01/02/2020", "01/25/2020", "11/13/2020", "12/02/2020"],
        ["1,234", "1,5", "900,25", "910,5"],
        ["1.234", "1.300,5", "2,25", "3,5"],
    ],
)
def test_a_cell_that_is_ambiguous_alone_is_read_as_in_the_fit(cells):
    result = cluster({"x": cells}, 2)
    alone = read_like(result.model.stages.schema, {"x": cells[:1]}).fields["x"].values.values
    assert alone[0] == result.objects.fields["x"].values.values[0]


def test_other_units_are_named_and_make_outliers():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"albumin": rng.normal(3.5, 0.4, 200), "age": rng.normal(50, 9, 200)})
    result = cluster(frame, 2)
    assert not result.assign(frame).notes
    assigned = result.assign(frame.with_columns(pl.col("albumin") * 10))
    assert assigned.outlier.all()
    assert "'albumin' is far outside" in notes(assigned)
    assert "age" not in notes(assigned)
    assert "'age' has moved" in notes(result.assign(frame.with_columns(pl.col("age") + 27)))


def test_other_units_in_a_series_are_named(files, fitted):
    assigned = fitted.assign(files[0], pl.read_csv(files[1]).with_columns(pl.col("salt") * 10))
    assert "'salt' of 'labs' has moved" in notes(assigned)
    assert "iron" not in notes(assigned)


def test_one_object_with_many_odd_readings_is_no_drift(files, fitted):
    labs = pl.read_csv(files[1])
    who, when = labs.columns[:2]
    odd = pl.concat([labs[0]] * 5 * len(labs)).with_columns(
        (pl.int_range(pl.len()) + 1000).cast(labs[when].dtype).alias(when), pl.col("salt") * 10
    )
    assert odd[who].n_unique() == 1
    assert "has moved" not in notes(fitted.assign(files[0], pl.concat([labs, odd])))


@pytest.mark.parametrize("parts", [None, "parts"])
def test_an_assignment_describes_how_many_each_cluster_got(tmp_path, parts):
    result = cluster(SMALL.select("x"), 2).renamed({0: "low", 1: "high"})
    pl.DataFrame({"id": list("abc"), "x": [1, 2, None]}).write_csv(tmp_path / "new.csv")
    assigned = result.assign(tmp_path / "new.csv", parts=parts and tmp_path / parts)
    assert [line.split() for line in assigned.describe().splitlines()[1:]] == [
        ["0", "low", "2"],
        ["1", "high", "0"],
        ["-1", "nothing", "to", "compare", "1"],
    ]


def test_a_refit_keeps_numbers_and_names(tmp_path):
    cluster({"x": [1, 2, 9, 10]}, 2).renamed({0: "low", 1: "high"}).save(tmp_path / "model")
    result = cluster({"x": [10, 9, 2, 1, 11]}, 2, previous=tmp_path / "model")
    assert result.labels.tolist() == [1, 1, 0, 0, 1]
    assert (result.names, result.n_moved) == ({0: "low", 1: "high"}, 0)
    assert result.assign({"x": [0, 12]}).labels.tolist() == [0, 1]


def test_a_refit_numbers_new_clusters_afresh_and_retires_lost_ones():
    first = cluster({"x": [1, 2, 3, 21, 22, 40, 41]}, 3)
    fewer = cluster({"x": [1, 2, 40, 41, 42]}, 2, previous=first)
    assert (fewer.labels.tolist(), fewer.n_clusters) == ([0, 0, 2, 2, 2], 2)
    assert [entry["size"] for entry in fewer.summary()["clusters"]] == [2, 3]
    more = cluster({"x": [1, 2, 40, 41, 42, 70, 71]}, 3, previous=fewer)
    assert (more.labels.tolist(), more.n_moved) == ([0, 0, 2, 2, 2, 3, 3], 2)
    assert "2 of 7 objects moved" in notes(more)


def test_stability_follows_the_numbers():
    rng = np.random.default_rng(0)
    data = {"x": np.r_[rng.normal(0, 0.1, 60), rng.uniform(10, 20, 50)]}
    reverse = cluster({"x": [17.5] * 4 + [12.5] * 3 + [0, 0.1]}, 3)
    for result in (cluster(data, 3), cluster(data, 3, previous=reverse)):
        assert np.argmax(result.judgement.stability) == result.labels[0]
    assert result.labels[0] == 2


def test_a_pickled_model_has_its_names_and_not_its_data():
    result = cluster({"id": ["secret-a", "secret-b", "c", "d"], "x": [1, 2, 8, 9]}, 2)
    assert b"secret" not in (data := pickle.dumps(result.model))
    assert pickle.loads(data).names == result.names == {0: "low x", 1: "high x"}


def test_one_object_may_be_a_dict_of_values_or_a_pandas_row():
    frame = pd.DataFrame({"x": [1, 2, 3, 50, 51], "colour": list("rrrbb")}, index=list("abcde"))
    result = allsorts.cluster(frame, 2)
    assert result.assign({"x": 49, "colour": None}).labels.tolist() == [1]
    assert result.assign(frame.loc["d"]).to_frame()["cluster"].to_dict() == {"d": 1}
