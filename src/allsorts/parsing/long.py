"""Long inputs, which have many rows for each object: how to know one, and its times."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, product

import polars as pl

from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.parsing.columns import Column, as_strings, is_nested, words_of
from allsorts.parsing.dates import DATE
from allsorts.parsing.detection import holds_dates, holds_day_numbers
from allsorts.parsing.ids import as_ids

# In order of preference, where a file has several.
_TIME_WORDS = [
    "time", "timestamp", "datetime", "date", "t", "charttime", "second", "minute", "hour", "day",
    "week", "month", "year", "visit", "wave", "step", "period", "cycle", "frame", "timepoint",
]  # fmt: skip
# Each may be a trait of a row, and is its time only where it rises down an object's rows.
STAGE_WORDS = {"age", "occasion", "session", "trial", "round", "quarter", "yr", "wk"}
VARIABLE_WORDS = {
    "variable", "var", "parameter", "test", "measure", "metric", "channel", "sensor", "item", "lab",
    "analyte", "signal", "component", "question",
}  # fmt: skip
START_WORDS = {"start", "started", "begin", "from", "entry", "since"}
END_WORDS = {"end", "ended", "stop", "finish", "to", "until", "exit"}
_OPENING = re.compile(r"check ?in|pick ?up|admi|st(dt|dtc)$|start(time|date)|\bvon\b")
_ENDING = re.compile(
    r"check ?out|drop ?off|disch|resolved|closed|finished|completed|logout"
    r"|en(dt|dtc)$|end(time|date)|stoptime|\b(ende|bis|fin)\b"
)
_CLASSIFICATION = re.compile(
    r"(primary |principal |main )?(diag(nosis|nose)?|dx|icd|procedure|cpt|hcpcs|drg|ndc|mcc)[ \d]*"
)
_LEAST_PANEL = 4  # objects; fewer are more likely the levels of a category
MOST_SEARCHED = 30  # columns, for a time or an id that nothing names
_LONG = 1.4  # rows for each id
_LEAST_EXTRA = 5  # rows beyond one for each id
_GLANCED_ROWS, _TOP_ROWS = 200, 50_000


def find_time(columns: Mapping[str, Column]) -> str | None:
    """The column that is called a time, or else holds dates, or else has a name like one."""
    words = {name: [word.removesuffix("s") for word in words_of(name)] for name in columns}
    dated = (name for name, column in columns.items() if holds_dates(column))
    partly = (n for word in _TIME_WORDS if word != "t" for n in columns if word in words[n])
    numbered = (name for name, column in columns.items() if holds_day_numbers(column))
    return next(chain(called_times(columns), dated, partly, numbered), None)


def called_times(headers: Iterable[str]) -> list[str]:
    """The headers that are just a word for a time, the likeliest first."""
    words = {header: " ".join(words_of(header)).removesuffix("s") for header in headers}
    called = (header for header, word in words.items() if word in _TIME_WORDS)
    return sorted(called, key=lambda header: _TIME_WORDS.index(words[header]))


def is_classification(column: Column) -> bool:
    """Whether a header is that of codes which may look like any number, as 401.9 does."""
    return bool(_CLASSIFICATION.fullmatch(" ".join(column.header_words)))


def find_span(columns: Mapping[str, Column]) -> tuple[str, str] | None:
    """The columns of dates at which something starts and ends, as a ride or a stay does."""
    dated = [name for name, column in columns.items() if column.sample and holds_dates(column)]
    words = {name: " ".join(columns[name].header_words) for name in dated}
    ends = [h for h in dated if END_WORDS & set(words[h].split()) or _ENDING.search(words[h])]
    others = [name for name in dated if name not in ends]
    starts = [h for h in others if START_WORDS & set(words[h].split()) or _OPENING.search(words[h])]
    return ((starts or others)[0], ends[0]) if ends and others else None


def looks_long(sheet: Sheet, key: str) -> bool:
    """Whether a table's ids come at several times too often for that to be a slip."""
    return any(
        _timed_rows(top, key) >= _LONG * top.frame[key].n_unique() for top in _tops(sheet, key)
    )


def is_log(sheet: Sheet, key: str) -> bool:
    """Whether a column that is known to hold the ids has many rows for each, timed or not.

    A slip gives a few ids twice, or repeats whole rows. In a log, even where most objects have one
    line, some have more than two.
    """
    for top in _tops(sheet, key):
        n_lines = top.frame.group_by(key).len(f"{key}#")[:, 1]
        n_ids, n_timed = len(n_lines), _timed_rows(top, key)
        if n_timed >= _LONG * n_ids > 0:
            return True
        plain = top.frame.select(c for c in top.frame if not is_nested(c.dtype))
        n_extra = (plain.n_unique() if plain.width > 1 else plain.height) - n_ids
        has_tail = (n_lines > 2).sum() >= 3 and n_extra >= max(_LEAST_EXTRA, 0.01 * n_ids)
        if has_tail or n_extra >= max(_LEAST_EXTRA, (_LONG - 1) * n_ids):
            return True
    return False


