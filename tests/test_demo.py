import json

import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import allsorts
from allsorts.cli import main

PARTS = ["table", "description", "picture", "growth"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["demo", "-o", str(folder)])
    return folder


def agreement(folder, labels):
    return adjusted_rand_score(pl.read_csv(folder / "data/plants.csv")["group"], labels)


def test_all_parts_together_reveal_the_groups(folder):
    found = pl.read_csv(folder / "clusters.csv")
    assert agreement(folder, found["cluster"]) > 0.9
    assert 0.1 < (found["completeness"] < 0.8).mean() < 0.3
    kinds = json.loads((folder / "summary.json").read_text())["kinds"]
    assert set(kinds.values()) == {"number", "category", "text", "image", "series"}


@pytest.mark.parametrize("part", PARTS)
def test_no_part_alone_does(folder, part):
    files = [folder / "data/plants.csv", folder / "data/growth.csv"]
    weights = {other: 0 for other in PARTS if other != part}
    result = allsorts.cluster(files, 4, outcomes="group", weights=weights)
    assert 0.15 < agreement(folder, result.labels) < 0.55
