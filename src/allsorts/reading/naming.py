"""The names of columns and side inputs, and the options that use them."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from numbers import Real
from pathlib import PurePath
from typing import Any

import numpy as np

from allsorts.core.errors import InputError, unknown
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import name_key
from allsorts.parsing.labels import SPELLINGS

READING_SETTINGS = (
    *("order", "separator", "spelling", "time", "variable", "value", "latitude", "longitude"),
    *("decimal", "date_order"),
)
_CHOICES = {
    "spelling": SPELLINGS,
    "decimal": (".", ","),
    "date_order": ("day-first", "month-first"),
}


@dataclass
class Input:
    """A sheet, with the names that its contents go by."""

    sheet: Sheet
    key: str | None  # its id column
    is_side: bool  # a series given alone counts as one
    names: dict[str, str] = field(default_factory=dict)  # of its other columns, by header
    part: str = ""  # of a side input as a whole
    links: tuple[Any, str] | None = None  # if it is about pairs: its kind, and the reason


def find_name(name: str, names: Iterable[str]) -> str | None:
    """The real spelling of a name that a user typed."""
    names = list(names)
    if name in names:
        return name
    key = name_key(str(name))
    return next((real for real in names if name_key(str(real)) == key), None)


def lone_name(table: Sheet, kind: str = "series") -> str:
    """The name of the part that the first input makes, if it is no table but of this kind."""
    return kind if name_key(table.name) == "table" else table.name


def name_inputs(inputs: list[Input]) -> dict[str, str]:
    """Give each column and side input a name of its own. Returns the name behind each alias."""
    aliases = {inputs[0].key: inputs[0].key} if inputs[0].key else {}
    for given in inputs:
        sheet, taken = given.sheet, set(map(name_key, aliases))
        for header in (h for h in sheet.frame.columns if h != given.key and not given.links):
            name = f"{sheet.name}.{header}" if name_key(header) in taken else header
            aliases[name] = given.names[header] = name
        if given.is_side:
            lone = given.links[0] if given.links else "series"
            part = lone_name(sheet, lone) if given is inputs[0] else sheet.name
            given.part = f"{part} (file)" if name_key(part) in {*taken, "table"} else part
            aliases[given.part] = given.part
            if sheet.path:
                aliases.setdefault(sheet.path.name, given.part)
    return aliases


def rename(spec: Spec, new: Callable[[str], str]) -> Spec:
    """The options with the name of each column or part changed. "table" keeps its weight."""
    return replace(
        spec,
        kinds={new(name): name_key(kind) for name, kind in spec.kinds.items()},
        ignore=tuple(dict.fromkeys(map(new, spec.ignore))),
        outcomes=tuple(dict.fromkeys(map(new, spec.outcomes))),
        weights={
            "table" if name_key(str(name)) == "table" else new(name): float(weight)
            for name, weight in spec.weights.items()
        },
        settings={new(name): _plain(settings) for name, settings in spec.settings.items()},
    )


def _plain(value: Any) -> Any:
    """Settings with their dates and paths as text, which any file can hold."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, date | np.datetime64 | PurePath) else value


def resolve_names(spec: Spec, aliases: Mapping[str, str], kinds: Collection[str]) -> Spec:
    """Check the options, and give their names the real spelling."""

    def real(name: str) -> str:
        if (alias := name if name in aliases else find_name(name, aliases)) is None:
            raise unknown("column or part", name, aliases)
        return aliases[alias]

    for name, kind in spec.kinds.items():
        if name_key(str(kind)) not in kinds:
            raise unknown(f"kind for {name!r}:", kind, kinds)
    for name, weight in spec.weights.items():
        if not isinstance(weight, Real) or not math.isfinite(weight) or weight < 0:
            raise InputError(f"The weight of {name!r} is {weight!r}. Give a number, 0 or more.")
    for name, settings in spec.settings.items():
        _check_settings(name, settings)
    if spec.decimal not in (None, ".", ","):
        raise InputError(f"Unknown decimal mark {spec.decimal!r}. Give '.' or ','.")
    if spec.date_order not in (None, "day-first", "month-first"):
        raise unknown("date order", str(spec.date_order), ["day-first", "month-first"])
    return rename(spec, real)


def _check_settings(name: str, settings: Any) -> None:
    if not isinstance(settings, Mapping):
        raise InputError(f"The settings of {name!r} are {settings!r}. Give names with values.")
    for key in settings.keys() & set(READING_SETTINGS):
        value, wanted = settings[key], list | tuple if key == "order" else str
        if not isinstance(value, wanted) or not value:
            form = "a list of levels, lowest first" if key == "order" else "some text"
            raise InputError(f"The {key!r} setting of {name!r} is {value!r}. Give {form}.")
    for key, choices in _CHOICES.items():
        if key in settings and settings[key] not in choices:
            raise unknown(f"{key} for {name!r}:", settings[key], choices)
