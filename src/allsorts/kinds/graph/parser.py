"""Edge lists: two columns of ids, and perhaps a weight."""

from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError, count_of
from allsorts.core.names import find_name
from allsorts.core.sheet import Sheet
from allsorts.core.values import Links
from allsorts.kinds.roster import PairParser
from allsorts.parsing.base import Side
from allsorts.parsing.columns import Column, words_of
from allsorts.parsing.detection import ID_WORDS, holds_numbers
from allsorts.parsing.ids import as_ids, match_ids
from allsorts.parsing.long import find_time
from allsorts.parsing.numbers import NumberParser

# The headers of the two ends, the most telling first. Plain ones need no ids to check against.
_SUREST_ENDS = [("source", "target")]
_PLAIN_ENDS = [
    *_SUREST_ENDS, ("from", "to"), ("src", "dst"), ("sender", "receiver"), ("sender", "recipient"),
    ("node1", "node2"), ("id1", "id2"),
]  # fmt: skip
_ENDS = [*_PLAIN_ENDS, ("1", "2"), ("a", "b"), ("u", "v")]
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


def _nodes(sheet: Sheet, ids: pl.Series | None = None) -> pl.Series:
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


def is_edges(side: Side) -> bool:
    """Whether two columns hold ids. The first input has no ids to check against."""
    sheet, spec, frame = side.sheet, side.spec, side.sheet.frame
    ids = side.ids if len(side.ids) else None
    is_named = _named_ends(sheet, _PLAIN_ENDS) is not None
    if frame.width < 2 or (frame.width > 3 and not is_named):
        return False
    if any(find_name(header, [*spec.kinds, *spec.outcomes]) for header in frame.columns):
        return False
    if (ids is None and (not is_named or spec.id)) or any(t.is_nested() for t in frame.dtypes):
        return False
    starts, ends = _ends(sheet)
    others = frame.drop(starts.name, ends.name)
    if ids is None:
        are_numbers = all(holds_numbers(side.column(cells)) for cells in others)
        is_plain = _named_ends(sheet, _SUREST_ENDS) or (frame.width <= 3 and are_numbers)
        return bool(is_plain) and ends.is_in(starts.implode()).sum() >= 0.3 * len(ends)
    shares = [(match_ids(ids, cells, False) >= 0).mean() for cells in (starts, ends)]
    if is_named:  # beside the objects' own ids, "from" and "to" are more likely a span
        is_span = find_name(ids.name, others.columns) and not _named_ends(sheet, _SUREST_ENDS)
        return max(shares) > 0.5 and not is_span
    # Small numbers match by chance, but then no other layout has an id repeat without a time.
    is_timed = find_time({c.name: side.column(c) for c in frame[:, 1:]}) is not None
    repeats = starts.n_unique() < 0.9 * len(starts) and ends.n_unique() > len(ids) / 4
    return min(shares) > 0.8 and (ends.str.contains(r"\p{L}").any() or (repeats and not is_timed))


class EdgeParser(PairParser, tag="edges"):
    """Reads an undirected graph. Repeats add up; of the two directions, the stronger counts."""

    @classmethod
    def fit(cls, side: Side) -> Self:
        """Learn how the weights are written."""
        column = _weight_column(side)
        return cls(NumberParser.of_notation(column) if column else NumberParser())

    @classmethod
    def own_ids(cls, sheet: Sheet) -> pl.Series:
        """The nodes."""
        return _nodes(sheet)

    def links(self, side: Side) -> Links:
        """The weights of the edges."""
        nodes, weights = _nodes(side.sheet, side.ids), self._weights(side)
        origin = side.sheet.origin
        one, two = (match_ids(nodes, cells, False) for cells in _ends(side.sheet))
        is_known = (one >= 0) & (two >= 0) & ~np.isnan(weights)
        if not is_known.all():
            skipped = count_of(int((~is_known).sum()), "edge")
            side.notes.append(f"{origin}: skipped {skipped} lacking an end or a weight.")
        kept = is_known & (one != two) & (weights > 0)
        if not kept.any():
            raise InputError(f"{origin} links no two objects. Add edges, or leave it out.")
        entries = weights[kept] / weights[kept].max(), (one[kept], two[kept])
        directed = sparse.csr_array(entries, (len(nodes),) * 2)
        rows = match_ids(nodes, side.ids, False)
        return Links.of(directed.maximum(directed.T), nodes, rows, rows)

    def _weights(self, side: Side) -> Floats:
        if (column := _weight_column(side)) is None:
            return np.ones(side.sheet.frame.height)
        weights = self.numbers.parse(column).values
        are_lengths = _LENGTH_WORDS.intersection(column.header_words)
        if (wrong := weights <= 0 if are_lengths else weights < 0).any():
            raise InputError(
                f"{column.title} is not positive ({column.example(wrong)}). Remove such edges."
            )
        if are_lengths:
            side.notes.append(
                f"{column.title} holds distances, so an edge weighs 1 over its entry."
            )
        return 1 / weights if are_lengths else weights


def _weight_column(side: Side) -> Column | None:
    """The column that is called a weight, or else the only other one if it holds numbers."""
    others = list(map(side.column, side.sheet.frame.drop(end.name for end in _ends(side.sheet))))
    named = [c for c in others if (_WEIGHT_WORDS | _LENGTH_WORDS).intersection(c.header_words)]
    is_lone = len(others) == 1 and not find_time({c.cells.name: c for c in others})
    if named or (is_lone and others[0].sample and holds_numbers(others[0])):
        return (named or others)[0]
    return None
