"""Numbers that were worked out from several others: sums, differences, products and ratios."""

from collections.abc import Sequence

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.model.redundancy.columns import SURE, Suspect

_ROUNDING = 1e-4  # of a column's variance: what keeping three digits leaves unexplained
_NEAR_COPY = 0.98  # a squared correlation. Neighbours on a smooth curve predict each other too
_LEAST_TERM = 0.03  # a standardised coefficient; less is within the rounding


def formulas(columns: Sequence[Suspect]) -> dict[str, list[str]]:
    """Each number that is linear in others, as they are or in logarithms, with those others."""
    numbers = [column for column in columns if column.is_number]
    found = _linear({column.name: column.values for column in numbers}, numbers)
    rest = [c for c in numbers if c.name not in found and not (c.values < 0).any()]
    logs = {c.name: np.log(np.where(c.values > 0, c.values, np.nan)) for c in rest}
    return found | _linear(logs, numbers)


def _linear(columns: dict[str, Floats], numbers: Sequence[Suspect]) -> dict[str, list[str]]:
    """Regress each column on those before it, over the rows that have them all."""
    names, table = _complete(columns)
    if len(names) < 3:
        return {}
    correlations = np.atleast_2d(np.corrcoef(table.T))
    users = {c.name for c in numbers if c.is_users}
    found, basis = dict[str, list[str]](), list[int]()
    for at in range(len(names)):
        own = correlations[basis, at]
        slopes = np.linalg.solve(correlations[np.ix_(basis, basis)], own)
        if 1 - own @ slopes > _ROUNDING:
            basis.append(at)
            continue
        terms = {
            b: slope for b, slope in zip(basis, slopes, strict=True) if abs(slope) > _LEAST_TERM
        }
        result = _result_among(terms | {at: -1.0})
        if result is not None and names[result] not in users and max(own**2) < _NEAR_COPY:
            found[names[result]] = [names[term] for term in (*terms, at) if term != result]
            basis = [each for each in (*basis, at) if each != result]
    return found


def _complete(columns: dict[str, Floats]) -> tuple[list[str], Floats]:
    """The fullest columns, for as long as their shared rows are too many to fit by chance."""
    kept, rows = set[str](), np.array(True)
    for name in sorted(columns, key=lambda name: np.isnan(columns[name]).sum()):
        shared = rows & ~np.isnan(columns[name])
        if shared.sum() > SURE + 2 * len(kept):
            kept, rows = kept | {name}, shared
    names = [name for name in columns if name in kept and np.ptp(columns[name][rows]) > 0]
    table = np.array([columns[name][rows] for name in names]).T
    return names, table / np.abs(table).max(axis=0, initial=0)  # squares could overflow


def _result_among(terms: dict[int, float]) -> int | None:
    """Which term of a sum that is constant was worked out: a total of many, or else the last."""
    rising, falling = ([at for at in terms if terms[at] * sign > 0] for sign in (1, -1))
    if not rising:
        return None  # shares of a whole, of which none comes from the others
    return rising[0] if len(rising) == 1 and len(falling) > 2 else max(terms)
