"""Merges, splits, names and a least size change what they name, and the model keeps them."""

import html
import json
import re
import shlex
import sqlite3
from contextlib import closing

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import allsorts
from allsorts.cli import main
from allsorts.model import fitting
from allsorts.schema.spec_file import spec_text

GROUP = np.repeat(np.arange(5), [50, 30, 60, 40, 12])  # the first two lie close together
CENTRES = np.array([[0, 0, 0], [5, 5, 5], [40, 0, 40], [0, 40, 40], [25, 40, 40]])
POINTS = CENTRES[GROUP] + np.random.default_rng(0).normal(size=(len(GROUP), 3))
TABLE = pl.DataFrame(POINTS, schema=list("xyz")).with_columns(spent=GROUP + 0.5)
EDITS = [{"split": 0}, {"merge": [4, 1]}]


def run(count=4, **options):
    return allsorts.cluster(TABLE, count, method="kmeans", outcomes="spent", **options)


@pytest.fixture(scope="module")
def result():
    found = run()
    assert (found.labels == np.array([0, 0, 1, 2, 3])[GROUP]).all()
    return found


def test_a_merge_takes_the_lowest_number_and_leaves_the_others(result):
    merged = result.renamed({1: "one", 3: "three"}).merged([2, 1])
    assert (merged.labels == np.array([0, 0, 1, 1, 3])[GROUP]).all()
    assert merged.names[3] == "three"
    assert merged.names[1] != "one"
    joined = merged.summary()["clusters"][1]
    assert (joined["size"], joined["outcomes"]["spent"]["mean"]) == (100, pytest.approx(2.9))


def test_a_split_finds_the_groups_inside_and_takes_the_lowest_free_number(result):
    assert (result.split(0).labels == np.array([0, 4, 1, 2, 3])[GROUP]).all()
    assert (result.merged([1, 2]).split(0).labels == np.array([0, 2, 1, 1, 3])[GROUP]).all()
    assert not all(result.split(1, into=3).judgement.is_real)


@pytest.mark.parametrize("method", ["auto", "kmedoids", "spectral"])
def test_nobody_crosses_a_border_that_no_edit_names(method, tmp_path):
    cloud, new = (pl.DataFrame(np.random.default_rng(n).normal(size=(n, 2))) for n in (90, 500))
    before = allsorts.cluster(cloud, 4, method=method)
    before.merged([0, 3]).split(1, into=3).save(tmp_path / "model")
    labels = allsorts.load(tmp_path / "model").assign(new).labels
    pairs = set(zip(before.assign(new).labels.tolist(), labels.tolist(), strict=True))
    assert pairs == {(0, 0), (3, 0), (2, 2), (1, 1), (1, 3), (1, 4)}


def test_python_the_spec_file_and_the_reports_command_give_one_model(result, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.write_csv("table.csv")
    edited = result.split(0).merged([4, 1]).renamed({1: "a = b"})
    assert (edited.labels == np.array([0, 1, 1, 2, 3])[GROUP]).all()
    (tmp_path / "spec.toml").write_text(spec_text(allsorts.read("table.csv", spec=edited.spec)))
    again = allsorts.cluster(allsorts.read("table.csv", spec="spec.toml"), spec="spec.toml")
    command = re.search(r"allsorts cluster table[^<]*", again.to_html())[0].replace("\\\n", "")
    with pytest.raises(SystemExit, match="0"):
        main([*shlex.split(html.unescape(command))[1:], "-o", "out"])
    for model in (again.model, allsorts.load("out/model.allsorts")):
        assert (model.assign(TABLE).labels == edited.labels).all()
        assert model.names == edited.names


def test_sql_and_memberships_follow_the_edits():
    cloud = pl.DataFrame(np.random.default_rng(0).normal(size=(120, 2)), schema=["x", "y"])
    edited = allsorts.cluster(cloud, 3).split(0).merged([3, 1]).split(1)
    assert (edited.memberships.argmax(axis=1) == edited.labels).all()
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE cloud (x, y)")
        database.executemany("INSERT INTO cloud VALUES (?, ?)", cloud.rows())
        rows = database.execute(edited.model.sql("cloud")).fetchall()
    assert [cluster for _, cluster in rows] == edited.labels.tolist()


def test_another_run_on_the_objects_or_at_another_count_has_no_edits(result):
    edited = result.merged([1, 3]).renamed({0: "first"})
    for other in (edited.at(4), allsorts.cluster(edited.objects)):
        assert (other.labels == result.labels).all()
        assert other.names == result.names


def test_streamed_objects_are_edited_alike(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "SAMPLE_SIZE", 120)
    streamed = run(edits=EDITS, parts=tmp_path / "parts")
    assert (streamed.labels == np.array([0, 1, 1, 2, 3])[GROUP]).all()
    assert (streamed.merged([2, 3]).labels == np.array([0, 1, 1, 2, 2])[GROUP]).all()
    assert (pl.read_csv(tmp_path / "parts" / "*.csv")["cluster"] == streamed.labels).all()


@pytest.mark.parametrize("size", [0.1, 20])
def test_a_small_cluster_joins_its_nearest_and_a_given_count_is_made_up(size):
    assert (run(min_size=size).labels == np.array([0, 3, 1, 2, 2])[GROUP]).all()


def test_a_least_size_holds_for_a_split_and_may_cost_a_cluster():
    large = run(min_size=45)
    assert adjusted_rand_score(np.array([0, 0, 1, 2, 2])[GROUP], large.labels) == 1
    assert any("Only 3 clusters of at least 45 objects" in note for note in large.notes)
    with pytest.raises(allsorts.InputError, match="least size of 45 objects"):
        large.split(0)


def test_after_a_refit_a_split_takes_no_earlier_number(result):
    refitted = run(previous=result).merged([2, 3]).split(0)
    assert (list(refitted.names), refitted.n_moved) == ([0, 1, 2, 4], 12 + 30)


def test_a_name_that_is_withheld_is_not_among_the_settings(result):
    summary = result.renamed({0: "ann@example.org"}).summary(records=False)
    assert "ann@" not in json.dumps(summary)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"edits": [{"merge": [1, 1]}]}, "two or more"),
        ({"edits": [{"merge": [1, 2]}, {"split": 2}]}, "no cluster 2 to split after the edits"),
        ({"edits": [{"split": 3, "into": 13}]}, "too few or too alike"),
        ({"edits": [{"split": 0, "into": 1}]}, "2 parts or more"),
        ({"edits": "merge 1,2"}, "An edit cannot be"),
        ({"names": {"Loyal": 0}}, "number first"),
        ({"names": {7: "Loyal"}}, "no cluster 7"),
        ({"min_size": 2.5}, "Give a share"),
        ({"min_size": 0.3}, "too few objects for 4 clusters of at least 30%"),
    ],
)
def test_a_wrong_edit_is_refused(options, message):
    with pytest.raises(allsorts.InputError, match=message):
        run(**options)


@pytest.mark.parametrize("typed", ["--merge 2", "--split 1,2", "--name Loyal", "--min-size few"])
def test_a_mistyped_edit_is_shown_its_form(typed, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["cluster", "table.csv", *typed.split()])
    assert f"Write it as in {typed.split()[0]}" in capsys.readouterr().err
