"""Rules of the design that a reading of the source can check. `make lint` checks the layers."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np
import pytest

import allsorts
from allsorts.kinds import BUILT_IN

ROOT = Path(allsorts.__file__).parent
TREES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): (
        ast.parse(path.read_text("utf-8"))
    )
    for path in ROOT.rglob("*.py")
}


def imports_of(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module in TREES:
            for name in node.names:
                yield full if (full := f"{node.module}.{name.name}") in TREES else node.module


def test_no_import_goes_round_in_a_circle_even_for_typing():
    TopologicalSorter({name: set(imports_of(tree)) for name, tree in TREES.items()}).prepare()
    assert len(TREES) > 100


def test_no_class_name_means_two_things():
    nodes = (node for tree in TREES.values() for node in ast.walk(tree))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_nothing_outside_the_kinds_asks_which_kind_it_has():
    classes = {cls.__name__ for cls in BUILT_IN.values()}
    asks = re.compile(r"(?<!dtype)(?<!dtype\))\.kind (==|!=|in|not in) |\.form\b")
    for module, tree in TREES.items():
        # A migration knows the kinds of its own format.
        if not module.startswith(("allsorts.kinds", "allsorts.model.storage.format")):
            assert not asks.search(ast.unparse(tree)), module
            for node in ast.walk(tree):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("allsorts.kinds"):
                    assert not classes.intersection(name.name for name in node.names), module


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    return {name: rng.normal(6 * (np.arange(200) % 2)) for name in "xyz"}


def test_nothing_is_judged_or_explained_until_it_is_asked_for(table):
    result = allsorts.cluster(table, 2)
    assert (result.model.assign(table).labels == result.labels).all()
    assert vars(result.judgement).keys() == {"clustering"}
    assert vars(result.explanation).keys() == {"fitted", "judgement", "records"}
    assert result.verdict == "clusters"
    assert "stability" not in vars(result.judgement)


def test_the_encoder_and_the_feature_weights_are_learned_once(table, monkeypatch):
    result = allsorts.cluster(table, 2, method="kmeans")
    monkeypatch.setattr("allsorts.space.feature_weights.Associations", None)
    monkeypatch.setattr("allsorts.space.encoder.Encoder.prepare", None)
    assert result.verdict == "clusters"
    assert sum(result.influence.values()) == pytest.approx(1)
    assert len(result.explanation.geometry.points) == 200
