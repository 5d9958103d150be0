import pytest
from reading.readers import cells, contents, noted, read

import allsorts
from allsorts.core.errors import InputError

TABLE = {"id": ["a", "b", "c"], "age": [30, 40, 55]}
LABS = [[(1, [2, None]), (5, [7, 140])], [], [(3, [None, 135])]]


def test_a_long_file_is_sorted_averaged_and_joined(write):
    text = "id,day,Na,hb\nc,3,135,\na,5,140,6\nz,1,1,1\na,1,,2\nA,5,,8\nb,2,,\nb,,1,1\n"
    objects = read(TABLE, write(text, "labs.csv"))
    assert cells(objects, "labs") == LABS
    assert objects.fields["labs"].values.variables == ("hb", "Na")
    assert noted(objects, "1 row whose id", "'z'")
    assert noted(objects, "1 row without a time")


@pytest.mark.parametrize(
    ("header", "settings"),
    [
        ("id,time,variable,value", {}),
        ("ID,Week,what,amount", {}),
        ("id,p,q,r", {"time": "P", "variable": "q", "value": "r"}),
    ],
)
def test_variables_may_be_named_in_a_column(write, header, settings):
    path = write(f"{header}\nc,3,Na,135\na,5,Na,140\na,5,hb,7\na,1,hb,2\n", "labs.csv")
    objects = read(TABLE, path, settings={"labs.csv": settings})
    assert (cells(objects, "labs"), objects.fields["labs"].settings) == (LABS, {})


@pytest.mark.parametrize(
    ("times", "values", "dated"),
    [
        (["1970-01-03", "1970-01-02 12:00"], [1.5, 2], True),
        (["01:30", "00:15"], [0.25, 1.5], False),
        (["week 10", "week 2"], [2, 10], False),
    ],
)
def test_kinds_of_time(times, values, dated):
    series = read(TABLE, {"id": ["a", "a"], "time": times, "x": [1, 2]}).fields["part2"].values
    assert (series.times.tolist(), series.dated) == (values, dated)


def test_a_series_alone_gives_the_objects_and_what_is_constant_for_each(write):
    text = ",subject,time,hr,sex,died,by\n"
    text += "0,q,0,60,f,1,x\n1,q,1,62,f,1,y\n2,p,0,80,m,0,x\n3,p,2,,,0,x\n"
    objects = read(write(text, "hr.csv"), outcomes=("died",))
    assert contents(objects) == {
        "ids": ["q", "p"],
        "hr": ("series", [[(0, [60]), (1, [62])], [(0, [80])]]),
        "sex": ("category", ["f", "m"]),
    }
    assert (cells(objects, "died"), set(objects.left_out)) == (["1", "0"], {"column 1", "by"})


def test_one_visit_is_a_series():
    visit = {"id": ["a"], "day": [3], "value": [7]}
    assert cells(read(visit, kinds={"series": "series"}), "series") == [[(3, [7])]]
    assert read(TABLE, {"id": ["a"], "time": [3], "value": [7]}).kinds["part2"] == "series"


def test_a_wide_file_is_a_curve_if_its_headers_are_numbers(write):
    curve = write("id;900;850,5;800\nc;1;2;3\na;4;;6\n", "spectra.csv")
    vector = write("id,e1,e2,label\nb,1,2,x\n", "codes.csv")
    objects = read(TABLE, curve, vector, ignore=("label",), weights={"SPECTRA.csv": 2})
    assert objects.kinds == {"age": "number", "spectra": "curve", "codes": "vector"}
    assert objects.fields["spectra"].values.grid.tolist() == [800, 850.5, 900]
    assert cells(objects, "spectra") == [[6, None, 4], [None] * 3, [3, 2, 1]]
    assert objects.spec.weights == {"spectra": 2}
    assert read(TABLE, curve, ignore=("spectra",)).left_out == {"spectra": "ignored"}


def test_a_second_table_adds_its_columns(write):
    path = write("id,age,ward\nc,56,east\na,31,west\n", "more.csv")
    objects = read(TABLE, path)
    assert cells(objects, "more.age") == [31, None, 56]
    assert cells(objects, "ward") == ["west", None, "east"]
    with pytest.raises(InputError, match="Name one of its columns"):
        read(TABLE, path, weights={"more": 2})


def test_options_that_name_a_file_reach_its_only_column(write):
    objects = read(TABLE, write("id,body\na,hi\n", "notes.csv"), kinds={"notes": "text"})
    assert cells(objects, "body") == ["hi", None, None]


def test_the_id_is_the_unique_column_that_inputs_share():
    table = {"site": ["x", "x", "y"], "who": [7, 8, 9]}
    objects = read(table, {"WHO": ["9", "7.0"], "u": [1, 2], "v": [3, 4]})
    assert (objects.ids.to_list(), cells(objects, "part2")[0]) == ([7, 8, 9], [2, 4])
    assert cells(read(TABLE, {"patient_id": ["b"], "u": [5]}), "part2") == [[None], [5], [None]]


def test_frames_without_ids_align_by_position():
    objects = read({"x": [1, 5]}, named={"more": {"u": [1, 2], "v": [3, 4]}})
    assert (objects.ids.to_list(), cells(objects, "more")) == ([0, 1], [[1, 3], [2, 4]])


@pytest.mark.parametrize(
    ("table", "side", "message"),
    [
        ({"id": ["007", "008"]}, {"id": ["7", "8"], "u": [1, 2]}, "shares no id.*'7'.*'007'"),
        (TABLE, {"u": [1, 2, 3], "v": [1, 2, 3]}, "has no column 'id'"),
        ({"x": [1, 2]}, {"id": [1, 2], "u": [1, 2]}, "the table has no column 'id'"),
        (
            TABLE,
            {"id": ["z", "a", "a"], "u": [1, 2, 3]},
            "repeats the id 'a'.*rows 1 and 2.*kind",
        ),
    ],
)
def test_bad_joins(table, side, message):
    with pytest.raises(InputError, match=message):
        read(table, side)


def test_folders_stand_alone_or_join_by_name_or_stem(write, tmp_path):
    photos = [write(b"", f"photos/{name}") for name in ("a.png", "c.JPG", ".hidden.png", "x.db")]
    write("Première note", "notes/b.txt")
    write("Another", "notes/c.txt")
    alone = read(tmp_path / "photos")
    assert (alone.ids.to_list(), alone.kinds) == (["a.png", "c.JPG"], {"photos": "image"})
    objects = read(TABLE, tmp_path / "photos", tmp_path / "notes")
    assert cells(objects, "photos") == [photos[0], None, photos[1]]
    assert cells(objects, "notes") == [None, "Première note", "Another"]
    by_name = read({"pic": ["c.JPG", "a.png"], "x": [1, 2]}, tmp_path / "photos")
    assert cells(by_name, "photos") == [photos[1], photos[0]]
    assert cells(read(tmp_path / "photos", TABLE), "part2") == [[30], [55]]


def test_the_rows_of_a_transposed_input_are_named_as_headers_are():
    ids = ["a", "b", "c", "d"]
    genes = {"gene": ["x", "x", "x (2)"]} | {id: [at, 2.5, -at] for at, id in enumerate(ids)}
    objects = allsorts.read(
        {"id": ids, "age": [1, 5, 2, 9]}, genes=genes, kinds={"genes": "vector"}
    )
    assert objects.fields["genes"].values.columns == ("x", "x (2)", "x (2) (2)")
