"""Whether sequences hold more than chance, by tests of what the next state depends on."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import xlogy

from allsorts.core.arrays import Ints
from allsorts.kinds.sequence.mistyped import MistypedChain
from allsorts.kinds.sequence.spells import begins, run_starts

_SHUFFLES, _SIMULATED = 30, 12
_MOST_HIDDEN, _LONGEST_HIDDEN = 16, 200  # states and steps, beyond which that fit would be slow
_MOST_MISTYPED = 0.2
_SURE = 6  # deviations of the shuffled statistic, whose tail is longer than a normal one
_DOUBTFUL = 2  # and of a simulated one, where the plain chain has failed already
_MANY_CHANGES = 15  # to be expected in a set of states, if it is to tell that none leads out
_MOST_STEPS = 30_000  # what so many cannot show is too faint to make groups


def is_one_chain(owners: Ints, codes: Ints) -> bool:
    """Whether one first-order Markov chain accounts for all the sequences.

    Such a chain makes lumps, such as those who never left their first state, and they are not
    groups. In it the next state depends on the present one alone. So each summary of an object's
    past is tested for telling more (Anderson and Goodman, 1957). States that never lead to each
    other belong to separate chains.
    """
    owners, codes = owners[:_MOST_STEPS], codes[:_MOST_STEPS]
    steps = _steps(owners, codes)
    steps = steps[np.argsort(codes[steps], kind="stable")]
    now, following = codes[steps], codes[steps + 1]
    if not len(steps) or _n_chains(now, following) > 1:
        return False
    orders = list(_shuffles(following, now))
    for past in _pasts(owners, codes):
        causes = np.unique(past[steps] * (codes.max() + 1) + now, return_inverse=True)[1]
        if _stands_out([_likelihood(causes, each) for each in orders]):
            return _is_mistyped_chain(owners, codes)
    return True


def _is_mistyped_chain(owners: Ints, codes: Ints) -> bool:
    """Whether the past tells no more than where one chain's states are at times written wrongly.

    A chain that hardly forgets its first state is several, as it is for groups that keep to states
    of their own.
    """
    lengths = np.unique(owners, return_counts=True)[1]
    if not 0 < codes.max() < _MOST_HIDDEN or lengths.max() > _LONGEST_HIDDEN:
        return False
    chain = MistypedChain.fit(owners, codes)
    if chain.error > _MOST_MISTYPED or chain.memory(lengths.mean()) > 0.5:
        return False
    gains = [_gains(owners, each) for each in (codes, *chain.simulated(owners, codes, _SIMULATED))]
    return not any(_stands_out(list(each), _DOUBTFUL) for each in zip(*gains, strict=True))


def _gains(owners: Ints, codes: Ints) -> Iterator[float]:
    """How much more each summary of the past tells of the next state than the present does."""
    steps = _steps(owners, codes)
    now, following = codes[steps], codes[steps + 1]
    for past in _pasts(owners, codes):
        causes = past[steps] * (codes.max() + 1) + now
        yield _likelihood(causes, following) - _likelihood(now, following)


def _steps(owners: Ints, codes: Ints) -> Ints:
    """The steps whose state is known, as is the next."""
    return np.flatnonzero(~begins(owners)[1:] & (codes[:-1] >= 0) & (codes[1:] >= 0))


def has_order(owners: Ints, codes: Ints) -> bool:
    """Whether a state foretells the next better than it would if each object's were shuffled."""
    owners, codes = owners[:_MOST_STEPS], codes[:_MOST_STEPS]
    steps = np.flatnonzero(~begins(owners)[1:])
    if not len(steps):
        return False
    orders = _shuffles(codes, owners)
    return _stands_out([_likelihood(each[steps], each[steps + 1]) for each in orders])


def _n_chains(now: Ints, following: Ints) -> int:
    """How many sets of states no transition joins, though changes are too common for chance."""
    size = max(now.max(), following.max()) + 1
    links = sparse.coo_array((np.ones(len(now)), (now, following)), (size, size))
    chains = connected_components(links, directed=False)[1]
    return int(
        np.count_nonzero(np.bincount(chains[now]) * np.mean(now != following) > _MANY_CHANGES)
    )


def _pasts(owners: Ints, codes: Ints) -> Iterator[Ints]:
    """At each step: the first state, the spell's age, the spell before, and the last way on."""
    is_first = begins(owners)
    spell_starts = run_starts(is_first | begins(codes))
    yield codes[run_starts(is_first)] + 1
    yield np.log2(1 + np.arange(len(codes)) - spell_starts).astype(int)
    yield np.where(is_first[spell_starts], 0, codes[spell_starts - 1] + 1)
    visits = np.lexsort((codes, owners))
    is_again = ~(begins(owners[visits]) | begins(codes[visits]))
    ways_on = np.zeros_like(codes)
    ways_on[visits[is_again]] = codes[np.roll(visits, 1)[is_again] + 1] + 1
    yield ways_on


def _shuffles(codes: Ints, strata: Ints) -> Iterator[Ints]:
    """The codes, which fit in a byte, and then shuffles of them within their sorted strata."""
    yield codes
    rng, keys = np.random.default_rng(0), strata.astype(np.int64) << 32 | codes
    for _ in range(_SHUFFLES):
        yield np.sort(keys | rng.integers(2**24, size=len(keys)) << 8) & 255


def _likelihood(causes: Ints, effects: Ints) -> float:
    """The log-likelihood of the effects, with shares of its own for each cause."""
    cells, totals = np.bincount(causes * (effects.max() + 1) + effects), np.bincount(causes)
    cells = cells[cells > 1]
    return float(xlogy(cells, cells).sum() - xlogy(totals, totals).sum())


def _stands_out(statistics: list[float], deviations: float = _SURE) -> bool:
    """Whether the first is far above the rest. In a tiny table the rest may hardly vary."""
    observed, *shuffled = statistics
    return bool(observed > np.mean(shuffled) + deviations * max(float(np.std(shuffled)), 1))
