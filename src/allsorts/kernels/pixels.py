"""Histograms of small square pictures, which are objects x rows x columns x (red, green, blue)."""

import numpy as np

from allsorts.core.arrays import Array, Floats
from allsorts.kernels.jit import kernel


def edge_histograms(pixels: Array, n_cells: int, n_directions: int) -> Floats:
    """How much edge runs in each direction in each cell of a grid, as a row for each picture."""
    down, across = np.empty((2, *pixels.shape[:3]), np.float32)
    _gradients(pixels, down, across)
    sums = np.zeros((len(pixels), n_cells, n_cells, n_directions), np.float32)
    _add_edges(down, across, np.arctan2(down, across), sums)
    return sums.reshape(len(pixels), n_cells**2 * n_directions)


@kernel
def _gradients(pixels: Array, down: Floats, across: Floats) -> None:
    """Of brightness: central differences, and one-sided ones at the border."""
    side = pixels.shape[1]
    light = np.empty((side, side), np.float32)
    for at in range(len(pixels)):
        for y in range(side):
            for x in range(side):
                red, green, blue = pixels[at, y, x, 0], pixels[at, y, x, 1], pixels[at, y, x, 2]
                light[y, x] = np.float32(red) + np.float32(green) + np.float32(blue)
        for line in range(side):
            before, after = max(line - 1, 0), min(line + 1, side - 1)
            share = np.float32(1 / (after - before))
            for other in range(side):
                down[at, line, other] = share * (light[after, other] - light[before, other])
                across[at, other, line] = share * (light[other, after] - light[other, before])


@kernel
def _add_edges(down: Floats, across: Floats, angles: Floats, sums: Floats) -> None:
    """An edge is shared between the two nearest directions. Opposite ones are the same."""
    side, (_, n_cells, _, n_directions) = angles.shape[1], sums.shape
    cells = np.arange(side) * n_cells // side
    bins = np.arange(3 * n_directions + 2) % n_directions
    for at in range(len(angles)):
        for y in range(side):
            for x in range(side):
                strength = np.sqrt(down[at, y, x] ** 2 + across[at, y, x] ** 2)
                place = angles[at, y, x] * (n_directions / np.pi) + 2 * n_directions
                lower = int(place)
                sums[at, cells[y], cells[x], bins[lower]] += strength * (1 + lower - place)
                sums[at, cells[y], cells[x], bins[lower + 1]] += strength * (place - lower)


@kernel
def colour_counts(pixels: Array, n_shades: int) -> Floats:
    """How many pixels have each colour, with so many shades of each of red, green and blue."""
    counts = np.zeros((len(pixels), n_shades**3), np.float32)
    for at in range(len(pixels)):
        for y in range(pixels.shape[1]):
            for x in range(pixels.shape[2]):
                colour = 0
                for channel in range(3):
                    colour = colour * n_shades + (pixels[at, y, x, channel] * n_shades >> 8)
                counts[at, colour] += 1
    return counts
