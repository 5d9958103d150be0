import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.algorithms.scores import Scores, adjusted_rand
from allsorts.methods import METHODS
from allsorts.tools import comparing

CLASSES = np.arange(150) % 3


def read(strengths, outcomes="class", absent=None, **columns):
    """A table and a vector part for each strength after the first."""
    rng, ids = np.random.default_rng(0), pl.DataFrame({"id": range(150)})
    table, *parts = (
        ids.hstack(pl.DataFrame(rng.normal(size=(150, 3)) + strength * np.eye(3)[CLASSES]))
        for strength in strengths.values()
    )
    sides = dict(zip(list(strengths)[1:], parts, strict=True))
    sides |= {name: sides[name][count:] for name, count in (absent or {}).items()}
    if outcomes:
        table = table.with_columns(**{"class": np.array(list("abc"))[CLASSES], **columns})
    kinds = dict.fromkeys(sides, "vector")
    return allsorts.read(table, id="id", kinds=kinds, outcomes=outcomes, **sides)


@pytest.fixture
def quickly(monkeypatch):
    monkeypatch.setattr(comparing, "METHODS", ["kmeans", "late-fusion"])
    return lambda objects: allsorts.compare(objects, 3, spec=comparing.Spec(method="kmeans"))


def test_every_method_and_part_is_scored_on_the_same_objects():
    long_name = "a_part_with_a_very_long_name_" * 3
    objects = read({"table": 2, "labs": 2, long_name: 2}, absent={"labs": 30})
    comparison = allsorts.compare(objects, 3)
    frame = comparison.to_frame()
    assert frame["method"].to_list() == [*METHODS, "auto", "auto", "auto"]
    assert frame["part"].drop_nulls().to_list() == ["table", "labs", long_name]
    assert frame["n_labelled"].to_list()[-3:] == [150, 120, 150]
    assert frame["adjusted_rand"].to_list() == pytest.approx(
        [adjusted_rand(run.labels[30:], CLASSES[30:]) for run in comparison.runs]
    )
    for score in Scores._fields:
        assert frame[score].is_between(frame[f"{score}_low"], frame[f"{score}_high"]).all()
    assert comparison.runs[0].labels.tolist() == allsorts.cluster(objects, 3).labels.tolist()
    assert max(map(len, comparison.describe().splitlines())) <= 100


def test_fusing_weak_parts_helps(quickly):
    answer = quickly(read({"table": 2, "labs": 2, "scans": 2})).answer
    assert "fusing helped" in answer
    assert "there is also some in" in answer


def test_the_only_part_with_a_signal_is_named(quickly):
    answer = quickly(read({"table": 0, "labs": 9})).answer
    assert "fusing helped" not in answer
    assert "The signal is in labs" in answer


def test_noise_is_not_called_a_signal(quickly):
    assert "No part alone does better" in quickly(read({"table": 0, "labs": 0})).answer


def test_without_an_outcome_the_closest_part_is_named(quickly):
    comparison = quickly(read({"table": 0, "labs": 9}, outcomes=()))
    assert "labs alone comes closest" in comparison.describe()
    assert "rand" not in comparison.to_frame().columns


def test_one_part_is_not_fused(quickly):
    comparison = quickly(read({"table": 5}))
    assert [run.part for run in comparison.runs] == [None, None]
    assert "only one part" in comparison.answer


def test_each_outcome_is_scored_or_explained(quickly):
    columns = {"weight": CLASSES + np.linspace(0, 0.5, 150), "site": np.array(["x"] * 150)}
    comparison = quickly(read({"table": 5, "labs": 5}, ["class", "weight", "site"], **columns))
    assert comparison.to_frame()["outcome"].unique().sort().to_list() == ["class", "weight"]
    assert "'weight' was cut at its quartiles" in comparison.describe()
    assert "Did not score 'site'" in comparison.describe()


def test_rare_parts_neither_stop_the_run_nor_shrink_the_scored_objects(quickly):
    strengths = {"table": 5, "labs": 5, "scans": 5}
    comparison = quickly(read(strengths, absent={"labs": 130, "scans": 148}))
    assert comparison.outcomes["class"].n_objects == 150
    assert "Could not cluster scans alone" in comparison.describe()
    assert "Too few objects have labs" in comparison.describe()
