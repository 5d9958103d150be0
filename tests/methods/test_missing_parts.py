"""A quick version of the table in benchmarks/fusion.py."""

from functools import cache

import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.algorithms.scores import adjusted_rand

PARTS = "first", "second", "third"
CLASSES = np.arange(150) % 3


@cache
def draw(missing, seed):
    rng = np.random.default_rng(seed)
    parts = rng.normal(size=(3, 150, 5)) + 2.5 * np.eye(5)[CLASSES]
    absent = rng.random((3, 150)) < missing
    absent[rng.integers(3, size=150), np.arange(150)] &= ~absent.all(axis=0)
    ids = pl.DataFrame({"id": range(150)})
    sides = [
        ids.hstack(pl.DataFrame(x)).filter(~gone) for x, gone in zip(parts, absent, strict=True)
    ]
    return allsorts.read(
        ids,
        id="id",
        kinds=dict.fromkeys(PARTS, "vector"),
        settings={name: {"standardise": False} for name in PARTS},
        **dict(zip(PARTS, sides, strict=True)),
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"method": "kmedoids", "weights": {"second": 0, "third": 0}}, (0.75, 0.72)),
        ({"method": "kmedoids"}, (0.97, 0.66)),
        ({"method": "hk-medoids", "last_step": "medoid"}, (0.97, 0.75)),
        ({"method": "hk-medoids"}, (0.99, 0.92)),
        ({"method": "kmeans", "on": "distances"}, (0.99, 0.93)),
        ({"method": "late-fusion"}, (0.86, 0.80)),
    ],
)
def test_quality_with_no_parts_missing_and_with_three_in_ten(options, expected):
    for missing, n_draws, figure in zip((0, 0.3), (3, 6), expected, strict=True):
        results = [allsorts.cluster(draw(missing, seed), 3, **options) for seed in range(n_draws)]
        assert np.mean([adjusted_rand(r.labels, CLASSES) for r in results]) > figure - 0.07
