"""Pooled waves of a survey, each with respondents of its own who are numbered afresh."""

import polars as pl

from allsorts.core.sheet import Sheet
from allsorts.parsing.columns import as_strings, is_gap, is_nested, words_of
from allsorts.parsing.ids import is_key
from allsorts.parsing.long import called_times

_SEXES = {"sex", "gender", "female", "male"}
_TOP_ROWS = 50_000
_LEAST_CHANGES = 20
_AS_BY_CHANCE = 0.7  # of the changes that strangers would show


def names_strangers(sheet: Sheet, key: str) -> bool:
    """Whether an id that comes once at each time changes its sex as often as strangers would.

    In its ids and times, such a table is just like a panel.
    """
    top = sheet.frame.head(_TOP_ROWS)
    sex = next((name for name in top.columns if " ".join(words_of(name)) in _SEXES), None)
    if sex is None or not (times := called_times(top.columns)) or key in (sex, times[0]):
        return False
    rows = top.select(id=pl.col(key), time=pl.col(times[0]), sex=pl.col(sex))
    if any(map(is_nested, rows.dtypes)) or is_key(rows["id"]):
        return False
    if rows.select("id", "time").n_unique() < rows.height:
        return False
    sexes = as_strings(rows["sex"]).fill_null("").str.strip_chars().str.to_lowercase()
    rows = rows.with_columns(sex=sexes).filter(~is_gap(sexes))
    changes = rows.select(pl.col("sex") != pl.col("sex").shift().over("id"))["sex"].drop_nulls()
    shares = rows["sex"].unique_counts().to_numpy() / max(rows.height, 1)
    by_chance = len(changes) * (1 - shares @ shares)
    return bool(changes.sum() >= max(_LEAST_CHANGES, _AS_BY_CHANCE * by_chance))
