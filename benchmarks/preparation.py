"""The preparation tools against their baselines, in quality and in speed.

    python benchmarks/preparation.py [association | imputation | embedding | speed | memory]...

The first three need ALLSORTS_DATA: a folder of data sets, each with an objects.csv and its `label`.
"""

import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from quality import sets_in
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from sklearn.manifold import SpectralEmbedding
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from timing import Row, print_ratios, race

import allsorts
from allsorts.cli import main
from allsorts.core.values import Labels, Numbers

HIDDEN = 0.1  # the share of the known cells
MOST_ROWS, MOST_FIELDS = 2000, 45  # for the peers' sake
PEAK = """
import sys
from allsorts.cli import main
try:
    main(sys.argv[1:])
finally:
    print(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
"""


def tables():
    for folder in sets_in(os.environ["ALLSORTS_DATA"]):
        yield folder.name, allsorts.read(folder / "objects.csv", ignore="label")


def association():
    """On how many tables the default is at least as good as both baselines, by each measure."""
    for n_bins in (3, 5):
        wins = []
        for _, objects in tables():
            if 2 <= list(objects.kinds.values()).count("number") <= MOST_FIELDS:
                scores = allsorts.discretize(objects, n_bins, evaluate=True)[1].fill_nan(None)
                lead = pl.col("correlation") - pl.max_horizontal("frequency", "width")
                wins.append(scores.select("before", "after", won=lead > -1e-9))
        totals = pl.concat(wins).group_by("before", "after", maintain_order=True)
        print(f"\n{n_bins} bins")
        for before, after, won, count in totals.agg(pl.sum("won"), n=pl.count("won")).rows():
            print(f"{before:9} {after:19} {won} of {count}")


def plain_table(objects):
    """The numbers as floats and the categories as words."""
    columns = {}
    for name, field in objects.fields.items():
        if isinstance(field.values, Numbers):
            columns[name] = field.values.values
        elif isinstance(field.values, Labels) and len(field.values.levels) <= 30:
            levels = [f"level {code}" for code in range(len(field.values.levels))]
            columns[name] = pd.Categorical.from_codes(field.values.codes, levels)
    table = pd.DataFrame(columns)
    table = table.sample(min(len(table), MOST_ROWS), random_state=0) if columns else table
    return table.loc[:, table.nunique() > 1].reset_index(drop=True)


def by_peer(imputer, table):
    """As an analyst would: standard scores and indicators in, the likeliest level out."""
    blocks = {}
    for name, cells in table.items():
        if cells.dtype == float:
            blocks[name] = ((cells - cells.mean()) / (cells.std() or 1)).to_frame()
        else:  # of two indicators, a regression would only learn each from the other
            is_pair = len(cells.cat.categories) == 2
            indicators = pd.get_dummies(cells, dtype=float, drop_first=is_pair)
            blocks[name] = indicators.mask(cells.isna(), axis=0)
    wide = pd.concat(blocks, axis=1)
    wide[:] = imputer.fit_transform(wide.to_numpy())
    filled = {}
    for name, cells in table.items():
        if cells.dtype == float:
            filled[name] = wide[name][name] * cells.std() + cells.mean()
        elif wide[name].shape[1] == 1:
            filled[name] = cells.cat.categories[(wide[name].iloc[:, 0] > 0.5).astype(int)]
        else:
            filled[name] = wide[name].idxmax(axis=1)
    return filled


def errors_of(filled, table, hidden):
    """The mean RMSE of the numbers in standard deviations, and the categories' mean share wrong."""
    numbers, categories = [], []
    for name, cells in table.items():
        guesses, truth = np.asarray(filled[name])[hidden[name]], cells[hidden[name]].to_numpy()
        if len(truth) and cells.dtype == float:
            numbers.append(np.sqrt(np.mean((guesses - truth) ** 2)) / cells.std())
        elif len(truth):
            categories.append(np.mean(guesses != truth))
    return [np.mean(errors) if errors else np.nan for errors in (numbers, categories)]


