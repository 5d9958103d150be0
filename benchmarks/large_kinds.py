"""Large inputs of other sorts than a plain table, each beside the script an analyst would write.

Every run is a whole process with the default settings, and both sides choose among 2 to 12
clusters. The data is synthetic, with five planted groups.

    python benchmarks/large_kinds.py [CASE...]
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from million import agreement, cost_of
from PIL import Image, ImageDraw
from synthetic import Recipe, planted
from timing import Row, print_ratios

K = 5

# Each peer turns the files into `table` and the rows `X`, and ends with the same sweep.
_OPENING = """
import sys
from pathlib import Path
import numpy as np, pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import OneHotEncoder, normalize, scale

folder = Path(sys.argv[1])
table = pd.read_csv(folder / "table.csv", index_col="id")
"""
_SWEEP = """
fits = (KMeans(k, random_state=0).fit_predict(X) for k in range(2, 13))
best = max(fits, key=lambda labels: silhouette_score(X, labels, sample_size=5000, random_state=0))
pd.DataFrame({"cluster": best}, index=table.index).to_csv(folder / "peer.csv")
"""
_LSA = """
from sklearn.feature_extraction.text import TfidfVectorizer
terms = TfidfVectorizer(min_df=2, stop_words="english", sublinear_tf=True, dtype=np.float32)
X = normalize(TruncatedSVD(100, random_state=0).fit_transform(terms.fit_transform(table["text"])))
"""
_BINNED = """
readings = pd.read_csv(folder / "series.csv")
elapsed = readings["time"] - readings.groupby("id")["time"].transform("min")
bins = pd.cut(elapsed, 20, labels=False).rename("bin")
wide = readings.drop(columns=["id", "time"]).groupby([readings["id"], bins]).mean().unstack()
wide = wide.reindex(table.index)
filled = [wide[name].ffill(axis=1).bfill(axis=1) for name in wide.columns.levels[0]]
X = scale(np.hstack(filled)).astype("float32")
"""
_PIXELS = """
from PIL import Image
pictures = (Image.open(folder / name).convert("RGB") for name in table["photo"])
pixels = [np.asarray(picture.resize((32, 32))) for picture in pictures]
X = PCA(50, random_state=0).fit_transform(np.reshape(pixels, (len(table), -1)).astype("float32"))
"""
_ONE_HOT = """
numbers = table.select_dtypes("number").astype("float32")
numbers = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
encoder = OneHotEncoder(max_categories=32, sparse_output=False, dtype="float32")
X = np.hstack([numbers, encoder.fit_transform(table.select_dtypes(exclude="number"))])
"""
_REDUCED = _ONE_HOT + "X = PCA(50, random_state=0).fit_transform(X)"


def write_texts(folder: Path, n: int, rng: np.random.Generator) -> np.ndarray:
    """Twenty words or so from a Zipf law; a third of them follow the group's own ranking."""
    syllables = np.array([c + v for c in "bdfgklmnprtvz" for v in "aeiou"])
    words = pl.Series(["".join(word) for word in rng.choice(syllables, (30_000, 3))])
    rankings = np.array([rng.permutation(len(words)) for _ in range(K + 1)])
    groups = rng.integers(K, size=n)
    owners = np.repeat(np.arange(n), rng.integers(10, 31, n))
    law = 1 / np.arange(3, len(words) + 3)
    ranks = rng.choice(len(words), len(owners), p=law / law.sum())
    sources = np.where(rng.random(len(owners)) < 1 / 3, groups[owners], K)
    used = pl.DataFrame({"id": owners, "text": words.gather(rankings[sources, ranks])})
    texts = used.group_by("id", maintain_order=True).agg(pl.col("text").str.join(" "))
    texts.write_csv(folder / "table.csv")
    return groups


def write_series(folder: Path, n: int, rng: np.random.Generator, steps: int = 0) -> np.ndarray:
    """Two variables, read ``steps`` times evenly, or else 30 to 70 times at random."""
    groups = rng.integers(K, size=n)
    owners = np.repeat(np.arange(n), steps or rng.integers(30, 71, n))
    times = np.tile(np.arange(steps) / steps, n) if steps else rng.random(len(owners))
    readings = {"id": owners, "time": times * (steps or 365)}
    for name in ("pulse", "pressure"):
        level, speed = rng.normal(size=K)[groups], rng.uniform(3, 15, K)[groups]
        level, phase = level + rng.normal(0, 0.3, n), rng.normal(0, 0.4, n)
        wave = np.sin(speed[owners] * times + phase[owners])
        readings[name] = level[owners] + wave + rng.normal(0, 0.5, len(owners))
    pl.DataFrame(readings).sort("id", "time").write_csv(folder / "series.csv", float_precision=3)
    pl.DataFrame({"id": np.arange(n)}).write_csv(folder / "table.csv")
    return groups


