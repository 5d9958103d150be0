"""Synthetic points in the plane, with the group of each."""

import numpy as np
import polars as pl


def table(values):
    return pl.DataFrame({f"x{at}": column for at, column in enumerate(values.T)})


def rings(seed, sizes=(100, 200, 300), noise=0.08):
    rng, truth = np.random.default_rng(seed), np.repeat(range(len(sizes)), sizes)
    angles, radii = rng.uniform(0, 2 * np.pi, len(truth)), rng.normal(truth + 1, noise)
    return table(np.c_[radii * np.cos(angles), radii * np.sin(angles)]), truth


def blobs(seed, radius=8, size=80):
    rng, truth = np.random.default_rng(seed), np.repeat(range(5), size)
    angles = 2 * np.pi * truth / 5
    return table(rng.normal(radius * np.c_[np.cos(angles), np.sin(angles)])), truth
