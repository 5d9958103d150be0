import base64
import json
import re

import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.cli import main
from allsorts.kinds import Kind
from allsorts.model import fitting
from allsorts.report import view


def data_in(page, name):
    return json.loads(re.search(f'id="{name}-data">(.*?)</script>', page)[1])


def directory_in(page):
    data = data_in(page, "directory")
    for column in ("cluster", "next", "reasons", "values"):
        kind, text = data[column]
        data[column] = np.frombuffer(base64.b64decode(text), kind.removesuffix("Array").lower())
    return data


@pytest.fixture(scope="module")
def herd(tmp_path_factory):
    """Weights that rise or fall about one level. Most animals are in neither of the samples."""
    folder, rng, n = tmp_path_factory.mktemp("herd"), np.random.default_rng(0), 200
    slope, days = np.where(np.arange(n) % 2, 3, -3) + rng.normal(0, 0.2, n), np.arange(-2, 3)
    ids, age = [f"a{at}" for at in range(n)], rng.normal(5 + slope / 3).round(1)
    pl.DataFrame({"id": ids, "age": age}).write_csv(folder / "herd.csv")
    weights = (50 + np.outer(slope, days)).ravel()
    readings = {"id": np.repeat(ids, 5), "time": np.tile(days + 2, n), "weight": weights}
    pl.DataFrame(readings).write_csv(folder / "scales.csv")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "SAMPLE_SIZE", 100)
        patch.setattr(Kind, "most_described", 60)
        result = allsorts.cluster([folder / "herd.csv", folder / "scales.csv"], 2, method="kmeans")
        yield result, {"age": age, "change in weight": 4 * slope}, folder


def test_every_object_is_listed_with_its_own_values_of_real_measures(herd):
    result, truth, _ = herd
    data = directory_in(result.to_html())
    rows = np.array([int(id[1:]) for id in data["ids"]])
    assert sorted(rows) == list(range(200))
    assert data["cluster"].tolist() == result.labels[rows].tolist() == (1 - data["next"]).tolist()
    labels = np.array(["", *(cue["label"] for cue in data["cues"])])[np.abs(data["reasons"])]
    assert "scales" not in labels
    for label, values in truth.items():
        given = labels == label
        assert given.sum() > 150
        np.testing.assert_allclose(data["values"][given], values[rows.repeat(3)[given]], rtol=1e-5)


def test_why_names_the_measure_of_a_series_for_an_object_outside_the_samples(herd):
    result, truth, _ = herd
    row = np.delete(np.arange(200), result.explanation.fitted.rows)[0]
    reasons = result.why(f"a{row}").reasons
    change = next(each for each in reasons if each.measure == "change in weight")
    assert (change.field, change.pull > 0) == ("scales", True)
    assert float(change.value) == pytest.approx(truth["change in weight"][row], abs=0.06)
    assert float(change.usual) == pytest.approx(-float(change.usual_in_next), abs=0.5)
    assert sum(abs(each.pull) for each in reasons) == pytest.approx(1)


def test_past_the_limit_the_page_lists_the_map_and_says_so(herd, monkeypatch):
    monkeypatch.setattr(view, "MOST_LISTED", 199)
    page = herd[0].to_html()
    assert len(directory_in(page)["ids"]) == len(data_in(page, "map")["x"]) == 60
    assert "only the 60 on the map can be found here" in page


def test_streamed_objects_are_all_listed(herd, tmp_path, monkeypatch):
    monkeypatch.setattr("allsorts.schema.dataset.STREAMED_BYTES", 100)
    table = pl.read_csv(herd[2] / "herd.csv").with_columns(twice=pl.col("age") ** 2)
    for at, part in enumerate(table.iter_slices(70)):
        part.write_csv(tmp_path / f"{at}.csv")
    result = allsorts.cluster(tmp_path, 2, method="kmeans")
    data = directory_in(result.to_html())
    assert len(result.objects) == len(data["next"]) < 200
    assert dict(zip(data["ids"], data["cluster"], strict=True)) == dict(
        zip(table["id"], result.labels, strict=True)
    )


def test_an_explored_report_has_what_the_other_counts_and_groupings_give(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "toys.csv"
    size, hue = np.arange(120) % 2, np.arange(120) // 2 % 2
    columns = {
        f"{n}{at}": rng.normal(9 * v) for n, v in [("size", size), ("hue", hue)] for at in "ab"
    }
    pl.DataFrame(columns).write_csv(path)
    with pytest.raises(SystemExit):
        main(["cluster", str(path), "-k", "2-3", "--explore", "-o", str(tmp_path / "out")])
    shown = data_in((tmp_path / "out/report.html").read_text("utf-8"), "groupings")["each"]
    result = allsorts.cluster(path, (2, 3))
    count = 5 - result.n_clusters
    others = {str(count): result.at(count), "other 0": result.alternatives()[0]}
    assert [shown[key]["option"] for key in others] == [f"-k {count}", "--alternative 1"]
    for key, other in others.items():
        both = np.zeros((result.n_clusters, other.n_clusters))
        np.add.at(both, (result.labels, other.labels), 1 / 120)
        np.testing.assert_allclose(shown[key]["shares"], both, atol=1e-5)
        assert shown[key]["names"] == list(other.names.values())
