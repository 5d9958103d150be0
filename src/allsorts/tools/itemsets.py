"""Cuts along a score at which the frequent itemsets of the categorical fields change.

The likeness of two intervals is that of Parthasarathy and Ogihara (2000).
"""

from itertools import pairwise

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask

_MOST_ITEMS, _MOST_ITEMSETS = 3, 500
_ALIKE = 0.8


def frequent_itemsets(categories: list[Ints], support: float) -> Mask:
    """Rows by itemsets: who has each of the commonest sets of up to three levels (Apriori)."""
    items = [
        codes == level
        for codes in categories
        for level in np.flatnonzero(np.bincount(codes[codes >= 0]) >= support * len(codes))
    ]
    if not items:
        return np.empty((0, 0), bool)
    singles = np.array(items)
    found, lasts = [singles], np.arange(len(singles))
    for _ in range(_MOST_ITEMS - 1):
        counts = found[-1].astype(np.float32) @ singles.T.astype(np.float32)
        is_new = np.arange(len(singles)) > lasts[:, None]
        sets, lasts = np.nonzero(is_new & (counts >= support * singles.shape[1]))
        commonest = np.argsort(-counts[sets, lasts], kind="stable")[:_MOST_ITEMSETS]
        sets, lasts = sets[commonest], lasts[commonest]
        found.append(found[-1][sets] & singles[lasts])
    every = np.vstack(found)
    return np.ascontiguousarray(
        every[np.argsort(-every.sum(axis=1), kind="stable")[:_MOST_ITEMSETS]].T
    )


def likeness(first: Floats, second: Floats, support: float) -> float:
    """From 0 to 1, how alike two intervals are in the supports of their frequent itemsets."""
    in_first, in_second = first >= support, second >= support
    either = np.count_nonzero(in_first | in_second)
    return float((1 - np.abs(first - second))[in_first & in_second].sum() / either) if either else 1


def merged_cuts(scores: Floats, cuts: Floats, itemsets: Mask, most: int, support: float) -> Floats:
    """The cuts left when neighbours merge while they are alike, or more than ``most``."""
    places, left = np.searchsorted(cuts, scores), list(cuts)
    # Each interval's counts end with its size, so that merging is one addition.
    counts = [
        np.append(itemsets[places == at].sum(axis=0), np.count_nonzero(places == at))
        for at in range(len(cuts) + 1)
    ]
    while left:
        supports = (count[:-1] / max(count[-1], 1) for count in counts)
        alike = [likeness(first, second, support) for first, second in pairwise(supports)]
        at = int(np.argmax(alike))
        if alike[at] < _ALIKE and len(counts) <= most:
            break
        counts[at : at + 2] = [counts[at] + counts[at + 1]]
        del left[at]
    return np.array(left)
