import numpy as np
import pytest
from scipy.stats import norm

from allsorts.algorithms.latent_classes import Layout, refine
from allsorts.algorithms.scores import adjusted_rand
from allsorts.core.arrays import one_hot
from allsorts.methods.auto.split_merge import _gain, split_and_merge
from allsorts.space import FeatureGroup
from allsorts.space.feature_weights import learn_weights


def moved(rows, labels, **options):
    rows = (rows - rows.mean(axis=0)).astype(np.float32)
    groups = [FeatureGroup("v", "v", rows.shape[1], False, 1.0)]
    data = Layout.fit(rows, groups, learn_weights(rows, groups)).split(rows)
    start = refine(data, one_hot(labels, labels.max() + 1), 1)
    return split_and_merge(data, start, **options).labels


def test_the_gain_is_the_difference_of_two_classification_likelihoods():
    rng = np.random.default_rng(0)
    sides = rng.normal(0, 1, 30), rng.normal(4, 1, 12)
    both = np.concatenate(sides)
    two = sum((norm.logpdf(side, side.mean()) + np.log(len(side) / 42)).sum() for side in sides)
    one = norm.logpdf(both, both.mean()).sum()
    assert _gain(30, 12, (sides[0].mean() - sides[1].mean()) ** 2) == pytest.approx(two - one)


@pytest.mark.parametrize("keep_count", [False, True])
def test_a_halved_group_is_joined_and_two_joined_groups_are_parted(keep_count):
    truth = np.repeat(range(8), 100)
    rows = np.random.default_rng(0).normal(7 * np.eye(8)[truth])
    wrong = np.where(truth == 7, 6, truth)
    wrong[(truth == 0) & (rows[:, 3] > 0)] = 7
    assert adjusted_rand(truth, moved(rows, wrong, keep_count=keep_count)) == 1


def test_a_long_tail_is_not_split_off():
    rows = np.random.default_rng(0).exponential(size=(3000, 3))
    assert not moved(rows, np.zeros(3000, int)).any()
