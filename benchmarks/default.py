"""The default method on synthetic data: its robustness, its confidence and its speed.

python benchmarks/default.py
"""

import numpy as np
import polars as pl
from synthetic import Recipe, planted
from timing import Row, print_ratios, race

import allsorts
from allsorts.algorithms.scores import adjusted_rand, contingency

DRAWS = range(1000, 1020)  # seeds that played no part in tuning


def five_groups_in_noise(seed):
    """Five clear groups, six noise fields, a random text and a first row of 1e9s, labelled -1."""
    rng = np.random.default_rng(seed)
    frame, groups = planted(Recipe(600, 5, 6, separation=11, categorical=0.3, skewed=0), seed)
    words = ["".join(rng.choice(list("abcdefghik"), 5)) for _ in range(300)]
    frame = frame.with_columns(
        **{f"noise{at}": rng.normal(size=600) for at in range(6)},
        noise_text=pl.Series([" ".join(rng.choice(words, 12)) for _ in groups]),
    )
    groups[0] = -1
    is_first, numbers = pl.int_range(pl.len()) == 0, pl.selectors.numeric()
    return frame.with_columns(pl.when(is_first).then(1e9).otherwise(numbers).name.keep()), groups


def three_parts(seed):
    """Three groups in three parts, each of which 30% of the objects lack."""
    rng, groups = np.random.default_rng(seed), np.repeat(range(3), 50)
    parts = rng.normal(2.5 * np.eye(5)[groups], size=(3, 150, 5))
    absent = rng.random((3, 150)) < 0.3
    absent[rng.integers(3, size=150), np.arange(150)] &= ~absent.all(axis=0)
    parts[absent] = np.nan
    return allsorts.read({"id": range(150)}, *parts), groups


def recovery():
    for make, count in (five_groups_in_noise, 5), (three_parts, 3):
        runs = [(allsorts.cluster(data), groups) for data, groups in map(make, DRAWS)]
        scores = [adjusted_rand(groups, result.labels) for result, groups in runs]
        hits = sum(result.n_clusters == count for result, _ in runs)
        print(f"{make.__name__}: k = {count} in {hits} of {len(runs)}, ARI {np.mean(scores):.3f}")


def confidence():
    stated, is_right = [], []
    for seed in DRAWS:
        frame, groups = planted(Recipe(separation=4, gaps=0.05), seed)
        result = allsorts.cluster(frame, 3)
        stated += result.confidence.tolist()
        is_right += list(contingency(result.labels, groups).argmax(axis=1)[result.labels] == groups)
    bands = np.digitize(stated, [0.6, 0.8, 0.95])
    for band, name in enumerate(["under 0.6", "0.6 to 0.8", "0.8 to 0.95", "over 0.95"]):
        print(f"confidence {name}: {np.mean(is_right, where=bands == band):.0%} right")


def speed():
    import gower_exp
    import kmedoids
    from sklearn.metrics import silhouette_score

    frame, groups = planted(Recipe(3000, 5, 14, separation=7, categorical=0.57), seed=1)
    theirs = frame.to_pandas().astype(
        dict.fromkeys(frame.select(pl.selectors.string()).columns, object)
    )

    def peer():
        matrix = gower_exp.gower_matrix(theirs)
        fits = (kmedoids.fasterpam(matrix, k, random_state=0).labels for k in range(2, 13))
        return max(fits, key=lambda labels: silhouette_score(matrix, labels, metric="precomputed"))

    timed = race({"peer": peer, "allsorts": lambda: allsorts.cluster(theirs).labels}, repeats=2)
    for name, run in timed.items():
        print(f"ARI of {name}: {adjusted_rand(groups, run.answer.astype(int)):.3f}")
    work, name = "3,000 mixed rows, k and verdict", "`gower_exp` + FasterPAM + silhouette"
    print_ratios([Row(work, name, *(run.seconds for run in timed.values()), target=2)])


if __name__ == "__main__":
    recovery()
    confidence()
    speed()
