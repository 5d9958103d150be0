"""What a look at up to three counts gains, and what `at` saves over a run with that count.

    python benchmarks/levels.py [FOLDER ...]

Each FOLDER (default: $ALLSORTS_DATA) is laid out as ``quality.py`` describes.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import quality
from sklearn.metrics import adjusted_rand_score

import allsorts


def measured(objects, classes):
    """The scores of the chosen count and of the best level, and the seconds for the others."""
    chosen = allsorts.cluster(objects)
    others = [count for count in chosen.levels if count != chosen.n_clusters]
    start = time.perf_counter()
    levels = [chosen.at(count) for count in others]
    middle = time.perf_counter()
    runs = [allsorts.cluster(objects, count) for count in others]
    end = time.perf_counter()
    n_unequal = sum((a.labels != b.labels).any() for a, b in zip(levels, runs, strict=True))
    scores = [adjusted_rand_score(classes, each.labels) for each in (chosen, *levels)]
    return scores[0], max(scores), middle - start, end - middle, n_unequal


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", type=Path)
    print("| Sets | Count chosen | Best level | `at`, times as fast as a run | Unequal to it |")
    print("|---|--:|--:|--:|--:|")
    for folder in parser.parse_args().folders or [Path(os.environ["ALLSORTS_DATA"])]:
        rows = []
        for table in sorted(folder.glob("*/objects.csv")):
            with tempfile.TemporaryDirectory() as scratch:
                rows.append(measured(*quality.read_set(table.parent, Path(scratch))))
        chosen, best, kept, again, unequal = np.mean(rows, axis=0)
        figures = f"{chosen:.3f} | {best:.3f} | {again / kept:.0f} | {unequal * len(rows):.0f}"
        print(f"| {len(rows)} in {folder.name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
