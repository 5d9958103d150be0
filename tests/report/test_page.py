import gzip
import html
import json
import re
import shlex

import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.cli import main
from allsorts.core.errors import InputError


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def command_in(page):
    return html.unescape(re.search(r'<pre id="command">(.*?)</pre>', page, re.S)[1])


def map_in(page):
    return json.loads(re.search(r'id="map-data">(.*?)</script>', page)[1])


def test_the_figures_on_a_card_are_those_of_the_input(shop):
    table, result = shop
    cards = re.findall(r"<article.*?</article>", result.to_html(), re.S)
    assert len(cards) == result.n_clusters
    for number, card in enumerate(map(text_of, cards)):
        inside = result.labels == number
        ours, theirs = table.filter(inside), table.filter(~inside)
        assert f"{len(ours)} objects ({len(ours) / len(table):.0%})" in card
        assert f"confidence {result.confidence[inside].mean():.2f}" in card
        assert f"{(ours['sold'] == 'yes').mean():.0%} yes" in card
        means = re.search(r"price ?effect [\d.]+ mean ([\d.]+), others ([\d.]+)", card).groups()
        direct = [ours["price"].mean(), theirs["price"].mean()]
        assert list(map(float, means)) == pytest.approx(direct, abs=0.05)


def test_the_maps_records_are_those_of_the_input(shop):
    table, result = shop
    data = map_in(result.to_html())
    fields = dict(data["fields"])
    assert data["place"] == result.labels.tolist()
    assert fields["sold"] == table["sold"].to_list()
    assert data["sheet"]["lacking"] == [7]


def test_ignored_columns_appear_nowhere(shop):
    page = shop[1].to_html()
    assert not re.search("diagnosis|confidential", page, re.I)
    assert "--ignore IGNORED_1" in page


def test_the_command_repeats_the_run_once_the_ignored_are_named(shop, tmp_path):
    command = command_in(shop[1].to_html()).replace("\\\n", "").replace("IGNORED_1", "Diagnosis")
    with pytest.raises(SystemExit) as stopped:
        main([*shlex.split(command)[1:], "-o", str(tmp_path), "--no-records"])
    assert not stopped.value.code
    again = pl.read_csv(tmp_path / "clusters.csv")
    np.testing.assert_allclose(again["confidence"], shop[1].confidence, atol=1e-4)
    assert "item-" not in (tmp_path / "report.html").read_text("utf-8")
    assert "item-" not in (tmp_path / "summary.json").read_text()


def test_a_run_on_a_compressed_file_is_repeated_by_a_command(tmp_path):
    (path := tmp_path / "few.csv.gz").write_bytes(gzip.compress(b"x\n1.5\n2\n3\n9\n10\n12\n"))
    page = allsorts.cluster(path, 2, method="kmeans").to_html()
    assert command_in(page).startswith("allsorts cluster")


def test_a_run_on_frames_is_repeated_in_python():
    frame = {"x": [1, 2, 3, 9, 10, 12], "y": [1, 3, 2, 1, 5, 4]}
    result = allsorts.cluster(frame, (2, 3), method="kmeans", weights={"y": 0.5}, random_state=3)
    names = {"allsorts": allsorts, "frame": frame}
    exec(command_in(result.to_html()), names)
    assert names["result"].spec == result.spec


def test_without_records_nothing_shows_a_single_object(shop):
    result = shop[1]
    traces = "item-", "verbatim", "stranger-9", "image/jpeg", "typical member"
    assert all(trace in result.to_html() for trace in traces)
    page = result.to_html(records=False)
    assert not [trace for trace in traces if trace in page]
    data = map_in(page)
    assert min(data["counts"]) >= 5
    assert all(len(layer["codes"]) == len(data["counts"]) for layer in data["layers"])


