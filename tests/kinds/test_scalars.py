import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import allsorts
from allsorts.core.values import Labels, Numbers
from allsorts.kinds.category import Category
from allsorts.kinds.number import Number

RNG = np.random.default_rng(0)
SHAPES = {
    "normal": RNG.normal(size=300),
    "log-normal": RNG.lognormal(sigma=2, size=300),
    "left-tailed": -RNG.exponential(size=300),
    "mostly zero": RNG.exponential(size=300) * (RNG.random(300) < 0.2),
    "two values": RNG.random(300) // 0.9,
}


def scores(values):
    numbers = Numbers(np.asarray(values, float))
    return Number.fit(numbers).prepare(numbers)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("unit", "shift"), [(1e-9, 0), (1e12, 0), (1, 1.7e9), (-1.8, 32)])
def test_units_and_shifts_do_not_matter(shape, unit, shift):
    values = SHAPES[shape]
    moved = scores(values * unit + shift) * np.sign(unit)
    np.testing.assert_allclose(moved, scores(values), atol=1e-3)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_extreme_units_neither_overflow_nor_vanish(unit):
    np.testing.assert_allclose(scores(SHAPES["normal"] * unit), scores(SHAPES["normal"]), atol=1e-4)


def test_a_number_without_skew_is_a_plain_standard_score():
    np.testing.assert_allclose(scores(SHAPES["normal"]), stats.zscore(SHAPES["normal"]), atol=0.1)


def test_a_long_tail_is_straightened():
    assert stats.skew(SHAPES["log-normal"]) > 3
    assert abs(stats.skew(scores(SHAPES["log-normal"]))) < 1


@pytest.mark.parametrize("size", [7, 30, 300])
def test_an_outlier_does_not_flatten_the_rest(size):
    values = SHAPES["normal"][:size]
    assert scores([*values, 1e9])[:-1].std() > 0.7


@given(st.lists(st.floats(-1e100, 1e100) | st.just(np.nan), min_size=1))
def test_scores_keep_the_order_and_the_gaps(values):
    found = scores(values := np.sort(values))
    assert np.array_equal(np.isfinite(found), ~np.isnan(values))
    assert (np.diff(found[np.isfinite(found)]) >= 0).all()


def test_dates_are_as_far_apart_as_their_days(own):
    dates = own({"seen": ["2023-12-31", "2024-01-01", "2024-03-01", "2024-03-31"]})
    np.testing.assert_allclose(dates, own({"days": [0.0, 1, 61, 91]}), atol=1e-6)


def test_categories_match_or_do_not_and_ordinals_count_steps(own):
    assert own({"c": list("aabc")})[0].tolist() == [0, 0, 1, 1]
    steps = own({"c": list("abdd")}, settings={"c": {"order": list("abcd")}})[0]
    np.testing.assert_allclose(steps / steps[1], [0, 1, 3, 3], rtol=1e-5)


def test_rare_levels_share_a_coordinate_but_are_still_told_apart(own):
    labels = Labels(np.arange(200) % 100, tuple(f"level {at}" for at in range(100)))
    kind = Category.fit(labels)
    assert kind.coordinates(kind.prepare(labels)).shape == (200, 32)
    distances = own({"c": [labels.levels[code] for code in labels.codes]}, kinds={"c": "category"})
    assert (distances == 0).sum() == 400


def test_levels_are_known_in_any_case_and_an_unseen_one_is_a_gap():
    kind = Category.fit(Labels(np.array([0, 1, 1]), ("Oak", "Pine")))
    found = kind.prepare(Labels(np.array([0, 1, -1]), ("elm", "OAK")))
    np.testing.assert_array_equal(found, [np.nan, 1, np.nan])


@pytest.mark.parametrize("kind", ["number", "date", "category", "ordinal", "text", "location"])
def test_an_empty_column_that_is_given_a_kind_does_no_harm(kind):
    table = pl.DataFrame({"x": [1, 2, 8, 9], "empty": [None] * 4})
    result = allsorts.cluster(table, 2, method="kmeans", kinds={"empty": kind})
    assert result.labels.tolist() == [0, 0, 1, 1]
