import json
import shutil
from pathlib import Path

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


def test_it_replaces_its_own_files_and_none_of_the_users(folder, run):
    shutil.copytree(folder, "again")
    run("demo -o again")
    for mine in "again/data/plants.csv", "other/report.html":
        Path(mine).parent.mkdir(exist_ok=True)
        Path(mine).write_text("mine")
        assert f"would replace {mine}" in run(f"demo -o {Path(mine).parts[0]}", 2).err
        assert Path(mine).read_text() == "mine"
    assert [path.name for path in Path("other").iterdir()] == ["report.html"]
