"""Fields that give an outcome away, so that clusters which follow them must differ in it."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask, evenly_spread, zero_filled
from allsorts.core.names import find_name
from allsorts.core.spec import Spec
from allsorts.core.values import Labels, Numbers, Texts
from allsorts.core.wording import listed, percent
from allsorts.parsing.censoring import event_labels, may_be_events
from allsorts.parsing.columns import words_of
from allsorts.schema.objects import Field
from allsorts.schema.survival import times_and_events

_Plain: TypeAlias = Numbers | Labels | Texts

_MOST_ROWS = 5000
_PAIRED_ROWS, _MOST_PAIRED = 200, 100  # on which, and among how many numbers, each pair is tried
_LEAST_ROWS = 20
_SAME_END = 0.25  # of the objects, beyond the share that chance could match
_ROUNDING = 0.005  # of a variance: what whole months leave of the days
_LEFT_OPEN = 0.1  # of the mistakes that a blind guess makes
_NARROW = 0.1  # of the distance between two medians
_DUE_LATE = 15  # values that chance would put after the end of follow-up
_NEAR_END, _LEAST_NEAR = 0.8, 5  # so many values lie beyond that share of their follow-up


def survival_leaks(
    fields: Mapping[str, Field], outcomes: Mapping[str, Field], spec: Spec
) -> dict[str, str]:
    """The fields that the follow-up itself recorded, each with the reason to leave it out."""
    if not spec.survival:
        return {}
    (time, event, *told), (times, events) = spec.survival, times_and_events(outcomes, spec)
    rows = _some(times.present & events.present)
    times, events, suspects = times.take(rows), events.take(rows), _suspects(fields, rows, spec)
    happened = np.isin(events.levels, event_labels(event, events.levels, told))[events.codes]
    found = {
        name: f"it gives away the event {event!r}"
        for name, values in suspects.items()
        if _gives_away(values, happened)
    }
    numbers = {name: own.values for name, own in suspects.items() if isinstance(own, Numbers)}
    for name, values in numbers.items():
        if _lies_within(values, times.values):
            found[name] = f"it never passes the survival time {time!r}"
        if share := _share_equal(values, times.values):
            found[name] = f"it equals the survival time {time!r} in {percent(share)} of the rows"
            for flag in _event_flags(name, values < times.values, suspects):
                found.setdefault(flag, f"it says how {name!r} ended")
    for end, start in _ends(numbers, times.values):
        whole = f"less {start!r} it" if start else "it"
        found[end] = f"{whole} gives the survival time {time!r}"
    return {
        name: f"{found[name]}, so the clusters would follow their own outcome"
        for name in fields
        if name in found
    }


def leak_notes(fields: Mapping[str, Field], outcomes: Mapping[str, Field], spec: Spec) -> list[str]:
    """A note for each outcome of two labels that some field gives away.

    The field stays, since an outcome is often given to see whether the clusters find it.
    """
    notes = []
    for name, outcome in outcomes.items():
        labels = outcome.values
        if isinstance(labels, Labels) and len(labels.levels) == 2 and name not in spec.survival[:2]:
            rows = _some(labels.present)
            suspects, is_second = _suspects(fields, rows, spec), labels.codes[rows] == 1
            leaks = [
                own
                for own, values in suspects.items()
                if _gives_away(values, is_second) or _is_cut(values, is_second)
            ]
            if leaks:
                notes.append(
                    f"The outcome {name!r} can be read off {listed(leaks)}. If that defines or "
                    "follows it, its test is circular: use --ignore (in Python, ignore=)."
                )
    return notes


def _some(is_known: Mask) -> Ints:
    rows = np.flatnonzero(is_known)
    return rows[evenly_spread(len(rows), _MOST_ROWS)]


def _suspects(fields: Mapping[str, Field], rows: Ints, spec: Spec) -> dict[str, _Plain]:
    """Some rows of the plain columns that no option asks for."""
    return {
        name: field.values.take(rows)
        for name, field in fields.items()
        if isinstance(field.values, _Plain)
        and not (name in spec.kinds or find_name(name, spec.use))
    }


def _gives_away(values: _Plain, is_case: Mask) -> bool:
    """Whether labels, or else gaps, tell nearly every case, by Goodman and Kruskal's lambda."""
    codes = values.codes + 1 if isinstance(values, Labels) else values.present.astype(int)
    sizes, cases = np.bincount(codes), np.bincount(codes, is_case)
    # Each level counts as a mistake too, since enough of them would fit anything.
    mistakes = np.minimum(cases, sizes - cases).sum() + np.count_nonzero(sizes)
    return bool(mistakes <= _LEFT_OPEN * min(is_case.sum(), (~is_case).sum()))


