"""Cutting one column of numbers into bins that people can read.

Cuts are sorted and distinct, and the bins are ``(-inf, c1], (c1, c2], ..., (last, inf)``, so that
any new value has one. NaN is a gap. Nothing here looks at a second column.
"""

from collections.abc import Callable
from itertools import pairwise
from math import floor, log10

import numpy as np

from allsorts.core.arrays import Floats, Ints

_ZERO_SHARE = 0.5  # a column with this many zeros says "none" before it says "how much"
_SLACK = 0.005  # the share of the values that rounding a cut may move to the next bin


def equal_frequency(column: Floats, n_bins: int) -> Floats:
    """Readable cuts that put about as many values in each bin.

    Equal values share a bin, and the others are shared out among the bins that are left.

    Examples
    --------
    >>> equal_frequency(np.array([0, 0, 0, 0, 1.2, 3.7, 8.1, 9.9]), 3).tolist()
    [0.0, 4.0]
    """
    ordered = known_in_order(column)
    return readable(zeros_apart(ordered, n_bins, _even_counts), ordered)


def equal_width(column: Floats, n_bins: int) -> Floats:
    """Readable cuts that divide the range evenly. One extreme value can leave bins empty."""
    ordered = known_in_order(column)
    return readable(zeros_apart(ordered, n_bins, _even_widths), ordered, keep_near=True)


def known_in_order(column: Floats) -> Floats:
    """The values without the gaps, sorted."""
    return np.sort(column[~np.isnan(column)]).astype(np.float64)


def zero_cuts(ordered: Floats) -> Floats:
    """The cuts that give the zeros of a mostly-zero column a bin of their own; else none."""
    if not len(ordered) or np.count_nonzero(ordered == 0) < _ZERO_SHARE * len(ordered):
        return np.empty(0)
    return np.array([*ordered[ordered < 0][-1:], *([0.0] if ordered[-1] > 0 else [])])


def zeros_apart(ordered: Floats, n_bins: int, cut: Callable[[Floats, int], Floats]) -> Floats:
    """The cuts around the zeros, where they are most of the column, and ``cut``'s for the rest."""
    fixed = zero_cuts(ordered)[1 - n_bins :]
    rest = ordered[ordered != 0] if len(fixed) else ordered
    if not len(rest) or rest[0] == rest[-1]:
        return fixed
    cuts = cut(rest, n_bins - len(fixed))
    if len(fixed) == 2:  # a cut among the zeros' neighbours would say nothing more
        cuts = cuts[(cuts < fixed[0]) | (cuts > 0)]
    return np.union1d(fixed, cuts)


def _even_counts(ordered: Floats, n_bins: int) -> Floats:
    ends = np.flatnonzero(np.diff(ordered)) + 1  # the counts at which a bin can end
    if len(ends) < n_bins:
        return ordered[ends - 1]
    chosen, start = [0], 0
    for left in range(n_bins, 1, -1):
        open_ends = ends[start : len(ends) - (left - 2)]
        wanted = chosen[-1] + (len(ordered) - chosen[-1]) / left
        start += int(np.abs(open_ends - wanted).argmin()) + 1
        chosen.append(ends[start - 1])
    return ordered[np.array(chosen[1:], int) - 1]


def _even_widths(ordered: Floats, n_bins: int) -> Floats:
    shares = np.arange(1, n_bins) / n_bins
    return ordered[0] * (1 - shares) + ordered[-1] * shares


def readable(cuts: Floats, ordered: Floats, *, keep_near: bool = False) -> Floats:
    """Each cut as the shortest number that splits the values in all but the same way.

    With ``keep_near`` it also stays within a twentieth of a bin's width of where it was.
    """
    fixed, rounded = np.searchsorted(ordered, zero_cuts(ordered), side="right"), []
    counts = np.searchsorted(ordered, cuts, side="right")
    sizes = np.diff(counts, prepend=0, append=len(ordered))
    for at, (cut, count) in enumerate(zip(cuts, counts, strict=True)):
        if not 0 < count < len(ordered):
            continue
        slack = int(min(_SLACK * len(ordered), sizes[at] / 10, sizes[at + 1] / 10))
        if count in fixed:
            slack = 0
        low, high = ordered[count - 1 - slack], ordered[count + slack]
        if keep_near and count not in fixed:
            reach = (ordered[-1] / 20 - ordered[0] / 20) / (len(cuts) + 1)
            low, high = max(low, cut - reach), min(high, cut + reach)
        rounded.append(_shortest(float(cut), float(low), float(high)))
    return np.unique(np.array(rounded, np.float64))


def _shortest(cut: float, low: float, high: float) -> float:
    """The number with fewest digits in ``[low, high)``; of several, the nearest to the cut."""
    first = -floor(log10(max(abs(low), abs(high), 1e-300))) - 1
    for digits in range(max(first, -300), min(first + 16, 300)):
        steps = (round(cut + step * 10.0**-digits, digits) for step in (0, 1, -1))
        if inside := [number for number in steps if low <= number < high]:
            return inside[0] + 0.0  # never -0
    return cut


def bin_codes(column: Floats, cuts: Floats) -> Ints:
    """Each value's bin, counted from 0; -1 for a gap."""
    codes = np.zeros(len(column), np.int16)
    for cut in cuts:
        codes += column > cut
    codes[np.isnan(column)] = -1
    return codes


def number_text(value: float) -> str:
    """A number in the fewest digits that give it back."""
    return repr(float(value)).removesuffix(".0")


def interval_labels(cuts: Floats) -> tuple[str, ...]:
    """A label for each bin, which a spreadsheet takes for neither a date nor a formula.

    Examples
    --------
    >>> interval_labels(np.array([0, 2.5]))
    ('up to 0', 'over 0 to 2.5', 'over 2.5')
    """
    if not len(cuts):
        return ("any",)
    ends = [number_text(cut) for cut in cuts]
    inner = (f"over {low} to {high}" for low, high in pairwise(ends))
    return (f"up to {ends[0]}", *inner, f"over {ends[-1]}")
