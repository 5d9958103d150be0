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
_ONES = np.uint32(2**WORD - 1)


def matching_costs(sequences: Array, others: Array) -> Ints:
    """The fewest insertions and deletions that turn each sequence into each other one.

    Both have a row of states from 1 to 255 for each sequence, padded at the end with 0.
    """
    if len(others) < min(LANES, len(sequences)):  # the cost is symmetric, and idle lanes are waste
        return matching_costs(others, sequences).T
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
            for step in range(lengths[row]):
                carries[:] = 0
                for word in range(n_words):
                    # Indices are unsigned, so that none is checked for being negative.
                    here = np.uint64(word) * width
                    source = np.uint64(sequences[row, step] * n_words) * width + here
                    for lane in range(width):
                        bits = unmatched[here + lane]
                        found = np.uint32(bits & places[source + lane])
                        total = np.uint32(bits + found + carries[lane])
                        carries[lane] = total >> np.uint32(WORD)
                        unmatched[here + lane] = (total | (bits ^ found)) & _ONES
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
