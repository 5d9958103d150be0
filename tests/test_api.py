import json
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest

import allsorts
from allsorts import InputError, api

cluster = partial(allsorts.cluster, method="kmedoids")
TABLE = {"who": list("pqrstu"), "x": [1, 2, 3, 50, 51, 52], "c": list("aaabbb")}


def test_a_description_shows_in_a_notebook_as_it_prints():
    described = cluster(TABLE, 2).describe()
    assert "\n" in described
    assert repr(described) == described


def test_why_tells_a_row_number_from_the_index_of_a_filtered_frame():
    result = cluster(pd.DataFrame({"x": TABLE["x"]})[1:], 2)
    assert repr(result.why(2)).startswith("Row 2 (index 3) is in cluster 0")


def test_a_comparison_of_a_pandas_frame_is_in_pandas():
    assert isinstance(allsorts.compare(pd.DataFrame(TABLE), 2).to_frame(), pd.DataFrame)


def test_side_frames_take_their_keywords_and_lone_names_are_lists():
    labs = pl.DataFrame({"who": list("ppqq"), "time": [0, 1, 0, 1], "iron": [1, 2, 5, 9]})
    objects = allsorts.read(TABLE, labs=labs, id="who", ignore="x", outcomes="c")
    assert objects.kinds == {"labs": "series"}
    assert list(objects.outcomes) == ["c"]


@pytest.mark.parametrize("count", [2, np.int64(2), (2, 3), [2, 3], range(2, 4)])
def test_ways_to_give_the_count(count):
    assert cluster(TABLE, count, id="who").labels.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cluster(TABLE, range(2, 9, 2)), "steps of 1"),
        (lambda: cluster(TABLE, 2, n_inti=3), "n_init"),
        (lambda: cluster(TABLE, 2, kinds=["x"]), "Give a dict"),
        (lambda: cluster(TABLE, k=2), "Did you mean 'n_clusters'"),
        (lambda: cluster(TABLE, "labs.csv"), "side inputs in a list"),
        (lambda: cluster(TABLE, labs=pl.DataFrame(TABLE)), "side inputs in a list"),
        (lambda: cluster({"photo": ["lost.png", "gone.png"]}), "looked for at .*(lost|gone).png"),
        (lambda: cluster(TABLE, 2, n_jobs=0), "jobs"),
        (lambda: allsorts.read(TABLE, outcome="c"), "Did you mean 'outcomes'"),
        (lambda: allsorts.distances(TABLE, weight={}), "Did you mean 'weights'"),
        (lambda: cluster(TABLE, 2).renamed({5: "five"}), "no cluster 5"),
    ],
)
def test_bad_arguments_say_what_is_wrong(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_spec_fills_in_what_arguments_leave_open(tmp_path):
    spec = tmp_path / "spec.toml"
    spec.write_text('id = "who"\nn_clusters = 3\nseed = 7\nmethod = "kmeans"\nignore = ["c"]')
    objects = allsorts.read(TABLE, spec=spec)
    result = allsorts.cluster(objects)
    assert (result.n_clusters, result.spec.seed, result.spec.method) == (3, 7, "kmeans")
    result = cluster(objects, 2, random_state=0, kinds={"c": "category"})
    assert (result.n_clusters, result.spec.seed, list(result.objects.kinds)) == (2, 0, ["x", "c"])
    assert allsorts.cluster(allsorts.read(TABLE), spec=spec).objects.kinds == {"x": "number"}


def test_frames_come_back_as_they_came():
    frame = pd.DataFrame(TABLE, index=range(10, 16))
    result = cluster(frame, 2, id="who")
    assert result.to_frame().index.equals(frame.index)
    assert result.assign(frame[2:4]).to_frame()["cluster"].to_dict() == {12: 0, 13: 1}
    indexed = cluster(frame.set_index("who"), 2).to_frame()
    assert (
        list(indexed.reset_index()) == cluster(pl.DataFrame(TABLE), 2, id="who").to_frame().columns
    )


def test_the_summary_is_strict_json_and_reports_outcomes():
    data = TABLE | {"cost": [1, 2, 6, None, None, None]}
    result = cluster(data, 2, id="who", outcomes=["c", "cost"]).renamed({1: "high"})
    summary = json.loads(json.dumps(result.summary(), allow_nan=False))
    low, high = summary["clusters"]
    assert low["outcomes"]["cost"].items() >= {"known": 3, "mean": 3, "median": 2}.items()
    assert (high["outcomes"]["c"]["shares"], high["outcomes"]["cost"]) == ({"b": 1}, {"known": 0})
    assert (summary["n_objects"], summary["kinds"], high["name"]) == (6, {"x": "number"}, "high")
    assert "high" in result.describe()


def test_distances_are_refused_past_the_limit_before_any_work(monkeypatch):
    assert allsorts.distances(TABLE, id="who").parts["table"].shape == (6, 6)
    monkeypatch.setattr(api, "fit_space", None)
    with pytest.raises(InputError, match="the limit is"):
        allsorts.distances({"x": np.random.default_rng(0).random(26_000)})


def test_every_public_name_exists():
    assert all(getattr(allsorts, name) for name in allsorts.__all__)


def test_a_method_takes_an_option_that_suits_its_setting_of_that_name():
    table = {"x": [1, 2, 3, 50, 51, 52, 99]}
    own = allsorts.cluster(table, 2, method="hk-medoids", missing=0.3).spec
    codes = allsorts.cluster(table, 2, method="hk-medoids", missing=99).spec
    assert (own.method_settings, own.missing) == ({"missing": 0.3}, ())
    assert (codes.method_settings, codes.missing) == ({}, (99,))
