"""Compressed files, those of statistical packages, ARFF and JSON."""

import gzip
import io
import json
import random
import zipfile
from datetime import date
from importlib import import_module

import pandas as pd
import polars as pl
import pyreadstat
import pytest

from allsorts.core.errors import InputError
from allsorts.io import compression, limits

TEXT = b"a;b\n1;x\n2;y\n"


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize(("suffix", "module"), compression._MODULES.items())
def test_compressed_text(load, suffix, module):
    packed = import_module(module).compress(TEXT)
    sheet = load(packed, f"labs.csv{suffix}")
    assert (sheet.name, sheet.frame.rows()) == ("labs", [("1", "x"), ("2", "y")])
    with pytest.raises(InputError, match="cannot be unpacked"):
        load(packed[:-9], f"labs.csv{suffix}")


def test_a_zip_file_gives_its_one_table_or_the_chosen_one(load):
    others = {"README.txt": "hello", "__MACOSX/._t.csv": "\0"}
    assert load(zipped(**{"t.jsonl": '{"a": 1}'}, **others), "t.zip").frame.rows() == [(1,)]
    two = zipped(**{"d/t.csv": TEXT, "d/u.csv": "z\n5\n"})
    assert load(two, "t.zip", sheet="u").frame.columns == ["z"]
    with pytest.raises(InputError, match=r"'d/t\.csv', 'd/u\.csv'.*--sheet"):
        load(two, "t.zip")


@pytest.mark.parametrize("name", ["t.zip", "t.csv.gz"])
def test_a_file_that_unpacks_past_the_limit_is_refused(load, monkeypatch, name):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    data = zipped(**{"t.csv": TEXT * 99}) if name == "t.zip" else gzip.compress(TEXT * 99)
    with pytest.raises(InputError, match="more than 1,000 bytes"):
        load(data, name)


SURVEY = pd.DataFrame(
    {
        "region": [1, 2, 3, 1],
        "rank": [3, 1, 2, 1],
        "liked": [1, 5, 2, 4],
        "score": [0, 4, 10, 7],
        "pay": [10.5, -9, 20, 998],
        "day": [date(2020, 1, 2)] * 4,
    }
)
LIKED = ["Strongly agree", "Agree", "Neither", "Disagree", "Strongly disagree"]
LABELS = {
    "region": {1: "North", 2: "South", 3: "West"},
    "rank": {1: "Private", 2: "Corporal", 3: "Major"},
    "liked": dict(enumerate(LIKED, 1)),
    "score": {0: "Not at all", 10: "Extremely"},
    "pay": {-9: "Refused"},
}


def test_spss_labels_measures_and_missing_codes(load, tmp_path):
    measures = {"region": "nominal", "rank": "ordinal", "score": "scale"}
    missing = {"pay": [-9, {"lo": 990, "hi": 999}]}
    options = {"variable_measure": measures, "missing_ranges": missing}
    pyreadstat.write_sav(SURVEY, tmp_path / "t.sav", variable_value_labels=LABELS, **options)
    sheet = load(tmp_path / "t.sav")
    ranks = pl.Enum(["Private", "Corporal", "Major"])
    assert sheet.frame.dtypes == [pl.Categorical, ranks, pl.Enum(LIKED), *[pl.Float64] * 2, pl.Date]
    assert sheet.frame.row(1) == ("South", "Private", LIKED[4], 4, None, date(2020, 1, 2))
    assert "2 declared missing values as gaps, in 'pay'" in sheet.notes[0]


def test_stata_labels_and_lettered_missing_values(load, tmp_path):
    frame = SURVEY[["region", "liked"]].assign(pay=[1.5, "a", 2.5, None])
    labels = {name: LABELS[name] for name in ("region", "liked")}
    options = {"variable_value_labels": labels, "missing_user_values": {"pay": ["a"]}}
    pyreadstat.write_dta(frame, tmp_path / "t.dta", **options)
    sheet = load(tmp_path / "t.dta")
    assert sheet.frame.dtypes == [pl.Categorical, pl.Enum(LIKED), pl.Float64]
    assert sheet.frame["pay"].to_list() == [1.5, None, 2.5, None]
    assert "1 declared missing value " in sheet.notes[0]


def test_sas_transport(load, tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"ID": ["a", ""], "X": [1.5, None]}), tmp_path / "t.xpt")
    assert load(tmp_path / "t.xpt").frame.rows() == [("a", 1.5), (None, None)]


@pytest.mark.parametrize("suffix", [".sav", ".dta", ".sas7bdat", ".xpt", ".por", ".arff", ".arrow"])
def test_a_file_of_another_format_is_refused(load, suffix):
    with pytest.raises(InputError, match=f"t{suffix}"):
        load(TEXT * 99, f"t{suffix}")


def test_other_bytes_are_not_taken_for_text(load):
    for data in (zipped(a=TEXT * 9), gzip.compress(TEXT * 9), random.Random(0).randbytes(5000)):
        with pytest.raises(InputError, match="is not text"):
            load(data)


ARFF = """% birds
@RELATION birds
@attribute 'wing span' REAL
@ATTRIBUTE class {1, 2, 'a, b'}
@attribute call string
@data
1.5, 2, 'it\\'s, loud'
% a remark
?,'a, b',"?"
{0 3, 2 peep}
"""


def test_arff(load):
    frame = load(ARFF, "t.arff").frame
    assert frame.columns == ["wing span", "class", "call"]
    assert frame.dtypes == [pl.Float64, pl.Categorical, pl.String]
    assert frame.rows() == [(1.5, "2", "it's, loud"), (None, "a, b", "?"), (3, "1", "peep")]
    with pytest.raises(InputError, match="row 11 has 2 cells for 3 attributes"):
        load(ARFF + "1,2\n", "t.arff")


@pytest.mark.parametrize("depth", [40, 100_000])
@pytest.mark.parametrize(("opening", "closing"), [('{"a":', "}"), ("[", "]")])
def test_records_that_nest_too_deeply_are_refused(load, depth, opening, closing):
    with pytest.raises(InputError, match="nest more than 32 deep"):
        load(f'{{"x": 1, "a": {opening * depth}1{closing * depth}}}', "t.json")


def test_json_records_may_span_lines(load):
    text = "\n".join(json.dumps({"a": {"b": n}}, indent=1) for n in range(2))
    assert load(text, "t.json").frame.to_dict(as_series=False) == {"a.b": [0, 1]}
