"""Time `Model.assign` on one row and on 100,000, beside a scikit-learn pipeline's ``predict``.

The table is synthetic: 6 numbers and 8 categories, with 3% gaps. Both sides start from the same
pandas frame. The pipeline gives only labels, with no confidence, outliers or notes.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from sklearn.cluster import KMeans
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from timing import Row, print_ratios, race

import allsorts

N_GROUPS, N_FITTED, N_NEW = 5, 5000, 100_000
TARGET_MS = 5


def planted(n_rows, rng):
    groups = rng.integers(N_GROUPS, size=n_rows)
    columns = {
        f"n{at}": rng.normal(0, 3, N_GROUPS)[groups] + rng.normal(size=n_rows) for at in range(6)
    }
    for at in range(8):
        levels = np.where(
            rng.random(n_rows) < 0.7,
            rng.integers(4, size=N_GROUPS)[groups],
            rng.integers(4, size=n_rows),
        )
        columns[f"c{at}"] = np.array(["red", "green", "blue", "grey"])[levels]
    frame = pd.DataFrame(columns)
    return frame.mask(rng.random(frame.shape) < 0.03), groups


def peer_pipeline():
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector("^n")),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector("^c")),
    )
    return make_pipeline(encoder, KMeans(N_GROUPS, n_init=10, random_state=0))


def main():
    frame, groups = planted(N_FITTED + N_NEW, np.random.default_rng(0))
    fitted, new = frame[:N_FITTED], frame[N_FITTED:]
    peer = peer_pipeline().fit(fitted)
    with tempfile.TemporaryDirectory() as folder:
        allsorts.cluster(fitted, N_GROUPS).save(Path(folder, "model.allsorts"))
        model = allsorts.load(Path(folder, "model.allsorts"))

    rows = []
    for work, batch, repeats in (("one row", new[:1], 200), (f"{N_NEW:,} rows", new, 5)):
        rivals = {"peer": partial(peer.predict, batch), "own": partial(model.assign, batch)}
        timed = race(rivals, repeats)
        rows.append(
            Row(
                f"assign {work}", "one-hot + KMeans", timed["peer"].seconds, timed["own"].seconds, 2
            )
        )
    print_ratios(rows)
    scores = [
        adjusted_rand_score(groups[N_FITTED:], labels)
        for labels in (timed["own"].answer.labels, timed["peer"].answer)
    ]
    print("\nAdjusted Rand index: allsorts {:.3f}, peer {:.3f}".format(*scores))

    record = new[:1].to_dict("list")
    forms = {"pandas": new[:1], "polars": pl.DataFrame(record), "a dict": record}
    for form, (seconds, _) in race(
        {n: partial(model.assign, r) for n, r in forms.items()}, 200
    ).items():
        print(f"One row from {form}: {1000 * seconds:.1f} ms (target: {TARGET_MS} ms)")


if __name__ == "__main__":
    main()
