"""What learning on a sample loses: rare groups in synthetic tables, and quality on whole data sets.

    python benchmarks/sampling.py [--rows 1000000] [--draws 10]

The second table needs ALLSORTS_DATA, laid out as ``quality.py`` describes.
"""

import argparse
import os

import numpy as np
import polars as pl
import quality
from sklearn.metrics import adjusted_rand_score

import allsorts

RARE = 0.002
# How many numbers, the spread of their group means in deviations, and how many categories.
TABLES = (6, 2, 8), (3, 4, 3), (20, 1.5, 0), (0, 0, 14)


def table_with_rare_group(n_rows, n_numbers, spread, n_categories, rng):
    """Four large groups and a last, rare one. Four in five members have their group's level."""
    groups = rng.choice(5, n_rows, p=[*rng.dirichlet([4] * 4) * (1 - RARE), RARE])
    columns = {f"x{at}": rng.normal(rng.normal(0, spread, 5)[groups]) for at in range(n_numbers)}
    for at in range(n_categories):
        n_levels = rng.integers(3, 9)
        own, other = rng.integers(n_levels, size=5)[groups], rng.integers(n_levels, size=n_rows)
        codes = np.where(rng.random(n_rows) < 0.8, own, other)
        columns[f"c{at}"] = pl.Series(list("pqrstuvw")).gather(codes)
    return pl.DataFrame(columns), groups == 4


def overlap(labels, is_rare):
    """Jaccard's, with the cluster that has most of the group."""
    is_member = labels == np.bincount(labels[is_rare]).argmax()
    return (is_member & is_rare).sum() / (is_member | is_rare).sum()


def rare_groups(n_rows, n_draws):
    print(f"| Numbers | Categories | Overlap of 0.8, in {n_draws} draws |\n|--:|--:|--:|")
    for shape in TABLES:
        rngs = (np.random.default_rng([7, draw]) for draw in range(n_draws))
        tables = (table_with_rare_group(n_rows, *shape, rng) for rng in rngs)
        found = sum(overlap(allsorts.cluster(t, 5).labels, is_rare) >= 0.8 for t, is_rare in tables)
        print(f"| {shape[0]} | {shape[2]} | {found} |", flush=True)


def scores_on_first_rows(folder, n_rows):
    """With the count given and chosen, over ten seeds, from a fit of so many rows."""
    first = slice(quality.MOST_ROWS)
    with quality.opened_set(folder, n_rows) as (objects, classes):
        for count in classes.n_unique(), None:
            runs = (allsorts.cluster(objects, count, random_state=seed) for seed in range(10))
            yield np.mean([adjusted_rand_score(classes[first], run.labels[first]) for run in runs])


def whole_sets(data):
    print("\n| Set | Rows fitted | Count given | Count chosen |\n|---|--:|--:|--:|")
    for folder in quality.sets_in(data):
        n_rows = pl.read_csv(folder / "objects.csv", infer_schema=False).height
        for size in (quality.MOST_ROWS, n_rows) if n_rows > 2 * quality.MOST_ROWS else ():
            given, chosen = scores_on_first_rows(folder, size)
            print(f"| {folder.name} | {size:,} | {given:.3f} | {chosen:.3f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--draws", type=int, default=10)
    given = parser.parse_args()
    rare_groups(given.rows, given.draws)
    if data := os.environ.get("ALLSORTS_DATA"):
        whole_sets(data)
