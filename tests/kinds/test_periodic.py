from datetime import time

import numpy as np
import pytest

import allsorts
from allsorts import InputError


def around(centres, period, n=120, spread=0.03, seed=0):
    rng, groups = np.random.default_rng(seed), np.arange(n) % len(centres)
    return (np.array(centres)[groups] + rng.normal(0, spread * period, n)) % period, groups


@pytest.mark.parametrize(
    ("header", "cells", "kind"),
    [
        ("woke", ["05:37", "23:48", "12:00"], "periodic"),
        ("woke", ["5:37 am", "11:48 PM", "12:00 p.m."], "periodic"),
        ("woke", [time(5, 37), time(23, 48), time(12)], "periodic"),
        ("woke", ["5am", "11.48 PM", "12:00"], "periodic"),
        ("order_hour", [0, 13, 23], "periodic"),
        ("WindDirection", [10, 200, 350], "periodic"),
        ("hour", [9, 10, 12], "number"),
        ("hour", [0, 24, 48], "number"),
        ("hours", [0, 13, 23], "number"),
        ("cost per hour", [0, 13, 23], "number"),
        ("lap", ["05:37", "23:48", "12:00"], "number"),
        ("finish", ["25:37", "43:48", "12:00"], "number"),
    ],
)
def test_only_what_goes_round_is_detected(header, cells, kind):
    assert allsorts.read({header: cells}).kinds == {header: kind}


def test_a_clock_is_read_as_hours():
    objects = allsorts.read({"at": ["12:30 am", "12:30 pm", "1:07:30", "24:00", "noonish", "6:00"]})
    np.testing.assert_array_equal(
        objects.fields["at"].values.values, [0.5, 12.5, 1.125, 0, np.nan, 6]
    )


def test_the_distance_is_the_shorter_arc(own):
    hours = np.array([23, 1, 6, 12, 17.5])
    apart = np.abs(hours[:, None] - hours)
    arcs, found = np.minimum(apart, 24 - apart), own({"hour": hours})
    np.testing.assert_allclose(found / found.max(), arcs / arcs.max(), atol=1e-5)


def test_beside_other_fields_it_is_one_more_term_of_the_mean(own):
    hours, colours = [23, 1, None, 12], ["a", "b", "a", None]
    arcs, both = own({"hour": hours}), own({"hour": hours, "colour": colours})
    assert both[0, 1] == pytest.approx((arcs[0, 1] + 1) / 2)
    assert (both[0, 2], both[1, 2], both[0, 3]) == (0, 1, pytest.approx(arcs[0, 3]))
    assert np.isnan(both[2, 3])


def test_midnight_is_not_cut_in_two_and_names_its_cluster():
    hours, groups = around([0, 8, 16], 24)
    result = allsorts.cluster({"hour": hours})
    assert (result.labels == groups).all()
    assert result.verdict == "clusters"
    assert list(result.names.values()) == [
        f"hour around {at}" for at in ("midnight", "08:00", "16:00")
    ]
    [trait] = result.summary()["clusters"][0]["traits"]
    start, end = (int(at[:2]) + int(at[3:]) / 60 for at in trait["level"].split()[1::2])
    is_inside = (hours >= start - 1 / 60) | (hours <= end + 1 / 60)
    assert is_inside[groups == 0].mean() == pytest.approx(trait["inside"], abs=0.03)


def test_bearings_are_named_by_the_compass():
    result = allsorts.cluster({"bearing": around([0, 135], 360, spread=0.05)[0]}, 2)
    assert list(result.names.values()) == ["bearing around north", "bearing around south-east"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("spread", [0.1, 10])
def test_one_hump_or_an_even_circle_is_no_groups(spread, seed):
    noise = np.random.default_rng(seed + 9).normal(size=400)
    table = {"hour": around([0], 24, 400, spread, seed)[0], "x": noise}
    assert allsorts.cluster(table).verdict != "clusters"


def test_another_period_is_a_setting():
    months = {"month": [12, 1, 2, 12, 1, 6, 7, 6]}
    options = {"kinds": {"month": "periodic"}, "settings": {"month": {"period": 12}}}
    assert allsorts.cluster(months, 2, **options).labels.tolist() == [0] * 5 + [1] * 3
    with pytest.raises(InputError, match="Set its 'period'"):
        allsorts.read({"x": [1, 500]}, kinds={"x": "periodic"})


def test_as_an_outcome_it_has_shares_and_no_mean():
    result = allsorts.cluster({"x": [1, 2, 8, 9], "hour": [23, 1, 12, 13]}, 2, outcomes="hour")
    shares = result.summary()["clusters"][0]["outcomes"]["hour"]["shares"]
    assert shares == {"00:00 to 06:00": 0.5, "18:00 to 00:00": 0.5}
