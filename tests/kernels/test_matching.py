"""Optimal matching against the table of Needleman and Wunsch, filled cell by cell."""

import numpy as np
import pytest
from sequence_twin import optimal_matching

from allsorts.kernels.matching import LANES, WORD, matching_costs


def padded(sequences):
    rows = np.zeros((len(sequences), max(map(len, sequences), default=0)), np.uint8)
    for row, sequence in zip(rows, sequences, strict=True):
        row[: len(sequence)] = sequence
    return rows


def test_a_worked_example():
    kitten, sitting = (padded([list(word)]) for word in (b"kitten", b"sitting"))
    assert matching_costs(kitten, sitting).tolist() == [[5]]  # k and e out; s, i and g in


@pytest.mark.parametrize("n_states", [1, 2, 6, 255])
def test_costs_equal_the_twins_across_the_ends_of_words(n_states):
    rng, lengths = np.random.default_rng(0), [0, 1, WORD - 1, WORD, WORD + 1, 2 * WORD, 100]
    ours, theirs = ([rng.integers(1, n_states + 1, n).tolist() for n in lengths] for _ in "ab")
    expected = [[optimal_matching(one, other) for other in theirs] for one in ours]
    assert matching_costs(padded(ours), padded(theirs)).tolist() == expected


def test_costs_do_not_depend_on_the_lane_or_the_side():
    rng = np.random.default_rng(0)
    many = [rng.integers(1, 4, n).tolist() for n in rng.integers(0, 40, 2 * LANES + 3)]
    few = many[:2]
    expected = [[optimal_matching(one, other) for other in many] for one in few]
    assert matching_costs(padded(few), padded(many)).tolist() == expected
    assert matching_costs(padded(many), padded(few)).T.tolist() == expected


def test_no_sequences_and_only_empty_ones():
    assert matching_costs(padded([]), padded([[1]])).shape == (0, 1)
    assert matching_costs(padded([[]]), padded([[], []])).tolist() == [[0, 0]]