def test_without_records_a_tiny_cluster_is_not_described():
    data = {"x": [1, 1, 1, 1, 1, 1, 7777], "fate": [*"aaaaaa", "unique"]}
    result = allsorts.cluster(data, 2, method="kmeans", outcomes="fate", kinds={"x": "number"})
    tiny = result.summary(records=False)["clusters"][1]
    assert (tiny["traits"], tiny["name"], tiny["outcomes"]) == (
        [],
        "cluster 1",
        {"fate": {"known": 1}},
    )
    assert not re.search("7777|unique", result.to_html(records=False))


def test_the_tree_names_its_clusters_and_loses_its_curves_without_records():
    grid, rng = np.linspace(0, 3, 20), np.random.default_rng(0)
    rows = np.sin(np.outer(1 + (np.arange(60) >= 20), grid)) + rng.normal(0, 0.01, (60, 20))
    curves = {"id": range(60)} | {str(at): column for at, column in enumerate(rows.T)}
    objects = allsorts.read({"id": list(range(60))}, id="id", waves=pl.DataFrame(curves))
    result = allsorts.cluster(objects, 2, method="functional")
    leaves = result.summary()["evidence"]["method"]["tree"]["parts"]
    assert {leaf["cluster"]: leaf["size"] for leaf in leaves} == {0: 40, 1: 20}
    assert "mode" in leaves[0]
    assert "mode" not in result.summary(records=False)["evidence"]["method"]["tree"]["parts"][0]
    assert f"40 objects 0 {result.names[0]}" in text_of(result.plot("tree").html)


@pytest.mark.parametrize("records", [True, False])
@pytest.mark.parametrize(
    ("data", "count"),
    [
        ({"x": [1, 2]}, 2),
        ({"x": [1, 2, 3, 9]}, 1),
        ({"x": [1, 2, None, 9, 10], "y": ["a", "a", None, "b", None]}, 2),
        ({"x": [1e-300, 2e-300, 1e150, 2e150]}, 2),
        ({"when": ["2020-01-01", "2020-01-09", "2024-05-01", "2024-06-01"]}, 2),
        ({"tags": [["a", "b"], ["a"], ["a", "b"], ["c"], ["c", "d"], ["c"], None]}, 2),
    ],
)
def test_small_and_odd_inputs_get_a_report(data, count, records):
    result = allsorts.cluster(data, count, method="kmeans")
    shown = text_of(
        re.sub(r"<(script|style).*?</\1>", "", result.to_html(records=records), flags=re.S)
    )
    assert f"{len(result.labels)} objects" in shown
    assert not re.search(r"\b(nan|inf|None)\b", shown)


def test_the_page_stays_small_with_many_objects_and_long_texts():
    rng = np.random.default_rng(0)
    notes = [f"{word} {'<&>' * 60}" for word in rng.choice(["alpha beta", "gamma delta"], 4000)]
    data = {f"x{at}": rng.random(4000) for at in range(8)} | {f"t{at}": notes for at in range(5)}
    page = allsorts.cluster(
        data, 2, method="kmeans", kinds={f"t{at}": "text" for at in range(5)}
    ).to_html()
    assert len(page.encode()) < 2_000_000
    assert "a sample of 3,00" in page


def test_a_notebook_gets_a_summary_and_single_plots(shop):
    result = shop[1]
    assert html.escape(result.names[0]) in result._repr_html_()
    assert "<img" not in result._repr_html_()
    for what in ("map", "counts", "stability", "influence", "distances"):
        assert f'id="{what}"' in result.plot(what).html
    assert result.plot(1)._repr_html_().count("<") == 2
    for wrong, message in (
        ("mop", "Did you mean 'map'"),
        ("tree", "functional"),
        (9, "no cluster 9"),
    ):
        with pytest.raises(InputError, match=message):
            result.plot(wrong)


def test_the_report_never_overwrites_an_input(shop):
    with pytest.raises(InputError, match="overwrite"):
        shop[1].report(shop[1].objects.sheets[0].path)