def imputation():
    peers = {"mean": SimpleImputer(), "KNN": KNNImputer(), "Iterative": IterativeImputer()}
    rows = {}
    for name, objects in tables():
        table = plain_table(objects)
        if not 3 <= table.shape[1] <= MOST_FIELDS:
            continue
        hidden = table.notna() & (np.random.default_rng(0).random(table.shape) < HIDDEN)
        left = table.mask(hidden)
        kinds = {n: "number" if cells.dtype == float else "category" for n, cells in table.items()}
        fills = {peer: by_peer(imputer, left) for peer, imputer in peers.items()}
        fills["allsorts"] = allsorts.impute(left, kinds=kinds)
        errors = {who: errors_of(filled, table, hidden) for who, filled in fills.items()}
        errors["better peer"] = np.minimum(errors["KNN"], errors["Iterative"])
        rows[name] = pd.DataFrame(errors, ["numbers", "categories"]).stack()
    found = pd.DataFrame(rows).T
    print(found.round(3).to_string(), found.mean().round(3), sep="\n")


def embedding():
    objects = allsorts.read(
        Path(os.environ["ALLSORTS_DATA"], "fashion/objects.csv"), ignore="label"
    )
    labels = objects.sheets[0].frame["label"].to_numpy()
    for method in ("spectral", "mds", "pca", "lsa"):
        points = np.nan_to_num(allsorts.embed(objects, method=method)[:, 1:].to_numpy())
        score = cross_val_score(KNeighborsClassifier(5), points, labels).mean()
        print(f"fashion, {method}: a 5-neighbour classifier scores {score:.3f}")


def synthetic(n_rows):
    """Twelve correlated numbers in five overlapping groups."""
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(5, 4))[rng.integers(5, size=n_rows)] * 2 + rng.normal(
        size=(n_rows, 4)
    )
    return (hidden @ rng.normal(size=(4, 12)) + rng.normal(size=(n_rows, 12))).round(3)


def write_table(path, n_rows):
    table = pl.DataFrame(synthetic(n_rows)).with_row_index("id")
    table.with_columns(
        sign=pl.when(pl.nth(1) > 0).then(pl.lit("up")).otherwise(pl.lit("down"))
    ).write_csv(path)


def command(*arguments):
    try:
        main(list(map(str, arguments)))
    except SystemExit as stop:
        if stop.code:
            raise


def speed():
    points = synthetic(20_000)
    gappy = np.where(np.random.default_rng(1).random(points.shape) < HIDDEN, np.nan, points)
    quicker = SpectralEmbedding(8, n_neighbors=10, eigen_solver="lobpcg")
    rivals = {
        "KNNImputer": lambda: KNNImputer().fit_transform(gappy),
        "impute": lambda: allsorts.impute(gappy).to_numpy(),
        "SpectralEmbedding": lambda: SpectralEmbedding(8, n_neighbors=10).fit_transform(points),
        "the same, by LOBPCG": lambda: quicker.fit_transform(points),
        "embed": lambda: allsorts.embed(points),
    }
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "table.csv"), Path(folder, "bins.csv")
        write_table(source, 1_000_000)
        rivals |= {
            "pandas": lambda: pd.read_csv(source).to_csv(target, index=False),
            "polars": lambda: pl.read_csv(source).write_csv(target),
            "allsorts.read": lambda: allsorts.read(source).sheets[0].frame.write_csv(target),
            "discretize": lambda: command("discretize", source, "-o", target),
        }
        timed = race(rivals, repeats=1)
    for name in ("KNNImputer", "impute"):
        misses = (timed[name].answer - points)[np.isnan(gappy)]
        print(f"{name}: RMSE {np.sqrt(np.mean(misses**2)):.3f}")
    works = [
        ("impute, 20,000 x 12", "KNNImputer", "impute", 5),
        ("embed, 20,000 x 12", "SpectralEmbedding", "embed", 3),
        ("embed, 20,000 x 12", "the same, by LOBPCG", "embed", 3),
        *(("discretize, 1,000,000 x 14, against reading and writing", peer, "discretize", 0.5)
          for peer in ("allsorts.read", "polars", "pandas")),
    ]  # fmt: skip
    print_ratios(
        [Row(w, peer, timed[peer].seconds, timed[own].seconds, t) for w, peer, own, t in works]
    )


def memory():
    """The peak memory of a whole process, on Linux."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "table.csv"), Path(folder, "sample.csv")
        for n_rows in (100_000, 1_000_000, 3_000_000):
            write_table(source, n_rows)
            arguments = [sys.executable, "-c", PEAK, "sample", source, "-n", "1000", "-o", target]
            peak = subprocess.check_output(arguments, text=True).split()[-1]
            print(
                f"sample of {source.stat().st_size / 1e6:.0f} MB: {int(peak) / 1e3:.0f} MB at most"
            )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (association, imputation, embedding, speed, memory)}
    for name in sys.argv[1:] or parts:
        parts[name]()
