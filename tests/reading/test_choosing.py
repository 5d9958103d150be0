"""Choosing columns and gap codes: in Python, on the command line and in a spec file."""

import html
import json

import numpy as np
import polars as pl
import pytest
from reading.readers import contents, read

import allsorts
from allsorts.core.errors import InputError
from allsorts.report.command import repeating
from allsorts.schema.spec_file import read_spec, spec_text

ODD = np.arange(40) % 2
TABLE = pl.DataFrame({
    "id": range(40),
    "q1": 1 + 3 * ODD + np.arange(40) // 20,
    "Q2": [6, 99, *(5 - 3 * ODD[2:] - np.arange(38) // 20)],
    "Happy?": ["yes", "no"] * 20,
    "size [cm]": np.arange(40) * 1.5,
    "out_a": ODD,
    "out_b": 1 - ODD,
})  # fmt: skip


@pytest.mark.parametrize(
    ("options", "fields", "outcomes"),
    [
        ({"use": "q*"}, ["q1", "Q2"], []),
        ({"use": ["q[12]", "happy?"], "ignore": "q1"}, ["Q2", "Happy?"], []),
        ({"use": "*[cm]", "outcomes": "out_?"}, ["size [cm]"], ["out_a", "out_b"]),
        ({"ignore": ["*_*", "q?", "Happy?"]}, ["size [cm]"], []),
        ({"ignore": "*", "outcomes": "out_a"}, [], ["out_a"]),
    ],
)
def test_patterns(options, fields, outcomes):
    objects = allsorts.read(TABLE, **options)
    assert (list(objects.fields), list(objects.outcomes)) == (fields, outcomes)
    assert objects.spec.id == "id"


@pytest.mark.parametrize("option", ["use", "ignore", "outcomes"])
def test_a_pattern_that_fits_nothing_is_an_error(option):
    with pytest.raises(InputError, match=r"Unknown column or part 'z\*'"):
        allsorts.read(TABLE, **{option: "z*"})


def test_codes_by_column_are_sent_to_the_settings():
    with pytest.raises(InputError, match="settings="):
        allsorts.read(TABLE, missing={"q1": [9]})


def test_use_leaves_a_side_part_whole_unless_it_picks_among_its_columns():
    panel = TABLE.select("id", a1="q1", a2="size [cm]", b="out_a")
    assert allsorts.read(TABLE, panel=panel, use="q1").kinds == {"q1": "number", "panel": "vector"}
    picked = allsorts.read(TABLE, panel=panel, use="a?")
    assert picked.fields["panel"].values.columns == ("a1", "a2")


def test_a_spec_file_holds_the_options_and_the_guessed_codes(write):
    objects = allsorts.read(TABLE, use="q*", missing=[-9, "refused"], outcomes="out*")
    text = spec_text(objects)
    assert 'use = ["q*"]' in text
    assert 'missing = [-9, "refused"]' in text
    assert "[settings.Q2]\nmissing = [99]" in text
    assert contents(read(TABLE, spec=read_spec(write(text, "spec.toml")))) == contents(objects)
    wider = allsorts.read(TABLE, spec=write(text, "spec.toml"), use="size*")
    assert list(wider.fields) == ["size [cm]"]


def test_the_command_line_takes_them_and_the_report_repeats_them(write, run):
    path = write(TABLE.write_csv())
    result = allsorts.cluster(path, 2, use="q*", missing=[-9, 6])
    command = repeating(result.objects, result.summary(), records=True)
    assert "--use 'q*'" in command
    assert "--missing -9,6" in command
    page = html.unescape(result.to_html())
    assert "--use 'q*'" in page
    assert "out_a" not in page
    found = json.loads(run(f"inspect {path} --use q* --missing -9,6 --set q1.missing=1 --json").out)
    assert {name: field["gaps"] for name, field in found["fields"].items()} == {"q1": 10, "Q2": 2}
    run(command.replace("\\\n", "").replace("'", "").removeprefix("allsorts ") + " -o out")
    assert pl.read_csv("out/clusters.csv")["cluster"].to_list() == result.labels.tolist()


def test_a_model_keeps_the_codes():
    model = allsorts.cluster(TABLE, 2, use="q*", missing=-9).model
    coded, empty = (model.assign({"id": 0, "q1": 1, "Q2": cell}) for cell in (-9, None))
    assert (coded.confidence[0], coded.outlier[0]) == (empty.confidence[0], False)
