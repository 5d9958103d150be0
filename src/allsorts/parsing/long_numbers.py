"""What a long input's numbers show of their use, whatever their headers."""

from collections.abc import Mapping

import numpy as np

from allsorts.core.arrays import Floats, Ints

_ROUGH = 4  # times the noise of counting
_LONG_CODE = 1e5
_GLANCED_ROWS, _LEAST_STEPS = 2000, 10


def are_dealt_out(values: Floats) -> bool:
    """Whether whole numbers are codes, by how they are spread.

    Neighbouring measurements are about as common as each other, and neighbouring codes are not. Nor
    do long measurements recur exactly. Prices and pack sizes may, but most are small or round.
    """
    levels, counts = np.unique(values, return_counts=True)
    is_round = (values % 5 == 0) | (values % 10 == 9) | (values % 6 == 0)
    if len(levels) < 8 or levels[0] < 0 or np.median(values) < 20 or is_round.mean() > 0.7:
        return False
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
    if middle > _LONG_CODE and len(levels) < min(0.8 * len(values), (high - low) / 10):
        return True
    following = np.where(np.diff(levels) == 1, counts[1:], 0)
    return bool(np.median((counts[:-1] - following) ** 2 / (counts[:-1] + following)) > _ROUGH)


def find_intervals(owners: Ints, numbers: Mapping[str, Floats]) -> tuple[str, str] | None:
    """The start and the end of spells of uneven length, each over before its object's next."""
    if len(numbers) < 2:
        return None
    rows = np.argsort(owners, kind="stable")[:_GLANCED_ROWS]
    owners, table = owners[rows], np.array([values[rows] for values in numbers.values()])
    for header, starts in zip(numbers, table, strict=True):
        order = np.lexsort([starts, owners])
        is_step = (np.diff(owners[order]) == 0) & (np.diff(starts[order]) > 0)
        before, after = order[:-1][is_step], order[1:][is_step]
        if len(before) < _LEAST_STEPS:
            continue
        fits = (starts[before] < table[:, before]) & (table[:, before] <= starts[after])
        ends = int(fits.mean(axis=1).argmax())
        if fits[ends].mean() > 0.9 and len(np.unique((table[ends] - starts).round(6))) > 3:
            return header, list(numbers)[ends]
    return None
