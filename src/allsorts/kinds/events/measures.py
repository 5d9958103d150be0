"""The numbers that sum up each object's events, and the analyst's words for them."""

from typing import NamedTuple

import numpy as np
import polars as pl

from allsorts.core.arrays import Array, Floats, Ints, rows_where
from allsorts.core.codes import sorted_pairs
from allsorts.kernels.hashing import Numbering
from allsorts.kinds.events.amounts import Amount
from allsorts.kinds.events.clock import Clock
from allsorts.parsing.summaries import Habit, Made

RECENCY, TENURE = "recency", "tenure"
EVENTS, RETURNS = "number of events", "share of returns"
_DECIMALS = 8  # so that the order in which lines are added leaves no trace
_FREQUENCY = Habit(0, "occasional", "fairly frequent", "frequent")


class Counted(NamedTuple):
    """The lines that count."""

    owners: Ints
    n_objects: int
    days: Floats | None
    orders: Ints | None  # a hash of each, which objects may share
    amounts: Floats | None


def by_time(lines: Counted, ends: Floats) -> dict[str, Floats]:
    """The time since each object's last event and since its first. Gaps if it has none."""
    last, first = np.full((2, lines.n_objects), np.nan)
    np.fmax.at(last, lines.owners, lines.days)  # type: ignore[arg-type]
    np.fmin.at(first, lines.owners, lines.days)  # type: ignore[arg-type]
    return {RECENCY: ends - last, TENURE: ends - first}


def by_order(lines: Counted, orders: str | None, amount: Amount | None) -> dict[str, Floats]:
    """The counts and the amounts. With no column of orders, each line is one."""
    measures = {EVENTS: np.bincount(lines.owners, minlength=lines.n_objects).astype(float)}
    owners, has_returns = lines.owners, amount is not None and amount.negatives == "returns"
    values = np.full(len(owners), np.nan) if lines.amounts is None else lines.amounts
    is_return = (values < 0) & has_returns
    if lines.orders is not None:
        firsts, places = Numbering().add(lines.orders, 2 * owners + is_return)
        is_repeated = amount is not None and amount.is_per_order
        values = _sums(places, values, len(firsts), are_averaged=is_repeated)
        owners, is_return = owners[firsts], is_return[firsts]

    def total(weights: Array) -> Array:
        return np.bincount(owners, np.nan_to_num(weights), lines.n_objects).round(_DECIMALS)

    if orders:
        measures[orders] = total(~is_return)
    if amount is None:
        return measures
    if amount.negatives == "outgoing":
        measures[f"total {amount.noun} in"] = total(values.clip(0))
        measures[f"total {amount.noun} out"] = total((-values).clip(0))
    else:
        measures[f"total {amount.noun}"] = total(values)
    bought = ~(is_return | np.isnan(values))
    buyers, rows = sorted_pairs(owners[bought], np.flatnonzero(bought))  # groups in runs are quick
    frame = pl.DataFrame(
        {"owner": pl.Series(buyers).set_sorted(), "value": np.abs(values.take(rows))}
    )
    medians = frame.group_by("owner").agg(pl.median("value"))
    typical = measures[f"typical {amount.noun}"] = np.full(lines.n_objects, np.nan)
    typical[medians["owner"].to_numpy()] = medians["value"].to_numpy().round(_DECIMALS)
    if has_returns:
        measures[RETURNS] = means(owners, is_return.astype(float), lines.n_objects)
    return measures


def means(owners: Ints, values: Floats, n_objects: int) -> Floats:
    """Each object's mean of the values that are known."""
    return _sums(owners, values, n_objects, are_averaged=True).round(_DECIMALS)


def _sums(groups: Ints, values: Floats, count: int, *, are_averaged: bool) -> Floats:
    """Of the values that are known in each group; NaN where none is."""
    known = rows_where(~np.isnan(values))
    sizes = np.bincount(groups[known], minlength=count)
    sums = np.bincount(groups[known], values[known], count)
    return sums / np.where(sizes > 0, sizes if are_averaged else 1, np.nan)


def described(
    clock: Clock | None,
    order: str | None,
    orders: str | None,
    amount: Amount | None,
    are_alike: bool,
) -> dict[str, Made]:
    """What each of the measures above is, in the order in which they are shown.

    Where the orders ``are_alike`` in length, the number of lines is a frequency too.
    """
    made = {}

    def add(name: str, reason: str, habit: Habit | None) -> None:
        made[name] = Made("number", reason, habit)

    if orders:
        add(orders, f"distinct entries of {order!r}", _FREQUENCY)
    lines = Habit(6, "few lines", "middling number of lines", "many lines")
    add(EVENTS, "the lines of each id", lines if orders and not are_alike else _FREQUENCY)
    if clock:
        unit, end = "days" if clock.is_dated else "time", clock.spelled(clock.end)
        recency = Habit(1, "recent", "fairly recent", "lapsed")
        add(RECENCY, f"{unit} from the last event to {end}", recency)
        tenure = Habit(4, "new", "middling tenure", "long-standing")
        add(TENURE, f"{unit} from the first event to {end}", tenure)
    if amount:
        noun, what = amount.noun, " times ".join(map(repr, amount.factors))
        ends = {" in": "above 0", " out": "below 0"} if amount.negatives == "outgoing" else {"": ""}
        for end, where in ends.items():
            said = (
                "spend" if amount.is_spend else noun if "total" in noun.lower() else f"total {noun}"
            )
            add(f"total {noun}{end}", f"the sum of {what} {where}".strip(), _level(2, said + end))
        size = Habit(3, "small orders", "middling orders", "large orders")
        add(
            f"typical {noun}",
            f"the median of {what} for one {'order' if orders else 'line'}",
            size if amount.is_spend else _level(3, f"typical {noun}"),
        )
        if amount.negatives == "returns":
            returns = Habit(5, "few returns", "some returns", "more returns")
            add(
                RETURNS,
                f"of {'orders' if orders else 'lines'}, those with an amount below 0",
                returns,
            )
    return made


def _level(rank: int, noun: str) -> Habit:
    return Habit(rank, f"low {noun}", f"middling {noun}", f"high {noun}")
