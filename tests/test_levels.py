"""One fit gives the clusters at other counts, and says which are worth a look."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import allsorts
from allsorts.explain.levels import level_lines
from allsorts.methods.auto import sample
from allsorts.methods.auto.ensemble import Ensemble


def nested(n=180):
    """Two far families of three groups each."""
    rng, group = np.random.default_rng(0), np.arange(n) % 6
    centres = np.hstack([np.eye(3)[group % 3] * 4.5, np.outer(group // 3, [7, 7, 7])])
    return pl.DataFrame(centres + rng.normal(size=(n, 6))), group


def cloud(n=150):
    rng = np.random.default_rng(1)
    x = rng.normal(size=n)
    y = np.where(rng.random(n) < 0.1, np.nan, x + rng.normal(size=n))
    return pl.DataFrame({"x": x, "y": y, "sort": rng.choice(["a", "b", "c"], n)})


@pytest.fixture(scope="module")
def result():
    return allsorts.cluster(nested()[0])


@pytest.mark.parametrize("n_sampled", [1500, 60])
def test_another_count_needs_no_search_and_equals_a_run(n_sampled, monkeypatch):
    monkeypatch.setattr(sample, "_SAMPLED", n_sampled)
    monkeypatch.setattr(sample, "_PER_CLUSTER", 1)
    chosen = allsorts.cluster(cloud(), (2, 6))
    runs = {k: allsorts.cluster(cloud(), k) for k in {2, 4, 6} - {chosen.n_clusters}}
    monkeypatch.delattr(Ensemble, "consensus")
    for count, run in runs.items():
        assert chosen.at(count).to_frame().equals(run.to_frame())
        assert (chosen.at(count).spec, chosen.at(count).evidence) == (run.spec, run.evidence)


@pytest.mark.parametrize("options", [{"n_clusters": 2}, {"n_clusters": (2, 3), "method": "kmeans"}])
def test_a_count_that_was_not_tried_equals_a_run_too(options):
    run = allsorts.cluster(cloud(), **options | {"n_clusters": 5})
    assert allsorts.cluster(cloud(), **options).at(5).to_frame().equals(run.to_frame())


def test_the_levels_hold_both_the_families_and_their_groups(result):
    assert result.at(result.n_clusters) is result
    assert {2, 6, result.n_clusters} <= set(result.levels)
    assert list(result.levels) == sorted(result.levels)[:3]
    assert adjusted_rand_score(nested()[1] // 3, result.at(2).labels) == 1
    assert adjusted_rand_score(nested()[1], result.at(6).labels) > 0.95


def test_the_flows_are_the_shares_that_two_levels_have_in_common(result):
    flows = {(each["coarse"], each["fine"]): each["shares"] for each in result.summary()["flows"]}
    counted = np.zeros((2, 6))
    np.add.at(counted, (result.at(2).labels, result.at(6).labels), 1 / 180)
    assert np.sort(flows[2, 6], axis=None) == pytest.approx(np.sort(counted, axis=None), abs=0.01)
    assert "Also worth a look" in result.describe()


def test_the_words_say_which_clusters_join_and_split():
    coarser = [[0.3, 0, 0.2, 0.05], [0, 0.4, 0, 0.05]]
    finer = np.diag([0.1, 0.3, 0.2, 0.1]).tolist()
    finer = np.column_stack([finer, [0.2, 0, 0, 0], [0, 0.05, 0.05, 0]])
    summary = {
        "n_clusters": 4,
        "clusters": [{"cluster": number} for number in (0, 1, 2, 5)],
        "levels": [2, 4, 6],
        "flows": [
            {"coarse": 2, "fine": 4, "shares": coarser},
            {"coarse": 4, "fine": 6, "shares": finer},
        ],
    }
    assert level_lines(summary) == [
        "Also worth a look: 2 clusters, where 0+2 join; 5 is shared out.",
        "Also worth a look: 6 clusters, where 0 splits in 2; one new cluster draws on several.",
    ]


@pytest.mark.parametrize("count", [0, 2.5, "3", 181, 2000])
def test_a_count_that_cannot_be_is_refused(result, count):
    with pytest.raises(allsorts.InputError, match="clusters"):
        result.at(count)
