"""What reading settles from a whole column, and recognises without being told."""

from datetime import date

import polars as pl
import pytest
from reading.readers import cells, noted, read

from allsorts import InputError
from allsorts.core.spec import Spec
from allsorts.io.sources import load_sheets
from allsorts.schema.application import apply

FITTED = (
    "id;seen;dose\na;25/03/2020;1,5\nb;26/03/2020;2,5\nc;27/11/2020;1.100,5\nd;28/11/2020;1.200\n"
)


def again(fitted, new, **options):
    """New data as a fitted schema reads it."""
    spec = Spec(**options)
    return apply(read(fitted).schema, load_sheets([new], {}, spec), spec)


def test_the_date_order_and_decimal_mark_are_recorded_and_settle_a_lone_row(write):
    fitted = read(write(FITTED))
    assert fitted.spec.settings == {"seen": {"date_order": "day-first"}, "dose": {"decimal": ","}}
    assert not any(field.settings for field in fitted.fields.values())
    new = again(write(FITTED), write("id;seen;dose\ne;03/11/2020;1.150\n", "new.csv"))
    assert cells(new, "dose") == [1150]
    assert cells(new, "seen") == [cells(fitted, "seen")[2] - 24]


KILOS, DAY_FIRST = {"x": ["60 kg", "62 kg", "95 kg"]}, {"x": ["25/03/2020", "01/04/2020"]}
NOVEMBER_2 = (date(2024, 11, 2) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("fitted", "cell", "others", "value"),
    [
        (KILOS, "95 lb", ["60 kg", "61 kg"], pytest.approx(43.091, abs=1e-3)),
        (KILOS, "95 lb", ["90 lb", "91 lbs"], pytest.approx(43.091, abs=1e-3)),
        (KILOS, "95 ml", ["60 kg"], None),
        (KILOS, "95", ["90 lb", "91 lb"], 95),
        ({"x": [60, 62]}, "95 lb", ["90 lb", "60"], None),
        ({"x": [60, 62]}, "$95", ["60"], 95),
        (DAY_FIRST, "02/11/2024", ["12/25/2024"], NOVEMBER_2),
        (DAY_FIRST, "12/25/2024", ["25/12/2024"], None),
        (DAY_FIRST, "45598", ["25/12/2024"], NOVEMBER_2),
        ({"x": ["1,5", "2,25"]}, "1,234", ["2.5"], 1.234),
        ({"x": ["1,200.5", "2.25"]}, "1,234", ["2,5"], 1234),
        ({"x": ["1.200,5", "2,25"]}, "1.234", ["2.5"], 1234),
        ({"x": ["US", "NA", "EU"]}, "NA", ["Europe", "Asia"], "NA"),
        ({"x": ["red", "blue"]}, "NA", ["US", "EU"], None),
        ({"x": ["Y", "N", "yes"]}, "T", ["a", "b"], "Y"),
        ({"x": [["a", "b"], ["c"]]}, "a;b", ["c;d", "a;c"], ["a;b"]),
    ],
)
def test_a_cell_reads_the_same_alone_and_in_any_batch(fitted, cell, others, value):
    assert cells(again(fitted, {"x": [cell]}), "x")[0] == value
    assert cells(again(fitted, {"x": [cell, *others]}), "x")[0] == value


def test_what_was_converted_or_became_a_gap_is_counted():
    new = again(KILOS, {"x": ["95 lb", "60 kg", "3 ml"]})
    assert noted(new, "1 entry in another unit", "'95 lb'", "converted to kg")
    assert noted(new, "1 entry other than numbers in kg", "'3 ml'")
    assert noted(again(DAY_FIRST, {"x": ["12/25/2024"]}), "other than day-first dates")
    assert cells(again({"mass_kg": [60, 62]}, {"mass_kg": ["61 kg"]}), "mass_kg") == [61]


def test_a_file_in_another_convention_is_refused_until_it_is_named():
    american = {"x": ["11/02/2024", "12/25/2024", "12/26/2024", "12/27/2024"]}
    with pytest.raises(InputError, match=r"was day-first in the fit.*--date-order"):
        again(DAY_FIRST, american)
    assert cells(again(DAY_FIRST, american, date_order="month-first"), "x")[0] == NOVEMBER_2
    with pytest.raises(InputError, match=r"no fitted date showed.*--date-order"):
        again({"x": ["2024-01-02", "2024-03-04"]}, american)
    points = {"x": ["1.234", "1.5", "2.5", "3.5"]}
    with pytest.raises(InputError, match=r"not written as in the fit.*--decimal"):
        again({"x": ["1.200,5", "2,25"]}, points)
    assert cells(again({"x": ["1.200,5", "2,25"]}, points, decimal="."), "x")[0] == 1.234


def test_where_the_fit_showed_no_grouping_the_files_separator_decides(write):
    new = again({"x": ["1.5", "2.5"]}, write("x;y\n1,234;a\n"))
    assert cells(new, "x") == [1.234]
    assert noted(new, "ambiguous comma", "decimals")
    assert cells(again({"x": ["1,5", "2,5"]}, write("x,y\n1.234,a\n")), "x") == [1.234]


def test_a_series_keeps_the_conventions_of_its_columns(write):
    rows = "id;date;x\na;25/03/2020;1.5\na;26/03/2020;2.5\nb;25/03/2020;8\nb;27/03/2020;9\n"
    new = again(write(rows), write("id;date;x\nc;01/04/2020;1.250\nc;02/04/2020;2\n", "new.csv"))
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
