"""Separators, quotation marks, comments and rows of the wrong length."""

import csv
import io
import random

import polars as pl
import pytest

from allsorts.core.errors import InputError
from allsorts.core.spec import Spec
from allsorts.io import limits
from allsorts.io.pieces import read_in_order, stacked
from allsorts.io.sources import open_inputs
from allsorts.io.table_files import TableFile

ROWS = [("oak", "12.5", "3"), ("ash", "7", "14"), ("elm", "120.25", "5"), ("fir", "8.5", "26")]
TREES = "tree,girth,age\n" + "".join(",".join(row) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (TREES.replace(",", " "), "t.txt"),
        (TREES.replace(",", "   "), "t.csv"),
        ("".join("{:<6}{:>8}{:>5}\n".format(*r) for r in [("tree", "girth", "age"), *ROWS]), "t"),
        (TREES.replace(",", "  ").replace("age\n", "age\n----  -----  ---\n"), "t.dat"),
        ("# felled in May\n# tree girth age\n" + TREES.replace(",", " ")[15:], "t.dat"),
        ("# a, b, c\n" * 200 + TREES, "t.csv"),
        ("# " + TREES, "t.csv"),
        (TREES.replace("elm", '# the 6" north; wet, cold, dark, steep\nelm'), "t.csv"),
        (TREES.replace("elm", "# north,,\nelm") + "#end\n", "t.csv"),
        (TREES.replace("elm", "tree,girth,age\nelm"), "t.csv"),
        (f"```csv\n{TREES}```\n", "t.csv"),
        (TREES.replace("oak", "oak\0\0") + "\x1a", "t.csv"),
        (TREES + "1) The elm leans.,,\n2) All are estimates.,,\n", "t.csv"),
        (TREES + "* leans\n", "t.csv"),
        (TREES + ",,\nNotes:,,\na,Estimated,\n", "t.csv"),
        (TREES + "\n,* provisional figures,\n", "t.csv"),
        ("% from the meter\n% in May\n" + TREES.replace(",", " "), "t.dat"),
        (TREES.replace("elm", "// north\nelm"), "t.csv"),
        ("Our wood\n\n" + TREES.replace(",", " "), "t.txt"),
        (TREES.replace(",", "\t").replace("ash", "ash\t"), "t.txt"),
        (TREES + "Source: Parks Office, 2020, table 3, revised\n", "t.csv"),
        (TREES + "All trees were measured at breast height\n", "t.csv"),
        ("Survey of trees, north wood, May, by the wardens\n" + TREES, "t.csv"),
        ("Survey of trees, north wood, May\n" + TREES, "t.csv"),
        ("Meter,Run four,Monday,Ann\n" + TREES, "t.csv"),
        (TREES.replace("age\n", "age\n,-,-\n"), "t.csv"),
        (TREES.replace("age\n", "age\n,-,\n"), "t.csv"),
        (TREES.replace("age\n", "age\nUnits,cm,years\n"), "t.csv"),
    ],
)
def test_an_untidy_file_gives_the_tidy_ones_table(load, text, name):
    frame = load(text, name).frame
    assert (frame.columns, frame.rows()) == (["tree", "girth", "age"], ROWS)


def test_aligned_columns_may_hold_spaces_and_gaps(load):
    text = "town      rain  coast\nNew Quay  12.5  yes\nHay             no\nSt Ives    7.0  yes\n"
    rows = [("New Quay", "12.5", "yes"), ("Hay", None, "no"), ("St Ives", "7.0", "yes")]
    assert load(text, "t.txt").frame.rows() == rows


@pytest.mark.parametrize(
    "text",
    [
        "full name\nAnn Lee\nBo Chan\nCy Day\n",
        "body weight\n70 kg\n81 kg\n64 kg\n",
        "date of birth\n31 Jan 1990\n2 Feb 1985\n9 May 2001\n",
        "note\nthe cat sat down\na dog ran far\nmy bird flew off\n",
        "note\nlate, but fine\nall was well\nnever again\n",
        "price\n1,250\n980\n12,400\n",
    ],
)
def test_one_column_is_not_split(load, text):
    header, *cells = text.splitlines()
    assert load(text).frame.to_dict(as_series=False) == {header: cells}


@pytest.mark.parametrize(
    ("text", "name", "row"),
    [
        ("id,tags\n1,a;b;c;d\n2,a;c;d;e\n3,b;d;e;f\n", "t.csv", ("1", "a;b;c;d")),
        ("a;b\n1,5;2,5\n3,5;4,5\n", "t.csv", ("1,5", "2,5")),
        ("a b\n1,5 2,5\n3,5 4,5\n", "t.txt", ("1,5", "2,5")),
        ("u,s,a,g\t2020\nN,F,Y,AT\t1\nN,M,Y,BE\t2\n", "t.tsv", ("N,F,Y,AT", "1")),
        ("x^2,y\n1,2\n4,3\n", "t.csv", ("1", "2")),
    ],
)
def test_other_marks_stay_in_their_cells(load, text, name, row):
    assert load(text, name).frame.row(0) == row


@pytest.mark.parametrize("mark", [",", ";", "\t", " "])
def test_a_header_one_cell_short_means_row_names(load, mark):
    sheet = load('"girth" "age"\n"oak" 12 3\n"ash" 7 14\n'.replace(" ", mark), "t.txt")
    assert sheet.frame[sheet.key].to_list() == ["oak", "ash"]
    assert sheet.frame["age"].to_list() == ["3", "14"]


def test_names_under_a_blank_header_are_the_key_and_a_counter_is_not(load):
    assert load(TREES.replace("tree", '""')).key == "column 1"
    assert load(",x\n0,5\n1,7\n").key is None


