import csv
import datetime
import io
import zipfile
from pathlib import Path

import fastexcel
import polars as pl
import pytest

import allsorts
from allsorts.io import sheets
from allsorts.io.table_files import TableFile

FORMULAS = ["=1+1", "@SUM(A1)", "-1+2", "+A1", " =1", "\t=1", "-2%+cmd|'/c x'!A0", "-1 SUM(A1)"]
NUMBERS = ["-5", "-1.5e3", "+44", "-3.2%", "-1,263.45", "-1.263,45", "-$5", "- 4 kg", "-1'000"]
TABLE = "id,x,growth,note\n" + "".join(
    f"p{at},{at % 2 * 50 + at % 7},{f'-{at}.5%' if at != 3 else ''},{'=A1' if at < 9 else 'fine'}\n"
    for at in range(30)
)


def written(frame, name, **options):
    (table := TableFile.of(frame, Path(name), **options))(file := io.BytesIO())
    return file.getvalue(), table.changes


def test_formulas_are_disarmed_and_all_else_stays_as_typed():
    kept = ["007", "-", "+", "--", *NUMBERS, "a=b", 'é, "x"', "two\nlines"]
    text, changes = written(pl.DataFrame({"=id": [*kept, *FORMULAS, "\x1b[2J"], "n": -1}), "a.csv")
    rows = list(csv.reader(io.StringIO(text.decode(), newline="")))
    assert [row[0] for row in rows] == ["'=id", *kept, *(f"'{f}" for f in FORMULAS), "\ufffd[2J"]
    assert rows[1][1] == "-1"
    assert changes == {"guarded": 1 + len(FORMULAS), "replaced": 1}


@pytest.mark.parametrize("command", ["sample -n 30", "impute", "discretize --ignore growth"])
def test_numbers_come_through_a_tool_as_they_were_and_guards_are_counted(run, command):
    assert "new.csv: 9 cells that a spreadsheet" in run(f"{command} t.csv -o new.csv", t=TABLE).err
    assert pl.read_csv("new.csv", infer_schema=False)["growth"][:2].to_list() == ["-0.5%", "-1.5%"]


def test_in_a_workbook_text_stays_text_and_numbers_are_numbers():
    texts = [*FORMULAS[:5], "{=1}", "https://example.org", "<r><t>x</t></r>", "a & b", "007"]
    columns = {
        "=text": texts,
        "typed": ["1.5", "-2"] * 5,
        "zeros": ["01", "2"] * 5,
        "long": ["1234567890123456789", "2"] * 5,
        "codes": ["1.1", "1.10"] * 5,
        "day": [datetime.datetime(2024, 2, 29), None] * 5,
        "is": [True, False] * 5,
    }
    book, _ = written(pl.DataFrame(columns), "a.xlsx")
    found = fastexcel.read_excel(book).load_sheet(0).to_polars().to_dict(as_series=False)
    assert found == columns | {"typed": [1.5, -2] * 5}
    page = zipfile.ZipFile(io.BytesIO(book)).read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in page
    assert b"hyperlink" not in page


@pytest.mark.parametrize("suffix", ["TSV", "parquet", "xlsx"])
@pytest.mark.parametrize(
    ("command", "column"),
    [
        ("assign model", "confidence"),
        ("sample -n 30", "x"),
        ("impute", "x"),
        ("discretize", "x"),
        ("embed --method pca", "id"),
        ("distances", "p29"),
        ("rank", "score"),
        ("compare -k 2", "method"),
    ],
)
def test_the_suffix_decides_the_format(run, command, column, suffix):
    Path("t.csv").write_text(TABLE)
    allsorts.cluster("t.csv", 2, method="kmeans").save("model")
    run(f"{command} t.csv -o new.{suffix}")
    frame = {
        "csv": pl.read_csv,
        "TSV": lambda name: pl.read_csv(name, separator="\t"),
        "parquet": pl.read_parquet,
        "xlsx": lambda name: fastexcel.read_excel(name).load_sheet(0).to_polars(),
    }[suffix](f"new.{suffix}")
    assert column in frame.columns
    assert frame.height == 30 or command.startswith(("rank", "compare"))


@pytest.mark.parametrize("name", ["a.xls", "a.json", "a.csv.gz", "a.sav"])
@pytest.mark.parametrize(
    "command",
    [
        "assign model",
        "sample -n 3",
        "impute",
        "discretize",
        "embed",
        "distances",
        "rank",
        "compare",
    ],
)
def test_another_suffix_is_refused_before_anything_is_read(run, command, name):
    assert "End its name with" in run(f"{command} absent.csv -o {name}", 2).err


def test_what_a_sheet_would_cut_short_is_refused(run, monkeypatch):
    with pytest.raises(allsorts.InputError, match="32,767 characters"):
        written(pl.DataFrame({"essay": ["x" * 32_768]}), "a.xlsx")
    monkeypatch.setattr(sheets, "MOST_ROWS", 29)
    monkeypatch.setattr("allsorts.tools.api.run", None)
    assert "holds 29 rows, not 30" in run("impute t.csv -o a.xlsx", 2, t=TABLE).err


def test_a_folder_of_parts_is_guarded_and_its_ids_come_back_untouched(run):
    text = TABLE.replace("\np", "\n=p")
    printed = run("cluster t.csv -k 2 --method kmeans --partitioned -o out", t=text)
    assert "clusters: 30 cells that a spreadsheet" in printed.err
    assigned = allsorts.load("out/model.allsorts").assign("t.csv", parts="new")
    assert next(Path("new").iterdir()).read_text().splitlines()[1].startswith("'=p0,")
    assert assigned.to_frame()["id"][0] == "=p0"
