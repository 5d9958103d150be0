"""Edge lists: two columns of ids, and perhaps a weight."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError, count_of
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Links
from allsorts.parsing.columns import Column, words_of
from allsorts.parsing.numbers import parse_numbers
from allsorts.reading.guessing import ID_WORDS, holds_numbers
from allsorts.reading.joining import as_ids, match_ids
from allsorts.reading.naming import find_name
from allsorts.reading.series import find_time

_ENDS = [
    ("source", "target"), ("from", "to"), ("src", "dst"), ("sender", "receiver"),
    ("sender", "recipient"), ("node1", "node2"), ("id1", "id2"), ("1", "2"), ("a", "b"), ("u", "v"),
]  # fmt: skip
_PLAIN_ENDS = _ENDS[:7]  # these say so even where there are no ids to check against
_WEIGHT_WORDS = {"weight", "strength", "count", "similarity"}
_LENGTH_WORDS = {"distance", "dist", "dissimilarity"}


def _named_ends(sheet: Sheet, pairs: list[tuple[str, str]]) -> list[str] | None:
    last = {
        next((w for w in reversed(words_of(header)) if w not in ID_WORDS), ""): header
        for header in sheet.frame.columns
    }
    return next(([last[one], last[two]] for one, two in pairs if {one, two} <= last.keys()), None)


def _ends(sheet: Sheet) -> tuple[pl.Series, pl.Series]:
    if sheet.frame.width < 2:
        raise InputError(f"{sheet.origin} is no edge list. Give it two columns of ids.")
    one, two = _named_ends(sheet, _ENDS) or sheet.frame.columns[:2]
    return as_ids(sheet.frame[one]), as_ids(sheet.frame[two])


def nodes_of(sheet: Sheet, ids: pl.Series | None = None) -> pl.Series:
    """In order of first mention, so that edges added at the end leave the others' places.

    Spellings that differ in case alone are one node, unless the table has ids that differ so.
    """
    both = pl.DataFrame(list(_ends(sheet))).select(id=pl.concat_list(pl.all())).to_series()
    nodes = both.explode().drop_nulls().unique(maintain_order=True)
    if ids is not None and _folded(as_ids(ids)).is_duplicated().any():
        return nodes
    return nodes.filter(_folded(nodes).is_first_distinct())


def _folded(ids: pl.Series) -> pl.Series:
    return ids.str.normalize("NFC").str.to_lowercase()


def is_edges(sheet: Sheet, ids: pl.Series | None, spec: Spec) -> bool:
    """Whether two columns hold ids. ``ids`` is None where there is no table to check against."""
    frame = sheet.frame
    is_named = _named_ends(sheet, _PLAIN_ENDS) is not None
    if frame.width < 2 or (frame.width > 3 and not is_named):
        return False
    if (ids is None and (not is_named or spec.id)) or any(t.is_nested() for t in frame.dtypes):
        return False
    starts, ends = _ends(sheet)
    others = frame.drop(starts.name, ends.name)
    if ids is None:
        are_numbers = all(holds_numbers(Column(cells, sheet, spec, [])) for cells in others)
        is_plain = _named_ends(sheet, _ENDS[:1]) or (frame.width <= 3 and are_numbers)
        return bool(is_plain) and ends.is_in(starts.implode()).sum() >= 0.3 * len(ends)
    shares = [(match_ids(ids, cells, False) >= 0).mean() for cells in (starts, ends)]
    if is_named:  # beside the objects' own ids, "from" and "to" are more likely a span
        is_span = find_name(ids.name, others.columns) and not _named_ends(sheet, _ENDS[:1])
        return max(shares) > 0.5 and not is_span
    # Small numbers match by chance, but then no other layout has an id repeat without a time.
    is_timed = find_time({c.name: Column(c, sheet, spec, []) for c in frame[:, 1:]}) is not None
    repeats = starts.n_unique() < 0.9 * len(starts) and ends.n_unique() > len(ids) / 4
    return min(shares) > 0.8 and (ends.str.contains(r"\p{L}").any() or (repeats and not is_timed))


def parse_edges(whole: Column, ids: pl.Series) -> Links:
    """Read an undirected graph. Repeats add up; of the two directions, the stronger counts."""
    starts, ends = _ends(whole.sheet)
    nodes = nodes_of(whole.sheet, ids)
    one, two = (match_ids(nodes, cells, False) for cells in (starts, ends))
    weights = _weights(whole, [starts.name, ends.name])
    is_known = (one >= 0) & (two >= 0) & ~np.isnan(weights)
    if not is_known.all():
        skipped = count_of(int((~is_known).sum()), "edge")
        whole.notes.append(f"{whole.sheet.origin}: skipped {skipped} lacking an end or a weight.")
    kept = is_known & (one != two) & (weights > 0)
    if not kept.any():
        raise InputError(f"{whole.sheet.origin} links no two objects. Add edges, or leave it out.")
    places = one[kept], two[kept]
    directed = sparse.csr_array((weights[kept] / weights[kept].max(), places), (len(nodes),) * 2)
    rows = match_ids(nodes, ids, False)
    return Links.of(directed.maximum(directed.T), nodes, rows, rows)


def _weights(whole: Column, ends: list[str]) -> Floats:
    """From the column that is called a weight, or else the only other one if it holds numbers."""
    sheet = whole.sheet
    others = [replace(whole, cells=cells, memo={}) for cells in sheet.frame.drop(ends)]
    named = [c for c in others if (_WEIGHT_WORDS | _LENGTH_WORDS).intersection(c.header_words)]
    is_lone = len(others) == 1 and not find_time({c.cells.name: c for c in others})
    if not named and not (is_lone and others[0].sample and holds_numbers(others[0])):
        return np.ones(sheet.frame.height)
    column = (named or others)[0]
    weights, are_lengths = parse_numbers(column).values, _LENGTH_WORDS & set(column.header_words)
    if (wrong := weights <= 0 if are_lengths else weights < 0).any():
        raise InputError(
            f"{column.title} is not positive ({column.example(wrong)}). Remove such edges."
        )
    if are_lengths:
        whole.notes.append(f"{column.title} holds distances, so an edge weighs 1 over its entry.")
    return 1 / weights if are_lengths else weights
