"""Score the defaults on a folder of labelled data sets.

    python benchmarks/quality.py [FOLDER] [--method NAME] [--seeds N] [--peers PEERS.csv]

FOLDER (default: $ALLSORTS_DATA) has a folder for each set, holding ``objects.csv`` with the columns
``id`` and ``label``, and any side files. The score is the adjusted Rand index on the first 3,000
objects, with the number of classes given and chosen. PEERS.csv has other tools' scores, in the
columns ``dataset``, ``k`` (``known`` or ``auto``), ``peer`` and ``ari``.
"""

import argparse
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score

import allsorts

MOST_ROWS = 3000


def sets_in(folder):
    return sorted(path.parent for path in Path(folder).glob("*/objects.csv"))


@contextmanager
def opened_set(folder, n_rows=MOST_ROWS):
    """The objects, which have never seen their labels, and the labels."""
    table = pl.read_csv(folder / "objects.csv", infer_schema=False).head(n_rows)
    others = sorted(path for path in folder.iterdir() if path.name != "objects.csv")
    sides = [path for path in others if path.suffix == ".csv"]
    with tempfile.TemporaryDirectory() as scratch:
        table.drop("label").write_csv(unlabelled := Path(scratch, "objects.csv"))
        for pictures in filter(Path.is_dir, others):
            Path(scratch, pictures.name).symlink_to(pictures.resolve())
        yield allsorts.read(unlabelled, *sides, id="id"), table["label"]


def score_set(folder, method, n_seeds):
    with opened_set(folder) as (objects, classes):
        row = {"dataset": folder.name, "classes": classes.n_unique()}
        for mode, count in ("known", row["classes"]), ("auto", None):
            runs = [
                allsorts.cluster(objects, count, method=method, random_state=seed)
                for seed in range(n_seeds)
            ]
            row[mode] = np.mean([adjusted_rand_score(classes, run.labels) for run in runs])
    return row | {"chosen k": runs[0].n_clusters, "verdict": runs[0].verdict}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=os.environ.get("ALLSORTS_DATA"))
    parser.add_argument("--method", default="auto")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--peers", type=Path)
    given = parser.parse_args()
    if given.folder is None:
        parser.error("give a folder of labelled data sets, or set ALLSORTS_DATA")

    sets = sets_in(given.folder)
    table = pl.DataFrame([score_set(folder, given.method, given.seeds) for folder in sets])
    if given.peers:
        best = pl.read_csv(given.peers).pivot(
            "k", index="dataset", values="ari", aggregate_function="max"
        )
        table = table.join(best, "dataset", "left", suffix=", best peer", maintain_order="left")
    style = {"tbl_formatting": "MARKDOWN", "tbl_hide_column_data_types": True, "tbl_cols": -1}
    with pl.Config(**style, tbl_rows=-1, tbl_width_chars=200, tbl_hide_dataframe_shape=True):
        print(table.with_columns(pl.selectors.float().round(2)))
    for name, rows in {"all": table, "odd rows": table[::2], "even rows": table[1::2]}.items():
        means = rows.select(pl.selectors.float().mean()).row(0, named=True)
        print(f"Mean of {name}: " + "; ".join(f"{mode} {mean:.3f}" for mode, mean in means.items()))


if __name__ == "__main__":
    main()
