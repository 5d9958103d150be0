"""The weighted mean of per-field differences, over the fields that two rows share.

Whether two categories differ, and whether a field is shared, are both questions of yes or no. They
are counted in bytes, four times as many at once as floats, and weighted afterwards.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.kernels.jit import lean_kernel, subroutine

_TILE = 8192  # columns laid out at a time; long loops gain more than the first-level cache would
_FEW_COLUMNS = 64  # fewer do not fill a vector of bytes
_GAP, _NO = 0, 1  # a category's mark is its code plus one, and any number is marked as code 0
_AT_ONCE = 6  # numbers added in one pass, which saves most loads and stores of the running sum
_FULLEST = 255  # what a byte can count


class _Fields(NamedTuple):
    weights: Floats
    caps: Floats
    asymmetric: Mask
    by_weight: Ints
    numeric: Ints
    limits: Floats  # the weighted caps of the numeric fields, padded to a multiple of `_AT_ONCE`
    is_capped: bool


@dataclass(frozen=True)
class GowerFields:
    """How each field counts. Rows are already scaled, with NaN for a gap."""

    weights: Floats
    caps: Floats  # the largest difference; exactly 1 declares category codes: 0, 1, 2...
    asymmetric: Mask  # categories of 0 and 1 in which two zeros are no evidence

    def distances(self, rows: Floats, by_field: Floats, out: Floats | None = None) -> Floats:
        """Distances from ``rows`` to the columns of ``by_field``; NaN where no field is shared."""
        if out is None:
            out = np.empty((len(rows), by_field.shape[1]), np.float32)
        if by_field.shape[1] < min(_FEW_COLUMNS, len(rows)):
            out[:] = self.distances(by_field.T, rows.T).T
            return out
        fields = self._for_kernels
        codes = rows[:, fields.caps == 1], by_field[fields.caps == 1]
        mark = np.uint32 if any((side >= _FULLEST).any() for side in codes) else np.uint8
        rows, by_field = (np.ascontiguousarray(side, np.float32) for side in (rows, by_field))
        n_fields, values = len(by_field), np.zeros(len(fields.limits), np.float32)
        for start in range(0, by_field.shape[1], _TILE):
            width = min(_TILE, by_field.shape[1] - start)
            numbers = np.zeros((len(values), width), np.float32)
            marks: Ints = np.empty((n_fields, width), mark)
            tile = marks, numbers, np.empty(n_fields, bool)
            _lay_out(by_field, start, fields.weights, fields.caps, *tile)
            sums = np.zeros(width, np.float32), np.zeros(width, np.float32)
            counts = np.zeros(width, np.uint8), np.zeros(width, np.uint8)
            _gower(rows, *fields, *tile, values, *sums, *counts, start, out)
        return out

    @cached_property
    def _for_kernels(self) -> _Fields:
        weights, caps = _exactly_summable(self.weights), self.caps.astype(np.float32)
        by_weight, numeric = np.argsort(weights, kind="stable"), np.flatnonzero(caps != 1)
        limits = np.zeros(max(1, -(-len(numeric) // _AT_ONCE)) * _AT_ONCE, np.float32)
        limits[: len(numeric)] = weights[numeric] * caps[numeric]
        is_capped = bool(np.isfinite(caps[numeric]).any())
        return _Fields(weights, caps, self.asymmetric, by_weight, numeric, limits, is_capped)


def _exactly_summable(weights: Floats) -> Floats:
    """The weights on a grid so coarse that float32 adds them without rounding, in any order.

    The kernel's order depends on where a tile has gaps, and its answers must not.
    """
    step = 2.0 ** (np.ceil(np.log2(weights.sum())) - 23)
    return np.ceil(weights / step).astype(np.float32)


@subroutine
def _in_registers(values: Floats, at: int) -> Any:
    """`_AT_ONCE` values as a tuple, which unlike an array is not read again for each column."""
    first, second, third = values[at], values[at + 1], values[at + 2]
    return first, second, third, values[at + 3], values[at + 4], values[at + 5]


@subroutine
def _differences(own: Any, caps: Any, numbers: Floats, first: int, at: int, is_plain: bool) -> Any:
    """The sum of `_AT_ONCE` capped differences. Without gaps or caps it takes half the steps."""
    total = zero = np.float32(0)
    for slot in range(_AT_ONCE):
        difference = abs(own[slot] - numbers[first + slot, at])
        if not is_plain:
            difference = difference if difference > 0 else zero
            difference = difference if difference < caps[slot] else caps[slot]
        total = total + difference if slot else difference
    return total


@subroutine
def _pay_in(counts: Ints, weight: np.float32, sums: Floats) -> None:
    """Add the counts to the sums at their weight, and start them afresh."""
    for at in range(len(counts)):
        sums[at] += weight * np.float32(counts[at])
        counts[at] = 0


@lean_kernel
def _lay_out(
    by_field: Floats,
    start: int,
    weights: Floats,
    caps: Floats,
    marks: Ints,
    numbers: Floats,
    is_whole: Mask,
) -> None:
    """Fill in a tile's marks, its weighted numbers, and which of its fields have no gap."""
    slot, width = 0, marks.shape[1]
    for field in range(len(by_field)):
        others, gaps, is_coded = by_field[field, start:], 0, caps[field] == 1
        for at in range(width):
            code = others[at] if is_coded else np.float32(0)
            marks[field, at] = np.int32(code) + 1 if others[at] == others[at] else _GAP
            gaps += others[at] != others[at]
        is_whole[field] = gaps == 0
        if not is_coded:
            for at in range(width):
                numbers[slot, at] = weights[field] * others[at]
            slot += 1


