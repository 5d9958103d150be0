"""Reading sequences from a long input: a row for each step, or for each spell."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import msgspec
import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.errors import InputError
from allsorts.core.settings import Positive
from allsorts.core.values import Labels, States
from allsorts.core.wording import figure
from allsorts.kinds.sequence.roles import StateRoles, find_roles
from allsorts.kinds.sequence.spells import begins
from allsorts.parsing.base import InputParser, Side
from allsorts.parsing.columns import fitted_columns
from allsorts.parsing.dates import DateParser
from allsorts.parsing.labels import LabelParser
from allsorts.parsing.numbers import NumberParser
from allsorts.parsing.times import day_of, fit_times, last_day, note_untimed, times_of, too_late

_SPELL_STEPS = 120  # into which the time that spells cover is cut
_LONGEST = 10_000  # steps of one row; more are a slip in a date, or in the step
_EVEN = 0.12  # how far spacings may differ and still be one step, as the months do


class StateRowParser(InputParser, tag="states"):
    """Reads ``time, state``, ``start, end, state``, or states in the order of their rows."""

    accepts: ClassVar = {"time": str, "state": str, "end": str, "step": Positive}
    has_many_rows = True

    roles: dict[str, str]  # the header of the state and, if there are such, the time and end
    labels: LabelParser
    times: DateParser | NumberParser | None = None
    step: float | None = None  # without one, a row is a step however long it lasts
    holds: bool = False  # whether a state lasts until the next row, or is known only at its own
    end_slack: float = 0  # from an end to the next start, where a spell includes its last day
    latest: float = 0  # when a spell with no end is taken to stop
    until: float | None = None  # the fit's ``as_of``

    @classmethod
    def fit(cls, side: Side) -> Self:
        """Learn the columns, and whether the times are even, of spells, or only an order."""
        roles = {role: header for role, header in find_roles(side)._asdict().items() if header}
        draft = cls(
            roles, LabelParser.fit(side.columns[roles["state"]]), until=day_of(side.spec.as_of)
        )
        given = side.settings.get("step")
        if "time" not in roles:
            if given or "end" in roles:
                raise InputError(
                    f"{side.sheet.origin} has no column of times for its steps. Name one in the "
                    f"'time' setting of {side.sheet.name!r}."
                )
            return draft
        draft = msgspec.structs.replace(draft, times=fit_times(side.columns[roles["time"]]))
        rows, starts, ends = draft._in_order(side.quietly())
        owners = side.owners[rows]
        if "end" in roles and len(rows):
            return draft._of_spells(owners, starts, ends, given)
        step = given or _even_step(_until_next(owners, starts))
        return msgspec.structs.replace(draft, step=step, holds=bool(given))

    def _of_spells(self, owners: Ints, starts: Floats, ends: Floats, step: float | None) -> Self:
        stops, firsts = np.fmax(starts, ends), np.flatnonzero(begins(owners))
        pauses = _until_next(owners, starts) - (ends - starts)
        pauses = pauses[np.isfinite(pauses)]
        slack = float(np.quantile(pauses, 0.25, method="lower").clip(0)) if len(pauses) else 0.0
        whole = np.quantile(np.maximum.reduceat(stops, firsts) - starts[firsts], 0.9)
        fine = float(whole) / _SPELL_STEPS or 1.0
        step = step or (float(np.ceil(fine)) if (starts == starts.round()).all() else fine)
        latest = float(np.quantile(stops, 0.99, method="higher"))
        return msgspec.structs.replace(self, step=step, holds=True, end_slack=slack, latest=latest)

    def settings(self) -> dict[str, Any]:
        """Those of the states and of the times."""
        return {**(self.times.settings() if self.times else {}), **self.labels.settings()}

    @property
    def headers(self) -> tuple[str, ...]:
        """The columns that it reads."""
        return tuple(self.roles.values())

    @property
    def is_dated(self) -> bool:
        """Whether it has dates."""
        return isinstance(self.times, DateParser)

    def parse(self, side: Side) -> States:
        """Each object's states, from its first row on."""
        rows, starts, ends = self._in_order(side)
        labels = self.labels.parse(side.columns[self._located(side).state]).take(rows)
        owners = side.owners[rows]
        if self.step is None:
            return States.of(owners, labels, len(side.ids))
        spans = _until_next(owners, starts) / self.step
        lasting = np.fmin(spans, (ends + self.end_slack - starts) / self.step)
        if "end" in self.roles:
            lasting = np.where(np.isnan(lasting), (self.latest - starts) / self.step, lasting)
        lengths = np.fmax(lasting.round(), 1) if self.holds else np.ones(len(rows))
        # Each row gives its state, and then a gap until the next.
        repeats = np.c_[lengths, np.fmax(spans.round() - lengths, 0)].ravel().clip(0, _LONGEST)
        codes = np.c_[labels.codes, np.full_like(labels.codes, -1)].ravel()
        owners, codes = (np.repeat(each, repeats.astype(int)) for each in (owners.repeat(2), codes))
        states = States.of(owners, replace(labels, codes=codes), len(side.ids))
        unit = " days" if self.is_dated else ""
        is_plain = self.step == 1 and not unit
        return states if is_plain else replace(states, axis=f"steps of {figure(self.step)}{unit}")

    def absent(self, count: int) -> States:
        """No steps."""
        return States.of(np.empty(0, int), Labels(np.empty(0, np.int32), ()), count)

    def _located(self, side: Side) -> StateRoles:
        headers = fitted_columns(self.headers, side.columns, side.sheet)
        return StateRoles(**dict(zip(self.roles, headers, strict=True)))

    def _in_order(self, side: Side) -> tuple[Ints, Floats, Floats]:
        """The rows by object and time, and when each starts and ends. Ties keep their order."""
        roles, count = self._located(side), len(side.owners)
        starts: Floats = np.zeros(count)
        ends: Floats = np.full(count, np.nan)
        if self.times and roles.time:
            starts = times_of(self.times, side.columns[roles.time])
        if self.times and roles.end:
            ends = times_of(self.times, side.columns[roles.end])
        note_untimed(side, starts)
        if self.is_dated and roles.time:
            clock = side.columns[roles.time]
            starts = np.where(too_late(clock, starts, self.until), np.nan, starts)
            ends = np.minimum(ends, last_day(clock, self.until))
        rows = np.flatnonzero((side.owners >= 0) & ~np.isnan(starts))
        rows = rows[np.lexsort((starts[rows], side.owners[rows]))]
        return rows, starts[rows], ends[rows]


def _until_next(owners: Ints, times: Floats) -> Floats:
    """The time from each row to its object's next; NaN for the last."""
    return np.where(np.roll(begins(owners), -1), np.nan, np.roll(times, -1) - times)


def _even_step(spacings: Floats) -> float | None:
    """The step of a panel, from which some rows may be absent. Clicks come at no such step."""
    spacings = spacings[spacings > 0]
    if not len(spacings):
        return None
    steps = spacings / np.quantile(spacings, 0.5, method="lower")
    is_even = np.abs(steps - 1) < _EVEN
    fits = (steps > 1 - _EVEN) & (steps < 1 / _EVEN)
    is_panel = is_even.mean() > 0.6 and fits.mean() > 0.98
    return float(spacings[is_even].mean()) if is_panel else None
