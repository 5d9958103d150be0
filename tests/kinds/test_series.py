from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.stats import spearmanr

import allsorts
from allsorts import InputError
from allsorts.algorithms.scores import adjusted_rand
from allsorts.kinds.series.kind import Series

SERIES = {"kinds": {"series": "series"}}
COURSES = {
    "flat": lambda group, days: 3.0 * group + 0 * days,
    "trending": lambda group, days: 3.0 * group + days / 2,
    "diverging": lambda group, days: (group - 0.5) * days,
}


def long(*objects):
    """Each object is a mapping from a time to a value, or to a pair of them."""
    rows = [(at, t, *np.atleast_1d(x)) for at, seen in enumerate(objects) for t, x in seen.items()]
    names = ["id", "time", "x", "y"][: len(rows[0])]
    return pl.DataFrame(
        dict(zip(names, map(list, zip(*rows, strict=True)), strict=True)), strict=False
    )


def followed(course, count=120):
    """Two groups, with irregular visits for a random time."""
    rng, groups = np.random.default_rng(0), np.arange(count) % 2
    lengths = rng.integers(4, 25, count)
    visits = [np.cumsum([0, *rng.uniform(0.6, 1.4, length - 1)]) for length in lengths]
    objects = [
        dict(
            zip(
                days,
                course(group, days) + rng.normal(rng.normal(0, 0.3), 0.3, len(days)),
                strict=True,
            )
        )
        for group, days in zip(groups, visits, strict=True)
    ]
    return long(*objects), groups, lengths


def dated(frame):
    return frame.with_columns(time=pl.lit(date(2024, 1, 1)) + pl.duration(days="time"))


def with_settings(**settings):
    return {**SERIES, "settings": {"series": settings}}


def test_gaps_and_unequal_lengths_go_with_their_like():
    gapped = [[1, None, 1], [1, 1, 1], [9, 9, 9], [9, 8, 9]]
    assert allsorts.cluster({"s": gapped}, 2, kinds={"s": "series"}).labels.tolist() == [0, 0, 1, 1]
    result = allsorts.cluster({"s": [[0, 0], [0, 0, 1], [9, 9], [9, 9, 8]]}, 2)
    assert result.model.assign({"s": [[9] * 5]}).labels == result.labels[3]


def test_time_is_real_and_not_a_count_of_visits(own):
    daily, seldom = {t: t for t in range(13)}, {0: 0, 1: 1, 12: 12}
    slow = {4 * t: t for t in range(13)}
    distances = own(long(daily, seldom, slow), **SERIES)
    assert distances[0, 1] < 0.1 * distances[0, 2]


def test_the_unit_and_origin_of_time_and_of_values_do_not_matter(own):
    frame = long({0: 1, 2: 3, 7: 2}, {0: 5, 3: 4}, {1: 2, 2: 2, 5: 9, 9: 7})
    expected = own(frame)
    in_seconds = frame.with_columns(pl.col("time") * 86_400 + 1.7e9, pl.col("x") * 1000 - 7)
    for same in (in_seconds, dated(frame), frame.reverse().sort("id")):
        np.testing.assert_allclose(own(same), expected, atol=1e-4)


def test_an_absent_channel_is_passed_over(own):
    nan, times = np.nan, range(4)
    pairs = (1, 5), (1, nan), (nan, 9), (8, 9)
    distances = own(long(*(dict.fromkeys(times, pair) for pair in pairs)))
    assert distances[0, 1] == distances[2, 3] == 0
    assert np.isnan(distances[1, 2])
    assert distances[1, 3] > 1


def test_a_single_visit_has_a_level_and_no_trend(own):
    rising, level, low = (
        {t: start + slope * t for t in range(6)} for start, slope in [(7, 1), (7, 0), (1, 0)]
    )
    frame = long({3: 7}, rising, level, low)
    distances = own(frame)
    assert distances[0, 1] == distances[0, 2] == 0 < distances[0, 3]
    values = allsorts.read(frame).fields["series"].values
    features = Series.fit(values).prepare(values).features
    assert np.isfinite(features[0]).tolist() == [True] + [False] * (features.shape[1] - 1)


def test_objects_with_one_visit_each_are_clustered_by_level():
    result = allsorts.cluster(long({3: 7}, {1: 8}, {2: 50}, {9: 51}), 2, **SERIES)
    assert result.labels.tolist() == [0, 0, 1, 1]