@lean_kernel
def _gower(
    rows: Floats,
    weights: Floats,
    caps: Floats,
    asymmetric: Mask,
    by_weight: Ints,
    numeric: Ints,
    limits: Floats,
    is_capped: bool,
    marks: Ints,
    numbers: Floats,
    is_whole: Mask,
    values: Floats,
    total: Floats,
    shared: Floats,
    n_unlike: Ints,
    n_shared: Ints,
    start: int,
    out: Floats,
) -> None:
    """The distances to one tile. The four running sums are 0 before and after each row."""
    width, mark_of, zero = marks.shape[1], marks.dtype.type, np.float32(0)
    for row in range(len(rows)):
        # Fields of one weight are counted together. The last counts are paid in further down.
        shared_by_all = weight = zero
        has_unlike, has_shared, is_plain = False, False, not is_capped
        for place in range(len(by_weight)):
            field = by_weight[place]
            if weights[field] != weight or place % _FULLEST == 0:
                if has_unlike:
                    _pay_in(n_unlike, weight, total)
                if has_shared:
                    _pay_in(n_shared, weight, shared)
                has_unlike = has_shared = False
            value, weight = rows[row, field], weights[field]
            counts_for_all = is_whole[field] and not asymmetric[field]
            is_plain &= value == value and counts_for_all
            if value == value:
                mark = mark_of(value + 1 if caps[field] == 1 else _NO)
                if caps[field] == 1:
                    has_unlike = True
                    for at in range(width):
                        n_unlike[at] += (marks[field, at] != mark) & (marks[field, at] != _GAP)
                if counts_for_all:
                    shared_by_all += weight
                else:
                    has_shared = True
                    floor = mark_of(_NO if asymmetric[field] and mark == _NO else _GAP)
                    for at in range(width):
                        n_shared[at] += marks[field, at] > floor

        for slot in range(len(numeric)):
            values[slot] = weights[numeric[slot]] * rows[row, numeric[slot]]
        for first in range(_AT_ONCE, len(values), _AT_ONCE):
            own, most = _in_registers(values, first), _in_registers(limits, first)
            if is_plain:  # the compiler will not lift this test out of the loop
                for at in range(width):
                    total[at] += _differences(own, most, numbers, first, at, True)
            else:
                for at in range(width):
                    total[at] += _differences(own, most, numbers, first, at, False)

        # The last sums share a pass with the writing, and so hide its wait for memory.
        own, most = _in_registers(values, 0), _in_registers(limits, 0)
        answers = out[row, start:]
        if is_plain:
            for at in range(width):
                unlike = total[at] + weight * np.float32(n_unlike[at])
                unlike += _differences(own, most, numbers, 0, at, True)
                answers[at] = unlike / shared_by_all
                total[at] = n_unlike[at] = 0
        else:
            for at in range(width):
                unlike = total[at] + weight * np.float32(n_unlike[at])
                unlike += _differences(own, most, numbers, 0, at, False)
                both = shared[at] + weight * np.float32(n_shared[at]) + shared_by_all
                answers[at] = unlike / both
            for at in range(width):
                total[at] = shared[at] = n_unlike[at] = n_shared[at] = 0
