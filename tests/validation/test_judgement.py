from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from synthetic import Recipe, independent, one_factor, planted, two_humps

import allsorts
from allsorts.kernels.valleys import valley_depth

RECIPE = Recipe(400, skewed=0.5, gaps=0.03)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("make", "verdict"),
    [
        (independent, "none"),
        (one_factor, "gradient"),
        (lambda recipe, seed: planted(replace(recipe, separation=7), seed)[0], "clusters"),
        (lambda recipe, seed: two_humps(recipe, seed)[0], "clusters"),
    ],
)
def test_the_verdict(make, verdict, seed):
    assert allsorts.cluster(make(RECIPE, seed), 3, method="kmeans").verdict == verdict


@pytest.mark.parametrize("name", ["penguins", "dermatology", "house_votes", "mfeat", "newsgroups"])
def test_public_sets_with_known_groups_get_clusters(name, data_folder):
    table = data_folder / name / "objects.csv"
    sides = sorted(set(table.parent.glob("*.csv")) - {table})
    assert allsorts.cluster([table, *sides], id="id", ignore="label").verdict == "clusters"


def test_only_real_valleys_count():
    rng = np.random.default_rng(0)
    pressure = rng.normal(130, 17, 1000)
    one_hump = [
        rng.random(1000),
        rng.poisson(2, 1000).astype(float),
        np.where(rng.random(1000) < 0.7, pressure.round(-1), pressure.round()),
        np.where(rng.random(1000) < 0.5, 0, rng.normal(10, 1, 1000)),
    ]
    assert [valley_depth(values) for values in one_hump] == [0, 0, 0, 0]
    assert valley_depth(rng.normal(np.repeat([30, 60], 200), 5).round()) > 0.8


def test_real_clusters_are_stabler_than_the_null_and_arbitrary_ones_are_not():
    real = allsorts.cluster(planted(Recipe(400, n_groups=5, separation=9), 0)[0], 5).judgement
    assert min(real.stability) > 0.95 > real.null_stability
    noise = allsorts.cluster(independent(replace(RECIPE, categorical=0), 0), 4).judgement
    assert np.mean(noise.stability) == pytest.approx(noise.null_stability, abs=0.2)


def test_a_note_says_when_one_part_or_one_category_decides():
    rng, group = np.random.default_rng(0), np.arange(200) % 2
    places = {"lat": rng.normal(50 + 5 * group, 0.1), "lon": rng.normal(5 * group, 0.1)}
    notes = allsorts.cluster(places | {"x": rng.normal(size=200)}, 2).notes
    assert any("really one field: 'location'" in note for note in notes)
    table = {name: rng.normal(3 * group) for name in "wxyz"} | {"site": np.where(group, "a", "b")}
    assert any("the levels of 'site'" in note for note in allsorts.cluster(table, 2).notes)


def test_notes_say_when_clusters_follow_gaps_or_follow_up():
    rng, group = np.random.default_rng(0), np.repeat([0, 1], 40)
    table = {
        "id": range(80),
        "x": rng.normal(8 * group),
        "y": np.where(group, np.nan, rng.random(80)),
    }
    ids = np.repeat(range(80), 4 + 8 * group)
    days = np.concatenate([np.arange(4 + 8 * each) for each in group])
    labs = pl.DataFrame({"id": ids, "day": days, "value": rng.normal(8 * group[ids])})
    notes = " ".join(allsorts.cluster(allsorts.read(table, labs=labs), 2).notes)
    assert "missing 'y'" in notes
    assert "how long the objects were observed in 'labs'" in notes


def test_a_lone_far_object_is_an_outlier_but_a_small_far_group_is_not():
    vectors = np.random.default_rng(0).normal(size=(1000, 8))
    vectors[0] -= 40
    vectors[1:9] += 40
    objects = allsorts.read({"id": range(1000)}, v=vectors, settings={"v": {"standardise": False}})
    outlier = allsorts.cluster(objects, 2, method="kmeans").to_frame()["outlier"]
    assert np.flatnonzero(outlier).tolist() == [0]


def test_pockets_in_a_random_graph_are_not_clusters():
    ends = np.random.default_rng(0).integers(300, size=(2, 600))
    links = pl.DataFrame({"source": ends[0], "target": ends[1]})
    assert allsorts.cluster(allsorts.read({"id": range(300)}, links=links), 3).verdict == "none"


def test_random_tags_are_no_clusters_and_take_none_from_real_ones():
    rng, words = np.random.default_rng(0), [f"tag{letter}" for letter in "abcdefghij"]
    tags = pl.Series([", ".join(rng.choice(words, 1 + at % 3, replace=False)) for at in range(400)])
    assert allsorts.cluster({"tags": tags}, 3).verdict == "none"
    result = allsorts.cluster(planted(RECIPE, seed=0)[0].with_columns(tags=tags))
    assert result.influence["tags"] < 0.02


def test_topics_are_clusters_even_in_a_tiny_vocabulary():
    texts = ["cat dog vet", "dog vet cat", "tax bank loan", "loan tax bank"] * 20
    assert allsorts.cluster({"text": texts}, kinds={"text": "text"}).verdict == "clusters"


@pytest.mark.parametrize("n_objects", [5, 60])
def test_among_many_fields_most_objects_are_still_not_outliers(n_objects):
    rows = np.random.default_rng(0).standard_t(2, (n_objects, 300))
    assert 0 < allsorts.cluster(rows, 2).outlier.mean() <= 0.2


def test_two_objects_may_be_one_cluster():
    assert allsorts.cluster({"x": [1, 2]}, 1).judgement.stability == (1,)
