"""The names of columns and side inputs, and the options that use them."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from datetime import date
from numbers import Real
from pathlib import PurePath
from typing import Any

import numpy as np

from allsorts.core.errors import InputError, unknown
from allsorts.core.names import find_name, matching, name_key
from allsorts.core.settings import checked_value
from allsorts.core.spec import Spec
from allsorts.kinds import BUILT_IN, KINDS
from allsorts.schema.inputs import Input, lone_name, long_aliases

READING_SETTINGS = {  # the type of each setting that some parser reads
    name: annotation
    for kind in BUILT_IN.values()
    for parser in (kind.column_parser, kind.input_parser)
    for name, annotation in (parser.accepts if parser else {}).items()
}


def name_inputs(inputs: list[Input]) -> dict[str, str]:
    """Give each column and side input a name of its own. Returns the name behind each alias."""
    aliases = {inputs[0].key: inputs[0].key} if inputs[0].key else {}
    n_logs = sum(given.summary is not None for given in inputs)
    for given in inputs:
        sheet, taken = given.sheet, set(map(name_key, aliases))
        for header in (h for h in sheet.frame.columns if h != given.key and not given.pairs):
            made = given.summary.made.get(header) if given.summary and n_logs > 1 else None
            is_shared = name_key(header) in taken or (made and made.habit)  # as "recency" is
            name = f"{sheet.name}.{header}" if is_shared else header
            aliases[name] = given.names[header] = name
        if given.is_side:
            guess = given.pairs or given.guess
            part = lone_name(sheet, guess and guess.kind) if given is inputs[0] else sheet.name
            given.part = f"{part} (file)" if name_key(part) in {*taken, "table"} else part
            aliases[given.part] = given.part
            if sheet.path:
                aliases.setdefault(sheet.path.name, given.part)
        for header in given.summary.parser.headers if given.summary else ():
            aliases.setdefault(header, header)
    if inputs[0].is_side and not inputs[0].pairs:
        return dict.fromkeys(long_aliases(inputs[0].sheet), inputs[0].part) | aliases
    return aliases


def rename(spec: Spec, new: Callable[[str], str]) -> Spec:
    """The options with the name of each column or part changed. "table" keeps its weight."""
    return replace(
        spec,
        kinds={new(name): name_key(kind) for name, kind in spec.kinds.items()},
        ignore=tuple(dict.fromkeys(map(new, spec.ignore))),
        outcomes=tuple(dict.fromkeys(map(new, spec.outcomes))),
        adjust=tuple(dict.fromkeys(map(new, spec.adjust))),
        survival=(*map(new, spec.survival[:2]), *spec.survival[2:]),
        case_weight=spec.case_weight and new(spec.case_weight),
        examples=new(spec.example_column) if spec.example_column else spec.examples,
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


def expand_patterns(spec: Spec, names: Collection[str]) -> Spec:
    """The options with each pattern replaced by the names that fit it, if any do."""

    def expanded(given: Collection[str]) -> tuple[str, ...]:
        return tuple(name for each in given for name in _fitting(each, names))

    kinds = {name: kind for each, kind in spec.kinds.items() for name in _fitting(each, names)}
    lists: dict[str, Any] = {
        n: expanded(getattr(spec, n)) for n in ("ignore", "outcomes", "adjust")
    }
    return replace(spec, kinds=kinds, **lists)


def _fitting(given: str, names: Collection[str]) -> list[str]:
    is_pattern = any(mark in str(given) for mark in ("*", "?", "[", "..", " to ", ":", ","))
    return (matching(given, names) if is_pattern else []) or [given]


def names_in_use(spec: Spec, members: Mapping[str, Collection[str]]) -> set[str]:
    """The names that ``use`` fits: by themselves, their file, or a column joined in them."""
    known = dict.fromkeys(name for own, others in members.items() for name in (own, *others))
    found: set[str] = set()
    for pattern in spec.use:
        if not (fitting := matching(pattern, known)):
            raise unknown("column or part", pattern, known)
        found.update(fitting)
    return {name for name, others in members.items() if found.intersection([name, *others])}


def resolve_names(spec: Spec, aliases: Mapping[str, str], *, may_lack: bool = False) -> Spec:
    """Check the options, and give their names the real spelling, unless they ``may_lack`` one."""

    def real(name: str) -> str:
        if (alias := find_name(name, aliases)) is None and not may_lack:
            raise unknown("column or part", name, aliases)
        return name if alias is None else aliases[alias]

    for name, kind in spec.kinds.items():
        if name_key(str(kind)) not in KINDS:
            raise unknown(f"kind for {name!r}:", kind, KINDS)
    for name, weight in spec.weights.items():
        if not isinstance(weight, Real) or not math.isfinite(weight) or weight < 0:
            raise InputError(f"The weight of {name!r} is {weight!r}. Give a number, 0 or more.")
    for name, settings in spec.settings.items():
        if not isinstance(settings, Mapping):
            raise InputError(f"The settings of {name!r} are {settings!r}. Give names with values.")
        for key in settings.keys() & READING_SETTINGS.keys():
            if settings[key] is not None:
                checked_value(settings[key], READING_SETTINGS[key], f"{key} of {name!r}")
    checked_value(list(spec.missing), READING_SETTINGS["missing"], "option missing")
    check_conventions(spec)
    return rename(spec, real)


def as_day(given: Any) -> str | None:
    """A day as a spec holds it, from a date of any library or its text."""
    return None if given is None else re.sub(r"(?<=\d)[T ]\d\d:.*", "", str(given).strip())


def check_conventions(spec: Spec) -> None:
    """Refuse a decimal mark, an order of dates or a day that there is not."""
    try:
        date.fromisoformat(spec.as_of or "2000-01-01")
    except ValueError:
        raise InputError(
            f"The option as_of is {spec.as_of!r}. Give a day as year-month-day, as in 2025-01-31."
        ) from None
    if spec.decimal not in (None, ".", ","):
        raise InputError(f"Unknown decimal mark {spec.decimal!r}. Give '.' or ','.")
    if spec.date_order not in (None, "day-first", "month-first"):
        raise unknown("date order", str(spec.date_order), ["day-first", "month-first"])
