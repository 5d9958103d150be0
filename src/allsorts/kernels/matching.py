"""Optimal matching of sequences by the bit-parallel algorithm of Crochemore et al. (2001).

Where a substitution costs as much as a deletion and an insertion, the least cost of turning one
sequence into another is the number of steps outside their longest common subsequence. A row of
that table then fits in a bit for each step, and one addition renews a whole word of it. One
sequence is matched against `LANES` others at once, which the vector unit does side by side.
"""

import numpy as np

from allsorts.core.arrays import Array, Ints
from allsorts.kernels.jit import kernel

LANES = 64
WORD = 31  # steps in 32 bits, of which the highest catches the carry
_AT_ONCE = 4  # steps for which a word stays in a register. Padding matches nothing
_ONES = np.uint32(2**WORD - 1)


def matching_costs(sequences: Array, others: Array) -> Ints:
    """The fewest insertions and deletions that turn each sequence into each other one.

    Both have a row of states from 1 to 255 for each sequence, padded at the end with 0.
    """
    if len(others) < min(LANES, len(sequences)):  # the cost is symmetric, and idle lanes are waste
        return matching_costs(others, sequences).T
    sequences = np.pad(sequences, [(0, 0), (0, -sequences.shape[1] % _AT_ONCE)])
    sequences, others = (np.require(each, np.uint8, ["C", "W"]) for each in (sequences, others))
    lengths, other_lengths = (np.count_nonzero(each, axis=1) for each in (sequences, others))
    n_states = 1 + int(max(sequences.max(initial=0), others.max(initial=0)))
    costs = np.empty((len(sequences), len(others)), np.int32)
    by_length = np.argsort(other_lengths, kind="stable")  # so that short ones share few words
    _match(sequences, lengths, others, other_lengths, by_length, n_states, costs)
    return costs


def pair_work(n_steps: int) -> float:
    """Roughly how many nanoseconds a pair of so many steps takes."""
    return 5 + n_steps * -(-n_steps // WORD) / 8


@kernel
def _match(
    sequences: Array,
    lengths: Ints,
    others: Array,
    other_lengths: Ints,
    by_length: Ints,
    n_states: int,
    out: Ints,
) -> None:
    """``places`` marks where each lane has each state. ``unmatched`` loses a bit for each match."""
    width, most_words = np.uint64(LANES), -(-others.shape[1] // WORD)
    places = np.empty(n_states * most_words * LANES, np.uint32)
    unmatched = np.empty(most_words * LANES, np.uint32)
    carries, counts = np.empty(LANES, np.uint32), np.empty(LANES, np.uint32)
    for start in range(0, len(others), LANES):
        members = by_length[start : start + LANES]
        n_words = -(-other_lengths[members[-1]] // WORD)
        places[:] = 0
        for lane, other in enumerate(members):
            for step in range(other_lengths[other]):
                word = others[other, step] * n_words + step // WORD
                places[word * LANES + lane] |= 1 << step % WORD

        for row in range(len(sequences)):
            unmatched[:] = _ONES
            for step in range(0, lengths[row], _AT_ONCE):
                carries[:] = 0  # a bit for each of these steps
                for word in range(n_words):
                    # Indices are unsigned, so that none is checked for being negative.
                    here, size = np.uint64(word) * width, np.uint64(n_words) * width
                    sources = (
                        here + size * sequences[row, step],
                        here + size * sequences[row, step + 1],
                        here + size * sequences[row, step + 2],
                        here + size * sequences[row, step + 3],
                    )
                    for lane in range(width):
                        bits, carried = unmatched[here + lane], carries[lane]
                        for source in sources:
                            found = np.uint32(bits & places[source + lane])
                            total = np.uint32(
                                bits + found + (carried >> np.uint32(_AT_ONCE - 1) & np.uint32(1))
                            )
                            carried = np.uint32(carried << np.uint32(1) | total >> np.uint32(WORD))
                            bits = np.uint32((total | (bits ^ found)) & _ONES)
                        unmatched[here + lane], carries[lane] = bits, carried
            counts[:] = 0
            for word in range(n_words):
                for lane in range(width):
                    counts[lane] += _count_bits(unmatched[np.uint64(word) * width + lane] ^ _ONES)
            for lane, other in enumerate(members):
                out[row, other] = lengths[row] + other_lengths[other] - 2 * np.int64(counts[lane])


@kernel
def _count_bits(bits: np.uint32) -> np.uint32:
    pairs = np.uint32(bits - (bits >> 1 & 0x55555555))
    fours = np.uint32((pairs & 0x33333333) + (pairs >> 2 & 0x33333333))
    return np.uint32(np.uint32((fours + (fours >> 4) & 0x0F0F0F0F) * 0x01010101) >> 24)
