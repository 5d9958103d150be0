"""Series compared by change, shape and slope, and series in a table. All the data is synthetic."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.stats import norm

import allsorts
from allsorts.algorithms.scores import adjusted_rand
from allsorts.kinds.series.growth import Growth
from allsorts.kinds.series.kind import Series
from allsorts.kinds.series.random_effects import Effect, class_evidence


def visits(slopes, levels, seed=0):
    """Three to six visits at random times."""
    rng = np.random.default_rng(seed)
    counts = rng.integers(3, 7, len(slopes))
    ids = np.repeat(np.arange(len(slopes)), counts)
    times = np.concatenate([np.cumsum([0, *rng.uniform(0.5, 1.5, count - 1)]) for count in counts])
    scores = levels[ids] + slopes[ids] * times + rng.normal(0, 1, len(ids))
    return pl.DataFrame({"id": ids, "time": times, "score": scores})


def comparing(compare):
    return {"settings": {"series": {"compare": compare}}}


def values_of(frame):
    return allsorts.read(frame).fields["series"].values


CLASSES = np.arange(120) % 3
LEVELS = np.random.default_rng(2).normal(size=120)
DECLINE = visits(-3.0 * CLASSES, 100 + 25 * LEVELS)


@pytest.fixture(scope="module")
def declining():
    return allsorts.cluster(DECLINE, 3)


def test_classes_of_slope_are_found_under_large_differences_in_level(declining):
    assert adjusted_rand(CLASSES, declining.labels) > 0.85
    names = [declining.names[label] for label in declining.labels[[0, 2]]]
    assert names == ["steady score", "fast-falling score"]


def test_levels_with_a_long_tail_do_not_hide_them():
    frame = visits(-3.0 * CLASSES, 50 * np.exp(LEVELS))
    assert adjusted_rand(CLASSES, allsorts.cluster(frame, 3).labels) > 0.85


def test_a_saved_model_of_slopes_places_an_object_alone(declining, tmp_path):
    declining.model.save(tmp_path / "model")
    model = allsorts.load(tmp_path / "model")
    assert model.assign(DECLINE.filter(id=7)).labels == declining.labels[7]


def test_warping_stays_where_slopes_have_no_classes_or_levels_are_asked_for():
    assert type(Series.fit(values_of(visits(LEVELS[::-1], 25 * LEVELS)))) is Series
    assert type(Series.fit(values_of(DECLINE), compare="level")) is Series


def test_many_sparse_variables_need_no_grid():
    rng, ids = np.random.default_rng(0), np.repeat(np.arange(80), 30)
    tests = rng.integers(70, size=len(ids))
    scores = rng.normal(size=(2, 70))[ids % 2, tests] + rng.normal(0, 0.5, len(ids))
    frame = pl.DataFrame({"id": ids, "day": rng.random(len(ids)), "test": tests, "value": scores})
    result = allsorts.cluster(frame, 2)
    assert isinstance(result.model.stages.encoder.parts[0].kind, Growth)
    assert adjusted_rand(np.arange(80) % 2, result.labels) == 1


def test_an_effect_has_the_greatest_likelihood():
    rng = np.random.default_rng(0)
    noises = rng.uniform(0.1, 5, 200)
    estimates = rng.normal(3, np.sqrt(2 + noises))
    best = minimize(lambda x: -norm.logpdf(estimates, x[0], np.sqrt(x[1] + noises)).sum(), [3, 2])
    assert_allclose(Effect.fit(estimates, noises), best.x, rtol=1e-3)


def test_heavy_tails_are_not_classes():
    rng, noises = np.random.default_rng(0), np.full(300, 0.1)
    assert class_evidence(rng.normal(size=300), noises) == 0
    assert class_evidence(rng.standard_t(3, 300), noises) == 0
    assert class_evidence(rng.normal(4 * (np.arange(300) % 2)), noises) > 0.05


def courses(levels, sizes):
    """By turns rising, falling and peaking."""
    times, rng = np.linspace(0, 1, 10), np.random.default_rng(0)
    shapes = np.array([times, 1 - times, np.sin(np.pi * times)])[np.arange(len(levels)) % 3]
    rows = levels[:, None] + sizes[:, None] * rng.normal(shapes, 0.03)
    ids = np.repeat(np.arange(len(levels)), 10)
    return pl.DataFrame({"id": ids, "time": np.tile(times, len(levels)), "visits": rows.ravel()})


def test_change_ignores_levels_and_shape_ignores_sizes_too(own):
    levels, sizes, ones = 100 * LEVELS[:12], np.exp(LEVELS[12:24]), np.ones(12)
    plain = {how: own(courses(ones, ones), **comparing(how)) for how in ("change", "shape")}
    assert_allclose(own(courses(levels, ones), **comparing("change")), plain["change"], atol=1e-3)
    assert_allclose(own(courses(levels, sizes), **comparing("shape")), plain["shape"], atol=1e-3)
    assert not np.allclose(own(courses(ones, sizes), **comparing("change")), plain["change"], 0.1)


def test_shapes_are_found_and_named():
    frame = courses(100 * LEVELS[:30], np.exp(2 * LEVELS[30:60]))
    result = allsorts.cluster(frame, 3, **comparing("shape"))
    assert adjusted_rand(CLASSES[:30], result.labels) == 1
    for label, word in zip(result.labels, ["rising", "falling", "peaking"], strict=False):
        assert f"{word} visits" in result.names[label]
    assert result.model.assign(frame.head(1)).labels == -1  # one reading has no shape


@pytest.mark.parametrize(
    ("headers", "variables", "times"),
    [
        (["bp_0", "bp_6", "bp_24"], ("bp",), [0, 6, 24]),
        (["hb baseline", "hb day 3", "hb week 2"], ("hb",), [0, 3, 14]),
        (["t1_phq9", "t1_gad7", "t2_phq9", "t2_gad7", "t4_phq9"], ("gad7", "phq9"), [1, 2, 4]),
        (["1970-01", "1970-02", "1970-04"], ("value",), [0, 31, 90]),
        (["Nov 19", "Dec 19", "Jan 20"], ("value",), [0, 1, 2]),
    ],
)
def test_headers_give_the_variables_and_times_of_wide_columns(headers, variables, times):
    table = {header: [at + 0.5, 9] for at, header in enumerate(headers)}
    [field] = allsorts.read(table, kinds={"*": "series"}).fields.values()
    assert (field.values.variables, field.values.times[:3].tolist()) == (variables, times)


def test_wide_columns_cluster_as_the_long_file_does():
    long = courses(LEVELS[:30], np.ones(30)).with_columns(
        time=(9 * pl.col("time")).round().cast(int)
    )
    wide = long.with_columns(time="visits_" + pl.col("time").cast(str)).pivot("time", index="id")
    result = allsorts.cluster(wide, 3, kinds={"visits_*": "series"})
    assert_array_equal(result.labels, allsorts.cluster(long, 3).labels)
    assert result.model.assign(wide[4].select(reversed(wide.columns))).labels == result.labels[4]


def test_one_series_is_assigned_after_a_fit_on_ragged_lists():
    result = allsorts.cluster([[0, 0], [0, 0, 1], [9, 9], [9, 9, 8]], 2)
    for new in ([9, 8, 9], [[9, 8, 9]], np.array([[9, 8.5]]), {"series": [9, 9]}):
        assert result.model.assign(new).labels.tolist() == [result.labels[3]]
