"""Codes: whole numbers that stand for the distinct entries of a column. A gap is -1."""

from collections.abc import Iterator

import numpy as np

from allsorts.core.arrays import Array, Floats, Ints


def grouped(*keys: Array) -> Ints:
    """A number from 0 for each distinct combination of some keys, in their order."""
    groups: Ints = np.unique(keys[0], return_inverse=True)[1]
    for key in keys[1:]:
        groups = grouped(groups * len(key) + grouped(key))
    return groups


def n_distinct(*keys: Array) -> int:
    """How many combinations of some keys there are."""
    return int(grouped(*keys).max(initial=-1)) + 1


def as_codes(values: Floats) -> Ints:
    """A number for each distinct value, and -1 for a gap."""
    return np.where(np.isnan(values), -1, np.unique(values, return_inverse=True)[1])


def count_levels(codes: Ints) -> int:
    """How many different entries there are, gaps aside."""
    return len(np.unique(codes[codes >= 0]))


def within(owners: Ints, codes: Ints) -> Ints:
    """Codes that no two objects share, for entries such as each customer's order number 1."""
    return np.where(codes >= 0, owners.astype(np.int64) * (codes.max() + 1) + codes, -1)


def commonest_first(counts: Array) -> Ints:
    """The codes that occur, from how often each does. Ties keep their order."""
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]


def places_by_code(codes: Ints) -> Iterator[tuple[int, Ints]]:
    """Each code from 0 that occurs, with the places at which it does."""
    shifted = (codes + 1).astype(np.min_scalar_type(codes.max(initial=0) + 1))  # sorts by radix
    pieces = np.split(np.argsort(shifted, kind="stable"), np.bincount(shifted).cumsum())
    return ((code, places) for code, places in enumerate(pieces[1:]) if len(places))


def sorted_pairs(major: Ints, minor: Ints) -> tuple[Ints, Ints]:
    """Pairs of codes from 0 up, in order. Sorting them as one narrow number beats any argsort."""
    n_bits = int(minor.max(initial=0)).bit_length()
    is_narrow = int(major.max(initial=0)).bit_length() + n_bits <= 32
    keys: Array = major.astype(np.uint32 if is_narrow else np.uint64)
    keys <<= n_bits
    keys |= minor.astype(keys.dtype)
    keys.sort()
    return keys >> n_bits, keys & (1 << n_bits) - 1