def test_time_runs_from_the_first_reading_or_the_clock_or_is_stretched(own):
    early, late = {t: t for t in range(10)}, {t + 5: t for t in range(10)}
    frame = long(early, late, {3 * t: t for t in range(10)}, {0: 9, 9: 0})
    start, clock, stretch = (
        own(frame, **with_settings(align=a))[0] for a in ("start", "clock", "stretch")
    )
    assert start[1] == 0 < start[2]
    assert clock[1] > 0.1
    assert stretch[1:3].max() < 1e-3


def test_a_window_leaves_out_all_other_readings(own):
    flat, later = dict.fromkeys(range(10), 1), {t: 1 + 9 * (t > 5) for t in range(10)}
    frame = long(flat, later, dict.fromkeys(range(10), 4), {0: 1, 1: 1})
    assert own(frame)[0, 1] > 0
    distances = own(frame, **with_settings(window=(2, 5)))
    assert distances[0, 1] == 0 < distances[0, 2]
    assert np.isnan(distances[3]).all()
    first = date(2024, 1, 3)
    for window in (["2024-01-03", "2024-01-06"], (first, first + timedelta(3))):
        np.testing.assert_allclose(
            own(dated(frame), **with_settings(window=window)), distances, 1e-3
        )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"window": (5, 2)}, "must end after it starts"),
        ({"window": ("2024-01-01", "soon")}, "cannot hold 'soon'"),
        ({"window": ("2024-01-01", "2024-02-01"), "align": "start"}, "aligned by the clock"),
        ({"window": (50, 60)}, "No object can be compared"),
        ({"steps": 5000}, "up to 4,096 steps"),
    ],
)
def test_settings_that_cannot_be_met_are_refused(own, settings, message):
    with pytest.raises(InputError, match=message):
        own(dated(long({0: 1, 1: 2}, {0: 5, 2: 3})), **with_settings(**settings))


def test_a_very_long_series_is_averaged_onto_a_bounded_grid():
    times = np.tile(np.arange(50_000), 2)
    frame = pl.DataFrame({"id": np.repeat([0, 1], 50_000), "time": times, "x": np.sin(times / 999)})
    values = allsorts.read(frame).fields["series"].values
    assert Series.fit(values).prepare(values).values.shape == (2, 128, 1)


def test_many_readings_are_gridded_as_each_object_is_alone():
    rng = np.random.default_rng(0)
    ids = np.repeat([0, 2, 3, 5], 60_000)
    readings = pl.DataFrame({"id": ids, "time": rng.random(len(ids)), "x": rng.normal(ids)})
    values = allsorts.read({"id": range(7)}, series=readings).fields["series"].values
    kind = Series.fit(values)
    whole = kind.prepare(values)
    assert np.flatnonzero(whole.present).tolist() == [0, 2, 3, 5]
    for row in range(7):
        alone = kind.prepare(values.take(np.array([row])))
        np.testing.assert_array_equal(alone.values[0], whole.values[row])
        np.testing.assert_array_equal(alone.features[0], whole.features[row])


def test_dates_cannot_take_the_place_of_fitted_numbers():
    frame = long({0: 1, 1: 2}, {0: 5, 2: 3})
    with pytest.raises(InputError, match="'time' of the table holds no numbers"):
        allsorts.cluster(frame, 2).model.assign(dated(frame))


@pytest.mark.parametrize("course", ["flat", "trending"])
def test_follow_up_does_not_decide_a_distance(own, course):
    frame, groups, lengths = followed(COURSES[course])
    distances, is_same = own(frame), np.triu(groups[:, None] == groups, 1)
    unlike = np.abs(lengths[:, None] - lengths)
    assert abs(spearmanr(distances[is_same], unlike[is_same])[0]) < 0.3
    assert abs(spearmanr(distances.mean(axis=1), lengths)[0]) < 0.3


@pytest.mark.parametrize("course", COURSES)
@pytest.mark.parametrize("method", ["auto", "kmedoids", "kmeans"])
def test_follow_up_does_not_decide_a_cluster(course, method):
    frame, groups, _ = followed(COURSES[course])
    assert adjusted_rand(groups, allsorts.cluster(frame, 2, method=method).labels) > 0.9


@pytest.mark.parametrize("course", COURSES)
def test_follow_up_does_not_split_a_group_when_the_count_is_chosen(course):
    frame, groups, _ = followed(COURSES[course])
    assert adjusted_rand(groups, allsorts.cluster(frame).labels) > 0.9


@pytest.mark.parametrize("slope", [0, 0.5])
def test_follow_up_makes_no_clusters_where_there_are_none(slope):
    frame, _, lengths = followed(lambda _, days: slope * days)
    assert abs(np.corrcoef(allsorts.cluster(frame, 2).labels, lengths)[0, 1]) < 0.3
