"""Coordinates for sequences: when each state is had, and which follows which.

The steps are a row of states from 1 for each object, padded at the end with 0.
"""

import numpy as np

from allsorts.core.arrays import Array, Floats, Ints
from allsorts.core.codes import commonest_first

_TIMED_STATES, _MOST_TRANSITIONS = 32, 256  # the commonest, which have features of their own
_WAVES = 4  # cosines over an object's own time: the share of a state, its trend, and two bends
_BYTE = 256


def common_transitions(steps: Array) -> Ints:
    """The sorted keys of the commonest pairs of neighbouring states. To stay is one too."""
    commonest = commonest_first(np.bincount(_transitions(steps)[1]))
    return np.sort(commonest[:_MOST_TRANSITIONS])


def features(steps: Array, n_states: int, transitions: Ints) -> Floats:
    """A row of shares for each object, so that none grows with its length."""
    return np.hstack([_timing(steps, n_states), _order(steps, transitions)], dtype=np.float32)


def _transitions(steps: Array) -> tuple[Ints, Ints]:
    """The owner and the key of each pair of neighbouring states."""
    is_pair = steps[:, 1:] > 0
    keys = steps[:, :-1][is_pair].astype(int) * _BYTE + steps[:, 1:][is_pair]
    return np.repeat(np.arange(len(steps)), is_pair.sum(axis=1)), keys


def _timing(steps: Array, n_states: int) -> Floats:
    """The cosine transform of being in each state, over times from 0 to 1."""
    (owners, places), lengths = np.nonzero(steps), np.count_nonzero(steps, axis=1)
    width = min(n_states, _TIMED_STATES) + 1
    cells = owners * width + np.minimum(steps[owners, places], width) - 1
    waves = [np.ones(len(cells)), np.cos(np.pi * (places + 0.5) / lengths[owners])]
    while len(waves) < _WAVES:  # Chebyshev's recurrence
        waves.append(2 * waves[1] * waves[-1] - waves[-2])
    sums = [np.bincount(cells, wave, len(steps) * width).reshape(-1, width) for wave in waves]
    return np.hstack([sums[0], *(2**0.5 * each for each in sums[1:])]) / lengths.clip(1)[:, None]


def _order(steps: Array, transitions: Ints) -> Floats:
    """The share of each transition, and of any change. Their roots have a steadier variance."""
    (owners, keys), count, width = _transitions(steps), len(steps), len(transitions) + 1
    columns = np.full(_BYTE**2, width - 1, np.int16)
    columns[transitions] = np.arange(len(transitions))
    counts = np.bincount(owners * width + columns[keys], minlength=count * width).reshape(-1, width)
    totals = counts.sum(axis=1, keepdims=True).clip(1)
    counts[:, -1] = np.bincount(owners[keys // _BYTE != keys % _BYTE], minlength=count)
    return np.sqrt(counts / totals)
