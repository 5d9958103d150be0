from dataclasses import dataclass

import pytest
from varied_fixture import Cyclic

import allsorts
from allsorts import InputError
from allsorts.core.values import Labels
from allsorts.kinds import KINDS, Composite, register_kind
from allsorts.kinds.number import Number


@dataclass(frozen=True)
class Unfinished(Composite):
    form = "numbers"


class Formless(Number):
    form = "number"


@pytest.mark.parametrize(
    ("name", "cls", "message"),
    [
        ("Text", Number, "is taken"),
        ("own", dict, "must be a dataclass"),
        ("own", Unfinished, "lacks fit, distances, prepare"),
        ("own", Formless, "Did you mean 'numbers'"),
    ],
)
def test_a_kind_that_cannot_work_is_refused_when_it_is_registered(name, cls, message):
    with pytest.raises(InputError, match=message):
        register_kind(name, cls)


NIGHT_AND_NOON = {"at": [22, 23, 0, 1, 2, 11, 12, 13]}


def test_a_kind_that_cannot_describe_itself_is_left_undescribed(monkeypatch):
    monkeypatch.setitem(KINDS, "cyclic", Cyclic)
    result = allsorts.cluster(NIGHT_AND_NOON, 2, kinds={"at": "cyclic"})
    assert result.names == {0: "cluster 0", 1: "cluster 1"}
    assert [cluster["traits"] for cluster in result.summary()["clusters"]] == [[], []]
    assert [(reason.value, reason.usual) for reason in result.why(0).reasons] == [("", "")]
    assert "cluster 1" in result.to_html()


def test_a_kind_that_gives_a_measure_is_described_by_it(monkeypatch):
    class Daylight(Cyclic):
        @classmethod
        def as_measure(cls, name, values):
            is_day = (values.values > 6) & (values.values < 18)
            return allsorts.Measure(name, name, Labels(is_day.astype(int), ("night", "day")))

    monkeypatch.setitem(KINDS, "cyclic", Daylight)
    result = allsorts.cluster(NIGHT_AND_NOON, 2, kinds={"at": "cyclic"})
    assert result.names == {0: "at: night", 1: "at: day"}
