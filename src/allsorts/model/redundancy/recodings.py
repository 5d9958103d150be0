"""Columns that follow from one other: copies, bands, parent categories and parts of a date."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import polars as pl
from scipy.special import gammaln

from allsorts.core.arrays import Floats, Mask, evenly_spread
from allsorts.model.redundancy.columns import SURE, Suspect

_MOST_LEVELS = 32  # of a category, that have a coordinate each
_SCREENED = 128  # rows, on which nearly every pair fails
_WIDE_GAP = 0.25  # of the span of the values beside it, as between groups 5 deviations apart
_DAY = 86_400_000  # milliseconds
_CALENDAR = "month", "day", "weekday", "week", "hour"  # the year is a band of the date already


def recodings(columns: Sequence[Suspect]) -> dict[str, list[str]]:
    """Each column that follows from another, with that one. Of two equals, the first stays."""
    if not columns or not _may_be_sure(len(columns[0].values), len(columns[0].values)):
        return {}
    table, found = np.column_stack([column.values for column in columns]), dict[str, list[str]]()
    screened = evenly_spread(len(table), _SCREENED)
    is_number = np.array([column.is_number for column in columns])
    # From the finest, so that a source is never itself left out afterwards.
    for source in sorted(columns, key=lambda c: (-_n_distinct(c.values), not c.is_users)):
        if source.name in found:
            continue
        for values in (source.values, *_calendar(source)):
            suspects = _may_follow(table[screened], is_number, values[screened], source)
            for target in compress(columns, suspects):
                is_free = not (target is source or target.is_users or target.name in found)
                is_source = [target.name] in found.values()
                if is_free and not is_source and _follows(target, values, source.is_number):
                    found[target.name] = [source.name]
    return {column.name: found[column.name] for column in columns if column.name in found}


def _n_distinct(values: Floats) -> int:
    return len(np.unique(values))


def _calendar(column: Suspect) -> Iterator[Floats]:
    if column.is_dated:
        moments = pl.Series(np.round(column.values * _DAY)).cast(pl.Int64, strict=False)
        clock = moments.cast(pl.Datetime("ms")).dt
        for part in _CALENDAR:
            yield getattr(clock, part)().cast(pl.Float64).to_numpy()


def _may_be_sure(n_agreeing: int, n_rows: int) -> bool:
    """Whether so many rows could show a rule beyond chance, were each as rare as can be."""
    return n_agreeing * np.log(max(n_rows, 1)) > SURE


def _may_follow(table: Floats, is_number: Mask, source: Floats, column: Suspect) -> Mask:
    """A quick test of every column at once, which those that follow from the source must pass."""
    order = np.argsort(source)
    steps, is_tied = np.diff(table[order], axis=0), np.diff(source[order]) == 0
    is_steady = ~(np.abs(steps[is_tied]) > 0).any(axis=0)
    n_distinct = _n_distinct(source)
    has_levels = n_distinct <= 2 * _MOST_LEVELS
    if not column.is_number or (has_levels and _may_be_sure(len(source) - n_distinct, len(source))):
        return is_steady
    turns = np.minimum((steps > 0).sum(axis=0), (steps < 0).sum(axis=0))
    # A number that follows from it can then only rise or fall, but for a step to the source's gaps.
    return is_steady & (turns <= np.where(is_number & has_levels, 1, _MOST_LEVELS / 2))


def _follows(target: Suspect, source: Floats, is_ordered: bool) -> bool:
    """Whether the source settles the target, beyond chance and with nothing lost."""
    known = np.flatnonzero(~np.isnan(target.values))
    known = known[np.argsort(source[known], kind="stable")]
    keys, values = np.nan_to_num(source[known], nan=np.inf), target.values[known]
    is_repeat = np.append(False, keys[1:] == keys[:-1])
    if (values[1:] != values[:-1])[is_repeat[1:]].any():
        return False
    # Gaps are not compared, so a question does not follow from those that it has people skip.
    is_given = np.isfinite(keys)
    keys, values, is_repeat = keys[is_given], values[is_given], is_repeat[is_given]
    if len(keys) < 2:
        return False
    # Rare levels of the source share a coordinate, so with many it would not hold the target.
    sizes = np.unique(keys, return_counts=True)[1]
    if len(sizes) <= (2 if is_ordered else 1) * _MOST_LEVELS and np.median(sizes) > 1:
        _, levels, counts = np.unique(values, return_inverse=True, return_counts=True)
        if -np.log(counts / len(values))[levels[is_repeat]].sum() > SURE:
            return not (is_ordered and _marks_gaps(keys, values))
    is_banded = is_ordered and _is_banded(values[~is_repeat], target.is_number)
    return is_banded and not _marks_gaps(keys, values)


def _is_banded(values: Floats, is_number: bool) -> bool:
    """Whether numbers only rise or fall, or labels come in one run each, beyond chance."""
    counts, steps = np.unique(values, return_counts=True)[1], np.diff(values)
    arrangements = gammaln(len(values) + 1) - gammaln(counts + 1).sum()
    if is_number:
        return bool(arrangements > SURE and ((steps >= 0).all() or (steps <= 0).all()))
    # The ends may share a label, as do the night's hours, or values outside a normal range.
    return bool(
        arrangements - gammaln(len(counts) + 1) > SURE
        and np.count_nonzero(steps) == len(counts) - (values[0] != values[-1])
    )


def _marks_gaps(keys: Floats, values: Floats) -> bool:
    """Whether the values change only across wide gaps: then they name groups, and are no cut."""
    steps, starts = np.diff(keys), 1 + np.flatnonzero(np.diff(values))
    if not len(starts):
        return False
    edges, gaps = np.array([0, *starts, len(keys)]), steps[starts - 1]
    middles = keys[(edges[:-1] + edges[1:]) // 2]
    spans = np.maximum(keys[starts - 1] - middles[:-1], middles[1:] - keys[starts])
    usual_step = np.median(steps[steps > 0])
    return bool((gaps > np.maximum(_WIDE_GAP * spans, 2 * usual_step)).all())
