"""Panels and repeated measures: finding the id, the time and the traits. The data is synthetic."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from polars import col

import allsorts
from allsorts import InputError

N_PEOPLE, N_YEARS = 16, 4
RNG = np.random.default_rng(0)
PANEL = pl.DataFrame(
    {
        "who": np.repeat(np.arange(N_PEOPLE), N_YEARS),
        "year": np.tile(2001 + np.arange(N_YEARS), N_PEOPLE),
        "y": np.repeat(RNG.normal(size=N_PEOPLE), N_YEARS) + RNG.normal(0, 0.1, N_PEOPLE * N_YEARS),
    }
)
BY_AGE = PANEL.select("y", age=2 * (col("year") - 1997), who="who")


def series_of(objects):
    return next(found.values for found in objects.fields.values() if found.kind == "series")


def test_an_age_that_rises_within_ids_is_their_time():
    born = BY_AGE.with_columns(born=pl.date(1990, 1, col("who") + 1))
    for frame in (BY_AGE, born):
        objects = allsorts.read(frame)
        assert (objects.ids.name, len(objects.ids)) == ("who", N_PEOPLE)
        assert_array_equal(series_of(objects).times, BY_AGE["age"])


def test_the_ages_in_a_household_are_no_times():
    assert allsorts.read(BY_AGE.reverse()).ids.name == "row"


@pytest.mark.parametrize(("header", "least"), [("weeks", 44), ("hours", 2000)])
def test_time_worked_in_each_year_is_a_reading(header, least):
    worked = pl.Series(header, np.random.default_rng(1).integers(least, least + 8, len(PANEL)))
    series = series_of(allsorts.read(PANEL.with_columns(worked)))
    assert series.variables == (header, "y")
    assert_array_equal(series.times, PANEL["year"])


def test_what_all_share_at_each_time_is_left_out():
    objects = allsorts.read(PANEL.with_columns(boom=(col("year") == 2002).cast(int)))
    assert series_of(objects).variables == ("y",)
    assert "same for every id" in objects.left_out["boom"]


def test_an_age_beside_the_time_is_read_at_its_start_in_any_order():
    aging = PANEL.with_columns(age=col("year") - 1980 + 2 * col("who"), k=col("year") - 2000)
    objects = allsorts.read(aging)
    assert_array_equal(objects.fields["age"].values.values, 21 + 2 * np.arange(N_PEOPLE))
    assert "k" in objects.left_out
    result = allsorts.cluster(objects, 2, method="kmeans")
    placed = result.model.assign(aging.sort("who", -col("year")))
    assert_array_equal(placed.labels, result.labels)


def test_ids_that_start_again_at_each_site_are_refused():
    two = PANEL.with_columns(who=col("who") % 8, site=col("who") // 8, height=150 + col("who"))
    with pytest.raises(InputError, match="ids start again in each 'site'"):
        allsorts.read(two, id="who")
    assert len(series_of(allsorts.read(two.drop("height"), id="who")).variables) == 2


def test_one_variable_among_several_keeps_the_name_value():
    result = allsorts.cluster(PANEL.with_columns(value=col("y") ** 3), 2, method="kmeans")
    assert "high value" in result.describe()


@pytest.mark.parametrize(
    ("recorded", "apart", "n_groups"),
    [(np.positive, 0, 1), (np.positive, 6, 2), (np.round, 0, 1), (lambda y: 1 * (y > 0.7), 0, 1)],
)
def test_the_patterns_of_three_visits_are_no_groups(recorded, apart, n_groups):
    rng, ids = np.random.default_rng(0), np.repeat(np.arange(240), 3)
    y = rng.normal(size=240)[ids] + rng.normal(apart * (ids % 2), 0.8)
    visits = {"id": ids, "visit": np.tile(range(3), 240), "y": recorded(y)}
    assert allsorts.cluster(visits, 2, method="kmeans").n_real_groups == n_groups


def test_people_with_the_same_answers_at_each_visit_are_no_copies():
    rng, ids = np.random.default_rng(0), np.repeat(np.arange(200), 5)
    answers = 1 * (rng.random(1000) < 0.15 + 0.7 * (ids % 2))
    result = allsorts.cluster({"id": ids, "visit": np.tile(range(5), 200), "y": answers}, 2)
    assert len(result.judgement.clustering.space) == 200


def test_a_row_for_each_indicator_and_a_column_for_each_year_read_as_the_long_form():
    long = PANEL.with_columns(z=(col("y") + 9) ** 3).unpivot(index=["who", "year"])
    across = long.rename({"variable": "indicator"}).pivot("year", values="value")
    expected, found = (series_of(allsorts.read(each, id="who")) for each in (long, across))
    assert found.variables == expected.variables
    assert_array_equal(found.times, expected.times)
    assert_array_equal(found.values, expected.values)
