"""One unit for each variable, where a column gives each reading's own."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.errors import InputError
from allsorts.core.names import find_name
from allsorts.parsing.columns import GAPS, Column
from allsorts.parsing.units import conversion


def usual_units(column: Column, codes: Ints, names: Sequence[str]) -> dict[str, str]:
    """The commonest unit of each variable that has one. The code -1 is for no reading."""
    counts: dict[str, Counter[str]] = {}
    for name, unit, _, count in _pairs(column, codes, names)[1]:
        counts.setdefault(name, Counter())[unit] += count
    return {name: min(own, key=lambda unit: (-own[unit], unit)) for name, own in counts.items()}


def in_fitted_units(
    numbers: Floats, column: Column, codes: Ints, names: Sequence[str], fitted: Mapping[str, str]
) -> Floats:
    """The readings in the units of a fit. One with an empty cell for its unit is left as it is."""
    keys, pairs = _pairs(column, codes, names)
    changes = {}
    for name, unit, key, _ in pairs:
        wanted = fitted.get(find_name(name, fitted) or name, unit)
        if (change := conversion(unit, wanted)) is None:
            raise InputError(
                f"{name!r} has readings in {unit}, which do not convert to its usual {wanted} "
                f"(column {column.cells.name!r} of {column.sheet.origin}, "
                f"first: {column.example(keys == key)}). Give all its readings "
                "in one unit."
            )
        if change != (1, 0):
            changes[key] = change
    if not changes:
        return numbers
    rows: Mask = np.isin(keys, list(changes))
    factors, shifts = np.array(list(changes.values()))[np.searchsorted(list(changes), keys[rows])].T
    numbers = numbers.copy()
    numbers[rows] = numbers[rows] * factors + shifts
    column.note(rows, "in another unit than the variable's usual one", ", converted to it.")
    return numbers


def _pairs(
    column: Column, codes: Ints, names: Sequence[str]
) -> tuple[Ints, Iterator[tuple[str, str, int, int]]]:
    """A key for each row; and each variable and unit that occur, with their key and count."""
    entries, units = column.distinct
    keys = np.where(codes < 0, -1, codes.astype(np.int64) * len(entries) + units)
    found = zip(*(each.tolist() for each in np.unique(keys, return_counts=True)), strict=True)
    return keys, (
        (names[key // len(entries)], unit, key, count)
        for key, count in found
        if key >= 0 and (unit := entries[key % len(entries)]).lower() not in GAPS
    )
