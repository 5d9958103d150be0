"""A hash table, which numbers keys as they first appear."""

import numpy as np

from allsorts.core.arrays import Array, Ints
from allsorts.kernels.jit import lean_kernel

_FIRST_ROOM, _GROWTH = 1 << 12, 4  # a small table stays in the cache
_STIRRER = np.uint64(0x9E3779B97F4A7C15)  # Knuth's: a product's top bits depend on all the others


class Numbering:
    """Numbers from 0 for keys, each of which is a hash and another whole number."""

    def __init__(self) -> None:
        self.count = 0
        self._keys = np.empty((_FIRST_ROOM, 2), np.uint64)
        self._table = np.zeros(2 * _FIRST_ROOM, np.uint32)

    def add(self, hashes: Array, others: Ints) -> tuple[Ints, Ints]:
        """The row where each new key first stands, in order, and each row's number."""
        hashes, others = (np.require(each, np.uint64, ["C"]).view() for each in (hashes, others))
        hashes.flags.writeable = others.flags.writeable = False  # or the kernel would compile twice
        firsts, numbers = np.empty((2, len(hashes)), np.uint32)
        row, before = 0, self.count
        while row < len(hashes):
            if self.count == len(self._keys):
                self._grow()
            rows = hashes[row:], others[row:], numbers[row:]
            news = firsts[self.count - before :]
            n_done, count = _number(*rows, news, self._table, self._keys, self.count)
            news[: count - self.count] += row
            row, self.count = row + n_done, count
        return firsts[: self.count - before].astype(np.intp), numbers

    def _grow(self) -> None:
        keys, room = self._keys, _GROWTH * self.count
        self.count = 0
        self._keys, self._table = np.empty((room, 2), np.uint64), np.zeros(2 * room, np.uint32)
        self.add(*keys.T)


@lean_kernel
def _number(
    hashes: Array, others: Array, numbers: Ints, firsts: Ints, table: Ints, keys: Array, count: int
) -> tuple[int, int]:
    """Linear probing, until the keys have no more room. A slot holds a number plus 1."""
    before, one, last = count, np.uint64(1), np.uint64(len(table) - 1)
    for row in range(len(hashes)):
        slot = (hashes[row] + others[row]) * _STIRRER >> np.uint64(32) & last
        while table[slot]:
            number = table[slot] - one
            if keys[number, 0] == hashes[row] and keys[number, 1] == others[row]:
                break
            slot = (slot + one) & last
        if not table[slot]:
            if count == len(keys):
                return row, count
            keys[count, 0], keys[count, 1], firsts[count - before] = hashes[row], others[row], row
            count += 1
            table[slot] = count
        numbers[row] = table[slot] - one
    return len(hashes), count