def _is_cut(values: _Plain, is_case: Mask) -> bool:
    """Whether a threshold defines the cases. Across a wide gap, they are a group instead."""
    if not isinstance(values, Numbers):
        return False
    sides = [values.values[values.present & own] for own in (is_case, ~is_case)]
    if min(map(len, sides)) < _LEAST_ROWS:
        return False
    low, high = sorted(sides, key=np.max)
    gap = high.min() - low.max()
    return bool(0 < gap < _NARROW * (np.median(high) - np.median(low)))


def _share_equal(values: Floats, times: Floats) -> float:
    """How often they end together, as a relapse's follow-up may, if that is far beyond chance."""
    if (share := float(np.mean(values == times))) <= _SAME_END:
        return 0.0
    commonest = np.unique(times, return_counts=True)[1].max() / len(times)
    return share if share > commonest + _SAME_END else 0.0


def _event_flags(time: str, is_earlier: Mask, suspects: Mapping[str, _Plain]) -> Iterator[str]:
    """The events of a second follow-up: they mark where it ended first, or stand beside it."""
    place, words = list(suspects).index(time), set(words_of(time))
    for at, (name, values) in enumerate(suspects.items()):
        if isinstance(values, Labels) and len(values.levels) == 2:
            is_named = may_be_events(name, values.levels) or set(words_of(name)) < words
            if (is_named and abs(at - place) == 1) or _gives_away(values, is_earlier):
                yield name


def _lies_within(values: Floats, times: Floats) -> bool:
    """Whether they are the times of something on the way, which only those still followed have."""
    known = values[~np.isnan(values)]
    n_near = np.count_nonzero((values > _NEAR_END * times) & (values <= times))
    if n_near < _LEAST_NEAR or known.min() < 0 or (values > times).any():
        return False
    return bool(np.searchsorted(np.sort(times), known).sum() / len(times) > _DUE_LATE)


def _ends(numbers: Mapping[str, Floats], times: Floats) -> Iterator[tuple[str, str | None]]:
    """Each number that is the time in some unit, with any other that it is counted from."""
    rows = evenly_spread(len(times), _PAIRED_ROWS)
    starts = [None, *numbers] if len(numbers) <= _MOST_PAIRED else [None]
    times = times[rows]
    origins = np.array([numbers[name][rows] if name else 0 * times for name in starts])
    for name, values in numbers.items():
        if (fits := _are_multiples(values[rows] - origins, times)).any():
            yield name, starts[fits.argmax()]


def _are_multiples(spans: Floats, times: Floats) -> Mask:
    """Which rows, apart from their gaps, are the times multiplied by something above 0."""
    is_known, spans = ~np.isnan(spans), zero_filled(spans)
    counts, squares = is_known.sum(axis=1), is_known @ times**2
    with np.errstate(all="ignore"):
        factors = spans @ times / squares
        errors = (np.square(spans / factors[:, None] - times) * is_known).sum(axis=1)
        spreads = squares - (is_known @ times) ** 2 / counts
        return (counts >= _LEAST_ROWS) & (factors > 0) & (errors < _ROUNDING * spreads)
