"""Matching the names in a user's options to the columns and side inputs that exist."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

from allsorts.errors import InputError, unknown
from allsorts.reading.labels import SPELLINGS
from allsorts.spec import Spec
from allsorts.values import name_key

READING_SETTINGS = ("order", "separator", "spelling", "time", "variable", "value")


def resolve_names(spec: Spec, names: Mapping[str, str], kinds: Collection[str]) -> Spec:
    """Check the options, and respell their names. ``names`` maps each alias to its real name."""
    by_key = {name_key(alias): real for alias, real in reversed(list(names.items()))}

    def real(name: str, also: tuple[str, ...] = ()) -> str:
        key = name_key(str(name))
        found = names.get(name) or (key if key in also else by_key.get(key))
        if found is None:
            raise unknown("column or part", name, [*names, *also])
        return found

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
    return replace(
        spec,
        kinds={real(name): name_key(kind) for name, kind in spec.kinds.items()},
        ignore=tuple(dict.fromkeys(map(real, spec.ignore))),
        outcomes=tuple(dict.fromkeys(map(real, spec.outcomes))),
        weights={real(name, ("table",)): float(weight) for name, weight in spec.weights.items()},
        settings={real(name): dict(settings) for name, settings in spec.settings.items()},
    )


def _check_settings(name: str, settings: Any) -> None:
    if not isinstance(settings, Mapping):
        raise InputError(f"The settings of {name!r} are {settings!r}. Give names with values.")
    for key in settings.keys() & set(READING_SETTINGS):
        value, wanted = settings[key], list | tuple if key == "order" else str
        if not isinstance(value, wanted) or not value:
            form = "a list of levels, lowest first" if key == "order" else "some text"
            raise InputError(f"The {key!r} setting of {name!r} is {value!r}. Give {form}.")
    if settings.get("spelling", "plain") not in SPELLINGS:
        raise unknown(f"spelling for {name!r}:", settings["spelling"], SPELLINGS)
