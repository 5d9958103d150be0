"""The recipe that makes a row of measures of each object's events. A model keeps it."""

import dataclasses
from collections.abc import Collection, Mapping
from typing import Self

import numpy as np
import polars as pl
from msgspec.structs import replace

from allsorts.core.arrays import Floats, Ints, Mask, rows_where
from allsorts.core.errors import InputError
from allsorts.core.names import find_name
from allsorts.core.settings import Positive, checked
from allsorts.kinds.events import measures
from allsorts.kinds.events.amounts import Amount
from allsorts.kinds.events.calendar import Calendar
from allsorts.kinds.events.clock import Clock, Duration
from allsorts.kinds.events.codes import Codes, gathered_by
from allsorts.kinds.events.lines import LogSample
from allsorts.kinds.events.roles import Roles, find_roles
from allsorts.parsing.base import Side
from allsorts.parsing.columns import GAPS, Column, fitted_columns, is_gap
from allsorts.parsing.ids import positions
from allsorts.parsing.numbers import NumberParser
from allsorts.parsing.summaries import Made, Summary, SummaryParser

_OF_CELLS = ("decimal", "date_order", "missing")  # settings that the columns' parsers read


class LogParser(SummaryParser, tag="log"):
    """Reads a log. Each dict is by the header of what it makes."""

    clock: Clock | None
    order: str | None
    amount: Amount | None
    means: dict[str, tuple[str, NumberParser]]
    mixes: dict[str, Codes]
    notes: dict[str, str]
    duration: Duration | None
    witness: str | None  # the header of a column that every event fills
    attributes: dict[str, str]
    fixed: tuple[str, ...]  # outcomes and the like, which any line may give, however late
    calendar: Calendar | None = None  # makes the column that the clock reads

    @classmethod
    def learn(cls, side: Side, kinds: Mapping[str, str], apart: Collection[str]) -> Summary:
        """Settle what each column is for, and how it is written."""
        settings = {key: value for key, value in side.settings.items() if key not in _OF_CELLS}
        told, window = _told(side, **checked(_told, settings, repr(side.sheet.name)))
        lines, columns = LogSample.of(side), side.columns
        calendar = None if "time" in told else Calendar.find(lines, {*told.values(), *apart})
        if calendar:
            told["time"], dated = calendar.header, calendar.joined(side.quietly().columns)
            columns = {header: columns.get(header, own) for header, own in dated.items()}
            lines = LogSample.of(dataclasses.replace(side, columns=columns))
        roles = find_roles(lines, told, kinds, apart)
        if window and not roles.time:
            raise InputError(
                f"{side.sheet.origin} has no column of times, so it can have no window. Name one "
                f"in the 'time' setting of {side.sheet.name!r}."
            )
        parser = cls(
            Clock.fit(columns[roles.time], side.owners, window) if roles.time else None,
            roles.order,
            Amount.fit(roles.amount, columns, lines, roles.orders) if roles.amount else None,
            {f"mean {h}": (h, NumberParser.fit(columns[h])) for h in roles.means},
            {
                name: Codes.fit(columns[h], columns[name], side.owners)
                for name, h in roles.mixes.items()
            },
            {header: header for header in roles.notes},
            Duration.fit(columns, *roles.span) if roles.span else None,
            roles.witness,
            {},
            tuple(apart),
            calendar,
        )
        made = parser._made(roles)
        own = {f"{h} (column)" if find_name(h, made) else h: h for h in roles.attributes}
        return Summary(replace(parser, attributes=own), parser._reason(), made)

    def _made(self, roles: Roles) -> dict[str, Made]:
        lengths = np.unique([0] if roles.orders is None else roles.orders, return_counts=True)[1]
        are_alike = bool(lengths.std() < 0.2 * lengths.mean())
        made = measures.described(self.clock, self.order, self._orders, self.amount, are_alike)
        for name, (header, _) in self.means.items():
            made[name] = Made("number", f"the mean of {header!r}")
        if lasting := self.duration:
            reason = f"from {lasting.start.header!r} to {lasting.stop.header!r}"
            made[self._lasting] = Made("number", reason)
        for name, codes in self.mixes.items():
            named = "" if name == codes.header else f", which name the codes in {codes.header!r}"
            made[name] = Made("events", f"the mix of its entries{named}")
        made |= dict.fromkeys(self.notes, Made("text", "each id's notes, in order"))
        return {header: Made(None, why) for header, why in roles.left_out.items()} | made

    def _reason(self) -> str:
        found = [f"timed by {self.clock.header!r}"] if self.clock else ["with no time"]
        if self.clock and self.clock.window:
            found.append(f"within a window of {self.clock.window:g}")
        if self.order and not (self.clock and self.order == self.clock.header):
            found.append(f"grouped by {self.order!r}")
        if self.amount:
            found.append(f"adding up {' times '.join(map(repr, self.amount.factors))}")
            found += [self.amount.sorts.reason] if self.amount.sorts else []
        return ", ".join(found)

    @property
    def _orders(self) -> str | None:
        """What the count of its orders is called."""
        is_shopping = self.amount is not None and self.amount.makes_orders
        return self.order and f"number of {'orders' if is_shopping else 'occasions'}"

    @property
    def _lasting(self) -> str:
        """What the length of its events is called."""
        unit = self.duration and self.duration.unit
        return f"mean duration in {unit}" if unit else "mean duration"

    @property
    def is_dated(self) -> bool:
        """Whether it has dates."""
        return self.clock is not None and self.clock.is_dated

    @property
    def headers(self) -> tuple[str, ...]:
        """The columns that it reads."""
        headers = [
            self.clock.header if self.clock else None,
            self.order,
            *(self.amount.headers if self.amount else ()),
            *((self.duration.start.header, self.duration.stop.header) if self.duration else ()),
            self.witness,
            *(header for header, _ in self.means.values()),
            *(codes.header for codes in self.mixes.values()),
            *self.notes.values(),
            *self.attributes.values(),
        ]
        if self.calendar:
            headers = [*self.calendar.parts, *(h for h in headers if h != self.calendar.header)]
        return tuple(dict.fromkeys(filter(None, headers)))

    def only(self, headers: Collection[str]) -> Self:
        """The recipe without the columns that are not used."""
        parts = {name: getattr(self, name) for name in ("means", "mixes", "notes", "attributes")}
        kept = {n: {h: own[h] for h in own if h in headers} for n, own in parts.items()}
        fixed = tuple(header for header in self.fixed if header in kept["attributes"].values())
        duration = self.duration if self._lasting in headers else None
        return replace(self, **kept, duration=duration, fixed=fixed)

    def summarise(self, side: Side) -> pl.DataFrame:
        """The measures. An object with no events has counts and totals of 0, and no recency."""
        frame, owners, count = side.sheet.frame, side.owners, len(side.ids)
        found = zip(
            self.headers, fitted_columns(self.headers, frame.columns, side.sheet), strict=True
        )
        columns = {h: side.columns.get(own) or side.column_named(own) for h, own in found}
        columns = self.calendar.joined(columns) if self.calendar else columns
        times: Floats = np.zeros(len(owners))
        kept, horizon = owners >= 0, np.inf
        if self.clock:
            clock = columns[self.clock.header]
            times, kept, ends, horizon = self.clock.timing(clock, owners, count)
        amounts = self.amount.read(columns) if self.amount else None
        kept &= ~self._are_empty(columns, times, amounts)
        rows = rows_where(kept)
        lines = measures.Counted(
            owners[rows],
            count,
            self.clock.whole(times[rows]) if self.clock else None,
            self._order_hashes(columns, times)[rows] if self.order else None,
            None if amounts is None else amounts[rows],
        )
        numbers = measures.by_order(lines, self._orders, self.amount)
        numbers |= measures.by_time(lines, ends) if self.clock else {}
        for name, (header, parser) in self.means.items():
            values = parser.parse(columns[header]).values[rows]
            numbers[name] = measures.means(lines.owners, values, count)
        if self.duration:
            values = self.duration.read(columns, horizon)[rows]
            numbers[self._lasting] = measures.means(lines.owners, values, count)
        made = {name: pl.Series(values, nan_to_null=True) for name, values in numbers.items()}
        for name, codes in self.mixes.items():
            made[name] = codes.by_object(columns[codes.header], owners, kept, count)
        for name, header in self.notes.items():
            made[name] = _joined(columns[header], owners, times, kept, count)
        for name, header in self.attributes.items():
            known = owners if header in self.fixed else np.where(times >= horizon, -1, owners)
            made[name] = _latest(columns[header], known, times, count)
        return pl.DataFrame(made)

    def _are_empty(self, columns: dict[str, Column], times: Floats, amounts: Floats | None) -> Mask:
        """Which rows only say that their object exists."""
        is_empty = np.isnan(times) if self.clock else np.ones(len(times), bool)
        is_empty &= True if amounts is None else np.isnan(amounts)
        if not (self.witness and is_empty.any()):
            return np.zeros(len(times), bool)
        return is_empty & columns[self.witness].spells(GAPS)

    def _order_hashes(self, columns: dict[str, Column], times: Floats) -> Ints:
        if self.clock and self.order == self.clock.header:
            return pl.Series(times).hash().to_numpy()
        return columns[str(self.order)].strings.fill_null("").hash().to_numpy()


