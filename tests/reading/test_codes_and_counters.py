import numpy as np

import allsorts


def test_two_labels_are_read_alike_whether_counted_from_0_or_from_1():
    marks = np.arange(40) % 2
    objects = allsorts.read({"a": marks, "b": marks + 1, "c": np.arange(40) % 3 + 1})
    assert [field.kind for field in objects.fields.values()] == ["category", "category", "number"]


def test_a_count_of_rows_is_left_out_though_some_rows_have_gone():
    rng = np.random.default_rng(0)
    table = {
        "a": rng.choice(400, 300, replace=False),
        "measured": rng.integers(0, 400, 300),
        "sparse": rng.choice(100_000, 300, replace=False),
        "years": 1700 + rng.choice(320, 300, replace=False),
    }
    assert allsorts.read(table).left_out == {"a": "it counts the rows"}


def test_a_flag_that_only_some_pairs_of_rows_differ_in_does_not_number_them():
    rng = np.random.default_rng(0)
    eyes = {"id": np.arange(120) // 2, "months": rng.random(120), "blind": rng.integers(0, 2, 120)}
    assert "blind" not in allsorts.read(eyes).left_out


def test_row_names_under_a_header_that_says_so_are_the_id(tmp_path):
    path = tmp_path / "cereals.csv"
    path.write_text("rownames,fat\noat rings,1.5\noat flakes,2.5\nbran flakes,0.5\n")
    assert allsorts.read(path).ids.name == "rownames"
