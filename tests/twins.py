"""Slow, obvious versions of the kernels, straight from their definitions."""

import math

import numpy as np


def slow_gower(rows, others, weights, caps, asymmetric):
    out = np.full((len(rows), len(others)), np.nan)
    for i, j in np.ndindex(out.shape):
        total = shared = 0.0
        for x, y, weight, cap, is_asymmetric in zip(
            rows[i], others[j], weights, caps, asymmetric, strict=True
        ):
            if not (math.isnan(x) or math.isnan(y) or (is_asymmetric and x == y == 0)):
                total, shared = total + weight * min(abs(x - y), cap), shared + weight
        if shared:
            out[i, j] = total / shared
    return out


def slow_warping_cost(a, b, window):
    if not len(a) or not len(b):
        return np.nan
    band = max(window, abs(len(a) - len(b)))
    table = np.full((len(a) + 1, len(b) + 1), np.inf)
    table[0, 0] = 0
    for i, j in np.ndindex(len(a), len(b)):
        if abs(i - j) <= band:
            cost = np.nansum(np.square(np.subtract(a[i], b[j], dtype=float)))
            table[i + 1, j + 1] = cost + min(table[i, j], table[i, j + 1], table[i + 1, j])
    return table[-1, -1]


def with_gaps(values, share, rng):
    return np.where(rng.random(values.shape) < share, np.nan, values)
