"""The weighted mean of per-field differences, over the fields that two rows share."""

from dataclasses import dataclass

import numpy as np

from allsorts.arrays import Floats, Mask
from allsorts.kernels.jit import kernel

_TILE = 2048  # columns whose running sums stay in the first-level cache
_AT_ONCE = 4  # fields added in one pass, which saves most loads and stores of the running sum


@dataclass(frozen=True)
class GowerFields:
    """How each field counts. Rows are already scaled, with NaN for a gap."""

    weights: Floats
    caps: Floats  # the largest difference: 1 turns category codes into a mismatch
    asymmetric: Mask  # fields of 0 and 1 in which two zeros are no evidence

    def distances(self, rows: Floats, by_field: Floats, out: Floats | None = None) -> Floats:
        """Distances from ``rows`` to the columns of ``by_field``; NaN where no field is shared."""
        if out is None:
            out = np.empty((len(rows), by_field.shape[1]), np.float32)
        _gower(
            np.ascontiguousarray(rows, np.float32),
            np.ascontiguousarray(by_field, np.float32),
            _exactly_summable(self.weights),
            self.caps.astype(np.float32),
            self.asymmetric,
            out,
        )
        return out


def _exactly_summable(weights: Floats) -> Floats:
    """The weights on a grid so coarse that float32 adds them without rounding, in any order.

    The kernel's order depends on where a tile has gaps, and its answers must not.
    """
    step = 2.0 ** (np.ceil(np.log2(weights.sum())) - 23)
    return np.ceil(weights / step).astype(np.float32)


@kernel
def _difference(value: np.float32, other: np.float32, cap: np.float32) -> np.float32:
    """The capped difference, or 0 for a gap. Written so that it compiles to a max and a min."""
    difference = abs(value - other)
    difference = difference if difference > 0 else np.float32(0)
    return difference if difference < cap else cap


@kernel
def _gower(
    rows: Floats, by_field: Floats, weights: Floats, caps: Floats, asymmetric: Mask, out: Floats
) -> None:
    n_fields, zero = len(weights), np.float32(0)
    total, shared = np.empty(_TILE, np.float32), np.empty(_TILE, np.float32)
    tile = np.empty((n_fields, min(_TILE, by_field.shape[1])), np.float32)
    is_whole = np.empty(n_fields, np.bool_)  # every column of the tile counts for this field
    for start in range(0, by_field.shape[1], _TILE):
        width = min(_TILE, by_field.shape[1] - start)
        for field in range(n_fields):
            others, gaps = by_field[field, start : start + width], 0
            for at in range(width):
                tile[field, at] = others[at]
                gaps += others[at] != others[at]
            is_whole[field] = gaps == 0 and not asymmetric[field]

        for row in range(len(rows)):
            for at in range(width):
                total[at] = shared[at] = 0
            for f in range(0, n_fields - _AT_ONCE + 1, _AT_ONCE):
                x = rows[row, f], rows[row, f + 1], rows[row, f + 2], rows[row, f + 3]
                w = weights[f], weights[f + 1], weights[f + 2], weights[f + 3]
                cap = caps[f], caps[f + 1], caps[f + 2], caps[f + 3]
                for at in range(width):
                    total[at] += (
                        w[0] * _difference(x[0], tile[f, at], cap[0])
                        + w[1] * _difference(x[1], tile[f + 1, at], cap[1])
                        + w[2] * _difference(x[2], tile[f + 2, at], cap[2])
                        + w[3] * _difference(x[3], tile[f + 3, at], cap[3])
                    )
            for field in range(n_fields - n_fields % _AT_ONCE, n_fields):
                value, weight, most = rows[row, field], weights[field], caps[field]
                for at in range(width):
                    total[at] += weight * _difference(value, tile[field, at], most)

            shared_by_all = zero
            for field in range(n_fields):
                value, weight = rows[row, field], weights[field]
                if value != value:
                    continue
                if is_whole[field]:
                    shared_by_all += weight
                else:
                    floor = zero if asymmetric[field] and value == 0 else np.float32(-np.inf)
                    for at in range(width):
                        shared[at] += weight if tile[field, at] > floor else zero
            answers = out[row, start : start + width]
            for at in range(width):
                answers[at] = total[at] / (shared[at] + shared_by_all)
