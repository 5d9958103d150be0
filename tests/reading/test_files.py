import polars as pl
import pytest
import xlsxwriter
from reading.readers import cells, contents, noted, read

import allsorts
from allsorts.core.errors import InputError

CLEAN = "id,x,c\n007,1.5,a\n7,2.5,b\n8,4,\n"


@pytest.mark.parametrize(
    "text",
    [
        "My study\n\n" + CLEAN,
        "My study,,\n,,\n" + CLEAN,
        "Exported by,Ann\nOn,2024-01-31\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Who,What,\n" + CLEAN,
        CLEAN.replace("c\n", "c\n,mg/dL,\n"),
        CLEAN + "Total,8,\n",
        CLEAN + "\nSource: our own survey\n",
        CLEAN + ",,\n,,\n\n",
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("c\n", "c,\n"),
        CLEAN.replace("a\n", "a,\n  \n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",a", ', "a"'),
        CLEAN.replace(",", "|"),
        CLEAN.replace("\n", "\r"),
    ],
)
def test_a_table_is_found_among_what_surrounds_it(write, text):
    assert contents(read(write(text))) == {
        "ids": ["007", "7", "8"],
        "x": ("number", [1.5, 2.5, 4]),
        "c": ("category", ["a", "b", None]),
    }


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("x,y\n,pending\n1,2\n2,3\n3,5\n", 4),
        ("x,y\nNA,NA\n1,2\n2,3\n", 3),
        ("id,x\na,pending\nb,2\nc,3\n", 3),
        ("c,x\ntotal,1\npartial,2\ntotal,3\n", 3),
        ("x,y,z,w\n1,,,\n1,2,3,4\n5,6,7,8\n", 3),
        ("c,d\na,\nb,u\nb,v\n", 3),
        (",x\n0,5\n1,7\n2,6\n", 3),
        ("x\n1,5\n2,5\n3,5\n", 3),
        ("1.5,2\n3,4\n5,6\n", 3),
        ("5.1,3.5,setosa\n4.9,3,setosa\n6,3,virginica\n", 3),
        ('c\na\n""\n\nb\n', 3),
    ],
)
def test_no_row_of_data_is_taken_for_anything_else(write, text, rows):
    assert len(read(write(text))) == rows


def test_quotes_inside_cells(write):
    objects = read(write('id,c\n1,5" nail\n2,"a, ""b""\nc"\n'), kinds={"c": "text"})
    assert cells(objects, "c") == ['5" nail', 'a, "b"\nc']


def test_repeated_and_blank_headers_get_names(write):
    assert list(read(write("x,x,\n1,2,3\n4,5,6\n")).fields) == ["x", "x (2)", "column 3"]


def test_an_accent_far_down_a_file_is_read(write):
    for encoding in ("utf-8", "cp1252"):
        path = write(("c,d\n" + "abc,d\n" * 50_000 + "Århus,e\n").encode(encoding))
        assert cells(read(path), "c")[-1] == "Århus"


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "a.csv is empty"),
        ("\n \n", "a.csv", "a.csv is empty"),
        ("x,y\n", "a.csv", "header but no rows"),
        ("x,y\n,\n", "a.csv", "header but no rows"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "a.csv", "row 3 has 3 cells, but the header has 2"),
        ("x,y\n1,2,3,4,5\n", "a.csv", "row 2 has 5 cells"),
        ("x,y\n1,2,3\n4,5,6\n1,8,9\n", "a.csv", "row 2 has 3 cells"),
        ('x,y\n1,2\n3,"four, five\n5,6\n', "a.csv", "row 3 has 3 cells.*quotation"),
        ("id,x\na,1\nb,2\n\na,3\n", "a.csv", "id 'a' of column 'id', in rows 2 and 5"),
        ("id,year\n1,2020\n2,2021\n1,2020\n2,2021\n", "a.csv", "repeats the id '1'"),
        ("id,x\na,1\n,2\n", "a.csv", "row 3 has no 'id'"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a.csv", "is not text"),
        ("x,y\n1,2\n", "a.xlsx", "cannot be opened as a workbook"),
        ("x,y\n1,2\n", "a.parquet", "Parquet"),
        ('{"x": 1}\n{"x": \n', "a.jsonl", "not valid JSON.*line 3"),
        ("[1, 2]", "a.json", "a record for each row"),
    ],
)
def test_bad_files(write, content, name, message):
    with pytest.raises(InputError, match=message):
        read(write(content, name))


def test_paths_are_neither_fetched_nor_expanded(write, tmp_path):
    with pytest.raises(InputError, match="Nothing is fetched"):
        read("https://example.invalid/data.csv")
    write("x\n1\n2\n", "a1.csv")
    assert len(read(write("x\n1\n2\n3\n", "a[1].csv"))) == 3
    with pytest.raises(InputError, match="Cannot read"):
        read(tmp_path / "a*.csv")


def test_json_may_be_an_array_with_nested_records_and_lists(write):
    text = '[{"id": 1, "size": {"w": 2}, "tags": ["b", "a"]}, {"id": 2, "size": {"w": 3.5}}]'
    objects = read(write(text, "a.json"), kinds={"tags": "tags"})
    assert (cells(objects, "size.w"), cells(objects, "tags")) == ([2, 3.5], [["a", "b"], None])


def test_parquet_keeps_its_types(tmp_path):
    frame = pl.DataFrame({"g": pl.Series(["b", "a"], dtype=pl.Enum(["b", "a"])), "x": [0.5, 2]})
    frame.write_parquet(tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet").kinds == {"g": "ordinal", "x": "number"}


def test_a_workbook_gives_its_first_table_or_the_chosen_sheet(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Cover").write(0, 0, "Read me")
        book.add_worksheet("Blank")
        for name, size in [("Small", 1.23456789e-12), ("Large", 1e12)]:
            sheet = book.add_worksheet(name)
            sheet.write(1, 1, "A title")
            for row, entries in enumerate([["id", "x"], [1, size], [2, 2 * size]], start=3):
                sheet.write_row(row, 1, entries)
    objects = read(path)
    assert (objects.ids.to_list(), cells(objects, "x")) == (
        [1, 2],
        [1.23456789e-12, 2.46913578e-12],
    )
    assert noted(objects, "'Small'", "'Large'", "--sheet")
    assert cells(read(path, sheet="large"), "x") == [1e12, 2e12]
    with pytest.raises(InputError, match="Did you mean 'Large'"):
        read(path, sheet="Larg")
    with pytest.raises(InputError, match="is empty"):
        read(path, sheet="Blank")


def test_a_column_that_many_lines_lack_is_not_guessed_to_be_their_id():
    lines = {
        "customer_id": [None if at % 4 == 0 else f"c{at // 10}" for at in range(200)],
        "date": [f"2024-03-{1 + at % 10:02}" for at in range(200)],
        "amount": [at * 7 % 23 for at in range(200)],
    }
    assert len(allsorts.read(lines)) == 200
    assert len(allsorts.read(pl.DataFrame(lines).drop_nulls())) == 20
