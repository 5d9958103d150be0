"""How near a little steering comes to the known classes: levels, other groupings and examples.

    python benchmarks/steering.py [FOLDER ...] [--each] [--only NAME ...]
    python benchmarks/steering.py --planted

Each FOLDER (default: $ALLSORTS_DATA) is laid out as ``quality.py`` describes. The examples are the
first five objects of each class, and those scores are on the other objects. The classifiers get the
same examples, and the weighted coordinates on which the default works.

``--planted`` draws synthetic tables with two independent groupings in different fields.
"""

import argparse
import os
import time
import warnings
from pathlib import Path

import numpy as np
import polars as pl
import quality
from scipy.spatial.distance import pdist
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.semi_supervised import LabelSpreading

import allsorts
from allsorts.space import Space
from allsorts.space.feature_weights import by_column

EXAMPLES, DRAWS, FOUND = 5, 20, 0.9


def best(classes, results):
    return max(adjusted_rand_score(classes, result.labels) for result in results)


def coordinates_of(result):
    """Those of every object, with each column's mean for a gap, and a mean variance of 1."""
    stages = result.model.stages
    space = Space.of(stages.encoder, result.objects.values())
    scales = by_column(np.sqrt(stages.feature_weights.weights), space.groups)
    rows = np.nan_to_num(space.coordinates * scales)
    return rows / np.sqrt(rows.var(axis=0).mean())


def classified(rows, known):
    """Each classifier's labels for all the rows, from those that are not -1."""
    given = rows[known >= 0], known[known >= 0]
    with warnings.catch_warnings(action="ignore"):  # of objects that no example reaches
        spread = LabelSpreading("knn", n_neighbors=10, alpha=0.9, max_iter=100).fit(rows, known)
    return {
        "logistic regression": LogisticRegression(max_iter=1000).fit(*given).predict(rows),
        "label spreading": spread.transduction_,
        "random forest": RandomForestClassifier(random_state=0).fit(*given).predict(rows),
    }


def levels(objects, classes):
    chosen = allsorts.cluster(objects)
    others = [count for count in chosen.levels if count != chosen.n_clusters]
    start = time.perf_counter()
    found = [chosen.at(count) for count in others]
    middle = time.perf_counter()
    runs = [allsorts.cluster(objects, count) for count in others]
    end = time.perf_counter()
    unequal = [(a.labels != b.labels).any() for a, b in zip(found, runs, strict=True)]
    return {
        "count chosen": best(classes, [chosen]),
        "best level": best(classes, [chosen, *found]),
        "seconds for the others by `at`": middle - start,
        "seconds for them by new runs": end - middle,
        "levels on which those differ": np.count_nonzero(unequal),
    }


def groupings(objects, classes):
    first = allsorts.cluster(objects, classes.max() + 1)
    start = time.process_time()
    others = first.alternatives()
    return {
        "count given": best(classes, [first]),
        "best grouping": best(classes, [first, *others]),
        "alternatives offered": len(others),
        "CPU seconds for them": time.process_time() - start,
    }


def examples(objects, classes):
    count, known = classes.max() + 1, np.full(len(classes), -1)
    for label in range(count):
        known[np.flatnonzero(classes == label)[:EXAMPLES]] = label
    given = {key: label for key, label in zip(objects.ids, known, strict=True) if label >= 0}
    labels = {"examples": allsorts.cluster(objects, count, examples=given).labels}
    labels |= classified(coordinates_of(allsorts.cluster(objects, count)), known)
    rest = known < 0
    return {name: adjusted_rand_score(classes[rest], own[rest]) for name, own in labels.items()}


MEASURES = {each.__name__: each for each in (levels, groupings, examples)}


def measured(folder, measures):
    with quality.opened_set(folder) as (objects, labels):
        classes, row = np.unique(labels.to_list(), return_inverse=True)[1], {"set": folder.name}
        for name in measures:
            row |= MEASURES[name](objects, classes)
    return row


def planted(rng, size=400):
    """Two groupings of 2 to 4 groups, each in 2 to 5 numbers and perhaps a category, with noise."""
    columns, truths = {}, []
    for name in "ab":
        count, width, centres = rng.integers(2, 5), rng.integers(2, 6), np.zeros((2, 1))
        while pdist(centres).min() < 6:
            centres = rng.normal(0, 4, (count, width))
        truths.append(truth := rng.integers(count, size=size))
        columns |= {f"{name}{at}": rng.normal(own) for at, own in enumerate(centres[truth].T)}
        if rng.random() < 0.4:
            told = np.where(rng.random(size) < 0.85, truth, rng.integers(count, size=size))
            columns[f"{name} kind"] = np.take(list("pqrs"), told)
    return columns | {f"noise{at}": rng.normal(size=size) for at in range(rng.integers(4))}, truths


def count_found():
    n_found = 0
    for seed in range(DRAWS):
        table, truths = planted(np.random.default_rng(seed))
        first = allsorts.cluster(table)
        n_found += all(best(truth, [first, *first.alternatives()]) > FOUND for truth in truths)
    print(f"Both groupings were found, at over {FOUND}, in {n_found} of {DRAWS} draws.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--each", action="store_true", help="print every set's figures")
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--planted", action="store_true")
    given = parser.parse_args()
    if given.planted:
        return count_found()
    for folder in given.folders or [Path(os.environ["ALLSORTS_DATA"])]:
        sets = quality.sets_in(folder)
        table = pl.DataFrame([measured(each, given.only) for each in sets])
        if given.each:
            print(table.write_csv(float_precision=3))
        print(f"| {len(sets)} sets in {folder.name} | Mean | Odd sets | Even sets |")
        print("|---|--:|--:|--:|")
        for column in table.drop("set"):
            means = (f"{rows.mean():.3f}" for rows in (column, column[::2], column[1::2]))
            print(f"| {column.name} | {' | '.join(means)} |", flush=True)
    return None


if __name__ == "__main__":
    main()
