from dataclasses import dataclass

import pytest

from allsorts import InputError
from allsorts.kinds import Composite, register_kind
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