def write_pictures(folder: Path, n: int, rng: np.random.Generator) -> np.ndarray:
    """JPEG files of 128 pixels square: a polygon whose corners and rough colour are the group's."""
    groups, colours = rng.integers(K, size=n), rng.uniform(30, 200, (K, 3))
    for at, group in enumerate(groups):
        picture = Image.new("RGB", (128, 128), tuple(rng.integers(215, 256, 3)))
        circle = *rng.uniform(56, 72, 2), rng.uniform(36, 52)
        colour = tuple((colours[group] + rng.normal(0, 15, 3)).astype(int))
        ImageDraw.Draw(picture).regular_polygon(circle, int(group) + 3, rng.normal(0, 5), colour)
        picture.save(folder / f"{at}.jpg")
    names = [f"{at}.jpg" for at in range(n)]
    pl.DataFrame({"photo": names}).with_row_index("id").write_csv(folder / "table.csv")
    return groups


def write_columns(folder: Path, n: int, rng: np.random.Generator) -> np.ndarray:
    """A thousand mixed columns, of which 200 carry the groups."""
    recipe = Recipe(n, K, n_fields=200, n_noise=800, separation=12, categorical=0.2, gaps=0.03)
    table, groups = planted(recipe, int(rng.integers(100)))
    table.with_row_index("id").write_csv(folder / "table.csv", float_precision=3)
    return groups


def write_levels(folder: Path, n: int, rng: np.random.Generator) -> np.ndarray:
    """Ten mixed columns, and a category with a level for every ten rows, of very unequal size."""
    table, groups = planted(Recipe(n, K, n_fields=10, separation=7), int(rng.integers(100)))
    n_levels = n // 10
    codes = rng.permutation(np.append(np.arange(n_levels), rng.zipf(1.2, n - n_levels) % n_levels))
    table = table.with_columns(shop="shop_" + pl.Series(codes).cast(pl.String))
    table.with_row_index("id").write_csv(folder / "table.csv", float_precision=3)
    return groups


def write_long_series(folder: Path, n: int, rng: np.random.Generator) -> np.ndarray:
    return write_series(folder, n, rng, steps=10_000)


class Case(NamedTuple):
    work: str
    write: Callable[[Path, int, np.random.Generator], np.ndarray]
    n_objects: int
    peer: str
    script: str


CASES = {
    "texts": Case("200,000 short texts", write_texts, 200_000, "TF-IDF, LSA", _LSA),
    "series": Case("100,000 irregular series", write_series, 100_000, "binned means", _BINNED),
    "pictures": Case("20,000 pictures", write_pictures, 20_000, "pixels, PCA", _PIXELS),
    "columns": Case("20,000 x 1,000 columns", write_columns, 20_000, "one-hot, PCA", _REDUCED),
    "levels": Case("500,000 rows, 50,000 levels", write_levels, 500_000, "one-hot", _ONE_HOT),
    "steps": Case("500 series of 10,000 steps", write_long_series, 500, "binned means", _BINNED),
}


def own_command(folder: Path) -> list[object]:
    files = [path for path in (folder / "table.csv", folder / "series.csv") if path.exists()]
    return ["-m", "allsorts", "cluster", *files, "-o", folder]


def measure(case: Case) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        case.write(folder, 100, np.random.default_rng(0))
        cost_of(*own_command(folder))  # compiles the kernels
        groups = case.write(folder, case.n_objects, np.random.default_rng(0))
        theirs = cost_of("-c", _OPENING + case.script + _SWEEP, folder)
        ours = cost_of(*own_command(folder))
        peer, own = (
            f"({cost.megabytes:,.0f} MB, adjusted Rand {agreement(groups, folder / labels):.2f})"
            for cost, labels in ((theirs, "peer.csv"), (ours, "clusters.csv"))
        )
    return Row(f"{case.work} {own}", f"{case.peer}, KMeans {peer}", theirs.seconds, ours.seconds, 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    print_ratios([measure(CASES[name]) for name in parser.parse_args().cases])
