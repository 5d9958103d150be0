"""Even out how common each level of a category is, while moving as little as possible.

This is the optimal transport of one set of shares to another, when all moves cost the same.
"""

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.kernels.jit import kernel


def levelled(indicators: Floats, expected: Floats, usual: Floats, widths: Ints) -> Floats:
    """Each object's shares in the levels of some categories, of so many levels each.

    An object keeps all of a level that is ``expected`` of it no more than is ``usual``. Of another
    it gives up the excess, to the levels that fall short. A gap stays one.
    """
    out = np.array(indicators, np.float32, order="C")
    starts = np.concatenate([[0], np.cumsum(widths)]).astype(np.int64)
    _level(out, np.ascontiguousarray(expected, np.float32), usual.astype(np.float32), starts)
    return out


@kernel
def _level(shares: Floats, expected: Floats, usual: Floats, starts: Ints) -> None:
    zero, tiny = np.float32(0), np.float32(1e-12)
    for row in range(len(shares)):
        for field in range(len(starts) - 1):
            own, total = -1, tiny
            for at in range(starts[field], starts[field + 1]):
                total += max(expected[row, at], zero)
                own = at if shares[row, at] > 0 else own
            if own < 0 or expected[row, own] <= usual[own] * total:
                continue
            short, kept = tiny, usual[own] * total / expected[row, own]
            for at in range(starts[field], starts[field + 1]):
                shares[row, at] = max(usual[at] * total - max(expected[row, at], zero), zero)
                short += shares[row, at]
            given = (np.float32(1) - kept) / short
            for at in range(starts[field], starts[field + 1]):
                shares[row, at] *= given
            shares[row, own] = kept
