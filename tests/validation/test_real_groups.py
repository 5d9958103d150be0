import groupless
import numpy as np
import pytest
from shapes import rings
from sklearn import datasets
from synthetic import Recipe, latent_classes, planted

import allsorts
from allsorts.core.nouns import Noun
from allsorts.explain.sentences import headline
from allsorts.validation.groups import RealGroups
from allsorts.validation.valley import _held_out_places

WINDING = groupless.arch, groupless.spiral  # which sometimes pass, as the manual says


def blobs(count, size=60, apart=7):
    group = np.arange(count * size) % count
    return np.random.default_rng(0).normal(apart / 2**0.5 * np.eye(max(count, 4))[group])


@pytest.mark.parametrize("structure", [s for s in groupless.TUNED_ON if s not in WINDING])
def test_tables_without_groups_have_none(structure):
    result = allsorts.cluster(structure(np.random.default_rng(0), 400), 4, method="kmeans")
    assert result.n_real_groups == 1
    assert result.verdict != "clusters"
    assert not any(result.judgement.is_real)


@pytest.mark.parametrize("asked", [2, 3, 5, 20])
@pytest.mark.parametrize("count", [2, 5])
def test_the_number_of_real_groups_does_not_depend_on_the_count(count, asked):
    assert allsorts.cluster(blobs(count), asked, method="kmeans").n_real_groups == count


def test_groups_in_categories_alone_and_in_mixed_fields_with_gaps():
    assert allsorts.cluster(latent_classes(400, 4, 0)[0], 2).n_real_groups == 4
    mixed = planted(Recipe(400, 3, separation=9, skewed=0.5, gaps=0.1), 0)[0]
    assert allsorts.cluster(mixed, 6).n_real_groups == 3


def test_more_groups_than_the_usual_counts_are_found():
    rng = np.random.default_rng(0)
    rows = rng.normal(rng.normal(0, 8, (30, 10)).repeat(12, axis=0))
    assert allsorts.cluster(rows, 2, method="kmeans").n_real_groups == 30


def test_rings_are_real():
    assert allsorts.cluster(rings(0)[0], 3, method="spectral").judgement.is_real == (True,) * 3


@pytest.mark.parametrize("load", [datasets.load_iris, datasets.load_wine, datasets.load_digits])
def test_classic_sets_have_groups(load):
    assert allsorts.cluster(load().data, 3, method="kmeans").verdict == "clusters"


@pytest.mark.parametrize("count", [None, 2, 5, 9])
def test_customer_value_is_a_continuum_at_every_count(count):
    rng = np.random.default_rng(0)
    visits = 1 + rng.negative_binomial(1, 0.25, 600)
    table = {
        "days since": rng.exponential(200 / visits).round(),
        "visits": visits,
        "spent": (visits * rng.gamma(3, 30, 600)).round(2),
    }
    assert allsorts.cluster(table, count).verdict == "gradient"


def test_the_summary_the_terminal_and_the_pages_mark_slices():
    rows = blobs(2, size=150, apart=12)
    rows[::2, 3] *= 3
    result = allsorts.cluster(rows, 3, method="kmeans")
    summary = result.summary()
    assert summary["n_real_groups"] == 2
    assert [each["is_real"] for each in summary["clusters"]] == [True, False, False]
    for text in result.describe(), result.to_html(), result._repr_html_():
        assert "1 of these 3 segments is a real group" in text
        assert "A slice is a useful segment" in text


def test_two_groups_cut_into_eight():
    described = allsorts.cluster(blobs(2, size=100), 8).describe()
    assert described.startswith("200 objects fall into 2 real groups, cut here into 8 segments.")


@pytest.mark.parametrize(
    ("n_real_groups", "standings", "claim"),
    [
        (3, "real real real", "fall into 3 real groups."),
        (5, "real real", "fall into 5 real groups, joined here into 2 segments."),
        (2, "slice slice", "hold 2 real groups, which these 2 segments do not follow closely."),
        (3, "real real slice unstable", "are real groups; the others are slices or unstable."),
        (2, "slice", "are left in one cluster, though they hold 2 real groups."),
        (1, "slice unstable", "form a continuum, cut here into 2 slices."),
    ],
)
def test_headlines(n_real_groups, standings, claim):
    clusters = [{"standing": each, "is_real": each == "real"} for each in standings.split()]
    summary = {"n_objects": 9, "n_clusters": len(clusters), "clusters": clusters}
    summary |= {"n_real_groups": n_real_groups, "verdict": "gradient", "noun": Noun.of(None)}
    assert headline(summary | {"is_near_thing": False}).endswith(claim)
    assert "near thing" in headline(summary | {"is_near_thing": True})


def test_no_object_has_a_say_in_its_own_place():
    rng, is_second = np.random.default_rng(0), np.arange(60) >= 30
    noise = rng.normal(size=(60, 30))
    noise -= noise.mean(axis=0)
    places, direction = _held_out_places(noise, is_second, np.zeros((1, 30)))
    assert np.corrcoef(noise @ direction, is_second)[0, 1] > 0.5
    assert abs(np.corrcoef(places, is_second)[0, 1]) < 0.3


@pytest.mark.parametrize(("moved", "are_whole"), [(0, True), (4, True), (33, False)])
def test_a_cut_through_a_group_is_not_borne_out_by_the_valley_beside_it(moved, are_whole):
    rows = blobs(2, 100)
    judgement = allsorts.cluster(rows, 2).judgement
    points, labels = judgement._points, judgement._judged.labels.copy()
    towards = points.scores @ (points.scores.T @ (labels - 0.5))
    labels[np.argsort(towards)[100 : 100 + moved]] = 0
    groups = RealGroups.find(points, labels, np.random.default_rng(0))
    assert groups.finest.n_groups == 2
    assert groups.are_whole(labels, 2).tolist() == [are_whole] * 2
