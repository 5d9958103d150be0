"""Reading sequences from a table: a span of columns, or cells that are lists or paths."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self

import msgspec
import numpy as np
import polars as pl

from allsorts.core.arrays import Ints, evenly_spread
from allsorts.core.errors import InputError
from allsorts.core.values import States
from allsorts.kinds.sequence.roles import FEW_STATES
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import Column, as_strings
from allsorts.parsing.labels import LabelParser
from allsorts.parsing.numbers import plain_numbers

_ARROWS = "-->", "->", "=>", "→", ">>", "»", ">"
_OTHER_MARKS = "|", ";", ",", "-", "/", " "  # tags and codes have them too, so the user must say
_ARROW = re.compile(rf"[^\s<>=-]\s*({'|'.join(_ARROWS)})\s*[^\s<>=]")
_NUMBERED = re.compile(r"(\D*)(\d+)(\D*)")
_LISTS_SEEN = 500


def holds_paths(column: Column) -> bool:
    """Whether the cells are whole sequences, as against single states."""
    if column.cells.dtype != pl.String:
        return column.is_nested
    return plain_numbers(column) is None and column.share(_ARROW) >= 0.3


def why_paths(column: Column) -> str | None:
    """Why a column holds sequences, if it does.

    A set of tags repeats none, and a trail of categories such as "Home > Garden" has each at a
    depth of its own.
    """
    cells = column.cells
    if cells.dtype == pl.List(pl.String):
        lists = cells[evenly_spread(len(cells), _LISTS_SEEN)].drop_nulls().to_list()
        n_states = len({state for states in lists for state in states})
        repeat = 2 * sum(len(set(states)) < len(states) for states in lists) > len(lists)
        return "lists in which a few states recur" if repeat and n_states <= FEW_STATES else None
    if cells.dtype != pl.String or "separator" in column.settings or not holds_paths(column):
        return None
    arrow, depths = _separator(column), defaultdict[str, list[int]](list)
    for path in column.sample:
        for depth, state in enumerate(path.split(arrow)):
            depths[state.strip().lower()].append(depth)
    n_moving = sum(len(each) for each in depths.values() if len(set(each)) > 1)
    is_path = 3 * n_moving > sum(map(len, depths.values())) and not column.share(re.compile("<"))
    return f"paths of states, separated by {arrow!r}" if is_path else None


class PathParser(ColumnParser, tag="paths"):
    """Reads a state from each column of a span, each item of a list, or each piece of a path."""

    accepts: ClassVar = {"separator": Annotated[str, msgspec.Meta(min_length=1)]}

    separator: str
    labels: LabelParser

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Learn the separator, and how the states are spelled."""
        separator = column.settings.get("separator") or _separator(column)
        return cls(separator, LabelParser.fit(_steps(column, separator)[1]))

    def settings(self) -> dict[str, Any]:
        """Those of the states."""
        return self.labels.settings()

    def parse(self, column: Column) -> States:
        """The sequences."""
        owners, steps = _steps(column, self.separator)
        states = States.of(owners, self.labels.parse(steps), len(column.cells))
        is_span = column.cells.dtype == pl.Struct
        return replace(states, axis="", ticks=_in_order(column)) if is_span else states


def _separator(column: Column) -> str:
    """The first mark that a good share of the cells hold."""
    if column.is_nested or not column.sample:
        return ">"
    for mark in (*_ARROWS, *_OTHER_MARKS):
        if column.share(re.compile(re.escape(mark))) >= 0.2:
            return mark
    raise InputError(
        f"{column.title} has one state in each cell, so it is no sequence. Name the first and "
        "last of several columns, as in --kind jan..dec=sequence, or give its 'separator' setting."
    )


def _in_order(column: Column) -> tuple[str, ...]:
    """The headers of a span: by their numbers if only those differ, and else as they stand."""
    headers = column.cells.struct.fields
    found = {header: parts for header in headers if (parts := _NUMBERED.fullmatch(header))}
    if len(found) == len(headers) and len({parts.group(1, 3) for parts in found.values()}) == 1:
        numbers = [int(found[header][2]) for header in headers]
        if numbers != sorted(numbers, reverse=True):  # as against a countdown
            headers = sorted(headers, key=lambda header: int(found[header][2]))
    return tuple(headers)


def _steps(column: Column, separator: str) -> tuple[Ints, Column]:
    """The row of each step, and a column of all the steps, row after row."""

    def split() -> tuple[Ints, Column]:
        lists, rows = _lists(column, separator), column.sheet.rows
        lengths = lists.list.len().fill_null(0).to_numpy()
        owners = np.repeat(np.arange(len(lists)), lengths)
        cells = as_strings(lists.filter(lengths > 0).explode()).head(len(owners))
        sheet = replace(column.sheet, rows=pl.Series(owners) if rows is None else rows[owners])
        return owners, replace(column.holding(cells.alias(column.cells.name)), sheet=sheet)

    return column.remembered(("steps", separator), split)


def _lists(column: Column, separator: str) -> pl.Series:
    cells = column.cells
    if cells.dtype == pl.Struct:
        steps = pl.DataFrame(list(map(as_strings, cells.struct.unnest()[list(_in_order(column))])))
        return steps.select(pl.concat_arr(pl.all()).arr.to_list()).to_series()
    if isinstance(cells.dtype, pl.List | pl.Array) and not cells.dtype.inner.is_nested():
        return cells.cast(pl.List(cells.dtype.inner))
    if column.is_nested:
        raise InputError(f"{column.title} does not hold lists of states. Give it another kind.")
    bare = column.strings.str.strip_chars().str.replace(r"^\[(.*)\]$", "$1")
    return bare.str.split(separator).list.eval(pl.element().str.strip_chars(" '\""))
