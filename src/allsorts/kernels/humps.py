"""Whether numbers fall into humps with a valley between them."""

import numpy as np

from allsorts.core.arrays import Floats

_WINDOWS = (0.2, 0.4, 0.7)  # in standard deviations: narrow for many humps, wide for few objects
_POSITIONS = 64
_COMMON = 0.15  # an end value with this share is a level, such as "none", and not a hump
_CHANCE = (4.2, 3.9, 3.5)  # standard errors that flat noise seldom reaches; narrow windows are more
_LEAST_HUMP = 0.04  # of the objects, in one window; fewer are a lump in a tail
_LEAST_DEPTH = 0.4  # two equal normal humps have such a valley when 3.2 deviations apart


def valley_depth(values: Floats, *, widest_only: bool = False) -> float:
    """How far the density falls between two humps: 1 for a gap, 0 for no valley beyond chance."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    rare = np.flatnonzero(counts < max(_COMMON * counts.sum(), 2))
    if len(rare) < 4:
        return 0.0
    kept = slice(rare[0], rare[-1] + 1)
    distinct, counts = distinct[kept].astype(np.float64), counts[kept]
    # Rounded values are spread over the step that they stand for, or every step would be a valley.
    steps = np.diff(distinct)
    padded = np.concatenate([steps[:1], steps, steps[-1:]])
    sides = np.array([padded[:-1], padded[1:]])
    before, after = np.minimum(sides / 2, sides.min(axis=0))
    edges = np.column_stack([distinct - before, distinct + after]).ravel()
    below = np.repeat(np.cumsum(np.append(0, counts)), 2)[1:-1]
    spread = np.repeat(distinct, counts).std(ddof=1)
    # Nor may people's liking for round numbers make valleys: a window spans two favourites.
    favourites = distinct[counts >= np.median(np.repeat(counts, counts))]
    spacing = np.median(np.diff(favourites) if len(favourites) > 3 else steps)
    reaches = np.maximum(np.array(_WINDOWS[-widest_only:]) * spread / 2, spacing)[:, None]
    centres = np.linspace(distinct[0], distinct[-1], _POSITIONS)
    inside = np.interp(centres + reaches, edges, below) - np.interp(centres - reaches, edges, below)
    left = np.maximum.accumulate(inside, axis=1)
    lower_peak = np.minimum(left, np.maximum.accumulate(inside[:, ::-1], axis=1)[:, ::-1])
    # The root of a count has a standard error of a half.
    is_real = (
        np.sqrt(2) * (np.sqrt(lower_peak + 0.375) - np.sqrt(inside + 0.375))
        > np.array(_CHANCE[-widest_only:])[:, None]
    )
    is_real &= lower_peak > _LEAST_HUMP * len(values)
    depth = float((1 - inside[is_real] / lower_peak[is_real]).max(initial=0))
    return depth if depth >= _LEAST_DEPTH else 0.0
