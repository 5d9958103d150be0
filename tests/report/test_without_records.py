import json
import re
from unittest.mock import ANY

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import allsorts
from allsorts.core.disclosure import blurred
from allsorts.explain.privacy import without_records


def public(result):
    return result.to_html(records=False) + json.dumps(result.summary(records=False))


def in_groups(*sizes):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(0).normal(0, 1, (4, len(groups)))
    return {f"x{at}": 30 * groups + row for at, row in enumerate(noise)}


def orders(spelling, n_customers):
    """Each group is mostly one customer."""
    others = [2 + at % (n_customers - 2) for at in range(60)]
    buyers = [*[0] * 140, *others, *[1] * 90, *others]
    return in_groups(200, 150) | {"buyer": [spelling.format(chr(97 + b)) for b in buyers]}


@pytest.mark.parametrize(
    ("spelling", "n_customers", "options"),
    [
        ("zq{}@example.org", 25, {}),
        ("zq{}@example.org", 6, {}),
        ("/home/zq{}/scan", 6, {}),
        ("Zq{0} Zq{0}son", 25, {"kinds": {"buyer": "category"}}),
        ("Zq{0} Zq{0}son", 25, {"kinds": {"buyer": "text"}}),
        ("zq{}, gift", 25, {"kinds": {"buyer": "tags"}}),
        ("zq{}", 25, {"outcomes": "buyer"}),
        ("zq{}", 25, {"settings": {"buyer": {"order": [f"zq{chr(97 + b)}" for b in range(25)]}}}),
    ],
)
def test_no_customer_is_named(spelling, n_customers, options):
    result = allsorts.cluster(orders(spelling, n_customers), 2, method="kmeans", **options)
    assert "zqa" in json.dumps(result.summary()["clusters"]).lower()
    shown = re.sub(r"base64,[^\"]*|sha256-[^']*", "", public(result))
    assert not re.search("zq[a-z]", shown, re.I)
    assert "high x" in shown


def test_a_name_from_an_earlier_model_is_checked_and_ones_own_is_kept():
    result = allsorts.cluster(orders("zq{}", 25), 2, method="kmeans")
    result = result.renamed({0: "buyer: zqa", 1: "Loyal"})
    names = [cluster["name"] for cluster in result.summary(records=False)["clusters"]]
    assert names[0].startswith("low x")
    assert names[1] == "Loyal"


def test_no_folder_is_named(tmp_path):
    (folder := tmp_path / "ada-lovelace").mkdir()
    pl.DataFrame(in_groups(20, 20)).write_csv(folder / "visits.csv")
    result = allsorts.cluster(folder / "visits.csv", 2, method="kmeans")
    assert "lovelace" in result.to_html()
    assert "lovelace" not in public(result)
    assert "allsorts cluster visits.csv" in public(result)
    summary = result.summary()
    own = {"a": {"encoder": str(folder / "bert")}, "b": {"encoder": "hub/bert", "separator": "/"}}
    summary["settings"]["settings"] = own
    assert without_records(summary, (), ())["settings"]["settings"] == own | {
        "a": {"encoder": "bert"}
    }


def figures(result):
    """All that is said of the column `mark`."""
    return [
        ([t for t in cluster["traits"] if t["field"] == "mark"], cluster["outcomes"])
        for cluster in result.summary(records=False)["clusters"]
    ]


@pytest.mark.parametrize(
    ("usual", "odd", "options"),
    [
        ("no", "yes", {}),
        ("no", "yes", {"outcomes": "mark"}),
        (0, 1, {"kinds": {"mark": "number"}}),
        (0, 1, {"kinds": {"mark": "number"}, "outcomes": "mark"}),
        ("tin cup", "oak table", {"kinds": {"mark": "text"}}),
    ],
)
def test_one_exception_cannot_be_told_from_three(usual, odd, options):
    found = []
    for n_odd in (1, 3):
        marks = [*[odd] * n_odd, *[usual] * (60 - n_odd), *[odd] * 65, *[usual] * 25]
        weights = {} if "outcomes" in options else {"weights": {"mark": 0.01}}
        data = in_groups(60, 50, 40) | {"mark": marks}
        result = allsorts.cluster(data, 3, method="kmeans", **options, **weights)
        assert np.bincount(result.labels).tolist() == [60, 50, 40]
        found.append(figures(result))
    assert found[0] == found[1]
    traits, outcomes = found[0][1]
    assert traits or len(outcomes["mark"]) > 1


def test_an_outcome_is_exact_where_it_can_be_and_else_a_true_bound():
    fates = [*["well"] * 49, "died", *["well"] * 24, *["died"] * 16]
    result = allsorts.cluster(in_groups(50, 40) | {"fate": fates}, 2, outcomes="fate")
    assert [outcomes["fate"] for _, outcomes in figures(result)] == [
        {"known": 50, "at_least": {"well": 0.9}},
        {"known": 40, "shares": {"well": 0.6, "died": 0.4}, "intervals": ANY},
    ]
    assert "fate: ≥90% well" in result.to_html(records=False)


def test_a_tiny_cluster_is_not_the_difference_of_the_others():
    result = allsorts.cluster(in_groups(30, 20, 4), 3, method="kmeans")
    assert np.bincount(result.labels).tolist() == [30, 20, 4]
    first, second, _ = (
        {trait["field"]: trait for trait in cluster["traits"]}
        for cluster in result.summary(records=False)["clusters"]
    )
    assert first["x0"]["outside"] == pytest.approx(second["x0"]["inside"])


def test_a_rule_counts_its_mistakes_in_fives():
    data = in_groups(50, 40)
    data = {"x": data["x0"], "y": data["x1"]}
    summary = allsorts.cluster(data, 2, method="kmeans").summary()
    summary["clusters"][0]["rule"] |= {"coverage": 49 / 50, "precision": 49 / 51}
    rule = without_records(summary, (), ())["clusters"][0]["rule"]
    assert (rule["coverage"], rule["precision"]) == (45 / 50, 45 / 50)


@given(arrays(int, (3, 4), elements=st.sampled_from([0, 0, 1, 2, 4, 5, 7, 30])))
def test_a_blurred_row_keeps_its_total_and_leaves_no_small_remainder(counts):
    for true, row in zip(counts, blurred(counts.astype(float)), strict=True):
        assert not row.any() or row.sum() == pytest.approx(true.sum())
        assert not 0 < round(row[true < 5].sum()) < 5
        assert len(set(row[true < 5])) <= 1
