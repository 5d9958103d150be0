import numpy as np
import polars as pl
import pytest

import allsorts

N = 300


@pytest.fixture(scope="module")
def cohort():
    rng = np.random.default_rng(0)
    age, entry = rng.normal(60, 10, N).round(), rng.integers(10_000, 12_000, N)
    lives, ends = rng.exponential(900 * np.exp((60 - age) / 15)), rng.uniform(200, 1500, N)
    days, died = np.ceil(np.minimum(lives, ends)), lives < ends
    columns = {
        "age": age,
        "stage": np.where(died & (rng.random(N) < 0.6), "late", "early"),
        "entry": entry,
        "days": days,
        "died": died,
        "censor": (~died).astype(int),
        "cause": np.where(died, rng.choice(["heart", "tumour", "other"], N), ""),
        "months": (days / 30.4).round(),
        "last_seen": entry + days,
        "relapse": np.where(rng.random(N) < 0.5, np.floor(days * rng.random(N)), np.nan),
    }
    return pl.DataFrame(columns)


def test_what_the_follow_up_recorded_is_left_out_and_risk_factors_stay(cohort):
    objects = allsorts.read(cohort, survival=("days", "died"))
    assert list(objects.fields) == ["age", "stage", "entry"]
    assert {name: why.split(", so")[0] for name, why in objects.left_out.items()} == {
        "censor": "it gives away the event 'died'",
        "cause": "it gives away the event 'died'",
        "months": "it gives the survival time 'days'",
        "last_seen": "less 'entry' it gives the survival time 'days'",
        "relapse": "it never passes the survival time 'days'",
    }


@pytest.mark.parametrize("order", [["d2", "stage", "t2"], ["stage", "t2", "progressed"]])
def test_a_second_follow_up_takes_its_event_with_it(cohort, order):
    flag = np.arange(N) % 3 == 0
    columns = {"t2": pl.col("days") / (1 + flag), "d2": flag, "progressed": np.arange(N) % 2}
    table = cohort.with_columns(**columns).select(*order, "days", "died")
    assert list(allsorts.read(table, survival=("days", "died")).fields) == ["stage"]


def test_a_field_that_gives_a_plain_outcome_away_stays_with_a_note(cohort):
    objects = allsorts.read(cohort, outcomes=["died"])
    assert {"censor", "cause"} <= set(objects.fields)
    assert sum("'died' can be read off 'censor' and 'cause'." in n for n in objects.notes) == 1


def test_an_outcome_that_is_a_band_is_noted_and_one_that_is_a_group_is_not():
    rng, is_case = np.random.default_rng(0), np.arange(N) % 2 == 0
    idle = np.where(is_case, rng.integers(91, 400, N), rng.integers(0, 91, N))
    table = {"idle": idle, "spend": rng.normal(12 * is_case), "churned": is_case}
    [note] = allsorts.read(table, outcomes=["churned"]).notes
    assert "'churned' can be read off 'idle'." in note


def test_a_number_that_is_merely_smaller_than_every_time_stays():
    rng, group = np.random.default_rng(0), np.repeat([1, 10], 100)
    table = {"x": rng.normal(group, 0.3) + 2, "days": group * rng.uniform(5, 9, 200)}
    objects = allsorts.read(table | {"died": rng.random(200) < 0.5}, survival=("days", "died"))
    assert list(objects.fields) == ["x"]
