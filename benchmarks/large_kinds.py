"""Large inputs of other sorts than a plain table, each beside the script an analyst would write.

Every run is a whole process with the default settings, and both sides choose among 2 to 12
clusters. The data is synthetic, with five planted groups.

    python benchmarks/large_kinds.py [CASE...]
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from large_inputs import (
    write_columns,
    write_levels,
    write_long_series,
    write_pictures,
    write_series,
    write_sparse,
    write_texts,
)
from processes import KMEANS_SWEEP, agreement, cost_of
from timing import Row, print_ratios

_REPEATS = 3

# Each peer turns the files into `table` and the rows `X`, and most end with the same sweep.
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
_CLOSING = """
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
bins = pd.cut(elapsed, BINS, labels=False).rename("bin")
wide = readings.drop(columns=["id", "time"]).groupby([readings["id"], bins]).mean().unstack()
wide = wide.reindex(table.index)
filled = [wide[name].ffill(axis=1).bfill(axis=1) for name in wide.columns.levels[0]]
"""
_MEANS = "BINS = 20" + _BINNED + 'X = scale(np.hstack(filled)).astype("float32")'
_WARPED = (
    "BINS = 128"
    + _BINNED
    + """
from dtaidistance import dtw_ndim
from kmedoids import fasterpam
cube = np.stack([scale(each.to_numpy().ravel()).reshape(each.shape) for each in filled], axis=2)
D = dtw_ndim.distance_matrix_fast(cube, window=26)
fits = (fasterpam(D, k, random_state=0).labels for k in range(2, 13))
best = max(fits, key=lambda labels: silhouette_score(D, labels, metric="precomputed"))
"""
)
_PIVOTED = """
means = pd.read_csv(folder / "series.csv").pivot_table("value", "id", "test").reindex(table.index)
X = ((means - means.mean()) / means.std()).fillna(0).to_numpy("float32")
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


class Case(NamedTuple):
    work: str
    write: Callable[[Path, int, np.random.Generator], np.ndarray]
    n_objects: int
    peers: dict[str, str]  # each one's script, by name


_BINNED_PEER = {"binned means, KMeans": _MEANS + KMEANS_SWEEP}
CASES = {
    "texts": Case(
        "200,000 short texts", write_texts, 200_000, {"TF-IDF, LSA, KMeans": _LSA + KMEANS_SWEEP}
    ),
    "series": Case("100,000 irregular series", write_series, 100_000, _BINNED_PEER),
    "sparse": Case(
        "a million readings of 300 variables",
        write_sparse,
        20_000,
        {"pivoted means, KMeans": _PIVOTED + KMEANS_SWEEP},
    ),
    "pictures": Case(
        "20,000 pictures", write_pictures, 20_000, {"pixels, PCA, KMeans": _PIXELS + KMEANS_SWEEP}
    ),
    "columns": Case(
        "20,000 x 1,000 columns",
        write_columns,
        20_000,
        {"one-hot, PCA, KMeans": _REDUCED + KMEANS_SWEEP},
    ),
    "levels": Case(
        "500,000 rows, 50,000 levels",
        write_levels,
        500_000,
        {"one-hot, KMeans": _ONE_HOT + KMEANS_SWEEP},
    ),
    "steps": Case(
        "500 series of 10,000 steps",
        write_long_series,
        500,
        _BINNED_PEER | {"binned means, DTW, FasterPAM": _WARPED},
    ),
}


def own_command(folder: Path) -> list[object]:
    files = [path for path in (folder / "table.csv", folder / "series.csv") if path.exists()]
    return ["-m", "allsorts", "cluster", *files, "-o", folder]


def measure(case: Case) -> Iterator[Row]:
    """A row for each peer. The two sides take turns, and each one's best time counts."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        case.write(folder, 100, np.random.default_rng(0))
        cost_of(*own_command(folder))  # compiles the kernels
        groups = case.write(folder, case.n_objects, np.random.default_rng(0))
        for name, script in case.peers.items():
            commands = ["-c", _OPENING + script + _CLOSING, folder], own_command(folder)
            turns = [[cost_of(*command) for command in commands] for _ in range(_REPEATS)]
            theirs, ours = map(min, zip(*turns, strict=True))
            peer, own = (
                f"({cost.megabytes:,.0f} MB, ARI {agreement(groups, folder / labels):.2f})"
                for cost, labels in ((theirs, "peer.csv"), (ours, "clusters.csv"))
            )
            yield Row(f"{case.work} {own}", f"{name} {peer}", theirs.seconds, ours.seconds, 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    print_ratios([row for name in parser.parse_args().cases for row in measure(CASES[name])])