def _told(
    side: Side,
    *,
    time: str | None = None,
    order_id: str | None = None,
    amount: str | None = None,
    quantity: str | None = None,
    price: str | None = None,
    window: Positive | None = None,
) -> tuple[dict[str, str], float | None]:
    """The header for each role that the settings give, and the window."""
    given = {"time": time, "order_id": order_id, "amount": amount}
    given |= {"quantity": quantity, "price": price}
    told = {role: side.header_for(role, name) for role, name in given.items() if name is not None}
    if (quantity is None) != (price is None) or (amount and quantity):
        raise InputError(
            f"The settings of {side.sheet.name!r} need an 'amount', or both a 'quantity' and a "
            "'price'. Give one or the other."
        )
    return told, window


def _joined(column: Column, owners: Ints, times: Floats, kept: Mask, count: int) -> pl.Series:
    """Each object's notes as one text, the earliest first."""
    notes = column.strings.str.strip_chars().fill_null("")
    frame = pl.DataFrame({"owner": owners, "time": times, "note": notes})
    frame = frame.filter(pl.Series(kept) & ~is_gap(notes.str.head(20))).sort(pl.all())
    return gathered_by(frame["owner"].to_numpy(), frame["note"], count).list.join("\n")


def _latest(column: Column, owners: Ints, times: Floats, count: int) -> pl.Series:
    """Each object's last entry. Of several at one time, the last in the alphabet."""
    entries, places = column.distinct
    is_filled = np.where(entries == "", 0, np.where(is_gap(entries), 1, 2))[places]
    rows = np.flatnonzero(owners >= 0)
    for key in (is_filled, np.nan_to_num(times, nan=-np.inf), entries.rank().to_numpy()[places]):
        best = np.full(count, -np.inf)
        np.maximum.at(best, owners[rows], key[rows].astype(float))
        rows = rows[key[rows] == best[owners[rows]]]
    chosen = np.full(count, -1)
    chosen[owners[rows]] = rows
    return column.cells.gather(positions(chosen))
