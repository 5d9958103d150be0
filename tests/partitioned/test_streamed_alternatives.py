from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score

import allsorts


def test_an_alternative_labels_every_partition_and_its_option_gives_the_same(streamed, run):
    rng, size = np.random.default_rng(0), 700
    habit, stage = rng.integers(3, size=size), rng.integers(2, size=size)
    means = {"spend": 8 * habit, "visits": 9 * (habit == 1), "basket": 9 * (habit == 2)}
    means |= {"age": 8 * stage, "children": 7 * stage}
    columns = {name: (mean + rng.normal(size=size)).round(2) for name, mean in means.items()}
    pl.DataFrame({"id": np.arange(size), **columns}).write_csv("t.csv")

    other = streamed(allsorts.cluster, "t.csv", 3).alternatives()[0]
    assert len(other.objects) < size
    assert max(adjusted_rand_score(truth, other.labels) for truth in (habit, stage)) == 1

    run("cluster t.csv -k 3 --alternative 1 --explore --partitioned -o out")
    parts = sorted(Path("out/clusters").iterdir())
    assert len(parts) > 1
    assert pl.concat(map(pl.read_csv, parts))["cluster"].to_list() == other.labels.tolist()
    assert "Other groupings" in Path("out/report.html").read_text("utf-8")
