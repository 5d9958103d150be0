"""The option ``survival``: two outcomes, a time and an event, that are reported as one."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from allsorts.core.errors import InputError
from allsorts.core.names import name_key
from allsorts.core.spec import Spec
from allsorts.core.values import Labels, Numbers
from allsorts.parsing.censoring import event_labels, may_be_events
from allsorts.parsing.columns import words_of
from allsorts.schema.objects import Field

_DURATION = re.compile(r"\w*(time|days|weeks|months|years)|duration|tenure|follow(up)?|aval|os|.fs")


def with_survival_as_outcomes(spec: Spec) -> Spec:
    """The options, in which the two columns are kept out of the fit and have their kinds."""
    if not spec.survival:
        return spec
    if len(spec.survival) < 2 or name_key(spec.survival[0]) == name_key(spec.survival[1]):
        raise InputError(
            f"The option survival is {','.join(spec.survival)!r}. Give two columns, the time and "
            "the event, as in --survival months,died."
        )
    time, event = spec.survival[:2]
    kinds = {name: kind for name, kind in spec.kinds.items() if name_key(name) != name_key(time)}
    return replace(spec, outcomes=(*spec.outcomes, time, event), kinds=kinds | {event: "category"})


def times_and_events(fields: Mapping[str, Field], spec: Spec) -> tuple[Numbers, Labels]:
    """The values of the two columns. A time below 0 is refused."""
    times, events = (fields[name].values if name in fields else None for name in spec.survival[:2])
    if not (isinstance(times, Numbers) and isinstance(events, Labels)):
        raise InputError("The time and the event of survival must each be one plain column.")
    if (measure := fields[spec.survival[0]].measure) and measure.is_dated:
        raise InputError(
            f"The survival time {spec.survival[0]!r} holds dates. Give a column of durations, such "
            "as the days from entry to the event or the last contact."
        )
    if (times.values < 0).any():
        raise InputError(
            f"The survival time {spec.survival[0]!r} has {np.nanmin(times.values):g}. Give times "
            "from 0 up, or declare that value a gap with --missing."
        )
    return times, events


def survival_notes(outcomes: Mapping[str, Field], spec: Spec) -> list[str]:
    """Check the survival that was asked for, or else point out outcomes that look like one."""
    if spec.survival:
        time, event, *told = spec.survival
        times, events = times_and_events(outcomes, spec)
        if not (times.present & events.present).any():
            raise InputError(
                f"No object has both a number in {time!r} and a value in {event!r}. Give the time "
                "first, as a duration such as days of follow-up, and then the event."
            )
        event_labels(event, events.levels, told)
        return []
    names = list(outcomes)
    pairs = [
        (abs(names.index(event) - names.index(time) - 1), time, event)
        for time in filter(lambda name: _may_be_times(outcomes[name]), names)
        for event, field in outcomes.items()
        if isinstance(field.values, Labels) and may_be_events(event, field.values.levels)
        if event != time
    ]
    return [
        f"{time!r} and {event!r} look like a time and an event. Apart they mislead where follow-up "
        f"differs: give --survival {time},{event} in their place."
        for _, time, event in sorted(pairs)[:1]
    ]


def names_a_duration(header: str) -> bool:
    """Whether a header is such as ``futime`` or ``os_months``."""
    words = words_of(header)
    return "age" not in words and "lifetime" not in words and any(map(_DURATION.fullmatch, words))


def _may_be_times(field: Field) -> bool:
    measure = field.measure
    return bool(measure and not measure.is_dated and names_a_duration(field.name))
