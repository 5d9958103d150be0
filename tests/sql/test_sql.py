"""A model's SELECT, run on real databases, gives what `assign` does."""

import datetime
import re
from functools import cache

import numpy as np
import polars as pl
import pytest
import sqlglot

import allsorts
from allsorts.model.sql import WAREHOUSES


def people(n=150, seed=0, gaps=0.0):
    """Groups that overlap, so that any slip in a formula moves some objects."""
    rng = np.random.default_rng(seed)
    group, shared = rng.integers(3, size=n), rng.normal(size=n)
    days = (18_000 + 300 * rng.normal(group)).astype(int)
    frame = pl.DataFrame(
        {
            "id": np.arange(n),
            "spend": np.exp(rng.normal(group + shared)).round(2),
            "height": rng.normal(170 + 5 * group + 8 * shared, 4).round(1),
            "joined": pl.Series(days).cast(pl.Date),
            "hour": (rng.normal(22 + 3 * group, 3) % 24).round(1),
            "town": np.take(["Ås", "O'Hare", "York"], (group + (rng.random(n) < 0.3)) % 3),
            "size": np.take(["low", "medium", "high"], (group + (rng.random(n) < 0.3)) % 3),
            "member": rng.random(n) < 0.2 + 0.3 * group,
            "site": rng.choice(["a", "b", "c"], n),
            "age": rng.normal(50 + 4 * shared, 5).round(1),
        }
    )
    return with_gaps(frame, gaps, rng)


def with_gaps(frame, share, rng):
    kept = {name: pl.Series(rng.random(len(frame)) >= share) for name in frame.columns[1:]}
    return frame.with_columns(pl.when(kept[name]).then(name).alias(name) for name in kept)


@cache
def fitted(**options):
    return allsorts.cluster(people(), 4, **options)


NEW = people(seed=1, gaps=0.25)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "mixture", "covariance": "diagonal"},
        {"method": "kmeans"},
        {"method": "kmedoids"},
        {"adjust": ("site", "age")},
    ],
    ids=str,
)
def test_a_formula_is_followed_exactly_with_gaps(database, options):
    model = fitted(**options).model
    assert "own formula" in model.sql("t")
    assert database.agreement(model, NEW) == 1


def test_a_merge_and_a_split_are_followed(database):
    assert database.agreement(fitted().merged([0, 1]).split(2).model, NEW) == 1


def test_a_condensed_table_is_followed_with_gaps(sqlite):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(60, 1)) * rng.choice([-1, 1], 110) + rng.normal(size=(60, 110))
    frame = pl.DataFrame({"id": range(60)} | {f"m{at}x": rows[:, at] for at in range(110)})
    model = allsorts.cluster(frame, 4, kinds={"m*": "number"}).model
    assert model.stages.assigner.reduction.components
    assert sqlite.agreement(model, with_gaps(frame[:12], 0.03, rng)) == 1


