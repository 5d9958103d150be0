"""Naming several columns at once."""

import pytest

import allsorts
from allsorts.core.names import matching

HEADERS = ["id", "Jan.", "Feb.", "Mar.", "time to event", "a:b"]


@pytest.mark.parametrize("typed", ["Jan...Mar.", "jan. to MAR.", "Jan.:Mar.", "Jan., Feb.,Mar."])
def test_a_range_or_a_list_names_its_columns(typed):
    assert matching(typed, HEADERS) == ["Jan.", "Feb.", "Mar."]


def test_a_header_may_hold_the_mark_of_a_range():
    assert matching("time to event", HEADERS) == ["time to event"]
    assert matching("time to event to a:b", HEADERS) == ["time to event", "a:b"]


@pytest.mark.parametrize("typed", ["Jan...Dec.", "Jan.,Dec."])
def test_a_range_or_a_list_with_an_unknown_column_names_none(typed):
    assert matching(typed, HEADERS) == []


def test_options_take_a_range():
    table = {name: [1, 5, at] for at, name in enumerate("abcde")}
    objects = allsorts.read(table, ignore=["a..b"], kinds={"d..e": "category"})
    assert [name for name, kind in objects.kinds.items() if kind == "category"] == ["d", "e"]
    assert set(objects.left_out) == {"a", "b"}