def test_short_rows_end_in_gaps_with_a_note(load):
    sheet = load('a,b,c,d\n1,"x; y; z"\n2,"u; v; w",3\n4,"k; l; m",5,6\n')
    assert sheet.frame.rows()[:2] == [("1", "x; y; z", None, None), ("2", "u; v; w", "3", None)]
    assert "2 entries with too few cells (first: row 2)" in sheet.notes[0]


def test_one_damaged_letter_does_not_change_the_encoding(load):
    data = "id,town\n1,Zürich\n2,Kraków\n3,Malmö\n4,Besan".encode() + b"\xc3\n"
    with pytest.raises(InputError, match=r"not text in utf-8.*Besan"):
        load(data)


def test_a_file_that_was_cut_off_is_refused(load):
    with pytest.raises(InputError, match="ends within row 6"):
        load(TREES + "yew,4")


@pytest.mark.parametrize("mark", [",", "\t"])
@pytest.mark.parametrize(("first", "second"), [(3, 4), (3, 30), (150, 190), (150, None)])
def test_stray_quotation_marks_swallow_no_rows(load, mark, first, second):
    texts = {first: '"loud but good', second: 'fits a 15"'}
    rows = [(str(n), texts.get(n, "fine")) for n in range(200)]
    sheet = load("".join(mark.join(row) + "\n" for row in [("id", "review"), *rows]))
    assert sheet.frame.rows() == rows
    assert f"row {first + 2}" in sheet.notes[0]


@pytest.mark.parametrize(
    ("typed", "cell"),
    [
        ('"Good" and cheap', '"Good" and cheap'),
        ('"a" and "b"', '"a" and "b"'),
        ('"well, yes\nand, no"', "well, yes\nand, no"),
        ('said "no" twice', 'said "no" twice'),
        ('"one\ntwo, three"', "one\ntwo, three"),
        (r'"a \"b\", c"', 'a "b", c'),
        ('"# Title\n\ntext"', "# Title\n\ntext"),
    ],
)
def test_quotation_marks_in_text(load, typed, cell):
    assert load(f"id,c\n1,{typed}\n2,x\n").frame["c"].to_list() == [cell, "x"]


@pytest.mark.parametrize(
    "text",
    [
        "#,name\n1,a\n2,b\n3,c\n",
        "colour,x\n#ff0000,1\n#00ff00,2\n#N/A,3\n",
        "what,x\n# of visits,1\n# of calls,2\nage,3\n",
        "what,x\n% female,1\n% male,2\nage,3\n",
        "id,c,x\n1,Ann Lee,2\n2,Bo,4\n3,Cy van der Berg Day,\n",
        "town,x,y\nHay,1,2\nEly,3,4\nNew Quay,,\n",
        "Bike,Car,Van\nBike,,\nBike,Car,Van\n,Car,\n",
        "id,x,y\nP1,refused,absent\nP2,1,2\nP3,3,4\n",
    ],
)
def test_data_is_not_taken_for_comments_footnotes_or_headers(load, text):
    sheet = load(text)
    assert (sheet.frame.height, sheet.notes) == (3, ())


def test_our_own_guard_is_undone(load):
    frame = pl.DataFrame({"=c": ["=1+1", "@home", "- none", "'tis", "it's"], "x": list("abcde")})
    file = io.BytesIO()
    TableFile(lambda: [frame])(file)
    assert b"'=1+1" in file.getvalue()
    assert load(file.getvalue()).frame.equals(frame)


@pytest.mark.parametrize("cell", ["a" * 3000, '"' + "a\n" * 1500 + '"'])
def test_a_huge_cell_is_refused(load, monkeypatch, cell):
    monkeypatch.setattr(limits, "CELL_BYTES", 2000)
    with pytest.raises(InputError, match="row 3: column 'c' has a cell of more than 2,000"):
        load(f"id,c\n1,a\n2,{cell}\n")


@pytest.mark.parametrize("seed", range(40))
def test_every_row_is_read_as_written_whole_or_in_pieces(load, tmp_path, seed):
    rng = random.Random(seed)
    mark, words = rng.choice(",;\t|"), ["tea", "thé", 'a "b"', "x, y", "p; q", "up\ndown", "#1"]
    lines, rows = [mark.join(["id", "note", "x", "more"]) + "\n"], []
    for number in range(300):
        row = [f"r{number}", " ".join(rng.sample(words, 2)), f"{rng.random():.2f}", "z"]
        line = io.StringIO()
        flaw = (
            rng.choice(["short", "stray", "comment", "blank", *[None] * 40]) if seed % 2 else None
        )
        row = row[:3] if flaw == "short" else row
        csv.writer(line, delimiter=mark, lineterminator="\n").writerow(row)
        if flaw == "stray":
            row[1] = 'a 5" nail'
            line = io.StringIO(mark.join(row) + "\n")
        lines += [{"comment": "# a remark\n", "blank": "\n"}.get(flaw, ""), line.getvalue()]
        rows.append((*row, None)[:4])
    text = "".join(lines).replace("\n", rng.choice(["\n", "\r\n"]))
    whole = load(text.encode(rng.choice(["utf-8", "cp1252"])))
    assert whole.frame.rows() == rows
    pieces = open_inputs([tmp_path / "t.csv"], {}, Spec())[0].pieces(700)
    joined = stacked(list(read_in_order(pieces)))
    assert len(pieces) > 5
    assert (joined.frame.rows(), joined.rows.to_list()) == (rows, whole.rows.to_list())
    assert set(joined.notes) == set(whole.notes)
