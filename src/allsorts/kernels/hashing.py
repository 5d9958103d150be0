"""A hash table, which numbers keys as they first appear."""

import numpy as np

from allsorts.core.arrays import Array, Ints
from allsorts.kernels.jit import lean_kernel

_FIRST_BITS, _MORE_BITS = 14, 4  # a small table stays in the cache, and one too small fails soon
_STIRRER = np.uint64(0x9E3779B97F4A7C15)  # Knuth's: a product's top bits depend on all the others


def numbered(hashes: Array, others: Ints) -> tuple[Ints, Ints]:
    """The row where each distinct pair first stands, in order, and each row's place among those."""
    hashes, others = (np.require(each, np.uint64, "C").view() for each in (hashes, others))
    hashes.flags.writeable = others.flags.writeable = False  # or the kernel would compile twice
    firsts, places = np.empty(len(hashes), np.uint32), np.empty(len(hashes), np.uint32)
    n_bits, most_bits = _FIRST_BITS, len(hashes).bit_length() + 1
    while (count := _number(hashes, others, np.zeros(1 << n_bits, np.uint32), firsts, places)) < 0:
        n_bits = min(n_bits + _MORE_BITS, most_bits)
    return firsts[:count].astype(np.intp), places


@lean_kernel
def _number(hashes: Array, others: Array, table: Ints, firsts: Ints, places: Ints) -> int:
    """Linear probing. A slot holds a place plus 1. Gives up, with -1, on a table half full."""
    count, one, last = 0, np.uint64(1), np.uint64(len(table) - 1)
    for row in range(len(hashes)):
        slot = (hashes[row] + others[row]) * _STIRRER >> np.uint64(32) & last
        while table[slot]:
            first = firsts[table[slot] - one]
            if hashes[first] == hashes[row] and others[first] == others[row]:
                break
            slot = (slot + one) & last
        if not table[slot]:
            if 2 * count == len(table):
                return -1
            firsts[count] = row
            count += 1
            table[slot] = count
        places[row] = table[slot] - one
    return count
