"""Which columns of a long input hold the time and the state, and whether it is a sequence."""

from typing import NamedTuple

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError
from allsorts.core.wording import listed
from allsorts.kinds.sequence.markov import has_order
from allsorts.parsing.base import Side
from allsorts.parsing.columns import Column, as_strings
from allsorts.parsing.detection import holds_dates, holds_numbers, is_code
from allsorts.parsing.ids import has_repeats
from allsorts.parsing.long import END_WORDS, START_WORDS, find_time
from allsorts.parsing.times import fit_times, times_of

FEW_STATES = 30
_MANY_STATES = 300  # under a header that says they are states, as a site's pages may be
_LEAST_STEPS = 3  # of an object, on average
_ROWS_SEEN = 20_000
_STATE_WORDS = {
    "state", "status", "stage", "phase", "activity", "situation", "page", "screen", "view", "url",
}  # fmt: skip
# These are had side by side, or only counted, even where a file lists one at a time.
_THING_WORDS = {
    "diagnosis", "diagnoses", "dx", "icd", "icd9", "icd10", "condition", "procedure", "drug",
    "medication", "medicine", "prescription", "atc", "product", "item", "sku", "article",
    "purchase", "order", "invoice", "payment",
}  # fmt: skip
_ORDER_WORDS = {"seq", "sequence", "order", "position", "pos", "rank", "spell", "episode", "age"}


class StateRoles(NamedTuple):
    """The headers of a long input."""

    state: str
    time: str | None = None  # without one, the rows are in order
    end: str | None = None  # of a spell, which starts at the time


def find_roles(side: Side) -> StateRoles:
    """The columns that the settings name, and for the other roles the obvious ones."""
    time, end, others = _times_and_others(side)
    named = [name for name in others if _STATE_WORDS & set(side.columns[name].header_words)]
    labels = [name for name in others if not holds_numbers(side.columns[name])]
    if state := _given(side, "state"):
        return StateRoles(state, time, end)
    for states in (named, labels, others):
        if len(states) > 1:
            states = [name for name in states if _changes(side, name)]
        if len(states) == 1:
            return StateRoles(states[0], time, end)
    raise InputError(
        f"{side.sheet.origin} has no one column of states among {listed(list(side.columns))}. "
        f"Name it in the 'state' setting of {side.sheet.name!r}. If each column is a step, name "
        "the first and the last, as in --kind jan..dec=sequence."
    )


def why_states(side: Side) -> str | None:
    """Why an input holds sequences, if it does: each object is in one of a few states at a time."""
    if side.key is None:
        return None
    if "state" in side.settings:
        return "its column of states was given"
    if not has_repeats(side.owners, len(side.ids)):
        return None
    time, end, others = _times_and_others(side)
    changing = [name for name in others if _changes(side, name)]
    if len(changing) != 1:
        return None
    column, n_rows = side.columns[changing[0]], np.count_nonzero(side.owners >= 0)
    words, n_states = set(column.header_words), len(set(map(str.lower, column.sample)))
    is_called_so = bool(words & _STATE_WORDS)
    is_amount = holds_numbers(column) and not _is_coded_state(column)
    most = min(_MANY_STATES if is_called_so else FEW_STATES, column.sample.total() / 3)
    n_objects = np.count_nonzero(np.bincount(side.owners[side.owners >= 0]))
    is_brief = n_rows < (1 if end and is_called_so else _LEAST_STEPS) * n_objects
    if words & _THING_WORDS or is_amount or holds_dates(column) or n_states > most or is_brief:
        return None
    what = f"{changing[0]!r} holds one of a few states at a time"
    if time is None:
        return f"{what}, in the order of the rows" if is_called_so else None
    rows = _rows(side, time=time, state=changing[0])
    n_moments = rows.select("owner", "time").n_unique()
    if n_moments < (0.8 if is_called_so else 0.98) * rows.height:
        return None
    if is_called_so:
        return f"{what}, in the order of {time!r}"
    if not end and n_moments >= 0.9 * rows["owner"].n_unique() * rows["time"].n_unique():
        return f"{what}, known at each {time!r}"
    clock = side.columns[time].holding(rows["time"]).quietly()
    rows = rows.with_columns(time=times_of(fit_times(clock), clock)).sort("owner", "time")
    codes = as_strings(rows["state"]).rank("dense").to_numpy().astype(int).clip(0, 255)
    is_ordered = has_order(rows["owner"].to_numpy(), codes)
    return f"{what}, and each foretells the next" if is_ordered else None


def _is_coded_state(column: Column) -> bool:
    """Whether numbers name states, as against counting them as "page views" does."""
    words = column.header_words
    last = words[-2:-1] if is_code(words) else words[-1:]
    is_whole = all(cell.lstrip("-").isdigit() for cell in column.sample)
    return is_whole and bool((_STATE_WORDS - {"activity", "view"}).intersection(last))


def _given(side: Side, role: str) -> str | None:
    name = side.settings.get(role)
    return None if name is None else side.header_for(role, name)


def _times_and_others(side: Side) -> tuple[str | None, str | None, list[str]]:
    """The time, the end of a spell, and the columns that say neither when nor in what order."""
    state = _given(side, "state")
    columns = {name: column for name, column in side.columns.items() if name != state}

    def called(words: set[str]) -> list[str]:
        named = (name for name, column in columns.items() if words & set(column.header_words))
        return [
            name for name in named if holds_numbers(columns[name]) or holds_dates(columns[name])
        ]

    starts, ends, orders = called(START_WORDS), called(END_WORDS), called(_ORDER_WORDS)
    orders = [name for name in orders if columns[name].header_words[-1] in {*_ORDER_WORDS, "no"}]
    end = _given(side, "end") or (ends[0] if starts and ends else None)
    rest = {name: column for name, column in columns.items() if name != end}
    time = _given(side, "time") or (starts[0] if starts and end else find_time(rest))
    time = time or next((name for name in [*starts, *orders] if _changes(side, name)), None)
    counters = [name for name in orders if columns[name].header_words[-1] != "age"]
    return time, end, [name for name in rest if name != time and name not in counters]


def _rows(side: Side, **headers: str) -> pl.DataFrame:
    """The owner and some cells of the rows of the first objects, without the rows that lack one."""

    def first_rows() -> Ints:
        counts = np.bincount(side.owners + 1)[1:]
        last = np.searchsorted(np.cumsum(counts), _ROWS_SEEN)
        return np.flatnonzero((side.owners >= 0) & (side.owners <= last))

    rows = next(iter(side.columns.values())).remembered("first objects' rows", first_rows)
    cells = {role: side.columns[name].cells[rows] for role, name in headers.items()}
    return pl.DataFrame({"owner": side.owners[rows], **cells}).drop_nulls()


def _changes(side: Side, name: str) -> bool:
    """Whether a column differs between the rows of some object."""
    rows = _rows(side, entry=name)
    return rows.n_unique() > rows["owner"].n_unique()
