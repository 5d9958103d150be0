"""Disclosure control: which labels and counts may be shown where no single object may be."""

import re
from collections.abc import Collection

import numpy as np

from allsorts.core.arrays import Array, Floats

LEAST_GROUP = 5  # a figure about fewer objects than this is close to a record
MOST_LEVELS = 20  # a column with more may name people: customers, doctors, streets
ADDRESS = re.compile(r"\w@[\w-]+\.\w|^(?:~?/[^/]+/|[A-Za-z]:[\\/]|\\\\)")  # of e-mail, or a file


def is_identifying(levels: Collection[str]) -> bool:
    """Whether a column's labels may stand for single people, however often each occurs."""
    return len(levels) > MOST_LEVELS or any(map(ADDRESS.search, levels))


def is_few(counts: Array | float) -> Array:
    """Which counts are of some objects, but too few to hide one. They may be estimates."""
    return (np.round(counts) > 0) & (np.round(counts) < LEAST_GROUP)


def blurred(counts: Array) -> Floats:
    """A table of clusters by levels, from which no count of a few objects can be worked out.

    In each row, the cells under `LEAST_GROUP` share their sum evenly. A sum that is itself so
    small is made up from the row's largest cell, and a row too small for that is emptied. Whatever
    is computed from the result alone, such as a complement or a difference, is as safe.
    """
    is_small = counts.round() < LEAST_GROUP
    pooled = (counts * is_small).sum(axis=1)
    borrowed = np.where(is_few(pooled), LEAST_GROUP - pooled, 0)
    even = (pooled + borrowed) / is_small.sum(axis=1).clip(1)
    table = np.where(is_small, even[:, None], counts)
    table[np.arange(len(table)), counts.argmax(axis=1)] -= borrowed
    table[(borrowed > 0) & (counts.max(axis=1) - borrowed <= LEAST_GROUP)] = 0
    return table


def blurred_weights(counts: Array, weights: Floats) -> Floats:
    """`blurred` for the case weights in a table's cells. What is few goes by the cells' counts."""
    safe, is_small = blurred(counts), counts.round() < LEAST_GROUP
    kept = np.where(is_small, 0, weights * safe / counts.clip(1))
    even = (weights - kept).sum(axis=1) / is_small.sum(axis=1).clip(1)
    return np.where(is_small, even[:, None], kept) * (safe > 0)