def _tops(sheet: Sheet, key: str) -> Iterator[Sheet]:
    """The rows that have an id: first those at the top, which mostly settle a question."""
    for height in dict.fromkeys([min(_TOP_ROWS, sheet.frame.height), sheet.frame.height]):
        top = sheet.frame.head(height)
        if not is_nested(top[key].dtype):
            yield replace(sheet, frame=top.filter(as_ids(top[key]).is_not_null()), rows=None)


def _timed_rows(sheet: Sheet, key: str) -> int:
    """How many pairs of an id and a time there are; -1 with no column of times."""
    time = find_time(_columns(sheet, [name for name in sheet.frame.columns if name != key]))
    return sheet.frame.select(key, time).n_unique() if time else -1


def _columns(sheet: Sheet, headers: list[str]) -> dict[str, Column]:
    frame = sheet.frame
    return {h: Column(frame[h], sheet, Spec(), []) for h in headers if frame[h].dtype != pl.Object}


def plain_time(sheet: Sheet) -> str | None:
    """Among a table's first columns, one that is called just a time or holds dates."""
    top = replace(sheet, frame=sheet.frame[:_GLANCED_ROWS, :MOST_SEARCHED])
    dated = (cells.name for cells in top.frame if _starts_with_date(cells))
    return next(chain(called_times(top.frame.columns), dated), None)


def _starts_with_date(cells: pl.Series) -> bool:
    if cells.dtype == pl.String:
        return bool(DATE.match(str(cells.drop_nulls().first()).strip()))
    return cells.dtype in (pl.Date, pl.Datetime)


def find_panel(sheet: Sheet, headers: list[str]) -> str | None:
    """The column, whatever its header, that names objects which are each read at several times.

    A category beside a date also repeats. But its few levels have many rows each, often at the same
    time, and the times of its rows are neither shared nor in order.
    """
    frame = sheet.frame
    if frame.height < _LEAST_PANEL * _LONG or any(map(is_nested, frame.dtypes)):
        return None
    searched = frame.columns[:MOST_SEARCHED]
    times = called_times(searched) or list(filter(None, [plain_time(sheet)]))
    stages = [h for h in searched if h not in times and STAGE_WORDS.intersection(words_of(h))]
    variables = [name for name in frame.columns[1:] if VARIABLE_WORDS & set(words_of(name))]
    keys = [
        key
        for key in (searched if times or stages else ())
        if key in headers
        and key not in times[:1]
        and (key == searched[0] or (key not in variables and _may_name(frame[:_GLANCED_ROWS, key])))
    ]
    for time, key in product([*times, *stages], keys):
        if key in (time, *stages) or (time in stages and not _advances(frame, key, time)):
            continue
        slots, is_first = list({key, time, *variables}), key == searched[0]
        if all(_is_panel(some, key, time, slots, is_first) for some in (frame[:_TOP_ROWS], frame)):
            return key
    return None


def _advances(frame: pl.DataFrame, key: str, stage: str) -> bool:
    """Whether, in the first rows, a number only rises from one row of an id to its next."""
    top = frame[:_GLANCED_ROWS]
    steps = as_strings(top[stage]).str.replace(",", ".").cast(pl.Float64, strict=False).diff()
    steps = steps.filter(top[key] == top[key].shift()).drop_nulls()
    return bool((steps > 0).sum() >= _LEAST_EXTRA and (steps >= 0).all())


def _may_name(cells: pl.Series) -> bool:
    """Whether a column's rows come in runs, and its entries are not measurements."""
    is_fraction = as_strings(cells).str.contains(r"^-?\d*[.,]\d*[1-9]").any()
    return not is_fraction and 2 * len(cells.rle()) <= len(cells)


def _is_panel(frame: pl.DataFrame, key: str, time: str, slots: list[str], is_first: bool) -> bool:
    ids = frame[key]
    if (ids.dtype.is_float() and is_first) or ids.has_nulls():
        return False
    if not (1 if is_first else 2) * _LEAST_PANEL <= (n_ids := ids.n_unique()) <= len(ids) / _LONG:
        return False
    n_visits = frame.select(key, time).n_unique()
    if n_visits < _LONG * n_ids or frame.select(slots).n_unique() < 0.98 * frame.height:
        return False
    is_grouped, is_filled = len(ids.rle()) == n_ids, n_visits >= n_ids * frame[time].n_unique() / 2
    if is_filled:
        return is_first or is_grouped
    # Any log that is in order of time has its days in runs.
    return is_grouped and n_ids**2 >= frame.height and not _starts_with_date(ids[:_GLANCED_ROWS])
