import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.algorithms.scores import adjusted_rand


@pytest.fixture(scope="module")
def table():
    rng, n = np.random.default_rng(0), 240
    return pl.DataFrame({
        "age": rng.normal(50, 12, n).round(),
        "dose": rng.lognormal(3, 0.4, n),
        "weight": rng.normal(75, 9, n),
        "ward": rng.choice(list("abcdef"), n),
        "seen": np.datetime64("2023-01-01") + rng.integers(700, size=n),
    })  # fmt: skip


@pytest.fixture(scope="module")
def plain(table):
    return allsorts.cluster(table, 3)


@pytest.mark.parametrize(
    ("added", "source"),
    [
        (pl.format("{}0s", (pl.col("age") // 10).cast(int)), "'age'"),
        (pl.col("weight").is_between(68, 82), "'weight'"),
        (pl.col("weight") * 2.2, "'weight'"),
        (pl.col("ward") < "d", "'ward'"),
        (pl.col("seen").dt.strftime("%A"), "'seen'"),
        (pl.col("seen").dt.quarter(), "'seen'"),
        (pl.col("dose") + pl.col("weight"), "'dose' and 'weight'"),
        (pl.col("dose") / pl.col("weight"), "'dose' and 'weight'"),
    ],
)
def test_a_column_that_follows_from_others_changes_nothing(table, plain, added, source):
    result = allsorts.cluster(table.with_columns(added=added), 3)
    assert f"Column 'added' is left out: it follows from {source}." in result.notes
    assert (result.labels == plain.labels).all()
    assert result.verdict == plain.verdict
    assert (result.model.assign(table).labels == plain.labels).all()


def test_repeating_the_rows_changes_nothing(table, plain):
    result = allsorts.cluster(pl.concat([table] * 4), 3)
    assert (result.labels == np.tile(plain.labels, 4)).all()
    assert result.judgement.evidence == plain.judgement.evidence


def test_repeating_a_table_of_categories_keeps_its_own_repeats():
    answers = pl.DataFrame(np.random.default_rng(0).choice(list("ab"), (150, 6), p=[0.7, 0.3]))
    once, thrice = (allsorts.cluster(pl.concat([answers] * times), 3) for times in (1, 3))
    assert thrice.explanation.fitted.rows.size == 150
    assert thrice.verdict == once.verdict


def test_a_column_with_a_weight_is_the_users(table):
    result = allsorts.cluster(table.with_columns(old=pl.col("age") > 50), 2, weights={"old": 2})
    assert "old" in result.influence


def test_a_category_that_marks_separate_groups_stays():
    rng, group = np.random.default_rng(0), np.arange(200) % 2
    result = allsorts.cluster({"x": rng.normal(10 * group), "type": np.where(group, "p", "q")})
    assert result.influence.keys() == {"x", "type"}


def test_in_a_tiny_table_nothing_is_surely_redundant():
    tiny = {"x": [1, 2, 4, 8, 9, 11], "y": [3, 5, 6, 20, 21, 25], "c": list("aaabbb")}
    assert allsorts.cluster(tiny, 2).influence.keys() == tiny.keys()


@pytest.mark.parametrize("drop_first", [False, True])
def test_one_hot_columns_are_one_category_in_the_fit_and_the_saved_model(drop_first, tmp_path):
    rng, group = np.random.default_rng(0), np.arange(200) % 2
    labels = {"site": rng.choice(list("abc"), 200), "arm": rng.choice(list("pqrs"), 200)}
    table = pl.DataFrame(labels).to_dummies(drop_first=drop_first)
    table = table.with_columns(x=rng.normal(6 * group), y=rng.normal(6 * group))
    result = allsorts.cluster(table)
    assert result.influence.keys() == {"site", "arm", "x", "y"}
    assert adjusted_rand(group, result.labels) == 1
    assert result.n_real_groups == 2
    result.save(tmp_path / "model")
    assert (allsorts.load(tmp_path / "model").assign(table).labels == result.labels).all()


def test_structural_zeros_are_one_piece_of_evidence(table):
    rng = np.random.default_rng(1)
    drinks = rng.random(len(table)) < 0.5
    amounts = {name: drinks * rng.normal(20, 3, len(table)) for name in ("units", "cost", "years")}
    result = allsorts.cluster(table.with_columns(**amounts))
    assert any("only one value of 'cost' and 'years'" in note for note in result.notes)
    assert result.n_real_groups == 1


def test_one_hot_columns_with_no_stem_name_a_cluster_by_the_column():
    group = np.arange(120) % 2
    table = {"x": np.random.default_rng(0).normal(9 * group), "cab": 1 - group}
    table |= {"bus": group * (np.arange(120) < 30), "van": group * (np.arange(120) >= 30)}
    names = [each["name"] for each in allsorts.cluster(table, 2).summary()["clusters"]]
    assert any("cab" in name.split(" · ") for name in names)


def test_two_tick_boxes_that_exclude_each_other_are_no_one_hot_set():
    ticks = np.random.default_rng(0).random((600, 3)) < [0.7, 0.4, 0.3]
    boxes = {f"pie - {name}": ticks[:, at] for at, name in enumerate(["apple", "pecan", "lime"])}
    boxes["pie - none"] = ~ticks.any(axis=1)
    assert {"pie - apple", "pie - none"} <= set(allsorts.cluster(boxes, 2).influence)


def test_a_question_does_not_follow_from_one_that_it_has_people_skip(table):
    is_treated = pl.col("ward") < "d"
    dose = pl.when(is_treated).then(pl.col("dose") // 10)
    skipped = table.with_columns(treated=is_treated, dose=dose)
    assert not any("follows" in note for note in allsorts.cluster(skipped.drop("ward"), 2).notes)