def test_cells_are_read_as_text_too_and_what_cannot_be_read_is_a_gap(database):
    inches = (pl.col("height") / 2.54).cast(int)
    typed = NEW.with_columns(
        pl.col("town").replace("York", "Paris").str.to_uppercase() + " ",
        spend="$" + (pl.col("spend") * 100).cast(pl.String),
        height=pl.format("{}'{}\"", inches // 12, inches % 12).fill_null("n/a"),
        age=pl.format("{}:30", pl.col("age").cast(int)),
        joined=pl.col("joined").dt.strftime("%-d/%-m/%Y"),
        hour=pl.time(pl.col("hour").cast(int) % 24, 30).dt.strftime("%I:%M %p"),
        member=pl.col("member").replace_strict({True: "Yes", False: "no"}),
    )
    model = allsorts.cluster(typed.filter(pl.col("town").ne_missing("PARIS ")), 4).model
    assert {"date", "periodic"} <= set(model.stages.schema.kinds.values())
    assert database.agreement(model, typed) == 1


def test_codes_decimal_commas_and_one_hot_columns_are_read_as_fitted(database):
    frame = people().select("id", "height", "town", "age").to_dummies("town")
    frame = frame.with_columns(
        pl.col("^town.*$").cast(int),
        height=pl.col("height").cast(pl.String).str.replace(".", ",", literal=True) + " cm",
        age=pl.when(pl.col("id") % 7 == 0).then(-999).otherwise("age"),
    )
    model = allsorts.cluster(frame, 5).model
    assert len(model.stages.encoder.fields) == 3
    assert database.agreement(model, frame) == 1


def test_a_row_with_nothing_is_in_no_cluster(database):
    assert database.rows(fitted().model, people(2, gaps=1)) == [(0, -1), (1, -1)]


def test_names_and_levels_stay_text(database):
    odd = "x'\"; DROP TABLE t; --\n v0 \\"
    frame = pl.DataFrame({"v1": range(40), 'a"b': [odd, "b"] * 20, "v0": [0.5, 9.5] * 20})
    model = allsorts.cluster(frame, 2, id="v1").renamed({0: odd.replace("\n", "")}).model
    rows = database.rows(model, frame, table='my "table"\n', names=True)
    labels = model.assign(frame).labels.tolist()
    assert rows == [(at, label, model.names[label]) for at, label in enumerate(labels)]


def test_a_column_may_have_another_name_and_one_that_is_absent_is_an_error(sqlite):
    model, renamed = fitted().model, NEW.rename({"height": "cm", "id": "key"})
    rows = sqlite.rows(model, renamed, columns={"Height": "cm"}, id="key")
    assert [cluster for _, cluster in rows] == model.assign(NEW).labels.tolist()
    with pytest.raises(Exception, match=r"no such column: t\.height"):
        sqlite.rows(model, renamed, id="key")


def test_a_stand_in_says_about_how_well_it_agrees(sqlite):
    model = allsorts.cluster(people(), 3, method="functional").model
    said = int(re.search(r"stand-in.* on (\d+)%", model.sql("t"))[1]) / 100
    assert sqlite.agreement(model, people(300, seed=2)) >= max(said - 0.08, 0.75)


def test_rings_get_a_vote_of_neighbours(database):
    rng = np.random.default_rng(0)
    angle, radius = rng.random(400) * 2 * np.pi, rng.normal(1 + 2 * (np.arange(400) % 2), 0.05)
    rings = pl.DataFrame(
        {"id": range(400), "x": radius * np.cos(angle), "y": radius * np.sin(angle)}
    )
    model = allsorts.cluster(rings[:300], 2, method="spectral").model
    assert "a vote" in model.sql("t")
    assert database.agreement(model, rings[300:]) == 1


def test_a_log_is_scored_by_its_measures_as_if_its_mix_were_absent(database):
    rng = np.random.default_rng(0)
    customer = np.repeat(np.arange(60), rng.poisson(3 + 9 * (np.arange(60) % 2)) + 1)
    days = rng.integers(300, size=len(customer))
    log = pl.DataFrame(
        {
            "customer": customer,
            "date": [datetime.date(2024, 1, 1) + datetime.timedelta(int(day)) for day in days],
            "product": [f"item {'abcdef'[rng.integers(3) + 3 * (c % 2)]}" for c in customer],
            "amount": rng.gamma(2, 10 + 20 * (customer % 2)).round(2),
        }
    )
    result = allsorts.cluster(log, 2, id="customer")
    measures = result.objects.to_frame()
    assert re.search(r"cannot compute '.*product.*\n.* on (9\d|100)%", result.model.sql("t"))
    found = [cluster for _, cluster in database.rows(result.model, measures)]
    assert np.mean(found == result.labels) >= 0.95


def test_a_text_is_refused_by_name():
    words = np.random.default_rng(0).choice([f"word{at}" for at in range(30)], (150, 8))
    frame = people().with_columns(notes=pl.Series([" ".join(row) for row in words]))
    with pytest.raises(allsorts.InputError, match=r"cannot compute 'notes' \(text\).*--ignore"):
        allsorts.cluster(frame, 2, kinds={"notes": "text"}).model.sql("t")


@pytest.mark.parametrize("dialect", WAREHOUSES)
def test_a_warehouse_gets_one_select_in_its_dialect(dialect):
    text = fitted(use=("town", "height")).model.sql("shop.people", dialect=dialect)
    [statement] = sqlglot.parse(text, read=dialect)
    assert statement.named_selects == ["id", "cluster"]
    assert "MATERIALIZED" not in text


def test_the_command_prints_the_statement_of_a_saved_model(run):
    fitted().save("m.allsorts")
    printed = run("sql m.allsorts --table people --dialect PostgreSQL --column age=years").out
    assert printed.strip() == fitted().model.sql(
        "people", dialect="postgres", columns={"age": "years"}
    )
    assert "Did you mean 'duckdb'" in run("sql m.allsorts --table t --dialect duck", 2).err
