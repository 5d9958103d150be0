"""Offering a column or an input to each kind in turn."""

from typing import NamedTuple

import numpy as np
import polars as pl

from allsorts.core.sheet import SUBFOLDER
from allsorts.kinds import BUILT_IN, Scalar
from allsorts.parsing import detection
from allsorts.parsing.base import Side
from allsorts.parsing.bookkeeping import why_bookkeeping
from allsorts.parsing.columns import Column
from allsorts.parsing.numbers import plain_numbers

_FEW_VALUES = 11  # as a scale from 0 to 10 has


class Guess(NamedTuple):
    """A kind, or None for a column to leave out, and why."""

    kind: str | None
    reason: str


def guess_column(column: Column, *, is_outcome: bool, is_asked_for: bool) -> Guess:
    """The kind that a person would give a column. An outcome is never left out."""
    if not (is_outcome or is_asked_for) and (reason := why_bookkeeping(column)):
        return Guess(None, reason)
    if is_outcome and column.sheet.folder_of and column.cells.name == SUBFOLDER:
        return Guess("category", "where each file lies")
    if column.cells.name in column.spec.survival[:1] and not detection.holds_dates(column):
        return Guess("number", "the time of survival")
    guess = _first_taker(column)
    if is_outcome and guess.kind == "number" and _has_few_whole_values(column):
        return Guess("category", "an outcome with a few whole numbers, which has shares")
    if guess.kind is None and is_outcome:
        return Guess("number" if detection.holds_numbers(column) else "category", "an outcome")
    return guess


def guess_confounder(column: Column) -> Guess:
    """One number or label for each object, even if a site's name reads like a text or tags."""
    guess = guess_column(column, is_outcome=True, is_asked_for=True)
    is_plain = issubclass(BUILT_IN[str(guess.kind)], Scalar) or column.is_nested
    return Guess(guess.kind if is_plain else "category", "adjusted for")


def _has_few_whole_values(column: Column) -> bool:
    """Whether numbers may be codes or grades, whose mean would say little."""
    values = detection.whole_numbers(column)
    if values is None or len(np.unique(values[:1000])) > _FEW_VALUES:
        return False
    return len(np.unique(values)) <= min(_FEW_VALUES, len(values) // 2)


def _first_taker(column: Column) -> Guess:
    for name, kind in BUILT_IN.items():
        if reason := kind.declared(column):
            return Guess(name, reason)
    if column.cells.dtype == pl.Binary:
        return Guess(None, "it holds raw bytes")
    if plain_numbers(column) is None and column.share(detection.URL) >= 0.5:
        return Guess(None, "it holds web addresses, which are never fetched")
    for name, kind in BUILT_IN.items():
        if reason := kind.detect(column):
            return Guess(name, reason)
    is_name = detection.why_codes(column) or detection.is_serial(column)
    if detection.counts_rows(column) and not is_name:
        return Guess(None, "it counts the rows")
    return Guess(None, "it is an identifier, as nearly every entry differs")


def guess_input(side: Side, *, is_pairwise: bool) -> Guess | None:
    """The kind of an input as a whole, among those that are about pairs or those that are not."""
    for name, kind in BUILT_IN.items():
        is_asked = kind.input_parser and kind.input_parser.is_pairwise == is_pairwise
        if is_asked and (reason := kind.detect_input(side)):
            return Guess(name, reason)
    return None
