"""A sample of a table's rows, with the rows of side inputs that belong to them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np
import polars as pl

from allsorts.core.errors import InputError, count_of, unknown
from allsorts.core.names import find_name
from allsorts.core.settings import Count, checked
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.io.sources import open_inputs
from allsorts.parsing.columns import GAPS, as_strings
from allsorts.parsing.labels import label_key
from allsorts.schema.ids import find_id
from allsorts.schema.joining import id_columns
from allsorts.tools.reservoirs import BiasedReservoir, Reservoir, stratified
from allsorts.tools.streams import Row, Stream


@dataclass(frozen=True)
class Drawn:
    """The rows chosen from each input, the table first."""

    sheets: list[Sheet]
    places: list[list[int]]
    frames: list[pl.DataFrame]
    weights: list[float] | None  # how many rows of the table each chosen one stands for
    n_seen: int
    notes: list[str]

    def weighted(self, table: Any, name: str | None) -> Any:
        """The chosen rows, in polars or pandas, with a column of weights if it is given a name."""
        if name is None:
            return table
        if self.weights is None:
            raise InputError("A time-biased sample has no weights. Ask for one or the other.")
        if name in table.columns:
            raise InputError(f"The table has a column {name!r}. Give the weights another name.")
        column = {name: np.array(self.weights)}
        return (
            table.with_columns(**column)
            if isinstance(table, pl.DataFrame)
            else table.assign(**column)
        )


def draw(sources: Sequence[Any], spec: Spec, **settings: Any) -> Drawn:
    """Draw a sample in one pass over each input. `allsorts.sample` describes the settings."""
    return _sampled(sources, spec, **checked(_sampled, settings, "sample"))


def _sampled(
    sources: Sequence[Any],
    spec: Spec,
    *,
    n: Count,
    by: str | None = None,
    equal: bool = False,
    mean_age: Count | None = None,
) -> Drawn:
    if (mean_age and by) or (equal and not by):
        raise InputError(
            "Stratify by a column (equally, if you like) or give a mean age, not both."
            if by
            else "Equal strata need a column to stratify by. Name one."
        )
    if mean_age and mean_age < n:
        raise InputError(f"{n:,} rows cannot have a mean age of {mean_age:,}. Give {n:,} or more.")
    table, *sides = streams = list(map(Stream, open_inputs(sources, {}, spec)))
    sheets = [stream.sheet for stream in streams]
    id_name = find_id(sheets, spec)
    keys = [_key(side.sheet, table.sheet, id_name) for side in sides]
    rng = Random(spec.seed)
    strata = _strata(table, n, by, equal, mean_age, rng)
    weighted = sorted((row, s.seen / len(s.kept)) for s in strata for row in s.kept)
    chosen, n_seen = [[row for row, _ in weighted]], sum(stratum.seen for stratum in strata)
    frames = [table.frame_of(chosen[0])]
    notes = list(table.notes)
    if id_name and table.sheet.frame[id_name].is_duplicated().any():
        notes.append(f"{id_name!r} repeats in {sheets[0].origin}. Its rows were drawn one by one.")
    if len(weighted) < n:
        why = "a time-biased sample fills slowly" if len(weighted) < n_seen else "that is all"
        notes.append(f"The sample has {count_of(len(weighted), 'row')}, not {n:,}: {why}.")
    for side, key in zip(sides, keys, strict=True):
        if id_name and key:
            chosen.append(_with_ids(side.rows(key), frames[0][id_name], table))
        else:
            places = {place for place, _ in chosen[0]}
            chosen.append([row for row in side.rows(None) if row[0] in places])
        frames.append(side.frame_of(chosen[-1]))
        notes += side.notes
        if not chosen[-1]:
            notes.append(f"No row of {side.sheet.origin} belongs to the sample.")
    weights = None if mean_age else [weight for _, weight in weighted]
    kept = [[place for place, _ in rows] for rows in chosen]
    return Drawn(sheets, kept, frames, weights, n_seen, notes)


def _strata(
    table: Stream, n: int, by: str | None, equal: bool, mean_age: int | None, rng: Random
) -> list[Reservoir[Row]]:
    columns = table.sheet.frame.columns
    if by is not None and find_name(by, columns) is None:
        raise unknown(f"column in {table.sheet.origin}:", by, columns)
    rows = table.rows(by and find_name(by, columns))
    if by is not None:
        return list(stratified(rows, lambda row: _stratum(row[1][0]), n, equal, rng).values())
    one: Reservoir[Row] = (
        BiasedReservoir(n, rng, mean_age=mean_age) if mean_age else Reservoir(n, rng)
    )
    for row in rows:
        one.offer(row)
    return [one]


@lru_cache(maxsize=4096)
def _stratum(cell: str) -> str:
    """The spellings of one label are one stratum, and so are all gaps."""
    key = label_key(cell)
    return "" if key in GAPS else key


def _with_ids(rows: Iterable[Row], drawn: pl.Series, table: Stream) -> list[Row]:
    """The rows with a drawn id, in any spelling that is not the id of another object."""
    typed = set(as_strings(drawn).drop_nulls().str.strip_chars())
    loose = set(map(_loose, typed))
    found = [row for row in rows if _loose(row[1][0]) in loose]
    if respelled := {cells[0].strip() for _, cells in found} - typed:
        others = respelled.intersection(cells[0].strip() for _, cells in table.rows(drawn.name))
        return [row for row in found if row[1][0].strip() not in others]
    return found


def _loose(cell: str) -> str:
    return cell.strip().lower().removesuffix(".0")


def _key(side: Sheet, table: Sheet, id_name: str | None) -> str | None:
    """The column by which a side input joins the table, or None if they match row by row."""
    if side.folder_of:
        raise InputError(f"{side.origin} is a folder. Leave it out: it joins the sample as it is.")
    named = id_columns(side)
    key = id_name and (find_name(id_name, side.frame.columns) or next(iter(named), None))
    is_array = side.path is None and side.frame.columns == [side.name]
    if not key and not is_array and (id_name or named):
        raise InputError(
            f"{side.origin} and {table.origin} share no id column. "
            "Give both one with the same header, and name it with --id."
        )
    return key
