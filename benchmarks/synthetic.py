"""Synthetic mixed tables, with planted groups or without.

Each table starts as normal columns. They are then turned into what real tables hold (skewed
amounts, counts, ratings, yes/no answers and categories), joined by noise and given gaps.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import stats


@dataclass(frozen=True)
class Recipe:
    n_objects: int = 600
    n_groups: int = 3
    n_fields: int = 8  # that carry the groups
    n_noise: int = 0
    separation: float = 5.0  # between neighbouring centres, in deviations within a group
    imbalance: float = 1.0  # the largest group's size over the smallest's
    elongation: float = 0.0  # the strength of a factor that all groups share
    unequal_spread: float = 1.0  # the widest group's deviation over the tightest's
    categorical: float = 0.4
    skewed: float = 0.3
    gaps: float = 0.0
    is_closest: bool = False  # whether the separation is the closest pair's, and not the mean


def random_recipe(seed: int) -> Recipe:
    rng = np.random.default_rng([seed, 1])
    return Recipe(
        n_objects=int(rng.choice([200, 500, 1200])),
        n_groups=int(rng.integers(2, 8)),
        n_fields=int(rng.integers(4, 17)),
        n_noise=int(rng.choice([0, 2, 6, 15])),
        separation=rng.uniform(3, 6.5),
        imbalance=float(rng.choice([1, 3, 8])),
        elongation=float(rng.choice([0, 0, 0.6, 1.2])),
        unequal_spread=float(rng.choice([1, 2])),
        categorical=float(rng.choice([0, 0.3, 0.6, 1])),
        skewed=float(rng.choice([0, 0.5])),
        gaps=float(rng.choice([0, 0.03, 0.15])),
    )


def planted(recipe: Recipe, seed: int) -> tuple[pl.DataFrame, np.ndarray]:
    """A table and the group of each row."""
    rng, n, k = np.random.default_rng(seed), recipe.n_objects, recipe.n_groups
    shares = np.geomspace(1, recipe.imbalance, k)
    groups = rng.choice(k, n, p=shares / shares.sum())
    centres = rng.normal(size=(k, recipe.n_fields))
    between = np.linalg.norm(centres[:, None] - centres, axis=2) + np.diag(np.full(k, np.inf))
    centres *= recipe.separation / (between.min() if recipe.is_closest else between.min(1).mean())
    spreads = (
        rng.permutation(np.geomspace(1, recipe.unequal_spread, k)) / recipe.unequal_spread**0.5
    )
    signal = centres[groups] + spreads[groups, None] * rng.normal(size=(n, recipe.n_fields))
    signal += recipe.elongation * np.outer(rng.normal(size=n), rng.normal(size=recipe.n_fields))
    return _table(signal, recipe, rng), groups


def independent(recipe: Recipe, seed: int) -> pl.DataFrame:
    """Fields that have nothing to do with each other."""
    rng = np.random.default_rng(seed)
    return _table(rng.normal(size=(recipe.n_objects, recipe.n_fields)), recipe, rng)


def one_factor(recipe: Recipe, seed: int) -> pl.DataFrame:
    """Fields that all follow one continuous factor, such as severity."""
    rng, shape = np.random.default_rng(seed), (recipe.n_objects, recipe.n_fields)
    loadings = rng.uniform(0.55, 0.9, shape[1]) * rng.choice([-1, 1], shape[1])
    signal = np.outer(rng.normal(size=shape[0]), loadings)
    return _table(signal + np.sqrt(1 - loadings**2) * rng.normal(size=shape), recipe, rng)


def two_humps(recipe: Recipe, seed: int) -> tuple[pl.DataFrame, np.ndarray]:
    """Independent fields, and one number with two humps."""
    rng = np.random.default_rng([seed, 2])
    groups = (rng.random(recipe.n_objects) < rng.uniform(0.3, 0.5)).astype(int)
    humps = rng.normal(size=recipe.n_objects) + recipe.separation * groups
    return independent(recipe, seed).with_columns(humps=humps), groups


def latent_classes(n_objects: int, n_groups: int, seed: int) -> tuple[pl.DataFrame, np.ndarray]:
    """Sixteen questions, to which each group has a favourite answer that 85% of it give."""
    rng = np.random.default_rng(seed)
    groups, shape = rng.integers(n_groups, size=n_objects), (n_objects, 16)
    favourites = rng.integers(3, size=(n_groups, shape[1]))[groups]
    answers = (favourites + rng.choice(3, shape, p=[0.85, 0.075, 0.075])) % 3
    return pl.DataFrame(np.array(list("abc"))[answers]), groups


def many_groups(
    n_objects: int, n_groups: int, width: int, separation: float, seed: int, imbalance: float = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Round groups of numbers. Half of them have a neighbour nearer than ``separation``."""
    rng, shares = np.random.default_rng(seed), np.geomspace(1, imbalance, n_groups)
    groups = rng.choice(n_groups, n_objects, p=shares / shares.sum())
    centres = rng.normal(size=(n_groups, width))
    between = np.linalg.norm(centres[:, None] - centres, axis=2)
    centres *= separation / np.median(np.sort(between, axis=1)[:, 1])
    return (centres[groups] + rng.normal(size=(n_objects, width))).astype(np.float32), groups


def parallel_groups(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Three slanted bands, eight times as long as they are wide."""
    rng, groups = np.random.default_rng(seed), np.repeat(range(3), 200)
    along, across = rng.normal(0, 8, 600), rng.normal(6 * groups)
    return np.c_[along + across, along - across], groups


def rings(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Three rings round one centre."""
    rng, groups = np.random.default_rng(seed), np.repeat(range(3), [100, 200, 300])
    angles, radii = rng.uniform(0, 2 * np.pi, 600), rng.normal(groups + 1, 0.08)
    return np.c_[radii * np.cos(angles), radii * np.sin(angles)], groups


def _table(signal: np.ndarray, recipe: Recipe, rng: np.random.Generator) -> pl.DataFrame:
    columns = np.hstack([signal, rng.normal(size=(len(signal), recipe.n_noise))])
    fields = {}
    for at, column in enumerate(columns.T):
        score = (column - column.mean()) / column.std()
        field = pl.Series(_disguised(score, recipe, rng))
        gaps = np.flatnonzero(rng.random(len(field)) < recipe.gaps)
        fields[f"field{at}"] = field.scatter(gaps, None)
    return pl.DataFrame(fields)


def _disguised(score: np.ndarray, recipe: Recipe, rng: np.random.Generator) -> np.ndarray:
    if rng.random() < recipe.categorical:
        n_levels = rng.choice([2, 2, 3, 4, 6])
        cuts = np.quantile(score, np.cumsum(rng.dirichlet(np.full(n_levels, 5)))[:-1])
        names = ["no", "yes"] if n_levels == 2 else rng.permutation(list("pqrstu"))
        return np.array(names)[np.searchsorted(cuts, score)]
    if rng.random() >= recipe.skewed:
        return score * 10 ** rng.uniform(-1, 3)
    if rng.random() < 0.5:
        return np.exp(rng.uniform(0.5, 1.3) * score)
    return stats.poisson.ppf(stats.norm.cdf(score).clip(1e-9, 1 - 1e-9), rng.uniform(0.7, 8))
