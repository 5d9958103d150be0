import zipfile
from datetime import time

import pytest
import xlsxwriter

from allsorts.core.errors import InputError

TABLE = [["pig", "mass", "age"], *([f"p{n}", n * 1.5, n % 4] for n in range(30))]


@pytest.fixture
def book(tmp_path):
    def write(change=None, **sheets):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"default_date_format": "hh:mm"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
            if change:
                change(sheet)
        return tmp_path / "t.xlsx"

    return write


@pytest.mark.parametrize(
    "front",
    [
        {"Contents": [["a", "b"]] * 40},
        {"Start": [["Farm office", ""], ["Pigs", "All pigs"], ["Ask", "By post"]]},
        {
            "Sheet1": [
                ["name", "meaning"],
                *([n, "what it is"] for n in [*TABLE[0], *"abcdefghijklmnop"]),
            ]
        },
    ],
)
def test_the_table_is_chosen_over_the_pages_about_it(load, book, front):
    sheet = load(book(**front, Pigs=TABLE))
    assert sheet.frame.columns == TABLE[0]
    assert "read sheet 'Pigs'" in sheet.notes[0]


def test_a_small_first_table_is_still_the_table(load, book):
    assert load(book(First=TABLE[:6], Second=TABLE)).frame.height == 5


def test_merged_cells_head_their_columns(load, book):
    def merge(sheet):
        sheet.merge_range("A1:A2", "Pig")
        sheet.merge_range("B1:C1", "At birth")

    frame = load(book(merge, Pigs=[[], [None, "mass", "age"], *TABLE[1:]])).frame
    assert (frame.columns, frame.height) == (["Pig", "At birth mass", "At birth age"], 30)


def test_words_and_errors_cost_numbers_no_digits(load, book, capfd):
    rows = [["x", "y", "none"], [1.23456789e-12, 0.1234567890123], ["lost", 2], [3, 4]]
    assert float(load(book(Pigs=rows)).frame["x"][0]) == 1.23456789e-12
    path = book(lambda sheet: sheet.write_formula("B4", "=oops()", None, "#NAME?"), Pigs=rows)
    assert load(path).frame["y"].cast(float).to_list() == [0.1234567890123, 2, None]
    assert not capfd.readouterr().err


def test_a_time_of_day_is_no_date(load, book):
    frame = load(book(Pigs=[["fed", "x"], [time(6, 30), 1], [time(18), 2]])).frame
    assert frame["fed"].to_list() == [time(6, 30), time(18)]


def test_a_cell_in_the_far_corner_is_refused(load, book):
    with pytest.raises(InputError, match="row 1,048,576 and column 16,384"):
        load(book(lambda sheet: sheet.write("XFD1048576", 1), Pigs=TABLE))


def test_so_is_an_open_document_that_repeats_a_cell(load, tmp_path):
    row = '<table:table-row table:number-rows-repeated="900000">'
    cell = '<table:table-cell table:number-columns-repeated="900" office:value-type="float"/>'
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("content.xml", f"<table:table>{row}{cell}</table:table-row></table:table>")
    with pytest.raises(InputError, match="row 900,000 and column 900"):
        load(tmp_path / "t.ods")
