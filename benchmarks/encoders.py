"""Cluster quality with and without pretrained encoders, and the speed of encoding.

    python benchmarks/encoders.py FOLDER [FOLDER ...] [--only texts others pictures speed]

The folders hold the sets, each a folder with an ``objects.csv`` that has an ``id`` and a ``label``.
A cell is the adjusted Rand index of the default method, with the number of classes given and then
chosen, as a mean over three seeds. It needs the extra ``encoders``.
"""

import argparse
import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from PIL import Image
from sklearn.cluster import KMeans
from timing import Row, print_ratios, race

import allsorts
from allsorts.algorithms.scores import adjusted_rand
from allsorts.core.values import Texts
from allsorts.kinds.encoders.hub import PICTURE_DEFAULT, TEXT_DEFAULT, download
from allsorts.kinds.text import EncodedText
from allsorts.space import fit_space

TEXTS = "assistant_queries biomedical_titles news_headlines stackoverflow_titles trec_tweets"
OTHERS = "newsgroups emoji fashion mcdonalds_menu play_store_apps udemy_courses"
PICTURES = "steel_surfaces semeion_digits fashion emoji"
TEXT_SETTINGS = {
    "Words": {},
    "Encoder alone": {"encoder": True, "words": 0},
    "Both": {"encoder": True},
}
PICTURE_SETTINGS = {
    "Descriptor": {},
    "Encoder alone": {"encoder": True, "descriptor": 0},
    "Both": {"encoder": True},
}
SEEDS = range(3)


def labelled(folder, most=None, use=None):
    """The first objects of a set, whose rows are shuffled, and their classes."""
    frame = pl.read_csv(folder / "objects.csv", infer_schema_length=None).slice(0, most)
    if "image" in frame.columns:
        frame = frame.with_columns(image=f"{folder.absolute()}/" + pl.col("image"))
    objects = allsorts.read(frame.drop("label").select(use or pl.all()), id="id")
    return objects, np.unique(frame["label"], return_inverse=True)[1]


def scores(objects, truth, kind, own):
    settings = {field: own for field, its in objects.kinds.items() if its == kind}

    def score(count, seed):
        result = allsorts.cluster(objects, count, settings=settings, random_state=seed)
        return adjusted_rand(truth, result.labels)

    return [np.mean([score(count, seed) for seed in SEEDS]) for count in (truth.max() + 1, None)]


def kmeans_score(folder, truth):
    texts = Texts(pl.read_csv(folder / "objects.csv")["text"])
    vectors = EncodedText.of(True, None, texts).prepare(texts).values
    fits = (KMeans(truth.max() + 1, n_init=10, random_state=seed) for seed in SEEDS)
    return [np.mean([adjusted_rand(truth, fit.fit_predict(vectors)) for fit in fits])]


def print_quality(folders, kind, variants, most=None, use=None, peer=False):
    def print_row(name, cells, digits=2):
        texts = (" / ".join(f"{score:.{digits}f}" for score in cell) for cell in cells)
        print("|", " | ".join([name, *texts]), "|", flush=True)

    titles = [*variants, *["Encoder, k-means"] * peer]
    print(f"\n| Set | {' | '.join(titles)} |\n|---|{'--:|' * len(titles)}")
    rows = []
    for folder in folders:
        objects, truth = labelled(folder, most, use)
        cells = [scores(objects, truth, kind, own) for own in variants.values()]
        rows.append([*cells, kmeans_score(folder, truth)] if peer else cells)
        print_row(folder.name, rows[-1])
    print_row("Mean", [np.mean(column, axis=0) for column in zip(*rows, strict=True)], 3)


def encode(objects):
    """All of a fit up to the coordinates, with an empty cache."""
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, ALLSORTS_CACHE=cache):
        fit_space(objects, np.arange(len(objects)), objects.spec)


def speed_of_texts(folder, most):
    from sentence_transformers import SentenceTransformer

    texts = pl.read_csv(folder / "objects.csv")["text"].head(most).to_list()
    objects = allsorts.read({"t": texts}, kinds={"t": "text"}, settings={"t": {"encoder": True}})
    model = SentenceTransformer(str(download(TEXT_DEFAULT)[1]))
    timed = race({"peer": lambda: model.encode(texts), "own": lambda: encode(objects)}, repeats=2)
    work = f"{len(texts):,} texts of {folder.name}"
    return Row(work, "sentence-transformers", timed["peer"].seconds, timed["own"].seconds)


def speed_of_pictures(folder, most):
    from transformers import pipeline

    paths = [str(folder / name) for name in pl.read_csv(folder / "objects.csv")["image"][:most]]
    objects = allsorts.read({"p": paths}, settings={"p": {"encoder": True}})
    model = pipeline("image-feature-extraction", str(download(PICTURE_DEFAULT)[1]), batch_size=8)
    rivals = {
        "peer": lambda: model([Image.open(path) for path in paths], pool=True),
        "own": lambda: encode(objects),
    }
    timed = race(rivals, repeats=2)
    work = f"{len(paths)} pictures of {folder.name}"
    return Row(work, "transformers", timed["peer"].seconds, timed["own"].seconds)


def main():
    tables = ["texts", "others", "pictures", "speed"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--only", nargs="+", choices=tables, default=tables)
    options = parser.parse_args()
    sets = {path.name: path for folder in options.folders for path in folder.iterdir()}
    if "texts" in options.only:
        print_quality(map(sets.get, TEXTS.split()), "text", TEXT_SETTINGS, peer=True)
    if "others" in options.only:
        print_quality(map(sets.get, OTHERS.split()), "text", TEXT_SETTINGS, 500)
    if "pictures" in options.only:
        print_quality(
            map(sets.get, PICTURES.split()), "image", PICTURE_SETTINGS, 300, ["id", "image"]
        )
    if "speed" in options.only:
        short = speed_of_texts(sets["stackoverflow_titles"], 1500)
        long = speed_of_texts(sets["newsgroups"], 100)
        print_ratios([short, long, speed_of_pictures(sets["fashion"], 64)])


if __name__ == "__main__":
    main()
