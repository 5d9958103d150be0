"""Settling the kind of each long input, and summing up the logs among them.

This comes before the options' names are checked, since those may speak of a log's measures.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import polars as pl

from allsorts.core.errors import InputError
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.kinds.detecting import Guess, guess_input
from allsorts.parsing.base import Side
from allsorts.parsing.detection import is_counter
from allsorts.parsing.ids import has_repeats
from allsorts.parsing.long import is_log
from allsorts.parsing.summaries import Made, SummaryParser
from allsorts.schema import joining
from allsorts.schema.declaration import Schema
from allsorts.schema.inputs import GIVEN, Input, find_inputs, input_parser
from allsorts.schema.naming import expand_patterns, name_inputs, resolve_names

Value = TypeVar("Value")


def table_first(sheets: Sequence[Sheet], spec: Spec) -> list[int]:
    """The places of the inputs, with the table first, if a log and its files come in any order."""
    places = list(range(len(sheets)))
    if not spec.id or len(sheets) < 2 or sheets[0].folder_of:
        return places
    keys = [joining.key_in(sheet, spec.id) for sheet in sheets]

    def repeats(at: int) -> bool:
        key = keys[at]
        return key is not None and is_log(sheets[at], key)

    if keys[0] and not repeats(0):
        return places
    tables = (at for at in places[1:] if keys[at] and not (sheets[at].folder_of or repeats(at)))
    first = next(tables, None)
    if not keys[0]:
        log = next(filter(repeats, places), None)
        first = log and (first or log)
    elif first:
        inputs, ids, _ = find_inputs([sheets[first], sheets[0]], spec)
        first = first if _is_summed_up(_guessed(inputs, ids, spec)[0][1].guess) else None
    return [first, *(at for at in places if at != first)] if first else places


def with_logs_summed_up(inputs: Sequence[Input], ids: pl.Series, spec: Spec) -> list[Input]:
    """The inputs, with a row of measures for each object in place of each log's lines."""
    inputs, draft = _guessed(inputs, ids, spec)
    return [
        _summed_up(given, inputs[0].sheet, ids, draft) if _is_summed_up(given.guess) else given
        for given in inputs
    ]


def _guessed(inputs: Sequence[Input], ids: pl.Series, spec: Spec) -> tuple[list[Input], Spec]:
    """The inputs with a kind for each long one, and the options as far as their names are known."""
    inputs = [replace(given, names={}) for given in inputs]
    if not any(given.is_side and given.key for given in inputs):
        return inputs, spec
    aliases = name_inputs(inputs)
    columns = [name for name in aliases.values() if name != inputs[0].key]
    spec = resolve_names(expand_patterns(spec, columns), aliases, may_lack=True)
    for given in inputs:
        if not (given.is_side and given.key) or given.sheet.folder_of or given.part in spec.ignore:
            continue
        if _is_summed_up(told := Guess(spec.kinds.get(given.part), GIVEN)):
            given.guess = told
            continue
        claimed = {*spec.kinds, *spec.ignore, *spec.set_aside} - {given.part}
        claimed |= {name for header, name in given.names.items() if is_counter(header)}
        side = given.beside(inputs[0].sheet, ids, spec, [], claimed)
        if not has_repeats(side.owners, len(ids)):
            continue
        side.columns = {h: column for h, column in side.columns.items() if not column.is_nested}
        own = (Guess(kind, GIVEN) for kind in _by_header(spec.kinds, given.names).values())
        told = told if told.kind else next(filter(_is_summed_up, own), told)
        given.guess = told if told.kind else guess_input(side, is_pairwise=False)
    return inputs, spec


def _is_summed_up(guess: Guess | None) -> bool:
    parser = input_parser(guess.kind) if guess else None
    return parser is not None and issubclass(parser, SummaryParser)


def _summed_up(given: Input, table: Sheet, ids: pl.Series, spec: Spec) -> Input:
    sheet, notes, guess = given.sheet, list[str](), given.guess
    assert guess is not None
    parser = input_parser(guess.kind)
    assert parser is not None and issubclass(parser, SummaryParser)  # noqa: PT018
    ignored = spec.ignored
    side = given.beside(table, ids, spec, notes, ignored)
    joining.note_strangers(side, table)
    # What is set aside must be one value for each object, and can have no other job.
    apart = [h for h, name in given.names.items() if name in spec.set_aside]
    summary = parser.learn(side, _by_header(spec.kinds, given.names), apart)
    for header in summary.made.keys() & apart:
        raise joining.changes_within_ids(header, sheet)
    unread = {h: Made(None, "ignored") for h, name in given.names.items() if name in ignored}
    made, sheet = unread | summary.made, measured(summary.parser, side).sheet
    frame = sheet.frame
    order = [*(h for h in made if h in frame), *(h for h in frame.columns if h not in made)]
    blanks = (pl.lit(None).alias(header) for header in made if header not in frame)
    notes = [*sheet.notes, f"{sheet.origin} is read as a log, {summary.reason}.", *notes]
    return replace(
        given,
        sheet=replace(sheet, frame=frame.select(*order, *blanks), notes=tuple(notes)),
        guess=Guess(guess.kind, f"{guess.reason}: {summary.reason}"),
        summary=summary._replace(made=made),
        owners=np.empty(0, int),
        memos={},
    )


def _by_header(options: Mapping[str, Value], names: Mapping[str, str]) -> dict[str, Value]:
    return {header: options[name] for header, name in names.items() if name in options}


def with_weights_shared(spec: Spec, log: str, fields: Collection[str]) -> Spec:
    """The options with a log's weight given to each of its fields."""
    weights = dict(spec.weights)
    if log in fields or (weight := weights.pop(log, None)) is None:
        return spec
    return replace(spec, weights=weights | {n: weight * weights.get(n, 1) for n in fields})


def check_as_of(schema: Schema, spec: Spec) -> None:
    """Refuse a day from which nothing could be counted."""
    parsers = (each.part.parser if each.part else each.summary for each in schema.inputs)
    if spec.as_of and not any(parser and parser.is_dated for parser in parsers):
        raise InputError(
            f"The option as_of is {spec.as_of}, but no input has dated rows for each id. Leave "
            "it out, or name the column of dates in a log's 'time' setting."
        )


def measured(parser: SummaryParser, side: Side) -> Side:
    """A log as a sheet with a row for each object, which bears the number of its last line."""
    rows, owned = np.full(len(side.ids), -1), np.flatnonzero(side.owners >= 0)
    rows[side.owners[owned]] = owned
    sheet = joining.align(replace(side.sheet, frame=pl.DataFrame()), rows)
    return replace(side, sheet=replace(sheet, frame=parser.summarise(side)))


def without_lines(parser: SummaryParser, whole: Side) -> Side:
    """A log in which none of the objects has a line."""
    frame = pl.DataFrame(schema=dict.fromkeys(parser.headers, pl.String))
    return replace(whole, sheet=replace(whole.sheet, frame=frame, rows=None), columns={})
