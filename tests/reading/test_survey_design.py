"""Weights, strata and sampling units, and the columns that are only called like them."""

import numpy as np
import pytest

import allsorts

rng = np.random.default_rng(0)
UNEVEN = rng.lognormal(0, 0.6, 60)
PEOPLE = (9000 * UNEVEN).round()
HEIGHTS = rng.normal(170, 9, 60).round()
UNITS = np.tile([1, 2], 30)


def left_out(table, **options):
    return dict(allsorts.read({**table, "q": list("abc") * 20}, **options).left_out)


@pytest.mark.parametrize(
    ("table", "design"),
    [
        ({"weight": [4287.85, 9230.78, 6153.85] * 20}, ["weight"]),
        ({"final_wt": PEOPLE, "height": HEIGHTS, "weight": HEIGHTS - 99}, ["final_wt"]),
        ({"weight": UNEVEN / 1.1, "height": HEIGHTS}, ["weight"]),
        ({"wt_online": UNEVEN / UNEVEN.mean()}, ["wt_online"]),
        ({"WTEXAM": PEOPLE, "VPSU": UNITS, "strata": UNITS + 7}, ["WTEXAM", "VPSU", "strata"]),
        ({"hh_weight": UNEVEN / 4, "psu": UNITS}, ["hh_weight", "psu"]),
    ],
)
def test_the_design_is_left_out(table, design):
    assert list(left_out(table)) == design


@pytest.mark.parametrize(
    "table",
    [
        {"weight": [3250, 2900, 4100] * 20},
        {"weight": [72.57, 81.65] * 30},
        {"weight": PEOPLE},  # of lorries
        {"final weight": PEOPLE, "length": np.cbrt(PEOPLE)},
        {"weight": UNEVEN / 1.1, "length": np.cbrt(UNEVEN)},
        {"post weight": HEIGHTS - 99, "stratum": UNITS},
        {"sample weight": 20 * UNEVEN, "stratum": UNITS},
        {"weight ratio": HEIGHTS / HEIGHTS.mean()},
        {f"weight_w{week}": HEIGHTS + week for week in range(12)},
    ],
)
def test_what_was_weighed_stays(table):
    assert not left_out(table)


def test_replicate_weights_are_left_out_with_no_advice_to_use_them():
    replicates = {f"brr_{at}": 2 * PEOPLE * rng.integers(2, size=60) for at in range(12)}
    reasons = left_out({"w": PEOPLE, **replicates}, case_weight="w")
    assert reasons == dict.fromkeys(replicates, "it looks like a replicate weight")


def test_a_drawn_sample_has_the_times_of_its_interviews_left_out_but_not_other_dates():
    days = [f"2024-03-{1 + at % 28:02}" for at in range(60)]
    table = {"began": [f"{day} 14:05" for day in days], "moved": [f"{day} 00:00" for day in days]}
    assert not left_out(table)
    assert list(left_out({**table, "psu": UNITS, "w": PEOPLE}, case_weight="w")) == ["began", "psu"]


def test_waves_that_number_their_respondents_afresh_are_no_panel():
    sexes = np.random.default_rng(0).choice(["f", "m"], 120)
    table = {"id": [*range(40)] * 3, "year": np.repeat([2018, 2020, 2022], 40), "x": [*UNEVEN] * 2}
    pooled = allsorts.read({**table, "sex": sexes})
    assert (len(pooled.ids), list(pooled.left_out)) == (120, ["id"])
    assert len(allsorts.read({**table, "sex": sexes}, id="id").ids) == 40
    assert len(allsorts.read({**table, "sex": np.tile(sexes[:40], 3)}).ids) == 40


def test_a_serial_number_under_a_joined_header_is_left_out():
    assert list(left_out({"idnum": 50_000 + 37 * np.arange(60)})) == ["idnum"]
