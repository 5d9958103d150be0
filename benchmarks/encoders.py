"""Cluster quality with and without pretrained encoders.

    ALLSORTS_DATA=FOLDER python benchmarks/encoders.py [SET ...]

Each set is a folder with an ``objects.csv`` that has an ``id`` and a ``label``. The score is the
adjusted Rand index of the default method, with the number of classes given and chosen, as a mean
over three seeds. It needs the extra ``encoders``.
"""

import os
import sys
from pathlib import Path

import numpy as np
import polars as pl

import allsorts
from allsorts.algorithms.scores import adjusted_rand

SETS = "newsgroups", "fashion", "emoji"
ENCODED = {"none": (), "text": ("text",), "image": ("image",), "both": ("text", "image")}
SEEDS = range(3)


def score(objects, truth, count, **options):
    runs = (allsorts.cluster(objects, count, random_state=seed, **options) for seed in SEEDS)
    return np.mean([adjusted_rand(truth, run.labels) for run in runs])


def report(folder):
    path = folder / "objects.csv"
    objects = allsorts.read(path, id="id", ignore="label")
    classes, truth = np.unique(pl.read_csv(path, columns=["label"])["label"], return_inverse=True)
    for name, kinds in ENCODED.items():
        if set(kinds) <= set(objects.kinds.values()):
            settings = {f: {"encoder": True} for f, kind in objects.kinds.items() if kind in kinds}
            given, chosen = (
                score(objects, truth, count, settings=settings) for count in (len(classes), None)
            )
            print(f"| {folder.name} | {name} | {given:.2f} | {chosen:.2f} |", flush=True)


if __name__ == "__main__":
    print("| Set | Encoders | Classes given | Chosen |\n|---|---|--:|--:|")
    for name in sys.argv[1:] or SETS:
        report(Path(os.environ["ALLSORTS_DATA"]) / name)
