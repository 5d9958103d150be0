"""A Markov chain whose states are sometimes written down wrongly: a hidden Markov model."""

from typing import NamedTuple, Self

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.kinds.sequence.spells import begins, run_starts

_ROUNDS = 20
_FIRST_ERROR = 0.05


class MistypedChain(NamedTuple):
    """With the chance ``error``, a state is written as any other."""

    starts: Floats
    moves: Floats  # from the row's state to the column's
    error: float

    @classmethod
    def fit(cls, owners: Ints, codes: Ints) -> Self:
        """By the Baum-Welch algorithm. A code of -1 is a gap."""
        size, (firsts, *later) = codes.max() + 1, _by_place(owners)
        is_written, known = codes[:, None] == np.arange(size), codes >= 0
        moves = 0.1 + is_written[:-1].T @ is_written[1:].astype(float)
        chain = cls(np.full(size, 1 / size), _in_shares(moves), _FIRST_ERROR)
        for _ in range(_ROUNDS):
            fits = np.where(is_written, 1 - chain.error, chain.error / (size - 1))
            before, after, onward = fits * chain.starts, np.ones_like(fits), np.zeros_like(fits)
            before[firsts] = _in_shares(before[firsts])
            for rows in later:
                joint = before[rows - 1] @ chain.moves * fits[rows]
                totals = joint.sum(axis=1, keepdims=True)
                before[rows], onward[rows] = joint / totals, fits[rows] / totals
            for rows in later[::-1]:
                onward[rows] *= after[rows]
                after[rows - 1] = onward[rows] @ chain.moves.T
            states = before * after
            moves = _in_shares(1e-6 + chain.moves * (before[:-1].T @ onward[1:]))
            error = max(1 - states[is_written].sum() / known.sum(), 1e-6)
            chain = cls(_in_shares(1e-6 + states[firsts].sum(axis=0)), moves, error)
        return chain

    def memory(self, n_steps: float) -> float:
        """How far the first state still bears on the one so many steps later, from 0 to 1."""
        return float(np.sort(np.abs(np.linalg.eigvals(self.moves)))[-2] ** n_steps)

    def simulated(self, owners: Ints, codes: Ints, count: int) -> Ints:
        """So many rows of states, with the lengths and the gaps of the given ones."""
        rng, size, (firsts, *later) = np.random.default_rng(0), len(self.starts), _by_place(owners)
        states = np.empty((count, len(codes)), int)
        states[:, firsts] = rng.choice(size, (count, len(firsts)), p=self.starts)
        bounds = self.moves.cumsum(axis=1)[:, :-1]
        for rows in later:
            draws = rng.random((count, len(rows), 1))
            states[:, rows] = (draws > bounds[states[:, rows - 1]]).sum(axis=2)
        wrong = (states + rng.integers(1, size, states.shape)) % size
        states = np.where(rng.random(states.shape) < self.error, wrong, states)
        return np.where(codes < 0, -1, states)


def _by_place(owners: Ints) -> list[Ints]:
    """The first step of every sequence, then the second, and so on."""
    places = np.arange(len(owners)) - run_starts(begins(owners))
    return np.split(np.argsort(places, kind="stable"), np.cumsum(np.bincount(places))[:-1])


def _in_shares(counts: Floats) -> Floats:
    return counts / counts.sum(axis=-1, keepdims=True)
