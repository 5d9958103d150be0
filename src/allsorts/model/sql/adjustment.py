"""`TableAdjustment` in SQL: the confounders' effects, taken out of each field's coordinates."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.sql import NotInSqlError, Steps, case, number, total
from allsorts.parsing.base import ColumnParser
from allsorts.space.adjustment import TableAdjustment, is_score
from allsorts.space.confounders import Confounder, Spline
from allsorts.space.effects import Effects
from allsorts.space.table import Table

# From a column of a table of effects, to an object's own effect.
Effect: TypeAlias = Callable[[Floats], str]


def effect_of(
    steps: Steps, read: Sequence[tuple[Confounder, ColumnParser, Sequence[str]]]
) -> Effect:
    """The sum of the effects of some confounders, each given with its parser and its cells."""
    each = [_own_effect(steps, *one) for one in read]
    ends = np.cumsum([confounder.n_rows for confounder, *_ in read])[:-1]
    return lambda column: total(
        effect(own) for effect, own in zip(each, np.split(column, ends), strict=True)
    )


def adjusted(
    steps: Steps, table: Table, adjustment: TableAdjustment, effect: Effect, scores: Sequence[str]
) -> list[str]:
    """The table's columns, before its axes centre and scale them."""
    columns: list[str] = []
    n_numbers = n_levels = 0
    fields = zip(table.fields.values(), scores, is_score(table, adjustment.axes), strict=True)
    for kind, score, is_single in fields:
        own = [score] if is_single else kind.coordinates_sql(score)
        if kind.is_categorical and adjustment.of_levels:
            columns += _levelled(steps, adjustment.of_levels, effect, n_levels, score, len(own))
            n_levels += len(own)
        elif effects := adjustment.of_numbers:
            own = [_removed(steps, effects, effect, n_numbers + at, x) for at, x in enumerate(own)]
            columns += kind.coordinates_sql(own[0]) if is_single else own
            n_numbers += len(own)
    return columns


def _own_effect(
    steps: Steps, confounder: Confounder, parser: ColumnParser, cells: Sequence[str]
) -> Effect:
    if isinstance(confounder, Spline):
        return _along(steps, confounder, parser.number_sql(steps, cells))
    try:
        row = parser.label_sql(steps, cells, confounder.levels)
    except NotInSqlError:  # its levels are numbers
        codes = ((number(float(level)), at) for at, level in enumerate(confounder.levels))
        row = steps.let(case(codes, of=parser.number_sql(steps, cells)))
    return lambda own: case(enumerate(map(number, own[:-1])), row, otherwise=number(own[-1]))


def _along(steps: Steps, curve: Spline, value: str) -> Effect:
    lowest, highest = number(curve.lowest), number(curve.highest)
    ends = [(f"{value} < {lowest}", lowest), (f"{value} > {highest}", highest)]
    x = steps.let(case(ends, otherwise=value))
    tests = [*(f"{x} < {number(knot)}" for knot in curve.knots[1:-1]), f"{x} IS NOT NULL"]

    def effect(own: Floats) -> str:
        lines = (
            f"{number(low)} + ({x} - {number(start)}) * {number((high - low) / (end - start))}"
            for (start, low), (end, high) in pairwise(zip(curve.knots, own, strict=False))
        )
        return case(zip(tests, lines, strict=True), otherwise=number(own[-1]))

    return effect


def _removed(steps: Steps, effects: Effects, effect: Effect, at: int, value: str) -> str:
    mean, gain = number(effects.means[at]), number(effects.gains[at])
    left = f"({value} - {mean} - ({effect(effects.shifts[:, at])}))"
    return steps.let(f"{mean} + {gain} * {left} / EXP({effect(effects.log_spreads[:, at])})")


def _levelled(
    steps: Steps, effects: Effects, effect: Effect, first: int, code: str, width: int
) -> list[str]:
    """As `levelled`: an object gives up the excess of its level to those that fall short."""

    def positive(value: str) -> str:
        value = steps.let(value)
        return steps.let(case([(f"{value} > 0", value)], otherwise=0))

    usual = [number(mean) for mean in effects.means[first : first + width]]
    expected = [
        positive(f"{mean} + {effect(effects.shifts[:, first + at])}")
        for at, mean in enumerate(usual)
    ]
    whole = steps.let(total([*expected, "1e-12"]))
    pairs = list(zip(usual, expected, strict=True))
    short = [positive(f"{mean} * {whole} - {own}") for mean, own in pairs]
    lacking = steps.let(total([*short, "1e-12"]))
    level = steps.let(case([(f"{code} >= {width}", width - 1)], otherwise=code))
    shares = (
        case([(f"{own} > {mean} * {whole}", f"{mean} * {whole} / {own}")], otherwise=1)
        for mean, own in pairs
    )
    kept = steps.let(case(enumerate(shares), of=level))
    return [
        case([(f"{level} = {at}", kept)], otherwise=f"(1 - {kept}) * {gets} / {lacking}")
        for at, gets in enumerate(short)
    ]
