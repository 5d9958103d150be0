import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from allsorts.algorithms import consensus
from allsorts.algorithms.scores import adjusted_rand

WORKED = np.array([[0, 0, 0, 1, 1, 1], [1, 1, 0, 0, 0, -1], [0, 0, -1, 1, 1, -1]])
each_combiner = pytest.mark.parametrize(
    "combine", [consensus.by_co_association, consensus.by_voting, consensus.by_bipartite_graph]
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def noisy_members(classes, n_members, rng, wrong=0.2, absent=0.2):
    count, shape = classes.max() + 1, (n_members, len(classes))
    labelings = np.where(rng.random(shape) < wrong, rng.integers(count, size=shape), classes)
    renamed = np.array([rng.permutation(count)[labels] for labels in labelings])
    return np.where(rng.random(shape) < absent, -1, renamed)


def test_the_worked_co_association():
    shares = consensus.co_association(WORKED, WORKED, np.ones(3))
    assert shares[2].tolist() == [0.5, 0.5, 1, 0.5, 0.5, 0]


def test_two_absences_are_no_agreement():
    labelings = np.array([[0, 1, -1], [-1, -1, 0]])
    shares = consensus.co_association(labelings, labelings, np.ones(2))
    assert shares[0, 1] == 0
    assert 0 < shares[0, 2] < 1


@each_combiner
def test_the_worked_consensus(combine, rng):
    assert adjusted_rand(combine(WORKED, 2, rng, np.ones(3)), WORKED[0]) == 1


@pytest.mark.parametrize("count", [2, 3, 5, 8])
def test_linking_patterns_equals_scipy_on_every_object(count, rng):
    labelings = noisy_members(rng.integers(3, size=80), 12, rng, 0.5, 0.1)
    labelings, weights = labelings[:, rng.integers(80, size=300)], rng.uniform(1, 2, 12)
    distances = 1 - consensus.co_association(labelings, labelings, weights)
    expected = fcluster(linkage(squareform(distances, checks=False), "average"), count, "maxclust")
    assert adjusted_rand(consensus.by_co_association(labelings, count, rng, weights), expected) == 1


@each_combiner
def test_many_noisy_members_beat_each_one(combine, rng):
    classes = rng.integers(5, size=6000)
    labelings = noisy_members(classes, 9, rng)
    assert adjusted_rand(labelings[0], classes) < 0.7
    assert adjusted_rand(combine(labelings, 5, rng, np.ones(9)), classes) > 0.97


@each_combiner
def test_a_heavy_member_outvotes_two_light_ones(combine, rng):
    heavy, light = np.arange(40) // 20, np.arange(40) // 14 % 2
    labelings = np.array([light, light, heavy])
    assert adjusted_rand(combine(labelings, 2, rng, np.ones(3)), light) == 1
    assert adjusted_rand(combine(labelings, 2, rng, np.array([1, 1, 9])), heavy) == 1


@each_combiner
def test_only_objects_without_any_label_stay_unlabelled(combine, rng):
    labelings = np.array([[0, 0, 7, 7, -1, -1], [-1, -1, -1, -1, 3, -1], [-1] * 6])
    labels = combine(labelings, 2, rng, np.ones(3))
    assert labels[-1] == -1
    assert set(labels[:-1]) == {0, 1}


@each_combiner
def test_there_are_no_more_clusters_than_patterns(combine, rng):
    assert sorted(combine(np.array([[4, 4, 2, 2]] * 2), 3, rng, np.ones(2))) == [0, 0, 1, 1]


@each_combiner
def test_members_may_have_other_counts(combine, rng):
    classes = np.arange(120) // 40
    labelings = np.array([np.arange(120) // 20, classes, classes // 2, classes])
    assert adjusted_rand(combine(labelings, 3, rng, np.ones(4)), classes) == 1
