import re
import zipfile

import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.core.errors import InputError
from allsorts.io import sheets
from allsorts.report.appearance import SHADE_COLOURS

FORMULA = '=HYPERLINK("http://example.org")'


def ward(n=120, n_odd=1):
    rng, is_old = np.random.default_rng(0), np.arange(n) >= 2 * n // 3
    return pl.DataFrame({
        "id": [f"{at:05}" for at in range(n)],
        "noise": rng.random(n),
        "age": rng.normal(30 + 40 * is_old, 3),
        "pulse": rng.normal(90 - 30 * is_old, 3),
        "=1+1": np.where(is_old, FORMULA, "<r>home</r>"),
        "ill": np.where((np.arange(n) < n_odd) | (is_old & (np.arange(n) % 2 == 0)), "yes", "no"),
        "months": 1 + rng.exponential(40 - 30 * is_old).round(),
        "died": (rng.random(n) < 0.8).astype(int),
    })  # fmt: skip


def fitted(data, **more):
    options = {"outcomes": "ill", "survival": ("months", "died"), "noun": "patients"}
    return allsorts.cluster(data, 2, method="kmeans", id="id", **options, **more)


@pytest.fixture(scope="module")
def result():
    return fitted(ward(), names={0: FORMULA})


def read(path):
    return pl.read_excel(path, sheet_id=0, has_header=False, infer_schema_length=0)


def test_outcomes_come_first_and_then_what_differs_most(result):
    table = result.profile(text=True)
    rows = {row[0]: row[2:] for row in table.rows()}
    assert table.columns == ["measure", "statistic", "total", "cluster 0", "cluster 1"]
    assert rows["Patients"] == ("120 (100%)", "80 (67%)", "40 (33%)")
    assert rows["ill: yes"] == ("18% (21)", "1% (1)", "50% (20)")
    order = [name for name in rows if name in ("noise", "age", "ill: yes", "months, until died")]
    assert order == ["months, until died", "ill: yes", "age", "noise"]
    medians = result.profile().filter(statistic="median survival").row(0)[-2:]
    assert list(medians) == [each["survival"]["median"] for each in result.summary()["clusters"]]


def test_every_kind_is_profiled_through_its_measures(shop):
    table, result = shop
    profile = result.profile()
    assert set(profile["field"].drop_nulls()) == {*result.objects.fields, "sold"}
    assert "change in <u>units" in profile["measure"]
    n_oak = table["blurb"].str.contains("oak").sum()
    assert profile.filter(level="has “oak”", statistic="count")["total"].item() == n_oak


def test_the_report_shades_the_profile_above_the_cards(result):
    page = result.to_html()
    section = page[page.index('id="profile"') : page.index('id="outcomes"')]
    assert re.search(rf">age <.*?<td><b>.*?{SHADE_COLOURS[-2]}.*?{SHADE_COLOURS[3]}", section)
    strong = "|".join(SHADE_COLOURS[shade] for shade in (-3, -2, 2, 3))
    assert not re.search(rf">noise <.*?({strong})", section)


def test_a_wide_table_is_whole_in_the_frame_and_brief_in_the_report(monkeypatch):
    monkeypatch.setattr("allsorts.explain.profile.blocks._BRIEF_OBJECTS", 40)
    columns = np.random.default_rng(0).normal(np.arange(80) % 2, size=(70, 80))
    result = allsorts.cluster({f"g{at}x": c for at, c in enumerate(columns)}, 2, method="kmeans")
    assert result.profile().filter(statistic="median").height == 70
    assert "has 30 more fields" in (page := result.to_html())
    assert page.count("median (quartiles) ≈") == 40


def test_the_workbook_has_the_profile_and_the_named_rows_and_text_stays_text(result, tmp_path):
    result.to_excel(path := tmp_path / "ward.xlsx")
    book = read(path)
    assert list(book) == ["Profile", "Rows", "Figures"]
    assert book["Rows"].row(1)[:2] == ("00000", "0")
    assert book["Rows"][1:, -1].to_list() == [result.names[label] for label in result.labels]
    rows = {row[0]: row[1:] for row in book["Profile"].rows()}
    assert {FORMULA, "=1+1", "<r>home</r>"} <= rows.keys()
    assert float(rows["age"][1]) == pytest.approx(ward()["age"].median())
    with zipfile.ZipFile(path) as archive:
        contents = b"".join(map(archive.read, archive.namelist()))
    assert not re.search(b"<f>|<hyperlink", contents)
    with pytest.raises(InputError, match=r"End its name with \.xlsx"):
        result.to_excel(tmp_path / "ward.csv")


def test_too_many_rows_for_a_sheet_are_left_out_and_said_to_be(result, tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_ROWS", 100)
    with pytest.warns(UserWarning, match="does not list the 120 patients"):
        result.to_excel(path := tmp_path / "ward.xlsx")
    assert list(book := read(path)) == ["Profile", "Figures"]
    assert "does not list the 120 patients" in book["Profile"][-1, 0]


def test_without_records_no_single_object_shows(result, tmp_path):
    safe = result.profile(records=False)
    assert safe.filter(field="ill").equals(
        fitted(ward(n_odd=3)).profile(records=False).filter(field="ill")
    )
    counts = safe.filter(pl.col("statistic").is_in(["count", "missing"]))[:, -3:].to_numpy()
    assert not ((counts > 0) & (counts < 5)).any()
    quartiles = safe.filter(field="age", statistic="median").row(0)[-3:]
    assert all(round(each) == each for each in quartiles)
    result.to_excel(path := tmp_path / "ward.xlsx", records=False)
    assert list(book := read(path)) == ["Profile", "Figures"]
    assert "(≤5)" in next(row for row in book["Profile"].rows() if row[0] == "ill: yes")


def test_a_small_cluster_has_no_quartiles_and_a_tiny_one_nothing():
    x = np.random.default_rng(0).normal(np.repeat([0, 50, 100], [30, 12, 4]), size=(2, 46))
    safe = allsorts.cluster({"x": x[0], "y": x[1]}, 3, method="kmeans").profile(records=False)
    shown = safe.filter(field="x").unpivot(["cluster 1", "cluster 2"], index="statistic")
    assert shown.drop_nulls()["variable"].unique().to_list() == ["cluster 1"]
    assert "lower quartile" not in shown.drop_nulls()["statistic"]
