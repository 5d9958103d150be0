"""Finding the inputs of a fit again among new ones, under any names and in any order."""

from collections.abc import Iterable, Sequence
from itertools import product

import polars as pl

from allsorts.core.names import name_key
from allsorts.core.sheet import Sheet
from allsorts.schema.declaration import InputSchema, Schema
from allsorts.schema.joining import key_in

_ROWS_SEARCHED = 2000  # for the names of a long file's variables
_ANY_LIKENESS = 1e-9


def matched(fitted: Sequence[InputSchema], sheets: Sequence[Sheet]) -> dict[int, Sheet]:
    """The sheet for each input that has one. The likest pairs go first, then the earliest."""
    pairs = product(enumerate(fitted), enumerate(sheets))
    ranked = sorted((-_likeness(each, sheet), i, j) for (i, each), (j, sheet) in pairs)
    places: dict[int, int] = {}
    for unlikeness, i, j in ranked:
        if unlikeness < 0 and i not in places and j not in places.values():
            places[i] = j
    return {i: sheets[j] for i, j in places.items()}


def table_among(schema: Schema, sheets: Sequence[Sheet], key: str | None) -> int:
    """The place of the table: the first, unless the fit had logs, whose files come in any order."""
    first = schema.inputs[0]
    keyed = [at for at, sheet in enumerate(sheets) if key_in(sheet, str(key))]
    if not (keyed and any(each.summary or each.links for each in schema.inputs)):
        return 0
    if first.is_long:
        return max(keyed, key=lambda at: _likeness(first, sheets[at]))
    logs = [each for each in schema.inputs if each.is_long]

    def fitness(at: int) -> tuple[bool, float]:
        has_columns = _keys(first.headers) <= _keys(sheets[at].frame.columns)
        return has_columns, -max((_likeness(log, sheets[at]) for log in logs), default=0)

    return max(keyed, key=fitness)


def contents_of(sheet: Sheet) -> str | None:
    """What a folder or an array holds; None for an input that has headers."""
    if sheet.path is None and sheet.frame.columns == [sheet.name]:
        dtype = sheet.frame.dtypes[0]
        return "image" if dtype == pl.Object else str(getattr(dtype, "shape", "cells"))
    return sheet.folder_of


def _likeness(fitted: InputSchema, sheet: Sheet) -> float:
    """Positive if a sheet has an input's name, or some of its columns or variables."""
    ours, theirs = name_key(fitted.name).removesuffix(" (file)"), name_key(sheet.name)
    part, by_name = fitted.part, 1.5 if ours == theirs else 0.5 if ours in theirs else 0
    if part and part.parser.is_pairwise:  # with no header to go by, it takes what is left
        return _ANY_LIKENESS + by_name
    wanted, found = _keys(part.headers if part else fitted.headers), _keys(sheet.frame.columns)
    if fitted.summary:
        wanted = _keys([*fitted.summary.headers, *(link.on for link in fitted.links)])
        wanted = wanted or _keys([str(fitted.key)])
    if part and sheet.frame.height and not (wanted := _keys(part.parser.variables)) <= found:
        found |= _words_in(sheet)
    shared = len(wanted & found) / max(len(wanted), 1)
    if fitted.holds and contents_of(sheet):
        shared = 3 if fitted.holds == contents_of(sheet) else 1
    return shared + by_name if shared or ours == theirs else 0


def _keys(names: Iterable[str]) -> set[str]:
    return set(map(name_key, names))


def _words_in(sheet: Sheet) -> set[str]:
    """The entries of the columns of text, in rows from all down the sheet."""
    rows = sheet.frame.gather_every(sheet.frame.height // _ROWS_SEARCHED | 1)
    texts = (c for c in rows.get_columns() if c.dtype in (pl.String, pl.Categorical, pl.Enum))
    return _keys(word for cells in texts for word in cells.drop_nulls().unique())
