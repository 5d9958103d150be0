import re
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

import pytest

from allsorts import InputError
from allsorts.kinds import KINDS, Composite, register_kind
from allsorts.kinds.number import Number
from allsorts.methods import METHODS

PAGE = (Path(__file__).parents[2] / "docs" / "extending.md").read_text("utf-8")


@pytest.mark.parametrize(
    "code", re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL), ids=["kind", "method"]
)
def test_the_examples_in_the_docs_run_and_their_assertions_hold(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "example", module := ModuleType("example"))
    with patch.dict(KINDS), patch.dict(METHODS):
        exec(code, vars(module))
    assert len(list(tmp_path.glob("*.allsorts"))) == 1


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
