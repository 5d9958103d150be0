"""Telling what the columns of a long export are for. All the data is synthetic."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from polars import col, lit

import allsorts
from allsorts import InputError
from allsorts.algorithms.scores import adjusted_rand
from allsorts.parsing.units import conversion

TESTS = {"chloride": (102, 2), "ferritin": (300, 30), "lactate": (1.5, 0.1), "urea": (6, 0.4)}
CODES = dict(zip(TESTS, [310, 12, 77, 45], strict=True))
PATIENTS = pl.DataFrame({"id": range(24)})


def export():
    """Odd patients have more ferritin and less urea. Visits are few, and on any days."""
    rng, rows = np.random.default_rng(0), []
    for patient in range(len(PATIENTS)):
        for day in np.sort(rng.choice(700, rng.integers(3, 6), replace=False)).tolist():
            for (test, (mean, spread)), shift in zip(TESTS.items(), [0, 6, 0, -6], strict=True):
                value = round(mean + spread * rng.normal(shift * (patient % 2)), 2)
                rows.append((patient, date(2023, 1, 1) + timedelta(day), test, value))
    return pl.DataFrame(rows, ["id", "drawn", "what", "x"], orient="row")


LABS = export()
NOISE = pl.Series(np.random.default_rng(1).normal(size=len(LABS)))
UREA = LABS.with_columns(noise=NOISE).filter(what="urea").drop("what")


def read(labs, **settings):
    return allsorts.read(PATIENTS, labs=labs, settings={"labs": settings} if settings else None)


def readings(labs, **settings):
    return read(labs, **settings).fields["labs"].values


def test_an_empty_column_of_codes_changes_nothing():
    empty = LABS.with_columns(diagnosis=lit(None, pl.String))
    assert_array_equal(readings(empty).values, readings(LABS).values)


@pytest.fixture(scope="module")
def in_units():
    units = dict(zip(TESTS, ["mmol/L", "ng/mL", "mmol/L", "mmol/L"], strict=True))
    labs = LABS.with_columns(u=col("what").replace(units))
    return labs, allsorts.cluster([PATIENTS, labs], 2)


def test_a_ledger_of_columns_leaves_only_the_tests():
    labs = LABS.with_columns(
        n=pl.int_range(pl.len()).over("id") + 1,
        visit=col("drawn").rank("dense").over("id"),
        k=(col("drawn") - col("drawn").min().over("id")).dt.total_days(),
        top=col("what").replace_strict({test: 1.2 * mean for test, (mean, _) in TESTS.items()}),
        old=(col("x") * col("what").replace_strict(CODES) / 7).round(1),
    )
    objects = read(labs)
    assert_array_equal(objects.fields["labs"].values.values, readings(LABS).values)
    assert objects.fields["labs"].values.variables == tuple(TESTS)
    reasons = {"n": "numbers the rows", "visit": "time", "k": "time", "top": "range", "old": "'x'"}
    assert all(words in objects.left_out[name] for name, words in reasons.items())
    assert adjusted_rand(np.arange(24) % 2, allsorts.cluster(objects, 2).labels) == 1


@pytest.mark.parametrize("has_own_times", [False, True])
@pytest.mark.parametrize("names", [CODES, {test: test for test in TESTS}])
def test_the_column_of_tests_is_found_whatever_it_holds(names, has_own_times):
    minutes = pl.duration(minutes=pl.int_range(pl.len()) * has_own_times)
    labs = LABS.with_columns(
        col("what").replace_strict(names), drawn=col("drawn").cast(pl.Datetime) + minutes
    )
    values = readings(labs)
    assert set(values.variables) == set(map(str, names.values()))
    assert_array_equal(values.named(str(names["urea"])).values[:, 0], UREA["x"])


def test_readings_are_held_sparsely_with_their_zeros():
    labs = LABS.with_columns(x=pl.when(what="urea").then(0).otherwise("x")).gather_every(3)
    values = readings(labs, variable="what")
    assert values.held.nnz == len(labs)
    some = values.take(np.array([5, 2]))
    wanted = pl.concat(labs.filter(id=at) for at in (5, 2)).pivot("what", index=["id", "drawn"])
    assert_array_equal(some.values, wanted.select(list(TESTS)).to_numpy())


def test_replicates_are_averaged_with_a_note():
    twice = pl.concat([LABS.with_columns(col("x") * by, run=at) for at, by in [(1, 1), (2, 1.002)]])
    objects = read(twice)
    assert_allclose(objects.fields["labs"].values.values, 1.001 * readings(LABS).values)
    assert any(f"{len(LABS)} entries" in note and "averaged" in note for note in objects.notes)


def test_two_columns_may_name_a_variable():
    urine = LABS.with_columns(col("x") * NOISE.exp(), source=lit("urine"))
    both = pl.concat([LABS.with_columns(source=lit("serum")), urine])
    assert readings(both).variables[:2] == ("chloride serum", "chloride urine")


def test_rows_that_no_one_column_tells_apart_stop_the_run_and_name_the_candidates():
    sorts = [(side, how) for side in ("left", "right") for how in ("dry", "wet")]
    labs = pl.concat(
        UREA.select("id", "drawn", side=lit(side), how=lit(how), x=col("noise").shuffle(at))
        for at, (side, how) in enumerate(sorts)
    )
    with pytest.raises(InputError, match=r"share an id.*'side' and 'how'.*variable=side,how"):
        read(labs)
    for typed in (["side", "how"], "side,how"):
        assert len(readings(labs, variable=typed).variables) == 4


def test_a_time_may_take_two_columns():
    rows = [(at, y, m, at + (m * y) % 7.5) for at in range(3) for y in (2020, 2021) for m in (1, 7)]
    values = readings(pl.DataFrame(rows, ["id", "year", "month", "x"], orient="row"))
    assert_allclose(np.diff(values.times[:4]), 0.5)
    clocks = {"id": [0, 0], "date": ["2020-01-01"] * 2, "time": ["06:00", "18:00"], "x": [1, 2]}
    assert np.diff(readings(clocks).times) == 0.5


def test_what_is_constant_for_an_object_is_its_field_and_a_copy_is_left_out():
    objects = read(
        UREA.with_columns(born=1950 + col("id") * 7 % 31, mg=(col("x") * 6.006).round(2))
    )
    assert objects.fields["labs"].values.variables == ("noise", "x")
    assert (objects.kinds["born"], list(objects.left_out)) == ("number", ["mg"])


@pytest.mark.parametrize(
    "columns",
    [
        {"amount": col("noise").exp()},
        {"shelf": (col("noise") * 1e4 % 5).cast(int).cast(str) + "th", "value": col("noise").exp()},
        {"diagnosis": (col("noise") * 1e4 % 4).cast(int) ** 3 * 211 + 4019},
    ],
)
def test_things_that_happened_are_no_series(columns):
    assert "series" not in read(UREA.select("id", "drawn", **columns)).kinds.values()


def test_units_that_do_not_convert_are_an_error_in_the_fit_and_in_assign(in_units):
    labs, result = in_units
    is_other = (col("what") == "urea") & (col("id") == 3)
    mixed = labs.with_columns(u=pl.when(is_other).then(lit("mg/dL")).otherwise("u"))
    for act in (lambda: read(mixed), lambda: result.model.assign(PATIENTS[3], mixed.filter(id=3))):
        with pytest.raises(InputError, match=r"'urea'.* mg/dL.* mmol/L"):
            act()


def test_units_that_convert_are_converted_in_the_fit_and_in_assign(in_units, tmp_path):
    labs, result = in_units
    is_other = (col("what") == "ferritin") & (col("id") == 3)
    mixed = labs.with_columns(
        x=pl.when(is_other).then(col("x") / 1000).otherwise("x"),
        u=pl.when(is_other).then(lit("mg/L")).otherwise("u"),
    )
    assert_allclose(readings(mixed).values, readings(labs).values)
    result.model.save(tmp_path / "model")
    alone = allsorts.load(tmp_path / "model").assign(PATIENTS[3], mixed.filter(id=3))
    assert alone.labels == result.labels[3]
    assert_allclose(alone.confidence, result.confidence[3], atol=1e-5)


def test_a_fit_on_one_layout_assigns_the_other(in_units):
    wide = LABS.pivot("what", index=["id", "drawn"])
    assert_array_equal(in_units[1].model.assign(PATIENTS, wide).labels, in_units[1].labels)


@pytest.mark.parametrize(
    ("unit", "wanted", "expected"),
    [
        ("g/dL", "g/L", (10, 0)),
        ("µmol/l", "mmol/L", (0.001, 0)),
        ("uIU/mL", "mU/L", (1, 0)),
        ("10^3/uL", "x10⁹/L", (1, 0)),
        ("lbs", "kg", (0.45359237, 0)),
        ("°C", "F", (1.8, 32)),
        ("mg/dL", "umol/L", None),
        ("%", "mmol/mol", None),
    ],
)
def test_conversions(unit, wanted, expected):
    assert conversion(unit, wanted) == (expected and pytest.approx(expected))


def test_dates_are_the_time_beside_a_column_of_their_months():
    labs = UREA.with_columns(month=col("drawn").dt.month())
    assert read(labs).fields["labs"].reason.endswith("over 'drawn'")


def test_trips_with_many_numbers_are_a_log_though_some_follow_the_route():
    trips = LABS.sample(fraction=0.4, seed=0).rename({"what": "route", "x": "miles"})
    rng = np.random.default_rng(2)
    trips = trips.with_columns(
        drawn=col("drawn") + pl.duration(days=pl.Series(rng.integers(300, size=len(trips)))),
        **{name: pl.Series(rng.normal(size=len(trips))) for name in ("a", "b", "c")},
    )
    assert read(trips).kinds["labs"] == "events"


def test_a_label_that_changes_for_a_few_objects_is_their_commonest():
    smokes = pl.Series(np.where(LABS["id"] % 3 == 1, "yes", "no"))
    clean, slip = (LABS.with_columns(smokes=s) for s in (smokes, smokes.clone().scatter(0, "yes")))
    objects = read(slip)
    assert objects.to_frame()["smokes"].equals(read(clean).to_frame()["smokes"])
    assert "1 entry unlike others of the same id (first: 'yes', row 0)" in " ".join(objects.notes)
    result = allsorts.cluster(read(clean), 2, method="kmeans")
    assert_array_equal(result.model.assign(PATIENTS, slip).labels, result.labels)
