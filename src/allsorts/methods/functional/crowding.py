"""Ferraty and Vieu's split: group objects by how many others are near them.

A small-ball probability is a count of neighbours over the size of the sample. The densities here
are worked on the counts, which take few distinct values.
"""

import numpy as np

from allsorts.core.arrays import Floats, Ints

_BANDWIDTHS = 100
_DENSITY_POINTS = 512
_SMOOTHINGS = np.linspace(0.1, 1, 91)  # shares of the oversmoothed kernel width
_FAR = 700  # exponents are cut off well before they underflow, which is slow


def bandwidth_grid(distances: Floats) -> Floats:
    """Even steps up to half the largest distance."""
    steps = np.arange(1, _BANDWIDTHS + 1) / (2 * _BANDWIDTHS)
    return (steps * distances.max()).astype(np.float32)


def neighbour_counts(distances: Floats, bandwidths: Floats) -> Ints:
    """Objects by bandwidths: how many others are nearer than that.

    One reference at distance 0 is taken to be the object itself, so that a fitted object gets the
    same count when it is placed again.
    """
    width = len(bandwidths) + 1
    starts = width * np.arange(len(distances))[:, None]
    cells = starts + np.searchsorted(bandwidths, distances, "right")
    counts = np.bincount(cells.ravel(), minlength=width * len(distances)).reshape(-1, width)
    return counts.cumsum(axis=1)[:, :-1] - (distances == 0).any(axis=1, keepdims=True)


def neighbours_within(distances: Floats, bandwidth: float) -> Floats:
    """`neighbour_counts` at one bandwidth."""
    return neighbour_counts(distances, np.array([bandwidth], np.float32))[:, 0].astype(float)


def crowding_of(counts: Ints, n_references: int) -> tuple[int, Floats] | None:
    """The column of a group's bandwidth, and rising cuts at its density's interior minima.

    The sources call the choice minimising entropy, but their integral of ``f ln f`` has no minus
    sign, so it prefers the most spread-out density. It must be positive, unless there is no choice.
    """
    best, least = None, np.inf
    for column in np.flatnonzero(np.ptp(counts, axis=0)):
        points, density = density_of(counts[:, column])
        entropy = float(np.trapezoid(density * np.log(density * n_references), points))
        if 0 < entropy < least or counts.shape[1] == 1:
            best, least = (int(column), points, density), entropy
    if best is None:
        return None
    slopes = np.diff(best[2])
    minima = best[1][1:-1][(slopes[:-1] < 0) & (slopes[1:] >= 0)]
    return best[0], np.unique(np.floor(minima)) + 0.5


def density_of(counts: Ints) -> tuple[Floats, Floats]:
    """A Gaussian kernel density, at even points from the least count to the greatest."""
    frequencies = np.bincount(counts - counts.min())
    width = _kernel_width(frequencies, float(counts.std(ddof=1)))
    points, values = np.linspace(0, len(frequencies) - 1, _DENSITY_POINTS), frequencies.nonzero()[0]
    exponents = ((points[:, None] - values) / width) ** 2 / 2
    sums = np.exp(-np.minimum(exponents, _FAR / 2)) @ frequencies[values]
    return points + counts.min(), sums / (len(counts) * width * np.sqrt(2 * np.pi))


def _kernel_width(frequencies: Ints, spread: float) -> float:
    """By biased cross-validation (Scott and Terrell, 1987).

    This is the global minimum on a grid, where the authors' routines search for a local one.
    """
    size = frequencies.sum()
    pairs = np.correlate(frequencies, frequencies, "full")[len(frequencies) - 1 :]
    pairs[0] = (pairs[0] - size) // 2
    widths, gaps = 1.144 * spread * size**-0.2 * _SMOOTHINGS, pairs.nonzero()[0]
    squares = np.minimum((gaps / widths[:, None]) ** 2, _FAR)
    roughness = (np.exp(squares / -4) * ((squares - 12) * squares + 12)) @ pairs[gaps]
    return float(widths[((1 + roughness / (32 * size)) / widths).argmin()])
