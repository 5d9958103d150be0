"""How often the verdict claims groups that are not there, and how often it finds those that are.

python benchmarks/verdict.py
"""

from dataclasses import replace

import numpy as np
from groupless import HELD_OUT, TUNED_ON
from synthetic import (
    Recipe,
    independent,
    latent_classes,
    one_factor,
    planted,
    random_recipe,
    two_humps,
)

import allsorts

DRAWS = range(1000, 1020)  # seeds that played no part in tuning
SIZES = 50, 200, 500, 1000, 4000
MIXED = Recipe(500, n_noise=2, skewed=0.6, gaps=0.03)
NUMBERS = Recipe(600, categorical=0, skewed=0)


def false_claims():
    for title, structures in ("tuned on", TUNED_ON), ("held out", HELD_OUT):
        claims = {}
        for structure in structures:
            tables = (structure(np.random.default_rng(s), SIZES[s % len(SIZES)]) for s in DRAWS)
            claims[structure.__name__] = sum(verdict(table) == "clusters" for table in tables)
        wrong = {name: count for name, count in claims.items() if count}
        total = len(structures) * len(DRAWS)
        print(f"No groups, {title}: {sum(claims.values())} claims in {total} {wrong}", flush=True)


def verdicts():
    cases = {
        "independent fields": ("none", independent),
        "one factor": ("gradient", one_factor),
        "planted groups": ("clusters", lambda r, s: planted(replace(r, separation=7), s)[0]),
        "one two-humped field": ("clusters", lambda r, s: two_humps(r, s)[0]),
    }
    for name, (right, make) in cases.items():
        hits = sum(verdict(make(MIXED, seed)) == right for seed in DRAWS)
        varied = sum(verdict(make(random_recipe(seed), seed)) == right for seed in DRAWS)
        print(f"{name}: {right} in {hits} of {len(DRAWS)}; with random recipes, in {varied}")


def counts():
    """Two to eight groups, the closest two so far apart, with 2 to 20 clusters asked for."""

    def from_recipe(recipe, separation):
        recipe = replace(recipe, separation=separation, is_closest=True)
        return lambda k, seed: planted(replace(recipe, n_groups=k), seed)[0]

    cases = {f"numbers, {apart} apart": from_recipe(NUMBERS, apart) for apart in (4, 5, 6)}
    cases |= {f"mixed, {apart} apart": from_recipe(MIXED, apart) for apart in (5, 7, 9)}
    cases["categories"] = lambda k, seed: latent_classes(600, k, seed)[0]
    for name, make in cases.items():
        truth = np.array([2 + seed % 7 for seed in DRAWS])
        found = np.array([
            allsorts.cluster(make(k, seed), 2 + 5 * seed % 19, n_jobs=1).n_real_groups
            for k, seed in zip(truth.tolist(), DRAWS, strict=True)
        ])  # fmt: skip
        some, right, more = (int(sum(each)) for each in (found > 1, found == truth, found > truth))
        print(f"{name}: groups in {some}, the right number in {right}, too many in {more}")


def verdict(table):
    return allsorts.cluster(table, n_jobs=1).verdict


if __name__ == "__main__":
    verdicts()
    counts()
    false_claims()
