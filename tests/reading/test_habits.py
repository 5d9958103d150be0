"""What reading settles from a whole column, and recognises without being told."""

import polars as pl
import pytest
from reading.readers import cells, read

import allsorts

FITTED = (
    "id;seen;dose\na;25/03/2020;1,5\nb;26/03/2020;2,5\nc;27/11/2020;1.100,5\nd;28/11/2020;1.200\n"
)


def test_the_date_order_and_decimal_mark_are_recorded_and_settle_a_lone_row(write):
    fitted = read(write(FITTED))
    assert fitted.spec.settings == {"seen": {"date_order": "day-first"}, "dose": {"decimal": ","}}
    assert not any(field.settings for field in fitted.fields.values())
    model = allsorts.cluster(write(FITTED), 2).model
    new = model.assign(write("id;seen;dose\ne;03/11/2020;1.150\n", "new.csv")).objects
    assert cells(new, "dose") == [1150]
    assert cells(new, "seen") == [cells(fitted, "seen")[2] - 24]


def test_new_cells_and_other_programs_overrule_a_habit(write):
    model = allsorts.cluster(write(FITTED), 2).model
    new = model.assign(write("id,seen,dose\ne,11/27/2020,1.150\n", "new.csv")).objects
    assert cells(new, "dose") == [1.15]
    assert cells(new, "seen") == cells(read(write(FITTED)), "seen")[2:3]


def test_a_series_keeps_the_habits_of_its_columns(write):
    rows = "id;date;x\na;25/03/2020;1.5\na;26/03/2020;2.5\nb;25/03/2020;8\nb;27/03/2020;9\n"
    model = allsorts.cluster(write(rows), 2).model
    new = model.assign(write("id;date;x\nc;01/04/2020;1.250\nc;02/04/2020;2\n", "new.csv")).objects
    assert cells(new, "data") == [[(18353, [1.25]), (18354, [2])]]


@pytest.mark.parametrize("header", ["person", "plant", "country"])
def test_a_long_file_alone_is_a_series_whatever_its_ids_are_called(header):
    frame = {header: [*"aaabbcccdd"], "day": [0, 1, 2, 0, 1, 0, 2, 3, 0, 3], "x": range(10)}
    objects = read(frame)
    assert (objects.kinds, objects.ids.to_list()) == ({"series": "series"}, [*"abcd"])


@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_category_beside_a_time_is_no_id(is_sorted):
    frame = pl.DataFrame({"ward": [*"abcde"] * 20, "day": range(0, 300, 3), "x": range(100)})
    assert len(read(frame.sort("ward") if is_sorted else frame)) == 100


def test_a_side_input_called_series_is_not_the_table():
    side = {"id": [1, 1, 2, 2], "time": [0, 1, 0, 1], "y": [1, 2, 8, 9]}
    objects = read({"id": [1, 2], "x": [3, 5]}, named={"series": side}, kinds={"series": "series"})
    assert objects.kinds == {"x": "number", "series": "series"}
