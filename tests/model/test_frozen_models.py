"""Files of every released format keep their answers, and the schema does not change unnoticed."""

import json
import sys

import numpy as np
import polars as pl
import pytest
from model_fixture import FROZEN, INPUTS, LARGE, declared_schema
from varied_fixture import MODELS, SIDES, Cyclic

import allsorts
from allsorts.kinds import KINDS
from allsorts.model.storage.record import VERSION

FOLDERS = sorted(FROZEN.glob("version-*/answers.json"))
VARIED = FROZEN / "version-1/varied"
each_version = pytest.mark.parametrize(
    "folder", [path.parent for path in FOLDERS], ids=lambda path: path.name
)


@pytest.fixture(autouse=True)
def own_kind(monkeypatch):
    monkeypatch.setitem(KINDS, "cyclic", Cyclic)


def assert_answers(model, name):
    placed = model.assign(VARIED / "all.csv", *(VARIED / side for side in SIDES))
    answers = pl.read_csv(VARIED / "answers.csv").filter(model=name)
    assert placed.labels.tolist() == answers["cluster"].to_list(), name
    assert placed.outlier.tolist() == answers["outlier"].to_list(), name
    np.testing.assert_allclose(placed.confidence, answers["confidence"], atol=5e-4, err_msg=name)


@each_version
def test_a_model_of_each_method_keeps_its_answers_and_names(folder):
    for method, answers in json.loads((folder / "answers.json").read_text()).items():
        model = allsorts.load(folder / f"{method}.allsorts")
        assigned = model.assign(*(folder / name for name in INPUTS if (folder / name).exists()))
        assert assigned.labels.tolist() == answers["labels"]
        np.testing.assert_allclose(assigned.confidence, answers["confidence"], atol=0.01)
        assert model.names[0] == "first"


@each_version
def test_a_model_of_a_wide_table_and_long_series_keeps_its_answers(folder):
    model = allsorts.load(folder / "large/auto.allsorts")
    assert model.stages.assigner.reduction.components is not None
    assigned = model.assign(*(folder / "large" / name for name in LARGE))
    answers = pl.read_csv(folder / "large/answers.csv")
    assert assigned.labels.tolist() == answers["cluster"].to_list()
    np.testing.assert_allclose(assigned.confidence, answers["confidence"], atol=0.01)


@pytest.mark.parametrize("name", MODELS)
def test_a_migrated_model_keeps_its_answers_and_again_when_saved_anew(name, tmp_path):
    model = allsorts.load(VARIED / f"{name}.allsorts")
    assert_answers(model, name)
    model.save(tmp_path / "anew")
    assert_answers(allsorts.load(tmp_path / "anew"), name)


def test_a_migrated_model_says_that_it_does_not_know_the_fitted_unit():
    placed = allsorts.load(VARIED / "markov.allsorts").assign(VARIED / "all.csv")
    assert any("'weight'" in note and "which unit was fitted" in note for note in placed.notes)


def test_a_migrated_model_of_a_long_files_constant_columns_alone():
    visits = {"id": list("aabb"), "day": [0, 1, 0, 1], "v": [1, 2, 3, 4], "sex": list("mmff")}
    model = allsorts.load(FROZEN / "version-1/constants.allsorts")  # its series had no weight
    assert model.assign(visits).labels.tolist() == [0, 1]


def alter_constants(patch, packages):
    """Change the tunable constants in the code, as a later release might."""
    for name, module in list(sys.modules.items()):
        if name.startswith(tuple(f"allsorts.{package}" for package in packages)):
            for key, value in list(vars(module).items()):
                if key.isupper() and type(value) in (int, float) and abs(value) > 1e-5:
                    patch.setattr(module, key, type(value)(value * 1.5 + 1))


def test_placing_reads_no_tunable_constant_of_the_code(monkeypatch):
    models = {name: allsorts.load(VARIED / f"{name}.allsorts") for name in MODELS}
    alter_constants(monkeypatch, ["kinds", "space", "algorithms", "methods", "model"])
    for name, model in models.items():
        assert_answers(model, name)


def test_the_schema_is_that_of_its_version():
    frozen = json.loads((FROZEN / f"version-{VERSION}/schema.json").read_text())
    assert declared_schema() == frozen, "a released format needs a new version and a migration"
